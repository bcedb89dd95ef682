// Package models gives the rest of the program its built-in models, each fetched and loaded when first used,
// all sharing one runtime and one scheduler.
package models

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/recap/recap/models/bert"
	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/onnx"
	"github.com/recap/recap/models/siglip"
	"github.com/recap/recap/models/smolvlm"
)

// The built-in models, by their names on the hub.
const (
	DefaultCaptioner      = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
	LargerCaptioner       = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
	DefaultFrameModel     = "google/siglip-base-patch16-224"
	DefaultSpeechModel    = "openai/whisper-base"
	DefaultTextModel      = "sentence-transformers/all-MiniLM-L6-v2"
	MultilingualTextModel = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
	DefaultRanker         = "cross-encoder/ms-marco-MiniLM-L6-v2"
	DefaultExtractor      = "deepset/tinyroberta-squad2"
)

// The priorities of work, most urgent first.
const (
	Question = onnx.Question
	Scan     = onnx.Scan
	Caption  = onnx.Caption
)

// WithPriority marks the work done under the returned context. Videos of one priority share the cores equally.
func WithPriority(ctx context.Context, priority onnx.Priority, video string) context.Context {
	return onnx.WithPriority(ctx, priority, video)
}

// Config says where models come from and how they run.
type Config struct {
	Hub       hub.Config
	Runtime   string         // ONNX Runtime's shared library; empty looks beside the program, then asks the system loader
	Device    string         // Auto, CPU or CUDA; empty is Auto
	Precision onnx.Precision // empty is Int8 on the CPU and Float16 on a GPU
}

// Set holds the loaded models. It is safe for concurrent use.
type Set struct {
	hub    *hub.Client
	cores  *onnx.Scheduler
	chosen func() choice
	used   atomic.Pointer[onnx.Runtime] // nil until a device is chosen
	loaded sync.Map                     // of *onnx.Lazy, by key
}

// New returns a Set that has loaded nothing yet. It looks for a device when one is first needed.
func New(config Config) *Set {
	s := &Set{hub: hub.New(config.Hub), cores: onnx.NewScheduler(runtime.GOMAXPROCS(0))}
	s.chosen = sync.OnceValue(func() choice {
		chosen := choose(config, s.cores)
		s.used.Store(chosen.runtime)
		return chosen
	})
	return s
}

// Check reports whether the runtime can be loaded, on the device that was asked for.
func (s *Set) Check() error { return cmp.Or(s.chosen().runtime.Start(), s.chosen().err) }

// Device returns what the models run on. The error says why that is not the device that was asked for.
func (s *Set) Device() (Device, error) { return s.chosen().device, s.chosen().err }

// Precision names the arithmetic that the models run in.
func (s *Set) Precision() string { return string(s.chosen().runtime.Precision) }

// Close frees the models. Nothing may be running on them.
func (s *Set) Close() error {
	if used := s.used.Load(); used != nil {
		return used.Close()
	}
	return nil
}

// Resolve pins a model's name, a hub repository or a folder, to one version.
func (s *Set) Resolve(ctx context.Context, name string) (hub.Ref, error) {
	return s.hub.Resolve(ctx, name)
}

// Run holds a core for heavy work that is not a model's.
func (s *Set) Run(ctx context.Context, work func() error) error {
	return s.cores.Run(ctx, func(context.Context) error { return work() })
}

type key[T any] hub.Ref

func load[T any](ctx context.Context, s *Set, ref hub.Ref, open func(context.Context, onnx.Repository) (T, error)) (T, error) {
	entry, _ := s.loaded.LoadOrStore(key[T](ref), &onnx.Lazy[T]{})
	lazy, _ := entry.(*onnx.Lazy[T])
	return lazy.Get(ctx, func(ctx context.Context) (T, error) {
		chosen := s.chosen()
		if chosen.err != nil {
			return *new(T), chosen.err
		}
		return open(ctx, onnx.Repository{Hub: s.hub, Ref: ref, Runtime: chosen.runtime})
	})
}

// SmolVLM returns a vision-language model.
func (s *Set) SmolVLM(ctx context.Context, ref hub.Ref) (*smolvlm.Model, error) {
	return load(ctx, s, ref, smolvlm.Load)
}

// Ranker returns a model that judges passages against a question.
func (s *Set) Ranker(ctx context.Context, ref hub.Ref) (*bert.Ranker, error) {
	return load(ctx, s, ref, bert.LoadRanker)
}

// Extractor returns a model that finds answers in passages.
func (s *Set) Extractor(ctx context.Context, ref hub.Ref) (*bert.Extractor, error) {
	return load(ctx, s, ref, bert.LoadExtractor)
}

// EmbedFrame returns the unit vector of a picture.
func (s *Set) EmbedFrame(ctx context.Context, ref hub.Ref, jpeg []byte) ([]float32, error) {
	model, err := load(ctx, s, ref, siglip.Load)
	if err != nil {
		return nil, err
	}
	return model.EmbedPicture(ctx, jpeg)
}

// EmbedFrameQuery returns the unit vector that lies near those of the pictures that text describes.
func (s *Set) EmbedFrameQuery(ctx context.Context, ref hub.Ref, text string) ([]float32, error) {
	model, err := load(ctx, s, ref, siglip.Load)
	if err != nil {
		return nil, err
	}
	return model.EmbedText(ctx, text)
}

// EmbedTexts returns the unit vector of each text.
func (s *Set) EmbedTexts(ctx context.Context, ref hub.Ref, texts []string) ([][]float32, error) {
	model, err := load(ctx, s, ref, bert.LoadEmbedder)
	if err != nil {
		return nil, err
	}
	return model.Embed(ctx, texts)
}
