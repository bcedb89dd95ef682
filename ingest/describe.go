package ingest

import (
	"context"
	"encoding/json"

	"github.com/recap/recap"
	"github.com/recap/recap/captioner"
	"github.com/recap/recap/catalog"
)

// endpoint returns a recipe's endpoint, with the key that came with its URL.
func (j *job) endpoint(recipe catalog.Recipe) recap.Endpoint {
	endpoint := recap.Endpoint{URL: recipe.URL, Model: recipe.Model}
	if key, ok := j.keys.Load(recipe.URL); ok {
		endpoint.Key = key.(string)
	}
	return endpoint
}

// captioner returns the captioner that is pinned for a stage.
func (j *job) captioner(stage catalog.Stage) Captioner {
	recipe := j.edition.Recipes[stage]
	return j.models.Captioner(j.endpoint(recipe), recipe.Ref(), j.edition.Recipes[catalog.Embed].Ref())
}

// writeUp has the writer, network or captioner that is pinned for the material's level describe it.
func (j *job) writeUp(ctx context.Context, material captioner.Material) (string, error) {
	stage := catalog.Stage(material.Level)
	if recipe := j.edition.Recipes[stage]; recipe.Writer {
		return j.models.Writer(j.endpoint(recipe)).Describe(ctx, material)
	}
	switch model, err := j.network(ctx, j.edition.Recipes[stage]); {
	case err != nil:
		return "", err
	case model != nil:
		return network{j, model}.describe(ctx, material)
	}
	return j.captioner(stage).Describe(ctx, material)
}

// writeClips has the network or captioner that is pinned caption runs.
func (j *job) writeClips(ctx context.Context, runs []run) ([]string, error) {
	model, err := j.network(ctx, j.edition.Recipes[catalog.Clip])
	if err != nil {
		return nil, err
	}
	if model != nil {
		return network{j, model}.caption(ctx, runs)
	}
	clips := make([][][]byte, len(runs))
	for i, run := range runs {
		if clips[i], err = j.pictures(ctx, run.Frames); err != nil {
			return nil, err
		}
	}
	return j.captioner(catalog.Clip).Clips(ctx, clips)
}

func (j *job) pictures(ctx context.Context, times []float64) (jpegs [][]byte, err error) {
	jpegs = make([][]byte, len(times))
	for i, time := range times {
		if jpegs[i], err = j.picture(ctx, time); err != nil {
			return nil, err
		}
	}
	return jpegs, nil
}

func (j *job) picture(ctx context.Context, time float64) ([]byte, error) {
	return j.catalog.Blobs().Get(ctx, j.edition.StillKey(time))
}

// caption captions one batch of clips.
func (j *job) caption(ctx context.Context) error {
	var runs []run
	if err := json.Unmarshal(j.task.Input, &runs); err != nil {
		return err
	}
	captions, err := j.captionRuns(ctx, runs, j.edition.Duration)
	if err != nil {
		return err
	}
	return j.deliver(ctx, captions, nil)
}

// captionRuns returns the rows, not yet embedded, of runs that end by a time.
func (j *job) captionRuns(ctx context.Context, runs []run, end float64) ([]catalog.Caption, error) {
	var texts []string
	err := j.reach(catalog.Clip, func() (err error) {
		texts, err = j.writeClips(ctx, runs)
		return err
	})
	if err != nil {
		return nil, err
	}
	captions := make([]recap.Caption, len(runs))
	for i, run := range runs {
		captions[i] = recap.Caption{Span: run.Span, Text: texts[i]}
	}
	return rows(recap.Clip, captions, end), nil
}

func (j *job) segment(ctx context.Context) error {
	return j.describe(ctx, recap.Segment, recap.Clip, j.task.Span, j.task.Span)
}

// rollingSummary is the seconds that a live stream's summary covers. It is written again after each segment.
const rollingSummary = 3600

func (j *job) summary(ctx context.Context) error {
	span := recap.Span{Start: j.edition.Stream.KeptFrom, End: min(j.task.End, j.edition.Duration)}
	if j.edition.State == recap.Live {
		span.Start = max(span.Start, span.End-rollingSummary)
	}
	return j.describe(ctx, recap.Summary, recap.Segment, span, always())
}

// describe writes the caption of a span from the level below it, what is said and written, and its stills.
// It replaces the level's captions within outdated, which a stream may have from when it was shorter.
func (j *job) describe(ctx context.Context, level, below recap.Level, span, outdated recap.Span) error {
	material := captioner.Material{Level: level, Span: span, Load: j.picture}
	parts := map[recap.Level]*[]recap.Caption{below: &material.Children, recap.Speech: &material.Speech, recap.Text: &material.Text}
	var err error
	for level, part := range parts {
		if *part, err = j.catalog.CaptionsOf(ctx, j.edition.ID, span, level); err != nil {
			return err
		}
	}
	// The model remembers the tokens of frames that it has captioned, so these cost no second pass of its tower.
	if material.Frames, err = j.catalog.CaptionedStills(ctx, j.edition.ID, span); err != nil {
		return err
	}
	var text string
	err = j.reach(catalog.Stage(level), func() (err error) {
		text, err = j.writeUp(ctx, material)
		return err
	})
	if err == nil && j.video.IsStream() && j.video.Serving == j.edition.ID {
		err = j.index.Expire(ctx, j.video.ID, level, outdated)
	}
	if err != nil {
		return err
	}
	return j.deliver(ctx, rows(level, []recap.Caption{{Span: span, Text: text}}, j.edition.Duration), func(tx *change, edition *catalog.Edition) error {
		return tx.ExpireCaptions(ctx, edition.ID, level, outdated)
	})
}
