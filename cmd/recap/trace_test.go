package main_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
)

// traces returns where in a folder's bytes each word is.
func traces(t *testing.T, dir string, words ...string) (found []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		for _, word := range words {
			if err == nil && entry.Type().IsRegular() && strings.Contains(read(t, path), word) {
				found = append(found, word+" in "+entry.Name())
			}
		}
		return err
	}))
	return found
}

func TestRemovalLeavesNoTraceAndSparesTheOriginal(t *testing.T) {
	u, folder := quickUser(t), filepath.Join(t.TempDir(), "narwhal")
	original := copyTo(t, house, folder, "quokka.mp4")
	write(t, strings.Replace(subtitles, "chips", "axolotl", 1), folder, "quokka.srt")
	words := []string{"narwhal", "quokka", "axolotl"}
	s := u.serve()
	u.ok("add", original, night)
	require.NotEmpty(t, traces(t, u.data, "axolotl"))

	moved := filepath.Join(folder, "elsewhere.mp4")
	require.NoError(t, os.Rename(original, moved))
	assert.Equal(t, "quokka.mp4", objects[recap.Hit](u, "search", "axolotl")[0].Name)
	assert.Contains(t, u.ok("ask", "--video", "quokka.mp4", "What is said about fish?"), "axolotl")
	assert.Contains(t, u.fails(1, "redo", "quokka.mp4", "--stage", "scan"), "add it again from where it is now")
	assert.Contains(t, s.get(videos+"/quokka.mp4/clip").body, "moved or deleted")
	require.NoError(t, os.Rename(moved, original))

	u.ok("rm", "quokka.mp4")
	assert.Empty(t, traces(t, u.data, words...), "while the server runs")
	assert.Equal(t, read(t, house), read(t, original))
	assert.NotEmpty(t, objects[recap.Hit](u, "search", "lighthouse"))
}

func TestRemovalLeavesNoTraceOfWhatAnOlderVersionStored(t *testing.T) {
	u, _ := unpack(t, keptLibraries+"format-3.tar.gz")
	words := []string{"local.mp4", "recap-fixture", "jacket"}
	require.NotEmpty(t, traces(t, u.data, "jacket"))
	u.ok("rm", "local.mp4")
	assert.Empty(t, traces(t, u.data, words...))
}
