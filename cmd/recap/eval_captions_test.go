package main_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/score"
)

func TestEvalCaptionsNeedsNoLibrary(t *testing.T) {
	u, dir := newUser(t).with("RECAP_ONNXRUNTIME=none"), t.TempDir()
	items := filepath.Join(dir, "items.jsonl")
	command := []string{"eval", "captions",
		"--predictions", write(t, `{"a": "A Dog Digs A Hole", "b": "two gulls fly past"}`, dir, "p.json"),
		"--references", write(t, `{"a": ["a dog digs a hole"], "b": ["two gulls fly past"], "c": ["rain falls"]}`, dir, "r.json")}
	assert.Contains(t, u.fails(2, command...), `without a prediction: 1, such as "c"`)

	command = append(command, "--partial")
	assert.Regexp(t, `2 +1000.00 +100.00`, u.ok(command...))
	asIs := object[score.Report](u, append(command, "--tokenize", "none", "--items", items)...)
	assert.InDelta(t, 5, asIs.CIDEr, 1e-9)
	assert.Len(t, decodeLines[score.Item](t, read(t, items)), 2)

	left, err := os.ReadDir(u.data)
	require.NoError(t, err)
	assert.Empty(t, left)
}
