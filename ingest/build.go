package ingest

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

// build makes a draft the edition that a video is building, with the stages that it does not run copied from source.
func (p *Pipeline) build(ctx context.Context, video catalog.Record, source catalog.Edition, next *draft) error {
	if err := p.models.Check(); err != nil {
		return err
	}
	edition := next.edition(source)
	video.Building, video.Error = edition.ID, ""
	if source.State != recap.Ready && next.runs(catalog.Scan) && next.runs(catalog.Speech) {
		video.Serving = edition.ID // the source has nothing that is worth serving meanwhile
	}
	err := p.writeVideo(ctx, video.ID, func(tx *change) error {
		if err := tx.PutRecord(ctx, video); err != nil {
			return err
		}
		if err := tx.PutEdition(ctx, edition); err != nil {
			return err
		}
		if err := next.fill(ctx, tx, source, edition.ID); err != nil {
			return err
		}
		if err := tx.add(ctx, &edition, next.firstTasks(edition)...); err != nil {
			return err
		}
		if err := tx.PutEdition(ctx, edition); err != nil {
			return err
		}
		if err := tx.SetSweep(ctx, video.ID, source.ID != ""); err != nil {
			return err
		}
		return tx.advance(ctx, edition)
	})
	if err == nil && source.ID != "" {
		p.tidy(ctx, video.ID)
	}
	return err
}

// edition returns the draft as a new edition, with what source found in the stages that are copied.
func (d *draft) edition(source catalog.Edition) catalog.Edition {
	e := catalog.Edition{ID: catalog.NewID(), Video: source.Video, State: recap.Queued, Recipes: d.recipes, Findings: source.Findings, Frames: source.Frames}
	e.Warnings = maps.Clone(e.Warnings)
	maps.DeleteFunc(e.Warnings, func(stage catalog.Stage, _ []string) bool { return d.runs(stage) })
	e.Skipped = slices.DeleteFunc(slices.Clone(e.Skipped), func(stage catalog.Stage) bool { return d.runs(stage) })
	e.Lost = slices.DeleteFunc(slices.Clone(e.Lost), func(loss catalog.Loss) bool { return d.runs(loss.Stage) })
	e.Paused, e.Outage, e.Precision = "", false, d.precision
	if d.runs(catalog.Scan) {
		e.Frames = e.ID
	}
	if d.runs(catalog.Speech) {
		e.Languages = nil
	}
	return e
}

// fill gives a new edition its subtitles and the rows of the stages that are not run.
func (d *draft) fill(ctx context.Context, tx *change, source catalog.Edition, id string) error {
	if len(d.subtitles) > 0 {
		if err := tx.AddSubtitles(ctx, id, d.subtitles); err != nil {
			return err
		}
	}
	for _, level := range catalog.Levels() {
		if !d.runs(catalog.Stage(level)) {
			if err := tx.CopyCaptions(ctx, source.ID, id, level, !d.runs(catalog.Embed)); err != nil {
				return err
			}
		}
	}
	if d.runs(catalog.Scan) {
		return nil
	}
	return tx.CopyStills(ctx, source.ID, id)
}

// firstTasks returns the tasks that are known before decoding. The plan's cost is a guess at those that it will add.
func (d *draft) firstTasks(edition catalog.Edition) []catalog.Task {
	duration := expected(edition)
	clips, guess := float64(recap.ClipCount(duration)), descriptionCost
	if d.runs(catalog.Segment) {
		guess += descriptionCost * float64(recap.SegmentCount(duration))
	}
	var tasks []catalog.Task
	if edition.Picture.Present && d.runs(catalog.Text) {
		tasks = append(tasks, catalog.Task{Kind: scanTask, Span: always(), Input: input(d.stages), Cost: duration*decodeCost + clips*frameCost})
	}
	if edition.Picture.Present && d.runs(catalog.Clip) {
		guess += clips * captionCost / 2
	}
	if d.runs(catalog.Speech) {
		tasks = append(tasks, catalog.Task{Kind: listenTask, Span: always(), Cost: duration * soundCost})
	}
	return append(tasks,
		catalog.Task{Kind: planTask, Span: always(), Input: input(d.stages), Cost: guess},
		catalog.Task{Kind: finishTask, Span: always(), Cost: 0.1})
}

// expected is an edition's duration or, for a file that does not tell before it is decoded, ten minutes.
func expected(edition catalog.Edition) float64 { return cmp.Or(edition.Duration, 600) }

// warn replaces the warnings of a stage.
func warn(edition *catalog.Edition, stage catalog.Stage, warnings ...string) {
	if edition.Warnings == nil {
		edition.Warnings = map[catalog.Stage][]string{}
	}
	if edition.Warnings[stage] = warnings; len(warnings) == 0 {
		delete(edition.Warnings, stage)
	}
}
