package main_test

import (
	"database/sql"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
)

// keptLibraries holds a library from each released format. Its script, add, makes the next.
const keptLibraries = "testdata/libraries/"

// unpack returns the user of a kept library, and the folder of what the program that wrote it said.
func unpack(t *testing.T, archive string) (u user, said string) {
	u = newUser(t)
	require.NoError(t, execute("tar", "-xzf", archive, "--no-same-owner", "-C", u.data))
	said, u.data = filepath.Join(u.data, "said"), filepath.Join(u.data, "data")
	return u.with("RECAP_DATA=" + u.data), said
}

// getWith returns the body of a request that must succeed.
func (s server) getWith(key, path string) string {
	reply := s.send(http.MethodGet, path, "", "Authorization", "Bearer "+key)
	require.Equal(s.t, http.StatusOK, reply.status, reply.body)
	return reply.body
}

func TestEveryKeptLibraryOpensWhole(t *testing.T) {
	archives, err := filepath.Glob(keptLibraries + "*.tar.gz")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			u, said := unpack(t, archive)
			u = u.with("TZ=UTC")
			s, key := u.serve(), strings.TrimSpace(read(t, filepath.Join(said, "key")))
			assert.Equal(t, http.StatusUnauthorized, s.get(videos).status)
			keepsVideo(u, s, key, filepath.Join(said, "local.mp4"))
			keepsVideo(u, s, key, filepath.Join(said, "uploaded.mp4"))
			assert.Equal(t, read(t, filepath.Join(said, "uploaded.mp4")), s.getWith(key, videos+"/uploaded.mp4/media?collection=second"))

			s.until(func() bool {
				return decodeLines[recap.Video](t, s.getWith(key, videos+"/unfinished.mp4"))[0].Settled()
			})
			levels := map[recap.Level]bool{}
			for _, caption := range objects[recap.Caption](u, "show", "unfinished.mp4") {
				levels[caption.Level] = true
			}
			assert.Equal(t, map[recap.Level]bool{recap.Clip: true, recap.Segment: true, recap.Summary: true, recap.Speech: true}, levels)
		})
	}
}

// keepsVideo compares a video with the files said.video, said.captions and said.jpg.
func keepsVideo(u user, s server, key, said string) {
	t := u.t
	video := decodeLines[recap.Video](t, read(t, said+".video"))[0]
	captions := decodeLines[recap.Caption](t, read(t, said+".captions"))
	u = u.with("RECAP_COLLECTION=" + video.Collection)
	listed := objects[recap.Video](u, "list")[0]
	video.Added, video.Recorded = video.Added.UTC(), video.Recorded.UTC()
	assert.Equal(t, video, listed)
	assert.Equal(t, captions, objects[recap.Caption](u, "show", video.Name))
	assert.Equal(t, read(t, said+".jpg"), s.getWith(key, videos+"/"+video.ID+"/frame?t=1&collection="+url.QueryEscape(video.Collection)))

	speech := captions[slices.IndexFunc(captions, func(c recap.Caption) bool { return c.Level == recap.Speech })]
	heard := object[recap.Hit](u, "search", speech.Text, "--level", "speech", "--limit", "1")
	assert.Equal(t, [2]string{video.ID, speech.Text}, [2]string{heard.Video, heard.Text})
	assert.Equal(t, video.ID, object[recap.Hit](u, "search", "coloured bars", "--level", "frame", "--video", video.ID).Video)
}

func TestANewerLibraryIsRefusedByName(t *testing.T) {
	u, _ := unpack(t, keptLibraries+"format-3.tar.gz")
	path := filepath.Join(u.data, "catalog.db")
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), `INSERT INTO formats VALUES (999)`)
	require.NoError(t, err)
	require.NoError(t, db.Close())

	before := read(t, path)
	for _, command := range [][]string{{"list"}, {"rm", "local.mp4"}, {"backup", t.TempDir()}} {
		assert.Regexp(t, `has format 999, .* up to format \d+; upgrade recap`, u.fails(1, command...))
	}
	assert.Equal(t, before, read(t, path))
}
