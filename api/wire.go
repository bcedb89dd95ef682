package api

import (
	"github.com/recap/recap"
	"github.com/recap/recap/library"
)

// Health is the reply of the health check.
type Health struct {
	Status string `json:"status"`
}

// Videos is a list of videos.
type Videos struct {
	Videos []recap.Video `json:"videos" nullable:"false"`
	Next   string        `json:"next,omitempty" doc:"Give it as after for the next page. The last page has none"`
}

// Captions is a list of captions.
type Captions struct {
	Captions []recap.Caption `json:"captions" nullable:"false"`
}

// Hits is the reply to a search, best first.
type Hits struct {
	Hits []recap.Hit `json:"hits" nullable:"false"`
}

// AskRequest is a question. Only a private caller may choose the LLM.
type AskRequest struct {
	recap.Question
	Stream bool            `json:"stream,omitempty" doc:"Reply with server-sent events"`
	LLM    recap.Answering `json:"llm,omitzero" hidden:"true"`
}

// The events of a streamed answer: any number of TextEvent, then one of the others.
const (
	TextEvent   = "text"   // a Piece
	AnswerEvent = "answer" // a recap.Answer
	ErrorEvent  = "error"  // a problem document
)

// VideoEvent carries a recap.Video whose progress is being followed. An ErrorEvent may end the stream.
const VideoEvent = "video"

// Piece is the next part of an answer's text.
type Piece struct {
	Text string `json:"text"`
}

// RedoRequest says what to run again. Only a private caller may choose models.
type RedoRequest struct {
	Stages   []string       `json:"stages,omitempty"`
	Settings recap.Settings `json:"settings,omitzero"`
}

// AddRequest names a local file to add. Paths are absolute, and are bytes because they need not be UTF-8.
type AddRequest struct {
	Path       []byte         `json:"path"`
	Subtitles  []byte         `json:"subtitles,omitempty"`
	Collection string         `json:"collection,omitempty"`
	Settings   recap.Settings `json:"settings,omitzero"`
}

// LinkRequest names a video to download, or a camera to follow.
type LinkRequest struct {
	URL string `json:"url" doc:"An http, https, rtsp or rtsps link" example:"https://example.com/talk.mp4"`
}

// FetchRequest is an AddRequest whose Path is a link.
type FetchRequest struct {
	AddRequest
	Links library.Links `json:"links,omitzero"`
}

// Status is what the owner of a library tells the commands that call it.
type Status struct {
	Precision string             `json:"precision"`
	Device    string             `json:"device"` // and why it was chosen
	Downloads []library.Download `json:"downloads"`
}
