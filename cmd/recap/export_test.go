package main_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/score"
)

func TestExport(t *testing.T) {
	u, said := unpack(t, keptLibraries+"format-3.tar.gz")
	out := t.TempDir()
	refusal := u.fails(1, "export", filepath.Join(out, "none"))
	assert.Regexp(t, `(?s)left out: .*"local.mp4" has been moved.*left out: "unfinished.mp4" is searchable.*no video to export`, refusal)
	assert.NoDirExists(t, filepath.Join(out, "none"))
	assert.NotContains(t, u.fails(1, "export", filepath.Join(out, "none"), "--video", "local.mp4"), "left out")

	second := u.with("RECAP_COLLECTION=second")
	id := object[recap.Video](second, "list").ID
	report := object[map[string]any](second, "export", filepath.Join(out, "stored"))
	assert.Equal(t, map[string]any{"dir": filepath.Join(out, "stored"), "videos": 1.0, "segments": 1.0, "clips": 1.0, "skipped": 0.0}, report)
	assert.Equal(t, read(t, filepath.Join(said, "uploaded.mp4")), read(t, filepath.Join(out, "stored", "videos", id+".mp4")))

	files, err := filepath.Glob(filepath.Join(out, "stored", "*_train.json"))
	require.NoError(t, err)
	in, err := score.Read(files, files)
	require.NoError(t, err)
	require.Len(t, in.Sets, 3)
	for _, set := range in.Sets {
		shown := object[recap.Caption](second, "show", "uploaded.mp4", "--level", string(set.Level))
		assert.Equal(t, shown.Text, set.Samples[0].Prediction)
	}
}

func TestExportLinksLocalOriginals(t *testing.T) {
	u, out := quickUser(t), t.TempDir()
	video := object[recap.Video](u, "add", house)
	u.ok("export", filepath.Join(out, "linked"))
	target, err := os.Readlink(filepath.Join(out, "linked", "videos", video.ID+".mp4"))
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(video.Folder, "house.mp4"), target)

	u.ok("export", filepath.Join(out, "copied"), "--video", "house.mp4", "--copy")
	copied := filepath.Join(out, "copied", "videos", video.ID+".mp4")
	_, err = os.Readlink(copied)
	assert.Error(t, err)
	assert.Equal(t, read(t, house), read(t, copied))
}
