package main

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheLogHidesSecrets(t *testing.T) {
	t.Setenv("RECAP_LLM_KEY", "sk-(swordfish)")
	t.Setenv("RECAP_WRITER_KEY", "none")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "of-the-bucket")
	var written strings.Builder
	log := newLog(&console{err: &written, json: true}, slog.LevelInfo)
	log.Warn("none at rtsp://admin:sword@fish@camera.example/1", "status", 401, "key", "recap_SWORDFISHSWORDFISHSWORDFIS",
		"error", errors.New(`Get "https://site.example/a.mp4?token=swordfish": sk-(swordfish) or of-the-bucket is wrong`))
	assert.Contains(t, written.String(), `"level":"WARN","msg":"none at rtsp://[hidden]@camera.example/1","status":401,"key":"[hidden]",`+
		`"error":"Get \"https://site.example/a.mp4?[hidden]\": [hidden] or [hidden] is wrong"}`)
}
