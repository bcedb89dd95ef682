package backup_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/backup"
	"github.com/recap/recap/internal/datafile"
)

// library changes a catalog in the order that ingestion does.
type library struct {
	*catalog.Catalog
	t   *testing.T
	dir string
}

func open(t *testing.T, dir string) library {
	c, err := catalog.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return library{c, t, dir}
}

func speech(number int) catalog.Task { return catalog.Task{Kind: "speech", Number: number} }

func edition(video string) catalog.Edition {
	return catalog.Edition{ID: "e" + video, Video: video, Frames: "e" + video, State: recap.Searchable}
}

// upload adds a video with a still and two batches of speech to do.
func (l library) upload(id string) {
	ctx, e := l.t.Context(), edition(id)
	for _, key := range []string{catalog.UploadKey(id), e.StillKey(1), e.WorkKey() + "/speech-0", e.WorkKey() + "/speech-1"} {
		require.NoError(l.t, l.Blobs().Put(ctx, key, strings.NewReader(key)))
	}
	still := catalog.Still{Still: recap.Still{Time: 1, Span: recap.Span{End: 4}}, Vector: catalog.Vector{1}}
	require.NoError(l.t, l.Write(ctx, func(tx catalog.Tx) error {
		record := catalog.Record{ID: id, Collection: "default", Original: catalog.Original{Hash: id}, Serving: e.ID, Building: e.ID}
		return errors.Join(tx.PutRecord(ctx, record), tx.PutEdition(ctx, e), tx.AddStills(ctx, e.ID, []catalog.Still{still}),
			tx.PutTask(ctx, e.ID, speech(0)), tx.PutTask(ctx, e.ID, speech(1)))
	}))
}

func (l library) drop(key string, rows func(context.Context, catalog.Tx) error) {
	ctx := l.t.Context()
	require.NoError(l.t, l.Write(ctx, func(tx catalog.Tx) error { return rows(ctx, tx) }))
	require.NoError(l.t, l.Blobs().Delete(ctx, key))
}

func (l library) remove(id string) {
	l.drop(id, func(ctx context.Context, tx catalog.Tx) error { return tx.DeleteRecord(ctx, id) })
}

// whole returns the ids of the videos, each of which must have the files that its rows name, with no others beside them.
func (l library) whole() (ids []string) {
	ctx := l.t.Context()
	records, err := l.Records(ctx)
	require.NoError(l.t, err)
	for _, record := range records {
		ids = append(ids, record.ID)
		keys := []string{catalog.UploadKey(record.ID), edition(record.ID).StillKey(1)}
		tasks, err := l.FirstTasks(ctx, record.Building, "speech", 2)
		require.NoError(l.t, err)
		for _, task := range tasks {
			keys = append(keys, edition(record.ID).WorkKey()+"/speech-"+"01"[task.Number:][:1])
		}
		for _, key := range keys {
			content, err := l.Blobs().Get(ctx, key)
			require.NoError(l.t, err)
			assert.Equal(l.t, key, string(content))
		}
	}
	folders, err := l.Blobs().List(ctx, ".")
	require.NoError(l.t, err)
	assert.ElementsMatch(l.t, ids, folders)
	return ids
}

func TestWrite_IsWholeWheneverTheLibraryChanges(t *testing.T) {
	const files = 8
	for step := range files {
		live, to, calls := open(t, t.TempDir()), filepath.Join(t.TempDir(), "what? #1"), 0
		live.upload("a")
		live.upload("b")
		report, err := backup.Write(t.Context(), live.dir, to, func(float64) {
			if calls++; calls-1 == step {
				live.drop(edition("a").WorkKey()+"/speech-1", func(ctx context.Context, tx catalog.Tx) error { return tx.DeleteTask(ctx, "ea", speech(1)) })
				live.remove("b")
				live.upload("c")
			}
		})
		require.NoError(t, err)
		assert.Equal(t, backup.Report{Videos: 2, Lost: []string{}}, report)
		assert.Equal(t, []string{"a", "c"}, open(t, to).whole(), "changed before file %d", step)
	}
}

func TestWrite_KeepsItsInstantWhileVideosArrive(t *testing.T) {
	live, to := open(t, t.TempDir()), filepath.Join(t.TempDir(), "copy")
	live.upload("a")
	_, err := backup.Write(t.Context(), live.dir, to, func(float64) { live.upload(catalog.NewID()) })
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, open(t, to).whole())
}

func TestWrite_IsPrivateAndNamesWhatTheLibraryHasLost(t *testing.T) {
	live, to := open(t, t.TempDir()), filepath.Join(t.TempDir(), "copy")
	live.upload("a")
	require.NoError(t, live.Blobs().Put(t.Context(), "a/unnamed", strings.NewReader("")))
	require.NoError(t, errors.Join(live.Blobs().Delete(t.Context(), "a/original"), os.Mkdir(filepath.Join(live.dir, "keys"), 0o755)))
	report, err := backup.Write(t.Context(), live.dir, to, func(float64) {})
	require.NoError(t, err)
	assert.Equal(t, []string{"blobs/a/original"}, report.Lost)
	assert.FileExists(t, filepath.Join(to, "blobs/a/unnamed"))
	assert.DirExists(t, filepath.Join(to, "keys"), "a server whose keys were all revoked must stay shut")
	require.NoError(t, filepath.Walk(to, func(path string, info fs.FileInfo, err error) error {
		assert.Zero(t, info.Mode()&0o077, path)
		return err
	}))
}

func TestWrite_LeavesNothingWhenItFails(t *testing.T) {
	live, to := open(t, t.TempDir()), filepath.Join(t.TempDir(), "copy")
	live.upload("a")
	ctx, cancel := context.WithCancel(t.Context())
	_, err := backup.Write(ctx, live.dir, to, func(done float64) {
		assert.NoDirExists(t, to, "a kill now must leave nothing that looks whole")
		assert.NoFileExists(t, filepath.Join(to+datafile.PartialSuffix, "catalog.db"))
		if done > 0.5 {
			cancel()
		}
	})
	require.ErrorIs(t, err, context.Canceled)

	damaged := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(damaged, "catalog.db"), []byte(strings.Repeat("noise", 999)), 0o600))
	for from, want := range map[string]string{damaged: "is damaged", t.TempDir(): "no library"} {
		_, err = backup.Write(t.Context(), from, to, func(float64) {})
		assert.ErrorContains(t, err, want)
	}
	left, err := os.ReadDir(filepath.Dir(to))
	require.NoError(t, err)
	assert.Empty(t, left)
}
