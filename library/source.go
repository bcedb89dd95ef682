package library

import (
	"cmp"
	"context"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/qa"
)

// source is the searchable videos of a scope, as a qa.Source. It gives nothing of any other video.
type source struct {
	library      *Library
	videos       []recap.Video
	names        map[string]string // by id
	unsearchable int               // videos that were left out
	filter       index.Filter

	frameModels, textModels []hub.Ref
}

// source fails if a named video cannot be searched yet, or if there are videos and none of them can.
func (l *Library) source(ctx context.Context, scope recap.Scope) (*source, error) {
	scope, err := l.scope(ctx, scope)
	if err != nil {
		return nil, err
	}
	all, err := l.catalog.Videos(ctx, scope)
	if err != nil {
		return nil, err
	}
	s := &source{library: l, names: map[string]string{}}
	s.filter.Collection = scope.Collection
	for _, video := range all {
		switch {
		case video.CanSearch():
			s.videos, s.filter.Videos = append(s.videos, video), append(s.filter.Videos, video.ID)
			s.names[video.ID] = video.Name
		case scope.Videos != nil || s.unsearchable == len(all)-1:
			return nil, notSearchable(video)
		default:
			s.unsearchable++
		}
	}
	if s.unsearchable == 0 && scope.Videos == nil && scope.Folder == "" && scope.Since.IsZero() && scope.Until.IsZero() {
		s.filter.Videos = nil // the collection says as much, and a long list costs time
	}
	s.frameModels, s.textModels, err = l.catalog.Models(ctx, scope)
	return s, err
}

func notSearchable(video recap.Video) error {
	if video.State == recap.Failed {
		return recap.Errorf(recap.NotReady, "%s has failed: %s", video.Name, video.Error).Fix("recap redo %s tries again", video.ID)
	}
	return recap.Errorf(recap.NotReady, "%s cannot be searched yet", video.Name).
		Fix("wait for its scan, or if that was stopped, resume it with recap redo %s", video.ID)
}

func (s *source) Videos() []recap.Video { return s.videos }

func (s *source) Search(ctx context.Context, query recap.Query) ([]recap.Hit, error) {
	if len(s.videos) == 0 {
		return []recap.Hit{}, nil
	}
	ctx, leave, err := s.library.searches.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	filter := s.filter
	filter.From, filter.To, filter.Levels = query.From, query.To, query.Levels
	if len(query.Videos) > 0 {
		filter.Videos = query.Videos
	}
	hits, err := s.library.searcher.Search(ctx, index.Request{
		Text: query.Text, Filter: filter, Limit: cmp.Or(query.Limit, DefaultHits), FrameModels: s.frameModels, TextModels: s.textModels,
	})
	return s.named(hits), err
}

// named gives hits their videos' names. It drops those of other videos, such as one that was added meanwhile.
func (s *source) named(hits []recap.Hit) []recap.Hit {
	kept := slices.DeleteFunc(append([]recap.Hit{}, hits...), func(hit recap.Hit) bool { return s.holds(hit.Video) != nil })
	for i := range kept {
		kept[i].Name, kept[i].Text = s.names[kept[i].Video], kept[i].Plain()
	}
	return kept
}

func (s *source) Captions(ctx context.Context, video string, within recap.Span, levels ...recap.Level) ([]recap.Caption, error) {
	if err := s.holds(video); err != nil {
		return nil, err
	}
	captions, err := s.library.catalog.Captions(ctx, video, within, levels...)
	for i, caption := range captions {
		captions[i].Text = caption.Plain()
	}
	return captions, err
}

func (s *source) Stills(ctx context.Context, video string, within recap.Span) ([]recap.Still, error) {
	if err := s.holds(video); err != nil {
		return nil, err
	}
	return s.library.catalog.Stills(ctx, video, within)
}

func (s *source) Frames(ctx context.Context, video string, within recap.Span) ([]qa.Frame, error) {
	if err := s.holds(video); err != nil {
		return nil, err
	}
	stills, model, err := s.library.catalog.Frames(ctx, video, within)
	frames := make([]qa.Frame, len(stills))
	for i, still := range stills {
		frames[i] = qa.Frame{Still: still.Still, Vector: still.Vector, Model: model, Captioned: still.ForCaption}
	}
	return frames, err
}

func (s *source) Picture(ctx context.Context, video string, time float64) ([]byte, error) {
	if err := s.holds(video); err != nil {
		return nil, err
	}
	return s.library.catalog.Picture(ctx, video, time)
}

func (s *source) holds(video string) error {
	if _, ok := s.names[video]; !ok {
		return catalog.NoSuchVideo(video)
	}
	return nil
}
