package catalog

import (
	"context"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/sqlite"
	"github.com/recap/recap/models/hub"
)

// Stage is a part of ingestion that can be run again on its own. A stage that writes captions is named as their level.
type Stage string

// The stages.
const (
	Scan    Stage = "scan" // stills and their vectors
	Speech  Stage = "speech"
	Text    Stage = "text"
	Clip    Stage = "clip"
	Segment Stage = "segment"
	Summary Stage = "summary"
	Embed   Stage = "embed" // the vectors of all captions
)

// Stages lists the stages, each after those that it reads.
func Stages() []Stage { return []Stage{Scan, Speech, Text, Clip, Segment, Summary, Embed} }

// Recipe is all that decides a stage's results, apart from its inputs. It never holds a key.
type Recipe struct {
	Model     string        `json:"model,omitempty"`
	Revision  string        `json:"revision,omitempty"`  // empty for an endpoint, and for a model that the video does not need
	URL       string        `json:"url,omitempty"`       // of the endpoint that runs Model
	Writer    bool          `json:"writer,omitempty"`    // the endpoint is sent text alone
	Chosen    bool          `json:"chosen,omitempty"`    // the user named the text model, so it does not follow the video's language
	Precision string        `json:"precision,omitempty"` // the arithmetic of a built-in model when the stage was queued
	Version   string        `json:"version,omitempty"`   // of the prompts, or of the stage's own method
	Quality   recap.Quality `json:"quality,omitempty"`
	EveryClip bool          `json:"every_clip,omitempty"`
	Language  string        `json:"language,omitempty"`  // empty is detected
	Subtitles string        `json:"subtitles,omitempty"` // the file's SHA-256 in hex
}

// Ref is the recipe's model.
func (r Recipe) Ref() hub.Ref { return hub.Ref{Name: r.Model, Revision: r.Revision} }

// Track is what decoding one track showed.
type Track struct {
	Present  bool         `json:"present"`
	Duration float64      `json:"duration,omitempty"`
	Gaps     []recap.Span `json:"gaps,omitempty"`
	Warnings []string     `json:"warnings,omitempty"`
}

// Findings is what an edition's stages report beside their rows.
type Findings struct {
	Duration  float64            `json:"duration"`
	Gaps      []recap.Span       `json:"gaps,omitempty"`
	Picture   Track              `json:"picture,omitzero"`
	Sound     Track              `json:"sound,omitzero"`
	Captioned float64            `json:"captioned,omitempty"`
	Languages map[string]float64 `json:"languages,omitempty"` // seconds of speech by ISO 639-1 code; "und" is unknown, but not English
	Warnings  map[Stage][]string `json:"warnings,omitempty"`
	Skipped   []Stage            `json:"skipped,omitempty"` // stages that could not run, and did not stop the rest
	Lost      []Loss             `json:"lost,omitempty"`
	Paused    string             `json:"paused,omitempty"` // what the work is waiting for
	Outage    bool               `json:"outage,omitempty"` // that is an endpoint which had worked
	Stream    Stream             `json:"stream,omitzero"`
	Precision string             `json:"precision,omitempty"` // of the workers that may build it; empty is that of its Embed recipe
}

// Loss is a batch that was given up, so that the rest of its video could go on.
type Loss struct {
	Stage Stage `json:"stage"`
	recap.Span
	Why string `json:"why"`
}

// Edition is one ingestion of a video. Its recipes are pinned when it is queued, except that a text model which the
// user did not choose may give way to one that knows the video's language.
type Edition struct {
	ID      string
	Video   string
	State   recap.State // never Failed: that is the video's Error
	Recipes map[Stage]Recipe
	Findings
	Frames   string  // the edition whose scan stored the JPEGs: this one, or one that it was copied from
	Progress float64 // 0 to 1
	Work     float64 // the cost of its tasks
}

// FramesKey names the folder of blobs that holds the edition's JPEGs.
func (e Edition) FramesKey() string { return e.Video + "/frames-" + e.Frames }

// WorkKey names the folder of blobs that the edition needs only until it is whole.
func (e Edition) WorkKey() string { return e.Video + "/work-" + e.ID }

const editionColumns = `id, video, state, recipes, findings, frames, progress, work`

func (e *Edition) columns() []any {
	return []any{&e.ID, &e.Video, &e.State, asJSON{&e.Recipes}, asJSON{&e.Findings}, &e.Frames, &e.Progress, &e.Work}
}

// Edition returns the edition with an id, and whether there is one.
func (r Rows) Edition(ctx context.Context, id string) (Edition, bool, error) {
	return first(sqlite.All(ctx, r.q, (*Edition).columns, `SELECT `+editionColumns+` FROM editions WHERE id = $1`, id))
}

// PutEdition adds an edition, or updates it.
func (tx Tx) PutEdition(ctx context.Context, e Edition) error {
	return tx.exec(ctx, `INSERT INTO editions (`+editionColumns+`, frame_model, text_model) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (id) DO UPDATE SET state = $3, recipes = $4, findings = $5, progress = $7, work = $8, text_model = $10`,
		append(e.columns(), asJSON{e.Recipes[Scan].Ref()}, asJSON{e.Recipes[Embed].Ref()})...)
}

// Subtitles returns the subtitle file of an edition, or nil.
func (r Rows) Subtitles(ctx context.Context, edition string) ([]byte, error) {
	data, _, err := first(sqlite.All(ctx, r.q, sqlite.Column[[]byte], `SELECT content FROM subtitles WHERE edition = $1`, edition))
	return data, err
}

// AddSubtitles stores the subtitle file of an edition.
func (tx Tx) AddSubtitles(ctx context.Context, edition string, content []byte) error {
	return tx.exec(ctx, `INSERT INTO subtitles VALUES ($1, $2)`, edition, content)
}
