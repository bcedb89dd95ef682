package egoschema

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/captioner"
	"github.com/recap/recap/qa"
)

// Control takes away something that an honest score depends on.
type Control string

// The controls.
const (
	Blind      Control = "blind"       // no video
	Shuffled   Control = "shuffled"    // another question's video
	NoQuestion Control = "no-question" // the video and the options only
)

// Evidence gives each question what it is to be answered from.
type Evidence struct {
	open    Opener
	levels  []recap.Level
	control Control
	next    map[string]string // for each video that there is, the one that Shuffled shows in its place
}

// Opener returns a source that holds one video.
type Opener func(ctx context.Context, video string) (qa.Source, error)

// NewEvidence shows the videos that open can give. If there are levels, it shows the text of those and nothing else.
func NewEvidence(videos []string, open Opener, levels []recap.Level, control Control) (*Evidence, error) {
	if control == Shuffled && len(videos) < 2 {
		return nil, recap.Errorf(recap.Invalid, "the shuffled control needs two videos or more")
	}
	places := map[string]string{}
	for _, video := range videos {
		places[video] = Digest(video) + video
	}
	ring := slices.SortedFunc(slices.Values(videos), func(a, b string) int { return cmp.Compare(places[a], places[b]) })
	e := &Evidence{open, levels, control, map[string]string{}}
	for i, video := range ring {
		e.next[video] = ring[(i+1)%len(ring)]
	}
	return e, nil
}

// source fails for a video that is missing under any control, so that all are scored on the same questions.
func (e *Evidence) source(ctx context.Context, video string) (qa.Source, error) {
	other, present := e.next[video]
	switch {
	case !present:
		return nil, recap.Errorf(recap.NotFound, "video %s is missing", video)
	case e.control == Blind:
		return transcript{}.source(), nil
	case e.control == Shuffled:
		video = other
	}
	source, err := e.open(ctx, video)
	if err != nil {
		return nil, err
	}
	return only(ctx, source, e.levels)
}

func (e *Evidence) question(item Item) recap.Question {
	if e.control == NoQuestion {
		item.Question.Text = "Which of these is it?"
	}
	return item.Question
}

// Describe writes a segment's description or a summary, as captioner.Captioner does.
type Describe func(context.Context, captioner.Material) (string, error)

// Opener gives the videos as their captions. Unless describe is nil, it writes the upper levels that a video lacks.
func (c Captions) Opener(describe Describe) Opener {
	return func(ctx context.Context, video string) (qa.Source, error) {
		t := transcript(c[video])
		if describe == nil {
			return t.source(), nil
		}
		seconds := duration(t)
		var segments []recap.Span
		for i := range recap.SegmentCount(seconds) {
			segments = append(segments, recap.SegmentSpan(i, seconds))
		}
		t, err := t.with(ctx, describe, recap.Segment, recap.Clip, segments...)
		if err != nil {
			return nil, err
		}
		t, err = t.with(ctx, describe, recap.Summary, recap.Segment, recap.Span{End: seconds})
		return t.source(), err
	}
}

// with adds a level, written from the one below, unless the transcript has it.
func (t transcript) with(ctx context.Context, describe Describe, level, below recap.Level, spans ...recap.Span) (transcript, error) {
	if len(t.within(recap.Span{}, level)) > 0 {
		return t, nil
	}
	whole := slices.Clone(t)
	for _, span := range spans {
		text, err := describe(ctx, captioner.Material{
			Level: level, Span: span, Children: firstSamples(t.within(span, below)), Speech: t.within(span, recap.Speech), Text: t.within(span, recap.Text),
		})
		if err != nil {
			return nil, err
		}
		if text != "" {
			whole = append(whole, recap.Caption{Level: level, Span: span, Text: text})
		}
	}
	slices.SortStableFunc(whole, byStart)
	return whole, nil
}

// firstSamples cuts HCQA's five narrations of a clip down to one, in place. A small model copies such lists.
func firstSamples(captions []recap.Caption) []recap.Caption {
	for i := range captions {
		captions[i].Text, _, _ = strings.Cut(captions[i].Text, "; #")
	}
	return captions
}

func byStart(a, b recap.Caption) int { return cmp.Compare(a.Start, b.Start) }
