package library

import (
	"context"

	"github.com/recap/recap"
)

// AddStream follows the camera at an rtsp or rtsps URL, which must be playing now. A server's client may name only
// the private addresses that the operator allows. A camera that the collection has already is the same video, and is
// live again if it was stopped.
func (l *Library) AddStream(ctx context.Context, url, collection string, settings recap.Settings) (recap.Video, error) {
	request, err := l.newRequest(ctx, collection, settings)
	if err != nil {
		return recap.Video{}, err
	}
	_, client := RightsOf(ctx)
	video, err := l.pipeline.AddStream(ctx, url, !client, request)
	if err != nil {
		return video, err
	}
	return l.work(ctx, video)
}

// StopStream stops following a stream, and keeps what it has.
func (l *Library) StopStream(ctx context.Context, collection, idOrName string) (recap.Video, error) {
	video, err := l.getWritable(ctx, collection, idOrName)
	if err != nil {
		return video, err
	}
	if video, err = l.pipeline.StopStream(ctx, video.ID); err != nil {
		return video, err
	}
	return l.work(ctx, video)
}
