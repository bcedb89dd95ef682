package ingest

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

// shortestCaption is the least length of anything stored, in seconds: a span without length overlaps no range.
const shortestCaption = 0.001

// rows makes captions fit to store: valid text that is not empty, within a video's duration.
func rows(level recap.Level, captions []recap.Caption, duration float64) []catalog.Caption {
	var fit []catalog.Caption
	for _, c := range captions {
		c.Level, c.Text = level, strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(c.Text, "\x00", ""), "\uFFFD"))
		c.Start = max(c.Start, 0)
		c.End = max(min(c.End, duration), c.Start+shortestCaption)
		if c.Text != "" && c.Start < duration {
			fit = append(fit, catalog.Caption{Caption: c})
		}
	}
	return fit
}

// deliver embeds and indexes the captions that a task made, and completes it with them. Within that transaction
// before, if not nil, runs first.
func (j *job) deliver(ctx context.Context, captions []catalog.Caption, before func(*change, *catalog.Edition) error) error {
	if err := j.embedCaptions(ctx, captions); err != nil {
		return err
	}
	if err := j.publish(ctx, captionPoints(j.video, j.edition, captions)); err != nil {
		return err
	}
	return j.done(ctx, func(tx *change, edition *catalog.Edition) error {
		if before != nil {
			if err := before(tx, edition); err != nil {
				return err
			}
		}
		return tx.AddCaptions(ctx, edition.ID, captions)
	})
}

// embedCaptions gives captions their vectors.
func (j *job) embedCaptions(ctx context.Context, captions []catalog.Caption) error {
	if len(captions) == 0 {
		return nil
	}
	texts := make([]string, len(captions))
	for i, caption := range captions {
		texts[i] = caption.Plain()
	}
	vectors, err := j.models.EmbedTexts(ctx, j.edition.Recipes[catalog.Embed].Ref(), texts)
	if err != nil {
		return err
	}
	for i := range captions {
		captions[i].Vector = vectors[i]
	}
	return nil
}

func (tx *change) replace(ctx context.Context, edition string, level recap.Level, starts recap.Span, captions []catalog.Caption) error {
	if err := tx.DeleteCaptions(ctx, edition, level, starts); err != nil {
		return err
	}
	return tx.AddCaptions(ctx, edition, captions)
}

// addEmbedding adds a task for each segment in which a level has rows without vectors.
func (tx *change) addEmbedding(ctx context.Context, edition *catalog.Edition, levels ...recap.Level) error {
	for _, level := range levels {
		starts, err := tx.Unembedded(ctx, edition.ID, level)
		if err != nil {
			return err
		}
		if err := tx.add(ctx, edition, embedTasks(level, starts)...); err != nil {
			return err
		}
	}
	return nil
}

func embedTasks(level recap.Level, starts []float64) []catalog.Task {
	var tasks []catalog.Task
	for _, start := range starts {
		if len(tasks) == 0 || start >= tasks[len(tasks)-1].End {
			segment, levels := int(start/recap.SegmentSeconds), catalog.Levels()
			tasks = append(tasks, catalog.Task{
				Kind: embedTask, Number: segment*len(levels) + slices.Index(levels, level), Span: segmentRange(segment), Input: input(level),
			})
		}
		tasks[len(tasks)-1].Cost += embedCost
	}
	return tasks
}

// segmentRange is the span that a segment has if the video goes on beyond it.
func segmentRange(segment int) recap.Span {
	return recap.Span{Start: float64(segment * recap.SegmentSeconds), End: float64((segment + 1) * recap.SegmentSeconds)}
}

// embed gives vectors to the rows of one level that start in the task's span.
func (j *job) embed(ctx context.Context) error {
	var level recap.Level
	if err := json.Unmarshal(j.task.Input, &level); err != nil {
		return err
	}
	captions, err := j.catalog.CaptionRows(ctx, j.edition.ID, level, j.task.Span)
	if err != nil {
		return err
	}
	return j.deliver(ctx, captions, func(tx *change, edition *catalog.Edition) error {
		return tx.DeleteCaptions(ctx, edition.ID, level, j.task.Span)
	})
}
