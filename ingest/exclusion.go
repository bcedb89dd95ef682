package ingest

import (
	"context"
	"fmt"

	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/postgres"
	"github.com/recap/recap/catalog/sqlite"
)

// In a cluster, each claim within a process has a lock in the database beside it, which ends with the process. The
// context that comes with a lock cannot commit once the lock is lost.

// streamLock is held by a stream's follower.
func streamLock(video string) string { return "stream " + video }

// arrivalLock is held while a video may have blobs and no row yet.
func arrivalLock(video string) string { return "arrival " + video }

// lockName is held while the job runs. jobLock is the same in SQL, for a row of river_job.
func (a jobArgs) lockName() string { return fmt.Sprintf("job %s %s %d", a.Edition, a.Task, a.Number) }

const jobLock = `concat_ws(' ', 'job', args->>'edition', args->>'task', args->>'number')`

// takeAll is take that also keeps out other processes, and fails if one of them has the key. They may cancel it too.
func (c *claims[K]) takeAll(ctx context.Context, shared *postgres.DB, key K, name string) (context.Context, func(), error) {
	ctx, release, err := c.take(ctx, key)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	ctx, unlock, err := shared.TryLock(ctx, name, cancel)
	if err != nil {
		release()
		return nil, nil, err
	}
	return ctx, func() { unlock(); release() }, nil
}

// lock waits until nothing else is changing a video's editions.
func (p *Pipeline) lock(ctx context.Context, video catalog.Record) (_ context.Context, unlock func(), err error) {
	_, release, err := p.videos.take(ctx, content{video.Collection, video.Hash})
	if err != nil {
		return ctx, nil, err
	}
	ctx, unlockShared, err := p.shared.Lock(ctx, "video "+video.Hash+" "+video.Collection)
	if err != nil {
		release()
		return ctx, nil, err
	}
	return ctx, func() { unlockShared(); release() }, nil
}

// lockID locks the video with an id, and returns it as it then is.
func (p *Pipeline) lockID(ctx context.Context, id string) (context.Context, catalog.Record, func(), error) {
	video, err := p.record(ctx, id)
	if err != nil {
		return ctx, video, nil, err
	}
	ctx, unlock, err := p.lock(ctx, video)
	if err != nil {
		return ctx, video, nil, err
	}
	if video, err = p.record(ctx, id); err != nil {
		unlock()
	}
	return ctx, video, unlock, err
}

// endJobs cancels the running jobs of a video that match, in every process, and waits for them.
func (p *Pipeline) endJobs(ctx context.Context, video string, match func(jobArgs) bool) error {
	p.jobs.cancel(func(job jobArgs) bool { return job.Video == video && match(job) })()
	if p.shared == nil {
		return nil
	}
	jobs, err := sqlite.All(ctx, p.shared, func(a *jobArgs) []any { return []any{&a.Edition, &a.Task, &a.Number} },
		`SELECT args->>'edition', args->>'task', args->>'number' FROM river_job
		WHERE finalized_at IS NULL AND args @> jsonb_build_object('video', $1::text)`, video)
	for _, job := range jobs {
		if err == nil && match(job) {
			err = p.shared.Evict(ctx, job.lockName())
		}
	}
	return err
}

// rescue puts back the jobs whose process has died, which are those that are running without their lock. One that is
// only slow to take it is queued twice, and still runs once.
func (p *Pipeline) rescue(ctx context.Context) error {
	_, err := p.catalog.SQL().ExecContext(ctx, `
		WITH running AS MATERIALIZED (
			SELECT id, args FROM river_job WHERE state = 'running' AND attempted_at < now() - interval '2 seconds' FOR UPDATE SKIP LOCKED)
		UPDATE river_job SET state = 'available', attempt = GREATEST(attempt - 1, 0)
		WHERE id IN (SELECT id FROM running WHERE pg_try_advisory_xact_lock(hashtextextended(`+jobLock+`, 0)))`)
	return postgres.Explain(err)
}
