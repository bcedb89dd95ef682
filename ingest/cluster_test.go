package ingest_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/clustertest"
	"github.com/recap/recap/ingest"
	"github.com/recap/recap/media/mediatest"
)

// cluster is a library that several rigs share, each as a process would.
type cluster struct {
	t     *testing.T
	place catalog.Cluster
	host  *rig // lends them its index
}

type precise struct {
	*fake
	precision string
}

func (p precise) Precision() string { return p.precision }

// join returns a process that is not started.
func (c cluster) join(role ingest.Role, precision string) *rig {
	r := &rig{t: c.t, index: c.host.index, fake: &fake{counts: map[string]int{}, endpoints: map[recap.Endpoint]bool{}, language: "en"}}
	c.place.Scratch = c.t.TempDir()
	var err error
	r.catalog, err = catalog.Connect(c.t.Context(), c.place)
	require.NoError(c.t, err)
	r.Pipeline, err = ingest.Open(c.t.Context(), ingest.Config{
		Catalog: r.catalog, Index: r.index, Models: precise{r.fake, precision}, Role: role, Logger: slog.New(slog.NewTextHandler(c.t.Output(), nil)),
	})
	require.NoError(c.t, err)
	c.t.Cleanup(func() {
		assert.NoError(c.t, r.Stop())
		assert.NoError(c.t, r.catalog.Close())
	})
	return r
}

func (c cluster) start(role ingest.Role, precision string) *rig {
	r := c.join(role, precision)
	require.NoError(c.t, r.Start(c.t.Context()))
	return r
}

// until polls, since Changed does not hear of other processes.
func (r *rig) until(met func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !met(); time.Sleep(20 * time.Millisecond) {
		require.True(r.t, time.Now().Before(deadline), "it never happened")
	}
}

// finished waits for a video to be ready, and swept.
func (r *rig) finished(id string) recap.Video {
	r.t.Helper()
	r.until(func() bool {
		video := r.find(id)
		return video.Error != "" || video.Progress == 1 && r.count("sweeps") == 0
	})
	video := r.find(id)
	require.Empty(r.t, video.Error)
	require.Empty(r.t, video.Gaps)
	return video
}

// stored returns a video's files and folders, but for the empty folders that SeaweedFS goes on listing for a while.
func (r *rig) stored(id string) []string {
	list := func(folder string) []string {
		keys, err := r.catalog.Blobs().List(r.t.Context(), folder)
		require.NoError(r.t, err)
		return keys
	}
	return slices.DeleteFunc(list(id), func(key string) bool { return strings.Contains(key, "-") && len(list(key)) == 0 })
}

// reference is what one machine makes of a video.
type reference struct {
	path             string
	captions, points []recap.Caption
	batches          int
}

func (want reference) check(r *rig, id string) {
	r.t.Helper()
	r.finished(id)
	assert.Equal(r.t, want.captions, r.captions(id))
	assert.ElementsMatch(r.t, want.points, r.points())
	assert.Len(r.t, r.stored(id), 2, "the original and the frames")
}

func TestCluster(t *testing.T) {
	servers := clustertest.Start(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // so that one worker cannot hold every batch
	alone, want := newRig(t), reference{path: colours(t, "400")}
	want.captions = alone.captions(alone.add(want.path, recap.Settings{}).ID)
	want.points, want.batches = alone.points(), alone.take()["clip"]
	for name, test := range map[string]func(cluster){
		"workers share a video, and begin during its scan": func(c cluster) { workersShare(c, want) },
		"the database crashes":                             func(c cluster) { databaseCrashes(c, servers, want) },
		"the storage is down":                              func(c cluster) { storageIsDown(c, want) },
		"a worker that is presumed dead commits nothing":   func(c cluster) { presumedDead(c, want) },
		"an unfinished video is moved":                     func(c cluster) { moved(c, want) },
		"removal ends other processes' jobs":               removedElsewhere,
		"work goes by role and precision":                  rolesAndPrecisions,
		"an upload is swept only once it is abandoned":     abandonedUpload,
		"a stream has one follower":                        oneFollower,
	} {
		t.Run(name, func(t *testing.T) { test(cluster{t, servers.New(t), newRig(t)}) })
	}
}

func workersShare(c cluster, want reference) {
	workers, adder := []*rig{c.start(ingest.Worker, "int8"), c.start(ingest.Worker, "int8")}, c.join(ingest.Command, "int8")
	// The scan stands still in the second segment until both workers are captioning.
	var captioning atomic.Int32
	both := make(chan struct{})
	for _, worker := range workers {
		var frames atomic.Int32
		begin := sync.OnceFunc(func() {
			if captioning.Add(1) == 2 {
				close(both)
			}
		})
		worker.setHook(func(ctx context.Context, work, _ string) error {
			if work == "clip" {
				begin()
			}
			if work == "clip" || work == "frame" && frames.Add(1) > 85 {
				select {
				case <-both:
				case <-ctx.Done():
				}
			}
			return nil
		})
	}
	want.check(adder, adder.queue(want.path, recap.Settings{}))
	assert.Equal(c.t, want.batches, workers[0].take()["clip"]+workers[1].take()["clip"], "no batch is captioned twice")
	assert.Empty(c.t, adder.work())

	again, err := adder.Add(c.t.Context(), want.path, ingest.Request{})
	require.NoError(c.t, err)
	_, err = adder.Redo(c.t.Context(), again.ID, recap.Settings{}, catalog.Segment, catalog.Embed)
	require.NoError(c.t, err)
	want.check(adder, again.ID)
}

// blockAt makes each call of one kind of work say so, and wait until it is cancelled.
func (f *fake) blockAt(at string) <-chan struct{} {
	reached := make(chan struct{})
	f.setHook(func(ctx context.Context, work, _ string) error {
		if work == at {
			select {
			case reached <- struct{}{}:
			case <-ctx.Done():
			}
			<-ctx.Done()
		}
		return nil
	})
	return reached
}

// databaseCrashes under one batch as often as would give the batch up, if that counted against it.
func databaseCrashes(c cluster, servers *clustertest.Servers, want reference) {
	r := c.join(ingest.Worker, "int8")
	reached := r.blockAt("summary")
	id := r.queue(want.path, recap.Settings{})
	for range 3 {
		<-reached
		servers.CrashDatabase()
		servers.StartDatabase()
	}
	r.setHook(nil)
	want.check(r, id)
}

// storageIsDown under the scan and then under the captions, each for longer than a task's attempts last.
func storageIsDown(c cluster, want reference) {
	var down atomic.Bool
	address, endpoint, _ := strings.Cut(c.place.Storage, "?endpoint=")
	target, err := url.Parse(endpoint)
	require.NoError(c.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, request)
	}))
	c.t.Cleanup(gate.Close)
	c.place.Storage = address + "?endpoint=" + gate.URL

	r := c.join(ingest.Worker, "int8")
	var begun sync.Map
	r.setHook(func(_ context.Context, work, _ string) error {
		if _, before := begun.LoadOrStore(work, true); !before && (work == "frame" || work == "clip") {
			down.Store(true)
		}
		return nil
	})
	id := r.queue(want.path, recap.Settings{})
	for range 2 {
		r.until(func() bool {
			return down.Load() && strings.Contains(r.find(id).Paused, "the storage cannot be reached")
		})
		r.until(func() bool { return r.count("river_job WHERE (metadata->>'snoozes')::int >= 3") > 0 })
		down.Store(false)
		r.until(func() bool { return r.find(id).Paused == "" || down.Load() })
	}
	want.check(r, id)

	down.Store(true)
	require.ErrorContains(c.t, r.Remove(c.t.Context(), id), "the video is removed, but its files stay")
	assert.Empty(c.t, r.points())
	down.Store(false)
	r.until(func() bool { return len(r.stored(id)) == 0 })
}

func presumedDead(c cluster, want reference) {
	dead := c.join(ingest.Worker, "int8")
	reached, wake := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(reached) })
	dead.setHook(func(_ context.Context, work, _ string) error {
		if work == "clip" {
			arrive()
			<-wake // whatever becomes of its context
		}
		return nil
	})
	id := dead.queue(want.path, recap.Settings{})
	<-reached
	dead.until(func() bool { return dead.count("tasks WHERE crashes > 0") == 2 })
	clustertest.Execute(c.t, c.place.Database, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'recap role%'`)
	other := c.start(ingest.Worker, "int8")
	other.until(func() bool { return len(other.captions(id, recap.Clip)) == 100 })
	close(wake)
	want.check(other, id)
}

func moved(c cluster, want reference) {
	source := newRig(c.t)
	reached, _ := source.holdAt("segment")
	id := source.queue(want.path, recap.Settings{})
	<-reached
	require.NoError(c.t, source.Stop())
	video, _, err := source.catalog.Record(c.t.Context(), id)
	require.NoError(c.t, err)
	r := c.start(ingest.Worker, "int8")
	for _, copied := range []bool{true, false} {
		result, err := r.Transfer(c.t.Context(), source.catalog, video)
		require.NoError(c.t, err)
		assert.Equal(c.t, ingest.Transferred{ID: id, Collection: video.Collection, Name: video.Name, Copied: copied}, result)
	}
	want.check(r, id)
	assert.NotContains(c.t, r.work(), "frame")
}

func removedElsewhere(c cluster) {
	worker, server := c.start(ingest.Worker, "int8"), c.join(ingest.Server, "int8")
	reached := worker.blockAt("segment")
	path := talk(c.t)
	id := server.queue(path, recap.Settings{})
	<-reached
	require.NoError(c.t, server.Remove(c.t.Context(), id))
	assert.Empty(c.t, server.stored(id))
	assert.Zero(c.t, server.count("captions")+server.count("sweeps"))
	assert.FileExists(c.t, path)
	worker.setHook(nil)
	server.finished(server.queue(path, recap.Settings{}))
}

func rolesAndPrecisions(c cluster) {
	server := c.start(ingest.Server, "int8")
	server.finished(server.queue(plain(c.t), recap.Settings{}))
	assert.Contains(c.t, server.work(), "clip", "there is no worker")

	worker := c.start(ingest.Worker, "fp16")
	reached := worker.blockAt("clip")
	id := server.queue(colours(c.t, "8"), recap.Settings{})
	<-reached
	require.NoError(c.t, worker.Stop())
	other := c.start(ingest.Worker, "fp32")
	other.until(func() bool { return strings.Contains(other.find(id).Paused, "no worker runs the models in fp16") })
	c.start(ingest.Worker, "fp16")
	assert.Empty(c.t, other.finished(id).Paused)
	assert.Empty(c.t, append(server.work(), other.work()...))
}

func abandonedUpload(c cluster) {
	receive := func(r *rig) *ingest.Upload {
		file, err := os.Open(plain(c.t))
		require.NoError(c.t, err)
		defer file.Close()
		upload, err := r.Receive(c.t.Context(), "red.mp4", io.MultiReader(file))
		require.NoError(c.t, err)
		c.t.Cleanup(upload.Discard)
		return upload
	}
	server := c.join(ingest.Server, "int8")
	abandoned := receive(server)
	clustertest.Execute(c.t, c.place.Database, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = 'recap'`)
	ids, err := server.catalog.Sweeps(c.t.Context())
	require.NoError(c.t, err)
	other := c.join(ingest.Server, "int8")
	arriving := receive(other)

	c.start(ingest.Worker, "int8")
	other.until(func() bool { return len(other.stored(ids[0])) == 0 })
	_, err = server.AddUpload(c.t.Context(), abandoned, ingest.Request{})
	requireCode(c.t, recap.Unavailable, err)
	video, err := other.AddUpload(c.t.Context(), arriving, ingest.Request{})
	require.NoError(c.t, err)
	other.finished(video.ID)
}

func oneFollower(c cluster) {
	camera := mediatest.NewCamera(c.t)
	camera.Play("door", broadcast(c.t, mediatest.Scene{Color: "red"}))
	first, server := c.start(ingest.Worker, "int8"), c.join(ingest.Server, "int8")
	id := server.follow(camera.URL("door"), recap.Settings{})
	server.until(func() bool { return server.find(id).Duration > 0 })
	second := c.start(ingest.Worker, "int8")
	server.until(func() bool { return server.find(id).Duration > recap.ClipSeconds })
	assert.NotContains(c.t, second.work(), "frame")
	require.NoError(c.t, first.Stop())
	server.until(func() bool { return second.take()["frame"] > 0 })
	_, err := server.StopStream(c.t.Context(), id)
	require.NoError(c.t, err)
	server.until(func() bool { return server.find(id).State == recap.Ready })
	assert.NotContains(c.t, server.stored(id), catalog.AddressKey(id))
}
