package ingest

import (
	"context"
	"sync"

	"github.com/recap/recap"
	"github.com/recap/recap/captioner"
	"github.com/recap/recap/llm"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/videorecap"
	"github.com/recap/recap/models/whisper"
)

// Models is what ingestion asks of models. The methods up to Run are those of models.Set.
type Models interface {
	Check() error
	Precision() string
	Device() (models.Device, error)
	EmbedFrameQuery(ctx context.Context, model hub.Ref, text string) ([]float32, error)
	Resolve(ctx context.Context, name string) (hub.Ref, error)
	EmbedFrame(ctx context.Context, model hub.Ref, jpeg []byte) ([]float32, error)
	EmbedTexts(ctx context.Context, model hub.Ref, texts []string) ([][]float32, error)
	VideoReCap(ctx context.Context, model hub.Ref) (*videorecap.Model, error)
	Run(ctx context.Context, work func() error) error
	Transcribe(ctx context.Context, model hub.Ref, windows []whisper.Window, language string) ([]whisper.Phrase, error)
	// Captioner writes with the endpoint or, if that has no URL, the local model. It compares texts with textModel.
	Captioner(endpoint recap.Endpoint, local, textModel hub.Ref) Captioner
	// Writer writes with an endpoint that is sent no frames.
	Writer(endpoint recap.Endpoint) Describer
}

// Describer writes segment descriptions and summaries.
type Describer interface {
	Describe(ctx context.Context, material captioner.Material) (string, error)
}

// Captioner writes the three levels of captions, as captioner.Captioner does.
type Captioner interface {
	Clips(ctx context.Context, clips [][][]byte) ([]string, error)
	Describer
}

// Builtin returns the Models that a set runs.
func Builtin(set *models.Set) Models { return &builtin{Set: set} }

type builtin struct {
	*models.Set
	remotes, writers sync.Map // by endpoint; each remembers what its server refuses
	locals           sync.Map // by model; each remembers its last replies
}

func (b *builtin) Transcribe(ctx context.Context, model hub.Ref, windows []whisper.Window, language string) ([]whisper.Phrase, error) {
	speech, err := b.Whisper(ctx, model)
	if err != nil {
		return nil, err
	}
	return speech.Transcribe(ctx, windows, language)
}

func (b *builtin) Writer(endpoint recap.Endpoint) Describer {
	writer, _ := b.writers.LoadOrStore(endpoint, captioner.NewWriter(llm.New(endpoint)))
	return writer.(Describer)
}

func (b *builtin) Captioner(endpoint recap.Endpoint, local, textModel hub.Ref) Captioner {
	embed := func(ctx context.Context, texts []string) ([][]float32, error) {
		return b.EmbedTexts(ctx, textModel, texts)
	}
	if endpoint.URL != "" {
		remote, _ := b.remotes.LoadOrStore(endpoint, captioner.Remote(endpoint))
		return captioner.New(remote.(captioner.Model), embed)
	}
	model, _ := b.locals.LoadOrStore(local, captioner.Local(b.Set, local))
	return captioner.New(model.(captioner.Model), embed)
}
