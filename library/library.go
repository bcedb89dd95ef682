// Package library adds, removes, searches and questions videos. Every interface goes through it, so it holds the
// checks on what callers send. An empty collection name means the default collection.
package library

import (
	"context"
	"errors"
	"log/slog"

	"golang.org/x/sync/semaphore"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
	"github.com/recap/recap/ingest"
	"github.com/recap/recap/library/searchindex"
	"github.com/recap/recap/models"
	"github.com/recap/recap/qa/reader"
)

// Config says where a library is and how its models run.
type Config struct {
	Dir     string
	Cluster catalog.Cluster // with a Database, the library is there and not in Dir
	Role    ingest.Role
	Models  models.Config // the library sets Hub.Progress; see Downloads
	// Endpoints supply the keys for unfinished videos that were queued with their URLs. Keys are never stored.
	Endpoints []recap.Endpoint
	Index     IndexConfig
	// Refilling, unless nil, is called before Open rebuilds a missing, damaged or outdated index, which can take minutes.
	Refilling func()
	Links     Links
	Live      ingest.Live
	Queue     int          // of a server's clients, for searches and for questions; 0 is DefaultQueue
	Log       *slog.Logger // nil logs nothing
}

// Library is an open data folder, which only one process may have open, or one process's view of a cluster.
// It is safe for concurrent use.
type Library struct {
	catalog   *catalog.Catalog
	index     *searchindex.Index
	models    *models.Set
	pipeline  *ingest.Pipeline
	searcher  *index.Searcher
	reader    *reader.Reader
	llms      llms
	downloads downloads
	links     Links
	searches  *queue
	questions *queue
	probes    *semaphore.Weighted // of uploads, which start a program each. They wait, since their files have arrived
}

// Open opens or creates a library. It loads no model and starts no job.
func Open(ctx context.Context, config Config) (*Library, error) {
	l := &Library{links: config.Links}
	l.searches, l.questions = newQueue(config.Queue), newQueue(config.Queue)
	l.probes = semaphore.NewWeighted(int64(turns()))
	var err error
	if l.catalog, err = openCatalog(ctx, config); err != nil {
		return nil, err
	}
	if l.index, err = openIndex(ctx, config, l.catalog); err != nil {
		return nil, errors.Join(err, l.catalog.Close())
	}
	config.Models.Hub.Progress = l.downloads.note
	l.models = models.New(config.Models)
	l.searcher, l.reader = index.NewSearcher(l.index, l.models), reader.New(l.models)
	l.pipeline, err = ingest.Open(ctx, ingest.Config{
		Catalog: l.catalog, Index: l.index, Models: ingest.Builtin(l.models),
		Logger: config.Log, Endpoints: config.Endpoints, Live: config.Live, Role: config.Role,
	})
	if err != nil {
		return nil, errors.Join(err, l.index.Close(), l.catalog.Close())
	}
	return l, nil
}

// Start runs the jobs of every unfinished video until Close. Adding or redoing a video does so too.
func (l *Library) Start(ctx context.Context) error {
	return l.pipeline.Start(context.WithoutCancel(ctx))
}

// Close stops the jobs, which the next Start resumes. No other call may be under way.
func (l *Library) Close() error {
	return errors.Join(l.pipeline.Stop(), l.models.Close(), l.index.Close(), l.catalog.Close())
}

// Precision names the arithmetic of the built-in models that new videos are given to.
func (l *Library) Precision() string { return l.pipeline.Precision() }

// Device returns what this process runs the built-in models on. The error says why that is not the one asked for.
func (l *Library) Device() (models.Device, error) { return l.models.Device() }

// Downloads returns the model files that are being fetched, the oldest first.
func (l *Library) Downloads() []Download { return l.downloads.active() }
