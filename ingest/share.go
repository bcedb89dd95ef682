package ingest

import (
	"context"
	"math"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/media/picture"
)

// run is a clip that is captioned, and the clips after it that share its caption.
type run struct {
	recap.Span
	Frames []float64 `json:"frames"` // the stills that the captioner is shown
}

// likeness is the cosine between frame vectors above which a clip that changed still shares the last caption.
func likeness(edition catalog.Edition) float64 {
	switch recipe := edition.Recipes[catalog.Clip]; {
	case recipe.EveryClip || recipe.Quality == recap.Thorough:
		return math.Inf(1)
	case recipe.Quality == recap.Fast:
		return 0.88
	case edition.Recipes[catalog.Scan].Quality == picture.Paper: // the network tells of motion, which frame vectors miss
		return math.Inf(1)
	}
	return 0.93
}

// runs decides which clips are captioned. It reads the stored vectors, so a later edition decides alike.
func (j *job) runs(ctx context.Context) ([]run, error) {
	s := sharer{likeness: likeness(j.edition), gaps: j.edition.Picture.Gaps}
	var clip []catalog.Still
	err := eachStillPage(ctx, j.catalog, j.edition.ID, func(stills []catalog.Still) error {
		for _, still := range stills {
			if len(clip) > 0 && still.Clip != clip[0].Clip {
				s.add(clip)
				clip = nil
			}
			clip = append(clip, still)
		}
		return nil
	})
	if err != nil || len(clip) == 0 {
		return nil, err
	}
	s.add(clip)
	// Tracks seldom end at quite the same time, and the last clip ends with the video.
	if last := &s.runs[len(s.runs)-1]; j.edition.Duration-last.End < recap.ShortestClip {
		last.End = j.edition.Duration
	}
	return s.runs, nil
}

type sharer struct {
	likeness  float64
	gaps      []recap.Span
	runs      []run
	captioned catalog.Still // the last frame that the captioner is shown
}

// add takes the stills of the next clip that has any.
func (s *sharer) add(stills []catalog.Still) {
	frames := slices.DeleteFunc(slices.Clone(stills), func(still catalog.Still) bool { return !still.ForCaption })
	span := recap.Span{Start: float64(stills[0].Clip * recap.ClipSeconds), End: stills[len(stills)-1].End}
	if len(s.runs) > 0 {
		last := &s.runs[len(s.runs)-1]
		if stills[0].Start <= last.End {
			if s.shares(frames) {
				last.End = span.End
				return
			}
			last.End = span.Start
		}
		last.End = min(last.End, span.Start)
	}
	if len(frames) == 0 {
		frames = stills[:1]
	}
	next := run{Span: span}
	for _, frame := range frames {
		next.Frames = append(next.Frames, frame.Time)
	}
	s.runs, s.captioned = append(s.runs, next), frames[len(frames)-1]
}

func (s *sharer) shares(frames []catalog.Still) bool {
	return !slices.ContainsFunc(frames, func(frame catalog.Still) bool {
		return recap.Cosine(frame.Vector, s.captioned.Vector) <= s.likeness ||
			slices.ContainsFunc(s.gaps, recap.Span{Start: s.captioned.Time, End: frame.Time}.Overlaps)
	})
}
