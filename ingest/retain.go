package ingest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
)

// replacePoints indexes points, and then drops those of a level that they have outgrown, so that a search always finds
// one or the other. Their rows are stored already, so it is not cut short.
func (j *job) replacePoints(ctx context.Context, points []index.Point, level recap.Level, outgrown recap.Span) error {
	ctx = context.WithoutCancel(ctx)
	if err := j.publish(ctx, points); err != nil || outgrown == (recap.Span{}) {
		return err
	}
	return j.index.Expire(ctx, j.video.ID, level, outgrown)
}

// expire deletes, a minute or so at a time, what a stream showed longer ago than its retention. The rows go last, so
// that what a crash interrupts is done again.
func (f *follower) expire(ctx context.Context) error {
	now, err := f.load(ctx, f.catalog.Rows, f.args)
	if err != nil {
		return err
	}
	stream := now.edition.Stream
	old := recap.Span{End: math.Floor((now.edition.Duration-stream.Retention)/recap.ClipSeconds) * recap.ClipSeconds}
	if old.End-stream.KeptFrom < min(60, stream.Retention/4) {
		return nil
	}
	tasks, err := f.catalog.TasksBefore(ctx, f.edition.ID, old.End)
	if err != nil {
		return err
	}
	if err := cmp.Or(f.catalog.DropSnapshot(), f.expireFiles(ctx, old, tasks)); err != nil {
		return err
	}
	return f.update(ctx, func(tx *change, now *job) (err error) {
		e := &now.edition
		e.Stream.KeptFrom = old.End
		e.Gaps = slices.DeleteFunc(e.Gaps, func(gap recap.Span) bool { return gap.End <= old.End })
		e.Lost = slices.DeleteFunc(e.Lost, func(loss catalog.Loss) bool { return loss.End <= old.End })
		for _, level := range catalog.Levels() {
			err = cmp.Or(err, tx.ExpireCaptions(ctx, e.ID, level, old))
		}
		for _, task := range tasks {
			err = cmp.Or(err, tx.DeleteTask(ctx, e.ID, task))
		}
		return cmp.Or(err, tx.ExpireStills(ctx, e.ID, old.End), tx.advance(ctx, *e))
	})
}

// expireFiles deletes the points and stills within a range, and the sound that tasks were waiting to transcribe.
func (f *follower) expireFiles(ctx context.Context, old recap.Span, tasks []catalog.Task) error {
	times, err := f.catalog.StillsBefore(ctx, f.edition.ID, old.End)
	for _, level := range append(catalog.Levels(), recap.Frame) {
		err = cmp.Or(err, f.index.Expire(ctx, f.video.ID, level, old))
	}
	for _, time := range times {
		err = cmp.Or(err, f.catalog.Blobs().Delete(ctx, f.edition.StillKey(time)), f.catalog.Blobs().Delete(ctx, f.rowKey(time)))
	}
	for _, task := range tasks {
		err = cmp.Or(err, f.catalog.Blobs().Delete(ctx, f.batchKey(task.Kind, task.Number)))
	}
	return err
}
