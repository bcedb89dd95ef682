package egoschema

import (
	"context"

	"github.com/recap/recap"
	"github.com/recap/recap/qa"
	"github.com/recap/recap/qa/memory"
)

// transcript is one video that is known by its captions alone, which are in time order.
type transcript []recap.Caption

// anonymous names a transcript's video: a benchmark's own id might be known to a model.
const anonymous = "video"

func (t transcript) source() qa.Source {
	video := recap.Video{ID: anonymous, Name: anonymous, Duration: duration(t), State: recap.Ready, Progress: 1}
	return memory.Source{{Video: video, Captions: t}}
}

func (t transcript) within(span recap.Span, level recap.Level) []recap.Caption {
	return memory.Video{Captions: t}.Within(span, level)
}

// only gives the text of some levels of a source's one video, and no frames. Without levels it gives the source.
func only(ctx context.Context, source qa.Source, levels []recap.Level) (qa.Source, error) {
	if len(levels) == 0 {
		return source, nil
	}
	captions, err := source.Captions(ctx, source.Videos()[0].ID, recap.Span{}, levels...)
	return transcript(captions).source(), err
}
