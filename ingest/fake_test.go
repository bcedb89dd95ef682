package ingest_test

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/recap/recap"
	"github.com/recap/recap/captioner"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/indextest"
	"github.com/recap/recap/ingest"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/videorecap"
	"github.com/recap/recap/models/whisper"
)

// fake is a set of quick, deterministic models that count their work. A hook can delay or fail any of it.
type fake struct {
	mu        sync.Mutex
	counts    map[string]int
	described sync.Map // the name of the last frame that each description was offered
	hook      func(ctx context.Context, work, detail string) error
	endpoints map[recap.Endpoint]bool
	language  string
	missing   string // the model that cannot be resolved
}

func (f *fake) do(ctx context.Context, work, detail string) error {
	f.mu.Lock()
	f.counts[work]++
	hook := f.hook
	f.mu.Unlock()
	if hook != nil {
		if err := hook(ctx, work, detail); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (f *fake) setHook(hook func(ctx context.Context, work, detail string) error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hook = hook
}

// failAt makes one kind of work fail for good.
func (f *fake) failAt(at string) {
	f.setHook(func(_ context.Context, work, _ string) error {
		if work == at {
			return recap.Errorf(recap.Invalid, "the model refuses").Fix("choose another").Wrap(fmt.Errorf("private detail of %s", work))
		}
		return nil
	})
}

// holdAt makes one kind of work wait until it is cancelled or released.
func (f *fake) holdAt(at string) (reached <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	f.setHook(func(ctx context.Context, work, _ string) error {
		if work == at {
			arrive()
			select {
			case <-released:
			case <-ctx.Done():
			}
		}
		return nil
	})
	return arrived, func() { close(released) }
}

// take returns the counts of work since the last call.
func (f *fake) take() map[string]int {
	f.mu.Lock()
	defer f.mu.Unlock()
	counts := f.counts
	f.counts = map[string]int{}
	return counts
}

func (*fake) Check() error { return nil }

func (*fake) Precision() string { return "int8" }

func (*fake) Device() (models.Device, error) { return models.Device{}, nil }

// EmbedFrameQuery knows two colours.
func (*fake) EmbedFrameQuery(_ context.Context, _ hub.Ref, text string) ([]float32, error) {
	return vectorOf(map[string]string{"red": "5 0 0", "blue": "0 0 5"}[text], 768), nil
}

func (f *fake) Resolve(_ context.Context, name string) (hub.Ref, error) {
	if name == f.missing {
		return hub.Ref{}, recap.Errorf(recap.Unavailable, "the hub is down")
	}
	return hub.Ref{Name: name, Revision: "r1"}, nil
}

// EmbedFrame points the vector at the colour in the picture's corner, so that different colours are far apart.
func (f *fake) EmbedFrame(ctx context.Context, _ hub.Ref, picture []byte) ([]float32, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	r, g, b, _ := decoded.At(1, 1).RGBA()
	level := func(x uint32) float64 { return math.Round(float64(x) / 0x3000) }
	return vectorOf(fmt.Sprint(level(r), level(g), level(b)), 768), f.do(ctx, "frame", nameOf(picture))
}

func (f *fake) EmbedTexts(ctx context.Context, _ hub.Ref, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = vectorOf(text, 384)
	}
	return vectors, f.do(ctx, "embed", texts[0])
}

func (*fake) VideoReCap(context.Context, hub.Ref) (*videorecap.Model, error) { return nil, nil }

func (f *fake) Run(ctx context.Context, work func() error) error {
	if err := f.do(ctx, "text", ""); err != nil {
		return err
	}
	return work()
}

func (f *fake) Transcribe(ctx context.Context, _ hub.Ref, windows []whisper.Window, _ string) ([]whisper.Phrase, error) {
	phrases := make([]whisper.Phrase, len(windows))
	for i, window := range windows {
		phrases[i] = whisper.Phrase{Caption: recap.Caption{Span: window.Span(), Text: "spoken at " + window.Span().String()}, Language: f.language}
	}
	return phrases, f.do(ctx, "speech", phrases[0].Text)
}

func (f *fake) Captioner(endpoint recap.Endpoint, local, _ hub.Ref) ingest.Captioner {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.endpoints[endpoint] = true
	return fakeCaptioner{f, local.Name}
}

func (f *fake) Writer(endpoint recap.Endpoint) ingest.Describer {
	return f.Captioner(endpoint, hub.Ref{Name: "writer " + endpoint.Model}, hub.Ref{})
}

type fakeCaptioner struct {
	*fake
	name string
}

func (c fakeCaptioner) Clips(ctx context.Context, clips [][][]byte) ([]string, error) {
	texts := make([]string, len(clips))
	for i, frames := range clips {
		texts[i] = fmt.Sprintf("%s sees %s in a batch of %d", c.name, nameOf(frames[0]), len(clips))
	}
	return texts, c.do(ctx, "clip", texts[0])
}

// Describe names all of its material, so that a description which came too early differs.
func (c fakeCaptioner) Describe(ctx context.Context, m captioner.Material) (string, error) {
	if len(m.Frames) > 0 {
		last, err := m.Load(ctx, m.Frames[len(m.Frames)-1])
		if err != nil {
			return "", err
		}
		c.described.Store(nameOf(last), true)
	}
	text := fmt.Sprintf("%s: %s of %s from %d children, %d phrases, %d texts: %s", c.name, m.Level, m.Span, len(m.Children), len(m.Speech), len(m.Text),
		nameOf(fmt.Append(nil, m.Children, m.Speech, m.Text, m.Frames)))
	return text, c.do(ctx, string(m.Level), text)
}

func nameOf(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

func vectorOf(text string, size int) []float32 {
	return indextest.UnitVector(rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(strings.ToLower(text)))), 0)), size)
}

// hooked is an index whose writes call the fake's hook once they are made.
type hooked struct {
	index.Store
	fake *fake
}

func (h hooked) Upsert(ctx context.Context, points []index.Point) error {
	if err := h.Store.Upsert(ctx, points); err != nil || len(points) == 0 {
		return err
	}
	return h.fake.do(ctx, "upsert", fmt.Sprint(points[0].Caption))
}

func (h hooked) Delete(ctx context.Context, video, keep string) error {
	if err := h.fake.do(ctx, "delete", ""); err != nil {
		return err
	}
	return h.Store.Delete(ctx, video, keep)
}
