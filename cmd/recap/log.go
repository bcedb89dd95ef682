package main

import (
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/recap/recap/api/keys"
)

const (
	hidden = "[hidden]"
	// minSecret is the shortest key worth hiding: hiding a placeholder such as "none" would garble the log.
	minSecret = 8
)

// newLog returns a server's log, which is JSON if the console's output is.
func newLog(console *console, level slog.Level) *slog.Logger {
	hide := newHider(os.Environ())
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			attr.Value = slog.StringValue(hide(fmt.Sprint(attr.Value)))
		}
		return attr
	}}
	if console.json {
		return slog.New(slog.NewJSONHandler(console, options))
	}
	return slog.New(slog.NewTextHandler(console, options))
}

// newHider returns a function that takes secrets out of text: API keys, the passwords and queries of URLs, and the
// keys in an environment. It is the last defence, for the errors of other programs and libraries.
func newHider(environment []string) func(string) string {
	secrets := []string{keys.Prefix + `[A-Z2-7]{20,}`}
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		isKey := slices.Contains([]string{"HF_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}, name) ||
			strings.HasPrefix(name, "RECAP_") && strings.HasSuffix(name, "_KEY")
		if value = strings.TrimSpace(strings.ToValidUTF8(value, "")); isKey && len(value) >= minSecret {
			secrets = append(secrets, regexp.QuoteMeta(value))
		}
	}
	key := regexp.MustCompile(strings.Join(secrets, "|"))
	user, query := regexp.MustCompile(`://[^\s"]*@`), regexp.MustCompile(`(://[^\s"?]*\?)[^\s"]+`)
	return func(text string) string {
		text = user.ReplaceAllString(key.ReplaceAllString(text, hidden), "://"+hidden+"@")
		return query.ReplaceAllString(text, "${1}"+hidden)
	}
}
