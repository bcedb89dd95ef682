package library

import (
	"context"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

// List returns the videos in a scope, in the order added. The result is never nil.
func (l *Library) List(ctx context.Context, scope recap.Scope) ([]recap.Video, error) {
	scope, err := l.scope(ctx, scope)
	if err != nil {
		return nil, err
	}
	return l.catalog.Videos(ctx, scope)
}

// Page is List for up to limit of the videos that were added after one, which need not exist any more.
func (l *Library) Page(ctx context.Context, scope recap.Scope, after recap.Video, limit int) ([]recap.Video, error) {
	scope, err := l.scope(ctx, scope)
	if err != nil {
		return nil, err
	}
	return l.catalog.Page(ctx, scope, after, limit)
}

// Get returns the video with an id or name. The errors include NotFound and Ambiguous.
func (l *Library) Get(ctx context.Context, collection, idOrName string) (recap.Video, error) {
	collection, err := l.collection(ctx, collection)
	if err != nil {
		return recap.Video{}, err
	}
	return l.catalog.Find(ctx, collection, idOrName)
}

// Captions returns a video and the captions that it has so far at some levels, or at all if none is given.
func (l *Library) Captions(ctx context.Context, collection, idOrName string, levels ...recap.Level) (recap.Video, []recap.Caption, error) {
	if err := checkLevels(levels, catalog.Levels()); err != nil {
		return recap.Video{}, nil, err
	}
	video, err := l.Get(ctx, collection, idOrName)
	if err != nil {
		return video, nil, err
	}
	captions, err := l.catalog.Captions(ctx, video.ID, recap.Span{}, levels...)
	return video, captions, err
}

// Redo queues some stages of a video or, without any, those that failed or are outdated.
func (l *Library) Redo(ctx context.Context, collection, idOrName string, stages []string, settings recap.Settings) (recap.Video, error) {
	video, err := l.getWritable(ctx, collection, idOrName)
	if err != nil {
		return video, err
	}
	chosen := make([]catalog.Stage, len(stages))
	for i, stage := range stages {
		chosen[i] = catalog.Stage(stage)
	}
	if video, err = l.pipeline.Redo(ctx, video.ID, settings, chosen...); err != nil {
		return video, err
	}
	return l.work(ctx, video)
}

// Remove deletes all that the library holds of a video. An original on the local disk stays.
func (l *Library) Remove(ctx context.Context, collection, idOrName string) error {
	video, err := l.getWritable(ctx, collection, idOrName)
	if err != nil {
		return err
	}
	return l.pipeline.Remove(ctx, video.ID)
}

// Unfinished counts the videos of every collection that have work left. It is for a server's metrics.
func (l *Library) Unfinished(ctx context.Context) (int, error) {
	records, err := l.catalog.Unfinished(ctx)
	return len(records), err
}

// work starts the jobs if a video needs them.
func (l *Library) work(ctx context.Context, video recap.Video) (recap.Video, error) {
	if video.Settled() {
		return video, nil
	}
	return video, l.Start(ctx)
}
