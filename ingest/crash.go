package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

var errPanic = errors.New("panic")

// crashed is why a batch that brought the process down is given up.
const crashed = "it crashed three times"

// stageOf returns the stage whose batch a kind of task is, or "" if the video cannot do without it.
func stageOf(kind catalog.Kind) catalog.Stage {
	if kind == scanTask || !slices.Contains(catalog.Stages(), catalog.Stage(kind)) {
		return ""
	}
	return catalog.Stage(kind)
}

// guarded runs a job's step and counts the times that the process dies under it. Tasks that were running at a crash then
// run one at a time, so that only the guilty one is counted again. Decoding lasts too long to take turns, and is
// allowed more crashes instead.
func (j *job) guarded(ctx context.Context, step func(*job, context.Context) error) (err error) {
	switch batch := stageOf(j.task.Kind) != ""; {
	case batch && j.task.Crashes >= attempts:
		return j.giveUp(ctx, crashed)
	case j.task.Crashes >= 2*attempts:
		j.countCrashes(0) // for the next try
		return recap.Errorf(recap.Unreadable, "recap died %d times while reading it", j.task.Crashes).Fix("check that memory is not short, and add it again")
	case batch && j.task.Crashes > 0:
		if err := j.suspects.Acquire(ctx, 1); err != nil {
			return err
		}
		defer j.suspects.Release(1)
	}
	before := j.task.Crashes
	j.countCrashes(before + 1)
	// An interrupted process may exit before a model lets go, so the count is taken back as soon as ctx ends.
	acquitted := make(chan struct{})
	acquit := func() { j.countCrashes(before); close(acquitted) }
	stop := context.AfterFunc(ctx, acquit)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanic, cause, debug.Stack())
		}
		if !stop() {
			<-acquitted
		} else if err != nil {
			acquit()
		}
	}()
	return step(j, ctx)
}

// countCrashes stores the count, if it can: a full disk must be reported by the work itself. It waits for a database
// that is down, whose crash is not the task's, and writes even if the job has lost its lock.
func (j *job) countCrashes(count int) {
	ctx := context.Background()
	set := func(tx catalog.Tx) error {
		return tx.SetCrashes(ctx, j.args.Edition, j.args.Task, j.args.Number, count)
	}
	for catalog.Unreachable(j.catalog.WriteVideo(ctx, j.args.Video, set)) && !j.stopping.Load() {
		time.Sleep(100 * time.Millisecond)
	}
}

// giveUp completes a batch without results, and names what is missing.
func (j *job) giveUp(ctx context.Context, why string) error {
	loss := catalog.Loss{Stage: stageOf(j.task.Kind), Span: j.task.Span, Why: why}
	if j.task.Kind == textTask {
		_ = json.Unmarshal(j.task.Input, &loss.Span) // without its sheets' span it is the whole video's
	}
	loss.End = min(loss.End, max(j.edition.Duration, loss.Start))
	j.log.WarnContext(ctx, "a batch is given up", "video", j.video.ID, "stage", loss.Stage, "range", loss.String(), "why", why)
	return cmp.Or(j.done(ctx, func(_ *change, edition *catalog.Edition) error {
		edition.Lost = append(edition.Lost[max(0, len(edition.Lost)+1-mostGaps):], loss)
		return nil
	}), j.catalog.Blobs().Delete(ctx, j.batchKey(j.task.Kind, j.task.Number)))
}
