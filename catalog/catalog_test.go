package catalog_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/sqlite"
)

func open(t *testing.T, dir string) *catalog.Catalog {
	t.Helper()
	c, err := catalog.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

// put stores a ready video whose edition has the video's id.
func put(t *testing.T, c *catalog.Catalog, id, path string, recorded time.Time, captions ...catalog.Caption) {
	t.Helper()
	record := catalog.Record{
		ID: id, Collection: recap.DefaultCollection, Name: filepath.Base(path), Original: catalog.Original{Path: path, Hash: id},
		Recorded: recorded, Serving: id,
	}
	require.NoError(t, c.Write(t.Context(), func(tx catalog.Tx) error {
		return errors.Join(tx.PutRecord(t.Context(), record),
			tx.PutEdition(t.Context(), catalog.Edition{ID: id, Video: id, State: recap.Ready, Frames: id}),
			tx.AddCaptions(t.Context(), id, captions))
	}))
}

// execute runs SQL on the catalog file in dir, as another version of the program would.
func execute(t *testing.T, dir, script string) {
	t.Helper()
	db, err := sqlite.Open(t.Context(), filepath.Join(dir, "catalog.db"))
	require.NoError(t, err)
	_, err = db.Writer.ExecContext(t.Context(), script)
	require.NoError(t, errors.Join(err, db.Close()))
}

func TestOpen_UpgradesTheFirstFormat(t *testing.T) {
	dir := t.TempDir()
	first, err := os.ReadFile("migrations/001_library.sql")
	require.NoError(t, err)
	execute(t, dir, string(first)+`CREATE TABLE formats (number INTEGER PRIMARY KEY); INSERT INTO formats VALUES (1);
		INSERT INTO videos VALUES ('v', 'default', 'h', 'old.mp4', '', '', 1, 0, 0, 0, 'e', '', '');
		INSERT INTO editions VALUES ('e', 'v', 'ready', '{}', '{"duration": 7}', 'e', '{}', '{}', 1, 0)`)
	for range 2 {
		video, err := open(t, dir).Find(t.Context(), "", "old.mp4")
		require.NoError(t, err)
		assert.Equal(t, 7.0, video.Duration)
	}

	snapshot, restored := filepath.Join(dir, "before-upgrade", "catalog-format-1.db"), t.TempDir()
	content, err := os.ReadFile(snapshot)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(restored, "catalog.db"), content, 0o600))
	_, err = open(t, restored).Find(t.Context(), "", "old.mp4")
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(restored, "before-upgrade", "catalog-format-1.db"), "so the snapshot had the first format")

	require.NoError(t, open(t, dir).Delete(t.Context(), "v", func() error { return nil }))
	assert.NoFileExists(t, snapshot)
}

func TestOpen_Refuses(t *testing.T) {
	newer, damaged := t.TempDir(), t.TempDir()
	execute(t, newer, `CREATE TABLE formats (number INTEGER PRIMARY KEY); INSERT INTO formats VALUES (999)`)
	require.NoError(t, os.WriteFile(filepath.Join(damaged, "catalog.db"), []byte(strings.Repeat("junk", 1000)), 0o600))
	for dir, says := range map[string]string{newer: "format 999.*upgrade recap", damaged: "damaged.*backup"} {
		file := filepath.Join(dir, "catalog.db")
		before, err := os.ReadFile(file)
		require.NoError(t, err)
		_, err = catalog.Open(t.Context(), dir)
		require.Error(t, err)
		assert.Regexp(t, says, err.Error())
		after, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, before, after, "the file is left as it was")
	}
}

// contract is what both back ends must do.
func contract(t *testing.T, open func(*testing.T) *catalog.Catalog) {
	for name, test := range map[string]func(*testing.T, *catalog.Catalog){
		"scopes": testScopes, "shared captions are cut into clips": testClips, "a failed write stores nothing": testFailedWrite,
		"any text": testAnyText, "stills": testStills, "writes take turns": testTurns, "blobs": testBlobs, "large blobs": testLargeBlob,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

func TestContract(t *testing.T) {
	contract(t, func(t *testing.T) *catalog.Catalog { return open(t, t.TempDir()) })
}

func testScopes(t *testing.T, c *catalog.Catalog) {
	day := time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)
	put(t, c, "a", "/films/5%/one.mp4", day)
	put(t, c, "b", "/films/50/one.mp4", day.AddDate(0, 0, 1))
	put(t, c, "c", "/films-été/two.mp4", day.AddDate(0, 0, 2))
	for want, scope := range map[string]recap.Scope{
		"abc": {}, "ab": {Folder: "/films/"}, "a": {Folder: "/films/5%"}, "c": {Folder: "/films-été"}, "": {Collection: "other"},
		"b": {Since: day.AddDate(0, 0, 1), Until: day.AddDate(0, 0, 2)}, "ca": {Videos: []string{"two.mp4", "a", "c"}},
	} {
		videos, err := c.Videos(t.Context(), scope)
		require.NoError(t, err)
		var got []string
		for _, video := range videos {
			got = append(got, video.ID)
		}
		assert.Equal(t, want, strings.Join(got, ""), "%+v", scope)
	}
	for code, names := range map[recap.Code][]string{recap.Ambiguous: {"one.mp4"}, recap.NotFound: {"three.mp4"}, recap.Invalid: {}} {
		_, err := c.Videos(t.Context(), recap.Scope{Videos: names})
		assert.Equal(t, code, recap.AsError(err).Code)
	}
}

func testClips(t *testing.T, c *catalog.Catalog) {
	clip := func(start, end float64) recap.Caption {
		return recap.Caption{Level: recap.Clip, Span: recap.Span{Start: start, End: end}, Text: "A cat."}
	}
	put(t, c, "a", "/a.mp4", time.Time{}, catalog.Caption{Caption: clip(0, 12.3), Vector: catalog.Vector{0.6, -0.8}})
	captions, err := c.Captions(t.Context(), "a", recap.Span{Start: 5})
	require.NoError(t, err)
	assert.Equal(t, []recap.Caption{clip(4, 8), clip(8, 12.3)}, captions)

	rows, err := c.CaptionRows(t.Context(), "a", recap.Clip, recap.Span{})
	require.NoError(t, err)
	require.Len(t, rows, 1)
	assert.InDeltaSlice(t, []float32{0.6, -0.8}, []float32(rows[0].Vector), 0.001)
}

func testFailedWrite(t *testing.T, c *catalog.Catalog) {
	refusal := errors.New("no")
	put(t, c, "a", "/a.mp4", time.Time{})
	assert.ErrorIs(t, c.Write(t.Context(), func(tx catalog.Tx) error { return errors.Join(tx.DeleteRecord(t.Context(), "a"), refusal) }), refusal)
	_, err := c.Find(t.Context(), "", "a")
	assert.NoError(t, err)
}

func testAnyText(t *testing.T, c *catalog.Catalog) {
	put(t, c, "a", "/caf\xe9/a.mp4", time.Time{})
	videos, err := c.Videos(t.Context(), recap.Scope{Folder: "/caf\xe9"})
	require.NoError(t, err)
	assert.Len(t, videos, 1)
	for _, name := range []string{"a\x00", "\xff", "' OR ''='"} {
		_, err := c.Find(t.Context(), "", name)
		assert.Equal(t, recap.NotFound, recap.AsError(err).Code, err)
	}
}

func testStills(t *testing.T, c *catalog.Catalog) {
	ctx := t.Context()
	put(t, c, "a", "/a.mp4", time.Time{}, catalog.Caption{Caption: recap.Caption{Level: recap.Clip, Span: recap.Span{Start: 4, End: 8}, Text: "A cat."}})
	stills := make([]catalog.Still, 3)
	for i := range stills {
		span := recap.ClipSpan(i, 12)
		stills[i] = catalog.Still{Still: recap.Still{Time: span.Start + 1.5, Span: span}, Clip: i, ForCaption: true, Vector: catalog.Vector{1, 0}}
	}
	require.NoError(t, c.Write(ctx, func(tx catalog.Tx) error {
		return errors.Join(tx.AddStills(ctx, "a", stills), tx.ExpireStills(ctx, "a", 4))
	}))
	frames, _, err := c.Frames(ctx, "a", recap.Span{End: 9})
	require.NoError(t, err)
	assert.Equal(t, stills[1:], frames)
	times, err := c.CaptionedStills(ctx, "a", recap.Span{})
	require.NoError(t, err)
	assert.Equal(t, []float64{5.5}, times)
}

func testTurns(t *testing.T, c *catalog.Catalog) {
	ctx := t.Context()
	put(t, c, "a", "/a.mp4", time.Time{})
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			assert.NoError(t, c.WriteVideo(ctx, []string{"", "a"}[i%2], func(tx catalog.Tx) error {
				edition, _, err := tx.Edition(ctx, "a")
				edition.Work++
				return errors.Join(err, tx.PutEdition(ctx, edition))
			}))
		})
	}
	writers.Wait()
	edition, _, err := c.Edition(ctx, "a")
	require.NoError(t, err)
	assert.Equal(t, 20.0, edition.Work)
}

// testLargeBlob's is of unknown length, and of more than one part in S3.
func testLargeBlob(t *testing.T, c *catalog.Catalog) {
	ctx, content := t.Context(), make([]byte, 17<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	require.NoError(t, c.Blobs().Put(ctx, "v/original", io.MultiReader(bytes.NewReader(content))))
	file, err := c.Blobs().Open(ctx, "v/original")
	require.NoError(t, err)
	defer file.Close()
	_, err = file.ReadAt(make([]byte, 1024), 0) // as the server does, to tell its type
	require.NoError(t, err)
	for _, part := range []struct {
		header string
		want   []byte
	}{{"bytes=-10", content[len(content)-10:]}, {"bytes=5-2000", content[5:2001]}, {"", content}} {
		request, reply := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.Header.Set("Range", part.header)
		http.ServeContent(reply, request, "a.mp4", time.Time{}, file)
		assert.True(t, bytes.Equal(part.want, reply.Body.Bytes()), part.header)
	}
	path, err := c.Blobs().Path(ctx, "v/original")
	require.NoError(t, err)
	local, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(content, local))
	require.NoError(t, c.Blobs().Delete(ctx, "v"))
	assert.NoFileExists(t, path)
}

func testBlobs(t *testing.T, c *catalog.Catalog) {
	ctx, blobs := t.Context(), c.Blobs()
	for _, key := range []string{"v/file", "v/folder/one", "v/folder/two", "v/file2", "v2/file"} {
		require.NoError(t, blobs.Put(ctx, key, strings.NewReader("whole")))
	}
	require.NoError(t, blobs.Delete(ctx, "v/file2"))
	assert.Error(t, blobs.Put(ctx, "v/file", iotest.TimeoutReader(strings.NewReader("half"))))
	content, err := blobs.Get(ctx, "v/file")
	require.NoError(t, err)
	assert.Equal(t, "whole", string(content))
	keys, err := blobs.List(ctx, "v")
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"v/file", "v/folder"}, keys)

	assert.Error(t, blobs.Put(ctx, "../outside", strings.NewReader("")))
	require.NoError(t, blobs.Delete(ctx, "v"))
	_, err = blobs.Get(ctx, "v/file")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = blobs.Open(ctx, "v/folder/one")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = blobs.Path(ctx, "v/folder/two")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = blobs.Get(ctx, "v2/file")
	assert.NoError(t, err, "a key that only starts alike stays")
}
