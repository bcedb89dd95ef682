package ingest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

// One process scans a video, and its clips are planned only after that. So that a cluster's other workers need not
// wait, they caption ahead the batches that the plan will probably have. The result is kept under the batch's input,
// where the real task finds it. A wrong guess costs time, and changes no caption.

// lookAhead adds tasks for the segments that a scan has got beyond, whenever other processes are short of work.
func (j *job) lookAhead(ctx context.Context) {
	var planned float64 // where the segments end that have had their tasks
	every(ctx, time.Second/2, func() {
		var err error
		planned, err = j.planAhead(ctx, planned)
		j.logFailure(ctx, "cannot caption ahead of the scan", err)
	})
}

func (j *job) planAhead(ctx context.Context, planned float64) (float64, error) {
	if len(j.workersOf(j.edition)) < 2 {
		return planned, nil
	}
	window := j.windowOf(j.edition)
	if waiting, err := j.catalog.FirstTasks(ctx, j.edition.ID, aheadTask, window); err != nil || len(waiting) == window {
		return planned, err
	}
	last, err := j.catalog.LastStill(ctx, j.edition.ID)
	if err != nil || last < planned+recap.SegmentSeconds {
		return planned, err
	}
	runs, err := j.runs(ctx)
	if err != nil || len(runs) == 0 {
		return planned, err
	}
	open := segmentRange(int(runs[len(runs)-1].Start / recap.SegmentSeconds)).Start // the last run may yet grow
	tasks := slices.DeleteFunc(clipTasks(runs, j.clipsPerBatch()), func(task catalog.Task) bool { return task.Start < planned || task.Start >= open })
	for i := range tasks {
		tasks[i].Kind, tasks[i].Cost = aheadTask, 0
	}
	return open, j.update(ctx, func(tx *change, now *job) error {
		if err := tx.add(ctx, &now.edition, tasks...); err != nil {
			return err
		}
		return tx.advance(ctx, now.edition)
	})
}

func (j *job) aheadKey() string {
	return fmt.Sprintf("%s/%s-%x", j.edition.WorkKey(), aheadTask, sha256.Sum256(j.task.Input))
}

// doneAhead returns the captions that were written ahead for the job's batch, or nil.
func (j *job) doneAhead(ctx context.Context) (captions []recap.Caption, err error) {
	if j.shared == nil {
		return nil, nil
	}
	data, err := j.catalog.Blobs().Get(ctx, j.aheadKey())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &captions)
	}
	return captions, err
}

// captionAhead leaves a batch that has crashed to the real task, which counts its crashes.
func (j *job) captionAhead(ctx context.Context) error {
	known, err := j.doneAhead(ctx) // a scan that was resumed adds its tasks again
	if err != nil {
		return err
	}
	if known != nil || j.task.Crashes > 0 {
		return j.skip(ctx)
	}
	var runs []run
	if err := json.Unmarshal(j.task.Input, &runs); err != nil {
		return err
	}
	captions, err := j.captionRuns(ctx, runs, always().End)
	if err != nil {
		return err
	}
	if err := j.catalog.Blobs().Put(ctx, j.aheadKey(), bytes.NewReader(input(captions))); err != nil {
		return err
	}
	return j.skip(ctx)
}

// skip completes a task that has no rows to store.
func (j *job) skip(ctx context.Context) error {
	return j.done(ctx, func(*change, *catalog.Edition) error { return nil })
}

func (j *job) captionUnlessAhead(ctx context.Context) error {
	captions, err := j.doneAhead(ctx)
	switch {
	case err != nil:
		return err
	case captions == nil:
		return j.caption(ctx)
	}
	return j.deliver(ctx, rows(recap.Clip, captions, j.edition.Duration), nil)
}
