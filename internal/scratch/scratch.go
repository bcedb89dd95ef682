// Package scratch makes temporary folders that do not outlast a killed process for long. Each is locked by its maker,
// so one that is not locked is known to be left over.
package scratch

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

const prefix = "recap-scratch-"

func lockOf(dir string) *flock.Flock {
	return flock.New(dir, flock.SetFlag(os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW))
}

// Dir makes a private folder in TMPDIR, which lasts until remove is called or, if the process dies first, until a Sweep.
func Dir() (dir string, remove func(), err error) {
	for {
		if dir, err = os.MkdirTemp("", prefix); err != nil {
			return "", nil, err
		}
		lock := lockOf(dir)
		remove = func() { _ = os.RemoveAll(dir); _ = lock.Close() }
		err = lock.Lock()
		_, gone := os.Stat(dir) // a Sweep may have come before the lock
		if err == nil && gone == nil {
			return dir, remove, nil
		}
		if remove(); gone == nil {
			return "", nil, err
		}
	}
}

// Sweep deletes the folders of dead processes. What it cannot delete is another user's, or is left for the next.
func Sweep() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		lock := lockOf(filepath.Join(os.TempDir(), entry.Name()))
		if free, _ := lock.TryLock(); free {
			_ = os.RemoveAll(lock.Path())
		}
		_ = lock.Close()
	}
}
