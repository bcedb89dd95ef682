package ingest

import (
	"context"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

// job is a task that is being run, with its video and edition as they were when it began.
type job struct {
	*Pipeline
	args    jobArgs
	video   catalog.Record
	edition catalog.Edition
	task    catalog.Task
}

// load returns the job for a task or, if args names none, for a live stream. The error may be errObsolete.
func (p *Pipeline) load(ctx context.Context, rows catalog.Rows, args jobArgs) (*job, error) {
	j := &job{Pipeline: p, args: args}
	var found bool
	var err error
	j.video, found, err = rows.Record(ctx, args.Video)
	if found = found && j.video.Building == args.Edition && j.video.Error == ""; found {
		j.edition, found, err = rows.Edition(ctx, args.Edition)
	}
	if args.Task == "" {
		found = found && j.edition.State == recap.Live
	} else if found {
		j.task, found, err = rows.Task(ctx, args.Edition, args.Task, args.Number)
	}
	if err == nil && !found {
		err = errObsolete
	}
	return j, err
}

// update runs do in a transaction, with the job as it is now, and stores the edition as do leaves it.
func (j *job) update(ctx context.Context, do func(tx *change, now *job) error) error {
	return j.writeVideo(ctx, j.args.Video, func(tx *change) error {
		now, err := j.load(ctx, tx.Rows, j.args)
		if err != nil {
			return err
		}
		if j.args.Task != "" { // it has got somewhere
			now.edition.Paused, now.edition.Outage = "", false
		}
		if err := do(tx, now); err != nil {
			return err
		}
		return tx.PutEdition(ctx, now.edition)
	})
}

// done commits a task's results, which store writes, with the fact that it is done and the jobs that waited for it.
func (j *job) done(ctx context.Context, store func(*change, *catalog.Edition) error) error {
	return j.update(ctx, func(tx *change, now *job) error {
		if err := tx.DeleteTask(ctx, now.edition.ID, now.task); err != nil {
			return err
		}
		if err := store(tx, &now.edition); err != nil {
			return err
		}
		if now.task.Kind == planTask { // its cost only stood in for the tasks that it has now added
			now.edition.Work -= now.task.Cost
		} else {
			spend(&now.edition, now.task.Cost)
		}
		return tx.advance(ctx, now.edition)
	})
}

// spend moves progress over the share of the way left that cost is of the work left. So it never goes back when
// more work is found, and it is 1 only when the edition is whole.
func spend(edition *catalog.Edition, cost float64) {
	const almost = 0.999
	if edition.State == recap.Live {
		edition.Work -= cost
	} else if cost > 0 {
		edition.Progress = min(almost, edition.Progress+(1-edition.Progress)*cost/max(cost, edition.Work))
		edition.Work -= cost
	}
}
