package library

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/models"
	"github.com/recap/recap/qa"
)

// Search returns the best moments first; never nil. A scope without videos has no hits, but one whose videos cannot
// be searched yet is NotReady.
func (l *Library) Search(ctx context.Context, query recap.Query) ([]recap.Hit, error) {
	if err := CheckQuery(query); err != nil {
		return nil, err
	}
	source, err := l.source(ctx, query.Scope)
	if err != nil {
		return nil, err
	}
	query.Videos = nil // they may be names, and the source holds no others
	hits, err := source.Search(models.WithPriority(ctx, models.Question, ""), query)
	if err != nil {
		return nil, err
	}
	return hits, l.captionFrames(ctx, hits)
}

// captionFrames gives each picture that matched the caption of the clip at its middle, if that has one yet.
func (l *Library) captionFrames(ctx context.Context, hits []recap.Hit) error {
	for i, hit := range hits {
		if hit.Level != recap.Frame || hit.Text != "" {
			continue
		}
		clips, err := l.catalog.Captions(ctx, hit.Video, recap.Span{Start: (hit.Start + hit.End) / 2, End: hit.End}, recap.Clip)
		if err != nil {
			return err
		}
		if len(clips) > 0 {
			hits[i].Text = clips[0].Plain()
		}
	}
	return nil
}

// Ask answers a question through an endpoint or, if that has no URL, with the built-in reader. Unless stream is nil,
// it receives the answer's text as a recap.Draft sends it. The answer's warnings say what of the videos could not be
// consulted.
func (l *Library) Ask(ctx context.Context, question recap.Question, with recap.Answering, stream func(string)) (recap.Answer, error) {
	if err := cmp.Or(CheckQuestion(question), CheckAnswering(with)); err != nil {
		return recap.Answer{}, err
	}
	source, err := l.source(ctx, question.Scope)
	if err != nil {
		return recap.Answer{}, err
	}
	if len(source.videos) == 0 {
		return recap.Answer{}, NoVideos()
	}
	var answerer qa.Answerer = l.reader
	if with.URL != "" {
		if answerer, err = l.llms.get(with, qa.BuiltinVision(l.models)); err != nil {
			return recap.Answer{}, err
		}
	}
	ctx, leave, err := l.questions.enter(ctx)
	if err != nil {
		return recap.Answer{}, err
	}
	defer leave()
	answer, err := answerer.Answer(models.WithPriority(ctx, models.Question, ""), source, question, stream)
	if err != nil {
		return recap.Answer{}, err
	}
	answer.Citations = source.named(answer.Citations)
	answer.Warnings = append(answer.Warnings, source.warnings(question.Videos != nil, answer.Citations)...)
	return answer, nil
}

// warnings names what is missing from the videos that were asked about or cited. The rest of a collection, which may
// be large, is only counted.
func (s *source) warnings(chosen bool, citations []recap.Hit) []string {
	var warnings []string
	incomplete := s.unsearchable
	for _, video := range s.videos {
		cited := slices.ContainsFunc(citations, func(hit recap.Hit) bool { return hit.Video == video.ID })
		if !chosen && !cited && len(s.videos) > 1 {
			if video.State == recap.Searchable {
				incomplete++
			}
			continue
		}
		if len(video.Gaps) > 0 {
			warnings = append(warnings, video.GapWarning())
		}
		if video.State == recap.Live {
			warnings = append(warnings, video.Warnings...)
		} else if video.State != recap.Ready {
			warnings = append(warnings, video.Name+" is not ready yet, so some of its captions, speech and text were not consulted")
		}
	}
	if incomplete > 0 {
		warnings = append(warnings, fmt.Sprintf("other videos that are not ready were not consulted in full: %d", incomplete))
	}
	return warnings
}
