package ingest

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/models/onnx"
)

// clipsPerBatch is the most clips that are captioned together. A batch never leaves its segment.
// It follows the pinned precision, so that every machine plans the same batches; fp16 is a GPU's.
func (j *job) clipsPerBatch() int {
	if j.edition.Recipes[catalog.Clip].Precision == string(onnx.Float16) {
		return recap.ClipCount(recap.SegmentSeconds)
	}
	return 12
}

// plan adds the tasks that depend on what decoding found.
func (j *job) plan(ctx context.Context) error {
	var stages []catalog.Stage
	if err := json.Unmarshal(j.task.Input, &stages); err != nil {
		return err
	}
	duration, captioned := j.edition.Duration, j.edition.Captioned
	if duration <= 0 {
		return recap.Errorf(recap.Unreadable, "nothing in %q could be decoded", j.video.Name).Fix("check that the file plays")
	}
	var tasks []catalog.Task
	if slices.Contains(stages, catalog.Clip) {
		runs, err := j.runs(ctx)
		if err != nil {
			return err
		}
		tasks, captioned = clipTasks(runs, j.clipsPerBatch()), captionedShare(runs)
	}
	if slices.Contains(stages, catalog.Segment) {
		tasks = append(tasks, segmentTasks(j.edition, 0, recap.SegmentCount(duration))...)
	}
	if slices.Contains(stages, catalog.Summary) {
		tasks = append(tasks, catalog.Task{Kind: summaryTask, Span: always(), Cost: descriptionCost})
	}
	return j.done(ctx, func(tx *change, edition *catalog.Edition) error {
		edition.State, edition.Captioned = recap.Searchable, captioned
		if err := tx.TrimCaptions(ctx, edition.ID, duration); err != nil { // subtitles may outlast a video that was cut
			return err
		}
		if err := tx.addEmbedding(ctx, edition, catalog.Levels()...); err != nil {
			return err
		}
		return tx.add(ctx, edition, tasks...)
	})
}

// clipTasks divides each segment's runs into the fewest batches, of even sizes.
func clipTasks(runs []run, most int) []catalog.Task {
	var tasks []catalog.Task
	for len(runs) > 0 {
		end := segmentRange(int(runs[0].Start / recap.SegmentSeconds)).End
		count := slices.IndexFunc(runs, func(r run) bool { return r.Start >= end })
		if count < 0 {
			count = len(runs)
		}
		batches := (count + most - 1) / most
		for i := range batches {
			part := runs[i*count/batches : (i+1)*count/batches]
			tasks = append(tasks, catalog.Task{
				Kind: clipTask, Number: len(tasks), Span: part[0].Union(part[len(part)-1].Span),
				Cost: captionCost * float64(len(part)), Input: input(part),
			})
		}
		runs = runs[count:]
	}
	return tasks
}

func captionedShare(runs []run) float64 {
	clips := 0
	for _, r := range runs {
		clips += recap.ClipCount(r.Length())
	}
	return float64(len(runs)) / float64(max(1, clips))
}
