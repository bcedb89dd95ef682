// Package memory is a qa.Source that needs no library: for videos known only by their captions, and for tests.
package memory

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
	"github.com/recap/recap/qa"
)

const defaultLimit = 10

// Video is a video with all that a library would hold about it.
type Video struct {
	recap.Video
	Captions []recap.Caption
	Stills   []Still
}

// Still is a kept frame with its picture.
type Still struct {
	recap.Still
	JPEG []byte
}

// Source is a list of videos. It searches by the share of the query's words that a caption holds.
type Source []Video

// Clips returns a ready video with one clip for each text, named after its id.
func Clips(id string, texts ...string) Video {
	duration := float64(len(texts) * recap.ClipSeconds)
	video := Video{Video: recap.Video{ID: id, Name: id + ".mp4", Duration: duration, State: recap.Ready, Progress: 1}}
	for i, text := range texts {
		video.Captions = append(video.Captions, recap.Caption{Level: recap.Clip, Span: recap.ClipSpan(i, duration), Text: text})
	}
	return video
}

// With returns the video with one more caption.
func (v Video) With(level recap.Level, start, end float64, text string) Video {
	v.Captions = append(slices.Clip(v.Captions), recap.Caption{Level: level, Span: recap.Span{Start: start, End: end}, Text: text})
	return v
}

// WithStill returns the video with one more frame, which stands for the range and is shown at its start.
func (v Video) WithStill(start, end float64, jpeg []byte) Video {
	v.Stills = append(slices.Clip(v.Stills), Still{recap.Still{Span: recap.Span{Start: start, End: end}, Time: start}, jpeg})
	return v
}

// Videos lists the videos.
func (s Source) Videos() []recap.Video {
	videos := make([]recap.Video, len(s))
	for i, video := range s {
		videos[i] = video.Video
	}
	return videos
}

// Search finds the captions that share words with the query, best first.
func (s Source) Search(ctx context.Context, query recap.Query) ([]recap.Hit, error) {
	terms := index.Terms(query.Text)
	within := recap.Span{Start: query.From, End: cmp.Or(query.To, math.Inf(1))}
	var hits []recap.Hit
	for _, video := range s {
		if query.Videos != nil && !slices.Contains(query.Videos, video.ID) {
			continue
		}
		for _, caption := range video.Captions {
			if score := index.Share(terms, caption.Text); score > 0 && caption.Overlaps(within) {
				hits = append(hits, recap.Hit{Video: video.ID, Name: video.Name, Caption: caption, Score: score})
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b recap.Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), cmp.Or(query.Limit, defaultLimit))], ctx.Err()
}

// Captions returns those of the levels given, or of all, that overlap within.
func (s Source) Captions(_ context.Context, id string, within recap.Span, levels ...recap.Level) ([]recap.Caption, error) {
	video, err := s.find(id)
	return video.Within(within, levels...), err
}

// Within is Source.Captions for one video.
func (v Video) Within(within recap.Span, levels ...recap.Level) (captions []recap.Caption) {
	for _, caption := range v.Captions {
		if overlaps(caption.Span, within) && (len(levels) == 0 || slices.Contains(levels, caption.Level)) {
			captions = append(captions, caption)
		}
	}
	slices.SortStableFunc(captions, func(a, b recap.Caption) int { return cmp.Compare(a.Start, b.Start) })
	return captions
}

// Stills returns the frames whose ranges overlap within.
func (s Source) Stills(_ context.Context, id string, within recap.Span) ([]recap.Still, error) {
	video, err := s.find(id)
	var stills []recap.Still
	for _, still := range video.Stills {
		if overlaps(still.Span, within) {
			stills = append(stills, still.Still)
		}
	}
	slices.SortStableFunc(stills, func(a, b recap.Still) int { return cmp.Compare(a.Time, b.Time) })
	return stills, err
}

// Picture returns the JPEG of the still shown at that time.
func (s Source) Picture(_ context.Context, id string, time float64) ([]byte, error) {
	video, err := s.find(id)
	if err != nil {
		return nil, err
	}
	for _, still := range video.Stills {
		if still.Time == time {
			return still.JPEG, nil
		}
	}
	return nil, recap.Errorf(recap.NotFound, "%s has no frame at %s", video.Name, recap.Clock(time))
}

func (s Source) find(id string) (Video, error) {
	for _, video := range s {
		if video.ID == id {
			return video, nil
		}
	}
	return Video{}, recap.Errorf(recap.NotFound, "no video has the id %q", id)
}

func overlaps(span, within recap.Span) bool { return within == recap.Span{} || span.Overlaps(within) }

// Frames returns none: a Source has no vectors.
func (Source) Frames(context.Context, string, recap.Span) ([]qa.Frame, error) { return nil, nil }
