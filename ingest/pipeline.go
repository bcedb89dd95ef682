// Package ingest turns files into a library's rows and index points, as jobs that survive a crash.
//
// Adding a video stores an edition, which pins how each stage is to be made, and the edition's first tasks. A task's
// results, the tasks that follow from it and the River jobs of those that are now ready are committed together:
//
//	scan ───┬─ plan ─┬─ speech ── text ── merge ─┬─ segment ── summary ── finish
//	listen ─┘        ├─ clip ────────────────────┘
//	                 └─ embed (captions that were stored without vectors)
//
// A live stream has a follower in place of scan, listen, plan and clip. In a cluster many processes run the jobs; see
// crew.go for which do, and exclusion.go for how they keep out of each other's way.
package ingest

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/postgres"
	"github.com/recap/recap/index"
	"github.com/recap/recap/internal/scratch"
)

// Config is what a Pipeline works with. The caller owns these. Outside a cluster it must be the only process that writes to them.
type Config struct {
	Live    Live
	Role    Role
	Catalog *catalog.Catalog
	Index   index.Store
	Models  Models
	Logger  *slog.Logger // nil logs nothing
	// Endpoints supply the keys of captioners and writers that resumed videos may be pinned to. Keys are kept in memory only,
	// and each is sent only to the URL that came with it.
	Endpoints []recap.Endpoint
}

// Pipeline adds, rebuilds and removes videos. It is safe for concurrent use.
type Pipeline struct {
	catalog *catalog.Catalog
	index   index.Store
	models  Models
	log     *slog.Logger
	cores   int
	live    Live
	role    Role
	own     func() string // the precision in which this process runs the models
	shared  *postgres.DB  // nil outside a cluster
	crew    atomic.Pointer[crew]

	keys    sync.Map        // an endpoint's URL to its key
	videos  claims[content] // held while a video's editions change
	jobs    claims[jobArgs] // held by running jobs
	streams claims[string]  // held by followers, under their videos' ids
	health  sync.Map        // an endpoint to its *health
	dozing  atomic.Int64    // when the last paused job will have run again, in Unix nanoseconds
	begun   atomic.Int64    // counts jobs
	changed atomic.Pointer[chan struct{}]

	suspects  *semaphore.Weighted // held by a batch that was running at a crash
	liveCores *semaphore.Weighted // held while a stream's clip is captioned on this machine
	newStream chan struct{}

	queue     atomic.Pointer[river.Client[*sql.Tx]] // outside a cluster, nil unless started
	wake      chan string                           // names queues that have new jobs
	startStop sync.Mutex
	stop      func()
	stopping  atomic.Bool
}

// content identifies a video before it has an id.
type content struct{ collection, hash string }

// Open returns a Pipeline whose workers are not started. It finishes any deletion that a crash interrupted, which in a
// cluster is left to the processes that are started, and deletes the temporary files of killed processes.
func Open(ctx context.Context, config Config) (*Pipeline, error) {
	scratch.Sweep()
	p := &Pipeline{
		catalog: config.Catalog,
		index:   config.Index,
		models:  config.Models,
		log:     cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		cores:   runtime.GOMAXPROCS(0),
		wake:    make(chan string, 64),
		live:    config.Live,
		role:    config.Role,
		own:     config.Models.Precision,
		shared:  config.Catalog.Shared(),

		suspects:  semaphore.NewWeighted(1),
		newStream: make(chan struct{}, 1),
	}
	p.liveCores = semaphore.NewWeighted(int64(max(1, p.cores/2)))
	p.changed.Store(new(make(chan struct{})))
	for _, endpoint := range config.Endpoints {
		p.remember(endpoint)
	}
	if p.shared != nil {
		return p, p.join(ctx)
	}
	return p, p.sweepAll(ctx)
}

// Changed returns a channel that is closed at the next change that this process makes to any video.
// Take it before reading the video.
func (p *Pipeline) Changed() <-chan struct{} { return *p.changed.Load() }

func (p *Pipeline) announce() { close(*p.changed.Swap(new(make(chan struct{})))) }

func (p *Pipeline) remember(endpoint recap.Endpoint) {
	if endpoint.URL != "" && endpoint.Key != "" {
		p.keys.Store(endpoint.URL, endpoint.Key)
	}
}

func (p *Pipeline) record(ctx context.Context, id string) (catalog.Record, error) {
	video, found, err := p.catalog.Record(ctx, id)
	if err == nil && !found {
		err = catalog.NoSuchVideo(id)
	}
	return video, err
}
