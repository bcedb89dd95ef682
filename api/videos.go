package api

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recap/recap"
	"github.com/recap/recap/media/subtitle"
)

const (
	videosPath = "/api/v1/videos"
	videoPath  = videosPath + "/{id}"
)

// CollectionParams name a collection.
type CollectionParams struct {
	Collection string `query:"collection" doc:"The default is the key's collection, or else default"`
}

// VideoParams name one video.
type VideoParams struct {
	ID string `path:"id" doc:"The video's id or name"`
	CollectionParams
}

type listParams struct {
	CollectionParams
	Folder string    `query:"folder" doc:"Videos in this folder or below it"`
	Since  time.Time `query:"since" doc:"Videos recorded at or after this time"`
	Until  time.Time `query:"until" doc:"Videos recorded before this time"`
	Limit  int       `query:"limit" minimum:"1" doc:"The most videos in a page. Without it, all of them"`
	After  string    `query:"after" doc:"The next of the page before"`
}

type captionParams struct {
	VideoParams
	Levels []recap.Level `query:"level" doc:"clip, segment, summary, speech or text, or several with commas. The default is all; for vtt and srt, clip and speech"`
	Format string        `query:"format" enum:"json,text,vtt,srt,markdown" default:"json"`
}

// captionReply's Body is Captions, or the bytes of an export.
type captionReply struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Body        any
}

type redoParams struct {
	VideoParams
	Body *RedoRequest
}

func exportTypes() map[string]string {
	return map[string]string{"text": "text/plain", "vtt": "text/vtt", "srt": "application/x-subrip", "markdown": "text/markdown"}
}

func (h *handler) videoRoutes() {
	captions := map[string]*huma.MediaType{
		jsonType: {Schema: schemaOf[Captions](h)},
	}
	for _, contentType := range exportTypes() {
		captions[contentType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	route(h, huma.Operation{OperationID: "list-videos", Method: http.MethodGet, Path: videosPath, Summary: "List videos, oldest first"}, h.list)
	route(h, huma.Operation{OperationID: "get-video", Method: http.MethodGet, Path: videoPath, Summary: "Get a video and its progress"}, h.get)
	route(h, huma.Operation{OperationID: "delete-video", Method: http.MethodDelete, Path: videoPath, Summary: "Remove a video"}, h.remove)
	route(h, huma.Operation{
		OperationID: "get-captions", Method: http.MethodGet, Path: videoPath + "/captions", Summary: "Get or export a video's captions",
		Responses: h.replies(map[string]*huma.Response{"200": {Description: "The captions so far, in order", Content: captions}}),
	}, h.captions)
	route(h, huma.Operation{
		OperationID: "redo-video", Method: http.MethodPost, Path: videoPath + "/redo", Summary: "Run failed, outdated or chosen stages again",
		DefaultStatus: http.StatusAccepted,
	}, h.redo)
	h.progressRoute()
	h.mediaRoutes()
	h.describeVideos()
}

func (h *handler) list(ctx context.Context, in *listParams) (*body[Videos], error) {
	page, err := h.page(ctx, recap.Scope{Collection: in.Collection, Folder: in.Folder, Since: in.Since, Until: in.Until}, in.After, in.Limit)
	for i, video := range page.Videos {
		page.Videos[i] = h.withCause(video)
	}
	return reply(page, err)
}

func (h *handler) get(ctx context.Context, in *VideoParams) (*body[recap.Video], error) {
	video, err := h.library.Get(ctx, in.Collection, in.ID)
	return reply(h.withCause(video), err)
}

// withCause tells a private caller what lay under a video's error. Others are left the server's log.
func (h *handler) withCause(video recap.Video) recap.Video {
	if h.Private && video.Cause != "" {
		video.Error += " (" + video.Cause + ")"
	}
	return video
}

func (h *handler) remove(ctx context.Context, in *VideoParams) (*struct{}, error) {
	return nil, h.library.Remove(ctx, in.Collection, in.ID)
}

func (h *handler) captions(ctx context.Context, in *captionParams) (*captionReply, error) {
	if len(in.Levels) == 0 && (in.Format == "vtt" || in.Format == "srt") {
		in.Levels = []recap.Level{recap.Clip, recap.Speech} // the longer levels would cover a player's screen throughout
	}
	video, captions, err := h.library.Captions(ctx, in.Collection, in.ID, in.Levels...)
	if err != nil {
		return nil, err
	}
	if in.Format == "json" {
		return &captionReply{ContentType: jsonType, Body: Captions{captions}}, nil
	}
	var export bytes.Buffer
	err = subtitle.Write(&export, in.Format, video, captions)
	return &captionReply{ContentType: exportTypes()[in.Format] + "; charset=utf-8", Body: export.Bytes()}, err
}

func (h *handler) redo(ctx context.Context, in *redoParams) (*body[recap.Video], error) {
	var request RedoRequest
	if in.Body != nil {
		request = *in.Body
	}
	settings := request.Settings
	plain := recap.Settings{Quality: settings.Quality, EveryClip: settings.EveryClip, Language: settings.Language}
	if err := h.allowModels(settings != plain); err != nil {
		return nil, err
	}
	return reply(h.library.Redo(ctx, in.Collection, in.ID, request.Stages, settings))
}
