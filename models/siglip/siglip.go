// Package siglip embeds pictures and text in one space, so that frames can be found by words.
// Its vision tower is also SmolVLM's.
package siglip

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/recap/recap/models/onnx"
	"github.com/recap/recap/models/tokenizer"
)

// remembered is how many vectors of recent queries, and of recent pictures, are kept.
const remembered = 256

// Model is a SigLIP checkpoint. It is safe for concurrent use.
type Model struct {
	vision, text    Encoder
	pictures, texts *onnx.Session
	tokenizer       *tokenizer.Tokenizer
	end             int32
	queries         *lru.Cache[string, []float32]            // answering a question embeds it several times
	seen            *lru.Cache[[sha256.Size]byte, []float32] // a scene that returns has the same picture
}

// Load reads a model's description. Each tower is loaded when it is first used.
func Load(ctx context.Context, repo onnx.Repository) (*Model, error) {
	config := struct {
		Vision Encoder `json:"vision_config"`
		Text   Encoder `json:"text_config"`
	}{Base(), Base()}
	if err := repo.Config(ctx, &config, "siglip"); err != nil {
		return nil, err
	}
	words, err := repo.Tokenizer(ctx)
	if err != nil {
		return nil, err
	}
	end, ok := words.ID("</s>")
	if !ok {
		return nil, repo.Unusable("its tokenizer has no end token")
	}
	m := &Model{vision: config.Vision, text: config.Text, tokenizer: words, end: end}
	m.pictures, m.texts = repo.Graph("picture", m.pictureGraph), repo.Graph("text", m.textGraph)
	if m.queries, err = lru.New[string, []float32](remembered); err != nil {
		return nil, err
	}
	m.seen, err = lru.New[[sha256.Size]byte, []float32](remembered)
	return m, err
}

// pictureGraph pools the tower's patches by one learned query.
func (m *Model) pictureGraph(g *onnx.Graph) {
	const head = "vision_model.head."
	patches, block, width := m.vision.Tower(g, "vision_model.", 0), m.vision.block(), m.vision.Width
	weights, _ := g.Read(head + "attention.in_proj_weight") // query, key and value, stacked
	bias, _ := g.Read(head + "attention.in_proj_bias")
	project := func(x onnx.Value, part int) onnx.Value {
		return g.Dense(x, weights[part*len(weights)/3:(part+1)*len(weights)/3], width, bias[part*len(bias)/3:(part+1)*len(bias)/3])
	}
	x := g.Attend(project(g.Weight(head+"probe"), 0), project(patches, 1), project(patches, 2), block)
	block.MLP.Norm = "layernorm"
	g.Output(g.Unit(g.FeedForward(g.Linear(x, head+"attention.out_proj"), head, block)))
}

// textGraph reads its vector from the last position of the padded text.
func (m *Model) textGraph(g *onnx.Graph) {
	const prefix = "text_model."
	g.ScaleRows = true
	x := g.Op("Gather", g.Weight(prefix+"embeddings.token_embedding.weight"), g.Input(onnx.Int32))
	x = g.Op("Add", x, g.Weight(prefix+"embeddings.position_embedding.weight"))
	layer, block := prefix+"encoder.layers.%d.", m.text.block()
	x = m.lastPosition(g, g.Encoder(x, layer, m.text.Layers-1, block), fmt.Sprintf(layer, m.text.Layers-1))
	g.Output(g.Unit(g.Linear(g.Norm(x, prefix+"final_layer_norm", block), prefix+"head")))
}

// lastPosition applies a layer of the text tower for that position alone. The others only give keys and values.
func (m *Model) lastPosition(g *onnx.Graph, x onnx.Value, prefix string) onnx.Value {
	block := m.text.block()
	last := func(x onnx.Value) onnx.Value { return g.Slice(x, 1, -1, m.text.Positions) }
	a := block.Attention
	normed := g.Norm(x, prefix+a.Norm, block)
	heard := g.Attend(g.Linear(last(normed), prefix+a.Query), g.Linear(normed, prefix+a.Key), g.Linear(normed, prefix+a.Value), block)
	return g.FeedForward(g.Op("Add", last(x), g.Linear(heard, prefix+a.Out)), prefix, block)
}

// EmbedPicture returns the unit vector of a JPEG or PNG picture. The caller must not change it.
func (m *Model) EmbedPicture(ctx context.Context, picture []byte) ([]float32, error) {
	key := sha256.Sum256(picture)
	if vector, ok := m.seen.Get(key); ok {
		return vector, nil
	}
	vector := make([]float32, m.vision.Width)
	err := m.pictures.Hold(ctx, func(ctx context.Context) error {
		pixels, err := m.vision.Pixels(picture, Bicubic)
		if err != nil {
			return err
		}
		return m.pictures.Run(ctx, pixels, []onnx.Tensor{onnx.View(vector, 1, 1, len(vector))})
	})
	if err == nil {
		m.seen.Add(key, vector)
	}
	return vector, err
}

// EmbedText returns the unit vector of text, of which the model reads the first 63 tokens. The caller must not
// change it.
func (m *Model) EmbedText(ctx context.Context, text string) ([]float32, error) {
	if vector, ok := m.queries.Get(text); ok {
		return vector, nil
	}
	ids := slices.Repeat([]int32{m.end}, m.text.Positions) // the end token also pads
	copy(ids[:len(ids)-1], m.tokenizer.Encode(text))
	vector := make([]float32, m.text.Width)
	err := m.texts.Run(ctx, []onnx.Tensor{onnx.View(ids, 1, len(ids))}, []onnx.Tensor{onnx.View(vector, 1, 1, len(vector))})
	if err == nil {
		m.queries.Add(text, vector)
	}
	return vector, err
}
