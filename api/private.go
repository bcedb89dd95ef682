package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recap/recap"
	"github.com/recap/recap/library"
)

// privateRoutes are what the command line needs beyond the public API.
func (h *handler) privateRoutes() {
	route(h, huma.Operation{OperationID: "add-file", Method: http.MethodPost, Path: "/private/videos"}, h.add)
	route(h, huma.Operation{OperationID: "await-video", Method: http.MethodPost, Path: "/private/videos/{id}/await"}, h.await)
	route(h, huma.Operation{OperationID: "status", Method: http.MethodGet, Path: "/private/status"}, h.status)
	route(h, huma.Operation{OperationID: "reindex", Method: http.MethodPost, Path: "/private/reindex"}, h.reindex)
}

func (h *handler) add(ctx context.Context, in *body[AddRequest]) (*body[recap.Video], error) {
	if err := h.checkIndex(ctx); err != nil {
		return nil, err
	}
	return reply(h.library.Add(ctx, in.Body.file()))
}

// await is get for a caller who is waiting, so the jobs must be running.
func (h *handler) await(ctx context.Context, in *VideoParams) (*body[recap.Video], error) {
	if err := h.library.Start(ctx); err != nil {
		return nil, err
	}
	video, err := h.get(ctx, in)
	if err == nil && !video.Body.Settled() {
		err = h.checkIndex(ctx)
	}
	return video, err
}

// checkIndex fails if work would be paused until the user does something, so that a command does not wait for ever.
func (h *handler) checkIndex(ctx context.Context) error {
	if passing, err := h.library.CheckIndex(ctx); !passing {
		return err
	}
	return nil
}

func (h *handler) reindex(ctx context.Context, in *body[library.IndexConfig]) (*body[library.Reindexed], error) {
	return reply(h.library.Reindex(ctx, in.Body))
}

func (h *handler) status(context.Context, *struct{}) (*body[Status], error) {
	device, _ := h.library.Device() // whatever needs a model reports the error
	return reply(Status{Precision: h.library.Precision(), Device: device.String(), Downloads: h.library.Downloads()}, nil)
}
