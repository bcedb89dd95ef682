package ingest

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/sqlite"
)

// Start starts the workers, which resume every unfinished video and run until Stop. A second call does nothing.
func (p *Pipeline) Start(ctx context.Context) (err error) {
	p.startStop.Lock()
	defer p.startStop.Unlock()
	switch {
	case p.stop != nil:
	case p.shared != nil:
		p.stop, err = p.startShared(ctx)
	default:
		p.stop, err = p.startAlone(ctx)
	}
	return sqlite.Explain(err)
}

// Stop cancels the running jobs and waits for them. The next Start resumes their videos.
func (p *Pipeline) Stop() error {
	p.startStop.Lock()
	defer p.startStop.Unlock()
	if p.stop != nil {
		p.stopping.Store(true)
		p.stop()
		p.stop = nil
		p.stopping.Store(false)
	}
	return nil
}

func (p *Pipeline) startAlone(ctx context.Context) (stop func(), err error) {
	if err := p.migrateQueue(ctx); err != nil {
		return nil, err
	}
	client, err := p.newClient(p.queues())
	if err != nil {
		return nil, err
	}
	p.queue.Store(client)
	// No other process runs these jobs, so any that are marked as running died with an earlier one. The tasks
	// are the record of what is left, and the queue is filled from them afresh.
	if _, err = p.catalog.SQL().ExecContext(ctx, `DELETE FROM river_job`); err == nil {
		err = p.requeue(ctx)
	}
	var stopWork func()
	if err == nil {
		stopWork, err = p.work(ctx, client, p.watch)
	}
	if err != nil {
		p.queue.Store(nil)
		return nil, err
	}
	return func() { stopWork(); p.queue.Store(nil) }, nil
}

// work runs a client's jobs, the followers of streams and some more loops, until stop.
func (p *Pipeline) work(ctx context.Context, client *river.Client[*sql.Tx], loops ...func(context.Context)) (stop func(), err error) {
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	if err := client.Start(life); err != nil {
		cancel()
		return nil, err
	}
	stopLoops := background(life, append(loops, p.followAll)...)
	return func() {
		cancel()
		<-client.Stopped()
		stopLoops()
	}, nil
}

// background runs loops until ctx ends or stop is called, which waits for them.
func background(ctx context.Context, loops ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	return func() { cancel(); running.Wait() }
}

// every calls do now and at each interval, until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	for tick := time.Tick(interval); ctx.Err() == nil; {
		do()
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
}

func (p *Pipeline) driver() riverdriver.Driver[*sql.Tx] {
	if p.shared != nil {
		return riverdatabasesql.NewWithPgxListener(p.catalog.SQL(), p.shared.Listeners)
	}
	return localDriver{riversqlite.New(p.catalog.SQL()), p.wake}
}

func (p *Pipeline) migrateQueue(ctx context.Context) error {
	ctx, unlock, err := p.shared.Lock(ctx, "queue")
	if err != nil {
		return err
	}
	defer unlock()
	migrator, err := rivermigrate.New(p.driver(), &rivermigrate.Config{Logger: slog.New(errorsOnly{p.log.Handler()})})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// newClient returns a client that works some queues. Without any, it only adds jobs.
func (p *Pipeline) newClient(queues map[string]river.QueueConfig) (*river.Client[*sql.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{p: p})
	return river.NewClient(p.driver(), &river.Config{
		Queues:                      queues,
		Workers:                     workers,
		Logger:                      slog.New(errorsOnly{p.log.Handler()}),
		JobTimeout:                  -1,
		RescueStuckJobsAfter:        30 * 24 * time.Hour, // a scan may take days, so startAlone and rescue do the rescuing
		MaxAttempts:                 attempts,
		FetchCooldown:               river.FetchCooldownMin,
		CompletedJobRetentionPeriod: time.Second,
		DiscardedJobRetentionPeriod: time.Second,
	})
}

// requeue queues the ready tasks of every unfinished video. A task that is queued twice still runs once.
func (p *Pipeline) requeue(ctx context.Context) error {
	return p.write(ctx, func(tx *change) error {
		videos, err := tx.Unfinished(ctx)
		if err != nil {
			return err
		}
		for _, video := range videos {
			if err := tx.resume(ctx, video.Building); err != nil {
				return err
			}
		}
		return nil
	})
}

// watch requeues when no job has run for a while. A full disk stops River from recording anything: this notices
// it, so that the catalog reports it, and restarts the work once there is room.
func (p *Pipeline) watch(ctx context.Context) {
	ticker := time.NewTicker(3 * time.Second)
	defer ticker.Stop()
	for last := p.begun.Load(); ; last = p.begun.Load() {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if p.begun.Load() != last || p.jobs.holds(func(jobArgs) bool { return true }) || time.Now().UnixNano() < p.dozing.Load() {
			continue
		}
		videos, err := p.catalog.Unfinished(ctx)
		if len(videos) > 0 {
			err = p.requeue(ctx)
		}
		p.logFailure(ctx, "cannot queue work", err)
	}
}

// change is a transaction of the catalog that may also queue jobs.
type change struct {
	catalog.Tx
	p      *Pipeline
	queues map[string]bool // those that it added jobs to
}

// write runs do in a transaction, and then tells the workers and those who wait on Changed.
func (p *Pipeline) write(ctx context.Context, do func(*change) error) error {
	return p.writeVideo(ctx, "", do)
}

// writeVideo is write for a transaction that keeps to the video with an id.
func (p *Pipeline) writeVideo(ctx context.Context, id string, do func(*change) error) error {
	defer p.announce()
	queues := map[string]bool{}
	err := p.catalog.WriteVideo(ctx, id, func(tx catalog.Tx) error { return do(&change{tx, p, queues}) })
	for queue := range queues {
		select {
		case p.wake <- queue:
		default: // River's own poll finds the job
		}
	}
	return err
}

// localDriver hears of new jobs from this process at once. River's own listener for SQLite polls a table, which
// would delay each task that depends on another.
type localDriver struct {
	*riversqlite.Driver
	wake <-chan string
}

func (d localDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return localListener{d.Driver.GetListener(params), d.wake}
}

type localListener struct {
	riverdriver.Listener
	wake <-chan string
}

func (l localListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-l.wake:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue":%q}`, queue)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// errorsOnly keeps River's chatter, and its complaints about being stopped, out of the log.
type errorsOnly struct{ slog.Handler }

func (h errorsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelError && ctx.Err() == nil && h.Handler.Enabled(ctx, level)
}
