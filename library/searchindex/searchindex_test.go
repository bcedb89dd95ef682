package searchindex_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/qdrant"
	"github.com/recap/recap/index/qdrant/qdranttest"
	"github.com/recap/recap/library/searchindex"
)

// folder is a library as one process has it open. Its methods write in the order that ingestion does.
type folder struct {
	*searchindex.Index
	t       *testing.T
	dir     string
	catalog *catalog.Catalog
}

func open(t *testing.T, dir, url string) *folder {
	from, err := catalog.Open(t.Context(), dir)
	require.NoError(t, err)
	opened, err := searchindex.Open(t.Context(), from, dir, qdrant.Config{URL: url}, nil)
	require.NoError(t, err)
	f := &folder{opened, t, dir, from}
	t.Cleanup(f.close)
	return f
}

func (f *folder) close() {
	assert.NoError(f.t, f.Close())
	assert.NoError(f.t, f.catalog.Close())
}

func (f *folder) reopen(url string) *folder {
	f.close()
	return open(f.t, f.dir, url)
}

func (f *folder) commit(do func(context.Context, catalog.Tx) error) {
	require.NoError(f.t, f.catalog.Write(f.t.Context(), func(tx catalog.Tx) error { return do(f.t.Context(), tx) }))
}

func record(id string) catalog.Record {
	video := catalog.Record{ID: id, Serving: id + "1", Building: id + "1", Original: catalog.Original{Hash: id}}
	if id == "camera" {
		video.Hash = catalog.StreamHash
	}
	return video
}

func (f *folder) begin(id string) {
	f.commit(func(ctx context.Context, tx catalog.Tx) error {
		require.NoError(f.t, tx.PutRecord(ctx, record(id)))
		return tx.PutEdition(ctx, catalog.Edition{ID: id + "1", Video: id, Findings: catalog.Findings{Duration: 60}})
	})
}

func line(text string) recap.Caption {
	return recap.Caption{Level: recap.Speech, Span: recap.Span{End: 4}, Text: "cat " + text}
}

func (f *folder) publish(id, text string) error {
	return f.Upsert(f.t.Context(), []index.Point{{Video: id, Edition: id + "1", Caption: line(text), Vector: []float32{1}}})
}

func (f *folder) store(id, text string) {
	f.commit(func(ctx context.Context, tx catalog.Tx) error {
		return tx.AddCaptions(ctx, id+"1", []catalog.Caption{{Caption: line(text), Vector: []float32{1}}})
	})
}

func (f *folder) finish(id string) {
	video := record(id)
	video.Building = ""
	f.commit(func(ctx context.Context, tx catalog.Tx) error { return tx.PutRecord(ctx, video) })
	require.NoError(f.t, f.Delete(f.t.Context(), id, video.Serving))
}

func (f *folder) add(ids ...string) *folder {
	for _, id := range ids {
		f.begin(id)
		require.NoError(f.t, f.publish(id, id))
		f.store(id, id)
		f.finish(id)
	}
	return f
}

func (f *folder) remove(id string) error {
	f.commit(func(ctx context.Context, tx catalog.Tx) error { return tx.DeleteRecord(ctx, id) })
	return f.Delete(f.t.Context(), id, "")
}

func (f *folder) rebuild(url string) searchindex.Rebuilt {
	result, err := f.Rebuild(f.t.Context(), qdrant.Config{URL: url}, func() {})
	require.NoError(f.t, err)
	return result
}

func (f *folder) finds(want ...string) {
	f.t.Helper()
	matches, err := f.Containing(f.t.Context(), []string{"cat"}, index.Filter{}, 100)
	require.NoError(f.t, err)
	var got []string
	for _, match := range matches {
		got = append(got, strings.TrimPrefix(match.Text, "cat "))
	}
	assert.ElementsMatch(f.t, want, got)
}

func (f *folder) refuses(why string, passing bool) {
	f.t.Helper()
	_, err := f.Containing(f.t.Context(), []string{"cat"}, index.Filter{}, 100)
	require.ErrorContains(f.t, err, why)
	assert.Equal(f.t, recap.Unavailable, recap.AsError(err).Code)
	passes, err := f.Check(f.t.Context())
	require.ErrorContains(f.t, err, why)
	assert.Equal(f.t, passing, passes)
}

func (f *folder) copy() string {
	dir := f.t.TempDir()
	require.NoError(f.t, os.CopyFS(dir, os.DirFS(f.dir)))
	return dir
}

// counts are the points in each collection. A whole video here has one and its seal.
func counts(server *qdranttest.Server) []int { return slices.Sorted(maps.Values(server.Points())) }

func TestMovesBothWaysAndServesOnlyThePresentIndex(t *testing.T) {
	server := qdranttest.New(t, qdranttest.Options{})
	f := open(t, t.TempDir(), "").add("a", "b").reopen(server.URL)
	f.refuses("is embedded, not in Qdrant", false)

	f = f.reopen("")
	assert.Equal(t, 2, f.rebuild(server.URL).Videos)
	assert.NoFileExists(t, filepath.Join(f.dir, "index.db"))
	require.NoError(t, f.add("c").remove("a"))
	f.finds("b", "c")
	assert.Equal(t, server.URL, f.rebuild("").Qdrant, "it stays where it is open")
	assert.Equal(t, []int{4}, counts(server))

	f = f.reopen("")
	f.refuses("is in Qdrant (at "+server.URL, false)
	assert.Empty(t, f.rebuild("").Warnings)
	assert.Empty(t, counts(server))
	f.finds("b", "c")
	f.rebuild("")
	f.add("d").reopen("").finds("b", "c", "d")
}

func TestSearchIsOneRoundTrip(t *testing.T) {
	server := qdranttest.New(t, qdranttest.Options{})
	f := open(t, t.TempDir(), server.URL).add("a")
	server.Calls()
	found, err := f.Batch(t.Context(), []index.Lookup{{Vector: []float32{1}, Limit: 5}, {Limit: 5}, {Terms: []string{"cat"}, Limit: 5}})
	require.NoError(t, err)
	assert.Equal(t, [][]index.Match{{{Video: "a", Caption: line("a"), Cosine: 1}}, nil, {{Video: "a", Caption: line("a")}}}, found)
	assert.Equal(t, []string{"QueryBatch"}, server.Calls())
}

func TestLibrariesAndCopiesShareAServer(t *testing.T) {
	server := qdranttest.New(t, qdranttest.Options{})
	first, second := open(t, t.TempDir(), server.URL).add("a", "b"), open(t, t.TempDir(), server.URL).add("a")
	copied := open(t, first.copy(), server.URL)
	copied.refuses("copied, moved or restored", false)
	assert.Len(t, copied.rebuild("").Warnings, 1)
	require.NoError(t, copied.remove("b"))
	require.NoError(t, second.remove("a"))
	second.rebuild("")

	first.finds("a", "b")
	copied.finds("a")
	assert.Equal(t, []int{0, 2, 4}, counts(server))
}

func TestWipedServerIsNotTakenForEmpty(t *testing.T) {
	server := qdranttest.New(t, qdranttest.Options{})
	f := open(t, t.TempDir(), server.URL).add("a")
	server.Wipe()
	f.refuses("recap reindex", false)
	f = f.reopen(server.URL)
	f.refuses("recap reindex", false)
	f.rebuild("")
	f.finds("a")
}

func TestIndexFollowsARestoredCatalog(t *testing.T) {
	server := qdranttest.New(t, qdranttest.Options{})
	f := open(t, t.TempDir(), server.URL).add("a", "b")
	backup := f.copy()
	require.NoError(t, f.add("c").remove("a"))
	f.close()
	for _, name := range []string{"catalog.db", "catalog.db-wal"} { // in place, as when a disk is rolled back
		content, err := os.ReadFile(filepath.Join(backup, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(f.dir, name), content, 0o600))
	}
	open(t, f.dir, server.URL).finds("a", "b")
}

// The two take turns at one path, which is all that they can see of being on two machines.
func TestACopyAtTheSamePathLeavesTheOriginalsIndexAlone(t *testing.T) {
	server := qdranttest.New(t, qdranttest.Options{})
	f := open(t, t.TempDir(), server.URL).add("a", "b")
	f.close()
	away, aside := f.copy(), filepath.Join(t.TempDir(), "aside")
	swap := func() *folder {
		require.NoError(t, errors.Join(os.Rename(f.dir, aside), os.Rename(away, f.dir), os.Rename(aside, away)))
		return open(t, f.dir, server.URL)
	}
	copied := swap()
	copied.refuses("recap reindex", false)
	require.ErrorContains(t, copied.remove("a"), "the video is removed")
	copied.rebuild("")
	copied.finds("b")
	copied.close()
	assert.Equal(t, []int{2, 4}, counts(server))
	swap().finds("a", "b")
}

func TestFinishedVideoHasExactlyItsCommittedPoints(t *testing.T) {
	f := open(t, t.TempDir(), qdranttest.Start(t))
	f.begin("a")
	require.NoError(t, f.publish("a", "never committed"))
	require.NoError(t, f.publish("a", "kept"))
	f.store("a", "kept")
	f.finish("a")
	f.begin("b")
	f.store("b", "lost by the server")
	f.finish("b")
	f.finds("kept", "lost by the server")
}

func TestOutage(t *testing.T) {
	server := qdranttest.New(t, qdranttest.Options{})
	server.SetDown(true)
	f := open(t, t.TempDir(), server.URL)
	f.refuses("cannot reach Qdrant", false)
	server.SetDown(false)
	for _, id := range []string{"unfinished", "camera"} {
		f.begin(id)
		require.NoError(t, f.publish(id, id))
	}

	server.SetDown(true)
	f.refuses("cannot reach Qdrant", true)
	require.Error(t, f.publish("unfinished", "refused"))
	require.ErrorContains(t, f.remove("unfinished"), "the video is removed, but its points stay")
	f.store("camera", "meanwhile")
	require.NoError(t, f.publish("camera", "meanwhile"), "a stream goes on")
	require.NoError(t, f.Expire(t.Context(), "camera", recap.Clip, recap.Span{End: 4}))

	f = f.reopen(server.URL)
	server.SetDown(false)
	f.finds("meanwhile")
	assert.Equal(t, []int{1}, counts(server))
}

// atFirstCount starts a stand-in that, once armed, calls a function in the midst of a rebuild.
func atFirstCount(t *testing.T) (*qdranttest.Server, func(func())) {
	var armed atomic.Pointer[func()]
	hook := func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if strings.HasSuffix(info.FullMethod, "/Count") {
			if do := armed.Swap(nil); do != nil {
				(*do)()
			}
		}
		return handle(ctx, request)
	}
	return qdranttest.New(t, qdranttest.Options{GRPC: []grpc.ServerOption{grpc.ChainUnaryInterceptor(hook)}}), func(do func()) { armed.Store(&do) }
}

func TestStoppedRebuildLeavesTheOldIndexServing(t *testing.T) {
	server, arm := atFirstCount(t)
	f := open(t, t.TempDir(), server.URL).add("a", "b")
	ctx, stop := context.WithCancel(t.Context())
	arm(stop)
	_, err := f.Rebuild(ctx, qdrant.Config{}, nil)
	require.ErrorIs(t, err, context.Canceled)
	require.Len(t, counts(server), 2)

	f = f.reopen(server.URL)
	f.finds("a", "b")
	f.rebuild("")
	assert.Equal(t, []int{4}, counts(server))
}

func TestOtherProcessesWorkThroughARebuild(t *testing.T) {
	server, arm := atFirstCount(t)
	f := open(t, t.TempDir(), server.URL).add("a", "b")
	other := open(t, f.dir, server.URL)
	other.begin("slow")
	arm(func() {
		assert.NoError(t, other.add("c").remove("a"))
		assert.NoError(t, other.publish("slow", "slow"))
		other.store("slow", "slow")
		other.finds("b", "c", "slow")
	})
	f.rebuild("")
	other.finds("b", "c", "slow")
	assert.Equal(t, []int{5}, counts(server))
}

func TestEmbeddedRebuildRefusesMeanwhile(t *testing.T) {
	f := open(t, t.TempDir(), "").add("a")
	_, err := f.Rebuild(t.Context(), qdrant.Config{}, func() {
		f.refuses("being rebuilt", true)
		_, err := f.Rebuild(t.Context(), qdrant.Config{}, nil)
		assert.Equal(t, recap.Busy, recap.AsError(err).Code)
	})
	require.NoError(t, err)
	f.finds("a")
}
