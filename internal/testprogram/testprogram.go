// Package testprogram finds the optional programs that tests need, and ports for them. A test whose program is missing
// is skipped, or fails if RECAP_TEST_ALL is set.
package testprogram

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Find returns the path of the first of these programs that is installed.
func Find(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, strings.Join(names, " or ")+" is not on the PATH")
	return ""
}

// Named returns the program that an environment variable names.
func Named(t testing.TB, variable string) string {
	t.Helper()
	program := os.Getenv(variable)
	if program == "" {
		missing(t, variable+" is not set")
	}
	return program
}

func missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("RECAP_TEST_ALL") == "" {
		t.Skip(reason)
	}
	t.Fatal(reason)
}
