package client

import (
	"context"
	"io"
	"net/http"
)

// Original gives read the file that a video was made from. The error is NotFound if that has moved or changed.
// If read fails other than with a *recap.Error, it may be called again, from the start.
func (c *Client) Original(ctx context.Context, collection, video string, read func(io.Reader) error) error {
	return c.do(ctx, http.MethodGet, videoTarget(publicVideos, collection, video, "/media"), nil, read)
}
