package ingest

import (
	"context"
	"maps"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/media/screentext"
)

// Redo reruns stages of the video with an id, and those that read them, while its present results go on serving.
// Without stages it reruns what failed and what an older version made. Settings apply as they do in Add.
func (p *Pipeline) Redo(ctx context.Context, id string, settings recap.Settings, stages ...catalog.Stage) (recap.Video, error) {
	for _, stage := range stages {
		if !slices.Contains(catalog.Stages(), stage) {
			return recap.Video{}, recap.Errorf(recap.Invalid, "%q is not a stage", stage).Fix("choose among %v", catalog.Stages())
		}
	}
	ctx, video, unlock, err := p.lockID(ctx, id)
	if err != nil {
		return recap.Video{}, err
	}
	defer unlock()
	want := wish{settings: settings, redo: true, stages: stages}
	if inPlace(video.Original) {
		want.beside = video.Path
	}
	if err := p.revise(ctx, video, want); err != nil {
		return recap.Video{}, err
	}
	return p.catalog.Find(ctx, video.Collection, id)
}

// revise brings a video, which the caller has locked, to what a wish asks, with the least work.
func (p *Pipeline) revise(ctx context.Context, video catalog.Record, want wish) error {
	serving, _, err := p.catalog.Edition(ctx, video.Serving)
	if err != nil {
		return err
	}
	if video.IsStream() && serving.State != recap.Ready && video.Error == "" {
		return recap.Errorf(recap.Invalid, "%s is live, or still finishing", video.Name).Fix("stop it first with recap stop %s", video.ID)
	}
	building, unfinished, err := p.catalog.Edition(ctx, video.Building)
	if err != nil {
		return err
	}
	// The settings of a rebuild that failed are not what the video has, so only Redo or asking again retries it.
	base := serving
	continues := unfinished && (video.Error == "" || want.redo || serving.State != recap.Ready)
	if continues {
		base = building
	}
	next, err := p.pin(ctx, base, want)
	if err != nil {
		return err
	}
	forced, err := want.forced(ctx, base, next)
	if err != nil {
		return err
	}
	if continues && len(forced) == 0 && maps.Equal(next.recipes, building.Recipes) {
		return p.retry(ctx, video)
	}
	stale, err := p.stale(ctx, serving, next)
	if err != nil {
		return err
	}
	next.rerun(slices.Concat(stale, forced)...)
	switch {
	case len(next.stages) == 0 && serving.State == recap.Ready:
		return p.abandon(ctx, video)
	case unfinished && len(forced) == 0 && maps.Equal(next.recipes, building.Recipes):
		return p.retry(ctx, video)
	case next.runs(catalog.Scan, catalog.Speech, catalog.Text) && !p.untouched(ctx, video):
		if _, err := p.locate(ctx, video); err != nil {
			return err
		}
	}
	return p.build(ctx, video, serving, next)
}

// forced returns the stages that a wish reruns whatever the settings are.
func (want wish) forced(ctx context.Context, base catalog.Edition, next *draft) ([]catalog.Stage, error) {
	if !want.redo || len(want.stages) > 0 {
		return want.stages, nil
	}
	var stages []catalog.Stage
	for _, stage := range catalog.Stages() {
		if base.Recipes[stage].Version != version(stage) {
			stages = append(stages, stage)
		}
	}
	for _, loss := range base.Lost {
		if base.State == recap.Ready && (base.Stream.Retention == 0 || loss.Stage != catalog.Speech) { // a stream's sound is not kept
			stages = append(stages, loss.Stage)
		}
	}
	if slices.Contains(base.Skipped, catalog.Text) {
		// Decoding the video again would only repeat the warning.
		err := screentext.Check(ctx, next.recipes[catalog.Text].Language)
		if err == nil {
			stages = append(stages, catalog.Text)
		} else if base.State == recap.Ready && len(stages) == 0 && maps.Equal(next.recipes, base.Recipes) {
			return nil, err
		}
	}
	return stages, nil
}

// stale returns the stages that cannot be copied from an edition: it has not finished them, or made them another way.
func (p *Pipeline) stale(ctx context.Context, from catalog.Edition, next *draft) ([]catalog.Stage, error) {
	kinds := map[catalog.Stage][]catalog.Kind{
		catalog.Speech: {speechTask}, catalog.Text: {mergeTask}, catalog.Clip: {clipTask},
		catalog.Segment: {segmentTask}, catalog.Summary: {summaryTask},
	}
	var stages []catalog.Stage
	for _, stage := range catalog.Stages() {
		unfinished, err := pending(ctx, p.catalog.Rows, from.ID, append(kinds[stage], planTask)...)
		if err != nil {
			return nil, err
		}
		if unfinished || next.recipes[stage] != from.Recipes[stage] {
			stages = append(stages, stage)
		}
	}
	return stages, nil
}

// retry resumes a video's unfinished edition if it had failed.
func (p *Pipeline) retry(ctx context.Context, video catalog.Record) error {
	if video.Error == "" && !p.catalog.Full() {
		return nil
	}
	video.Error = ""
	return p.write(ctx, func(tx *change) error {
		if err := tx.PutRecord(ctx, video); err != nil {
			return err
		}
		return tx.resume(ctx, video.Building)
	})
}

// abandon drops a ready video's rebuild, if it has one.
func (p *Pipeline) abandon(ctx context.Context, video catalog.Record) error {
	if video.Building == "" {
		return nil
	}
	video.Building, video.Error = "", ""
	if err := p.write(ctx, func(tx *change) error { return tx.store(ctx, video) }); err != nil {
		return err
	}
	p.tidy(ctx, video.ID)
	return nil
}
