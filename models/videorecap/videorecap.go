// Package videorecap runs the network of Video ReCap (Islam et al., CVPR 2024): a TimeSformer encodes each clip,
// mappers compress its features and the captions of the level below into a few queries, and a GPT-2 with gated
// cross-attention writes from those. docs/network.md describes the model folder.
package videorecap

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/recap/recap"
	"github.com/recap/recap/models/onnx"
	"github.com/recap/recap/models/tokenizer"
)

// Model is a Video ReCap folder of any size, with some or all of the levels. It is safe for concurrent use.
type Model struct {
	Config
	Tokenizer *tokenizer.Tokenizer

	precision onnx.Precision
	encoder   *onnx.Session
	sets      map[string]*weightSet
}

// weightSet is all but the encoder, for one level or, in the unified model, for all.
type weightSet struct {
	video, text    mapping
	remember, step *onnx.Session
}

type mapping struct {
	*onnx.Session
	queries int
}

// Load reads a model's description, and checks it against the weights. Its networks are loaded when they are first used.
func Load(ctx context.Context, repo onnx.Repository) (*Model, error) {
	m := &Model{precision: repo.Runtime.Precision, sets: map[string]*weightSet{}}
	if err := repo.Config(ctx, &m.Config, Type); err != nil {
		return nil, err
	}
	shapes, err := repo.Shapes(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := m.Tensors(shapes); err != nil {
		return nil, repo.Unusable("%v", err)
	}
	m.encoder = repo.Graph("encoder", m.Encoder.graph)
	for _, level := range m.Levels {
		m.sets[level.Weights] = m.newSet(repo, level.Weights, shapes)
	}
	m.Tokenizer, err = repo.Tokenizer(ctx)
	return m, err
}

func (m *Model) newSet(repo onnx.Repository, name string, shapes map[string][]int) *weightSet {
	decoder := gpt{m.Decoder, name + ".text_decoder."}
	graph := func(part string, write func(*onnx.Graph)) *onnx.Session {
		return repo.Graph(fmt.Sprintf("%s-%.4x", part, sha256.Sum256([]byte(name))), write) // a name may be no file name
	}
	mapper := func(modality string, source func(*onnx.Graph) onnx.Value) mapping {
		write := func(g *onnx.Graph) { g.Output(m.Mapper.compress(g, name+"."+modality, source(g))) }
		return mapping{graph(modality, write), rowsOf(shapes[name+"."+modality+"_queries"])}
	}
	return &weightSet{
		video:    mapper("video", func(g *onnx.Graph) onnx.Value { return g.Input(onnx.Float) }),
		text:     mapper("text", decoder.embed),
		remember: graph("memory", decoder.rememberGraph),
		step:     graph("decoder", decoder.stepGraph),
	}
}

// See returns the encoder's tokens for a clip's JPEG or PNG frames, of which there is at least one. The first
// Encoder.Width values are the CLS row, which is all that the upper levels need.
func (m *Model) See(ctx context.Context, frames [][]byte) (tokens []float32, err error) {
	if err := m.CheckCaptions(); err != nil {
		return nil, err
	}
	err = m.encoder.Hold(ctx, func(ctx context.Context) error {
		pixels, err := m.Encoder.Pixels(frames)
		if err == nil {
			tokens, err = m.Encode(ctx, pixels)
		}
		return err
	})
	return tokens, err
}

// Encode is See for pixels that are ready. Each clip runs alone, so its tokens depend on no other.
func (m *Model) Encode(ctx context.Context, pixels []float32) ([]float32, error) {
	e := m.Encoder
	tokens := make([]float32, e.tokens()*e.Width)
	return tokens, m.encoder.Run(ctx,
		[]onnx.Tensor{onnx.View(pixels, e.Frames, 3, e.ImageSize, e.ImageSize)}, []onnx.Tensor{onnx.View(tokens, 1, e.tokens(), e.Width)})
}

func (m *Model) level(name recap.Level) (Level, error) {
	level, ok := m.Levels[name]
	if !ok {
		return level, recap.Errorf(recap.Invalid, "this Video ReCap model has no %s level", name).Fix("import or train that level into the same folder")
	}
	return level, nil
}

// CheckCaptions reports whether the model can caption a video, which starts with its clips.
func (m *Model) CheckCaptions() error {
	_, err := m.level(recap.Clip)
	return err
}
