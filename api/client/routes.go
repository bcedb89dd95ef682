package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/api"
	"github.com/recap/recap/library"
)

const (
	publicVideos  = "/api/v1/videos"
	privateVideos = "/private/videos"
)

// Add queues a local file.
func (c *Client) Add(ctx context.Context, request api.AddRequest) (recap.Video, error) {
	if c.remote {
		return c.upload(ctx, request)
	}
	return call[recap.Video](ctx, c, http.MethodPost, privateVideos, request)
}

// Fetch downloads and queues the video at a link, or follows a stream.
func (c *Client) Fetch(ctx context.Context, request api.FetchRequest) (recap.Video, error) {
	if c.remote {
		return c.sendLink(ctx, request.AddRequest)
	}
	return call[recap.Video](ctx, c, http.MethodPost, "/private/links", request)
}

// Redo queues a video's failed, outdated or chosen stages.
func (c *Client) Redo(ctx context.Context, collection, video string, request api.RedoRequest) (recap.Video, error) {
	return call[recap.Video](ctx, c, http.MethodPost, videoTarget(publicVideos, collection, video, "/redo"), request)
}

// Wait returns a video once it is settled, and reports each state on the way.
func (c *Client) Wait(ctx context.Context, video recap.Video, report func(recap.Video)) (recap.Video, error) {
	return recap.Follow(ctx, video, c.Poll, func(video recap.Video) bool {
		if !video.Settled() {
			report(video)
		}
		return video.Settled()
	})
}

// Get returns the video with an id or name.
func (c *Client) Get(ctx context.Context, collection, video string) (recap.Video, error) {
	return call[recap.Video](ctx, c, http.MethodGet, videoTarget(publicVideos, collection, video, ""), nil)
}

// Remove deletes the video with an id or name.
func (c *Client) Remove(ctx context.Context, collection, video string) error {
	_, err := c.send(ctx, http.MethodDelete, videoTarget(publicVideos, collection, video, ""), nil)
	return err
}

// List returns the videos that pass a scope's collection, folder and dates.
func (c *Client) List(ctx context.Context, scope recap.Scope) ([]recap.Video, error) {
	query := url.Values{"collection": {scope.Collection}, "folder": {scope.Folder}}
	for name, date := range map[string]time.Time{"since": scope.Since, "until": scope.Until} {
		if !date.IsZero() {
			query.Set(name, date.Format(time.RFC3339Nano))
		}
	}
	list, err := call[api.Videos](ctx, c, http.MethodGet, publicVideos+"?"+query.Encode(), nil)
	return list.Videos, err
}

// Captions returns a video's captions at some levels, given with commas, or at all if levels is empty.
func (c *Client) Captions(ctx context.Context, collection, video, levels string) ([]recap.Caption, error) {
	list, err := call[api.Captions](ctx, c, http.MethodGet, captionsTarget(collection, video, levels, "json"), nil)
	return list.Captions, err
}

// Export is Captions as a file in the format text, vtt, srt or markdown.
func (c *Client) Export(ctx context.Context, collection, video, levels, format string) ([]byte, error) {
	return c.send(ctx, http.MethodGet, captionsTarget(collection, video, levels, format), nil)
}

// Search returns the best hits first.
func (c *Client) Search(ctx context.Context, query recap.Query) ([]recap.Hit, error) {
	list, err := call[api.Hits](ctx, c, http.MethodPost, "/api/v1/search", query)
	return list.Hits, err
}

// Status describes the process that has the library open.
func (c *Client) Status(ctx context.Context) (api.Status, error) {
	return call[api.Status](ctx, c, http.MethodGet, "/private/status", nil)
}

// Reindex builds the search index again.
func (c *Client) Reindex(ctx context.Context, to library.IndexConfig) (library.Reindexed, error) {
	return call[library.Reindexed](ctx, c, http.MethodPost, "/private/reindex", to)
}

func videoTarget(base, collection, video, action string) string {
	return base + "/" + url.PathEscape(video) + action + "?collection=" + url.QueryEscape(collection)
}

func captionsTarget(collection, video, levels, format string) string {
	return videoTarget(publicVideos, collection, video, "/captions") + "&" + url.Values{"level": {levels}, "format": {format}}.Encode()
}
