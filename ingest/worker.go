package ingest

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/models"
)

// attempts is how often a task runs when its error may pass.
const attempts = 3

// errObsolete ends a job whose task is done or no longer wanted.
var errObsolete = errors.New("the task is no longer wanted")

// jobArgs names the task that a River job runs.
type jobArgs struct {
	Video   string       `json:"video"`
	Edition string       `json:"edition"`
	Task    catalog.Kind `json:"task"`
	Number  int          `json:"number"`
}

func (jobArgs) Kind() string { return "task" }

type worker struct {
	river.WorkerDefaults[jobArgs]
	p *Pipeline
}

func (*worker) NextRetry(job *river.Job[jobArgs]) time.Time {
	return time.Now().Add(time.Duration(job.Attempt-1) * time.Second)
}

// Work runs a task. A snooze puts the job back without spending an attempt.
func (w *worker) Work(ctx context.Context, job *river.Job[jobArgs]) error {
	w.p.begun.Add(1)
	ctx, release, err := w.p.jobs.takeAll(ctx, w.p.shared, job.Args, job.Args.lockName())
	if err != nil {
		return river.JobSnooze(time.Second)
	}
	defer release()
	j, err := w.p.load(ctx, w.p.catalog.Rows, job.Args)
	if err == nil {
		err = j.run(ctx)
	}
	if err == nil || errors.Is(err, errObsolete) {
		return nil
	}
	if ctx.Err() != nil {
		return river.JobSnooze(0)
	}
	if catalog.Unreachable(err) {
		err = paused{err, shortestPause}
	}
	if why, ok := errors.AsType[paused](err); ok {
		w.p.logFailure(ctx, "cannot record a pause", j.pause(ctx, why))
		return river.JobSnooze(why.wait)
	}
	w.p.log.WarnContext(ctx, "a task failed", "video", job.Args.Video, "task", job.Args.Task, "attempt", job.Attempt, "error", err)
	cause := recap.AsError(err)
	if job.Attempt < attempts && (cause.Code == recap.Internal || cause.Code == recap.Unavailable) {
		return errors.New(cause.Message) // River stores this, and the detail may quote an endpoint
	}
	switch {
	case job.Args.Task == aheadTask: // the clip task will meet the error again
		err = j.skip(ctx)
	case errors.Is(err, errPanic) && stageOf(job.Args.Task) != "":
		err = j.giveUp(ctx, crashed)
	case j.video.IsStream() && j.video.Serving == job.Args.Edition && stageOf(job.Args.Task) != "": // its frames must stay searchable
		err = j.giveUp(ctx, shown(cause))
	default:
		err = w.p.fail(ctx, job.Args, cause)
	}
	if err != nil && !errors.Is(err, errObsolete) && recap.AsError(err).Code != recap.NotFound {
		return river.JobSnooze(longestPause) // nothing can be recorded; on one machine, watch tries again sooner
	}
	return nil
}

func (j *job) run(ctx context.Context) error {
	if j.task.Kind != finishTask { // which frees space
		if err := j.CheckSpace(ctx); err != nil {
			return err
		}
	}
	i := slices.IndexFunc(steps(), func(s step) bool { return s.kind == j.task.Kind })
	return j.guarded(models.WithPriority(ctx, models.Caption, j.video.ID), steps()[i].run)
}

// fail stops an edition and records why. Its finished batches stay, for the next try.
func (p *Pipeline) fail(ctx context.Context, args jobArgs, cause *recap.Error) error {
	ctx, video, unlock, err := p.lockID(ctx, args.Video)
	if err != nil {
		return err
	}
	defer unlock()
	if video.Building != args.Edition || video.Error != "" {
		return nil
	}
	if video.Error, video.Cause = shown(cause), ""; cause.Err != nil {
		video.Cause = recap.Printable(cause.Err.Error())
	}
	if err := p.write(ctx, func(tx *change) error { return tx.store(ctx, video) }); err != nil {
		return err
	}
	p.tidy(ctx, video.ID)
	p.jobs.cancel(func(other jobArgs) bool { return other.Edition == args.Edition })
	return nil
}

// shown is the part of an error that any caller may see.
func shown(err error) string {
	known := recap.AsError(err)
	return (&recap.Error{Message: known.Message, Hint: known.Hint}).Error()
}
