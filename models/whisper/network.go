package whisper

import (
	"errors"
	"fmt"
	"slices"

	"github.com/recap/recap/models/onnx"
)

type config struct {
	Width         int    `json:"d_model"`
	Bands         int    `json:"num_mel_bins"`
	EncoderLayers int    `json:"encoder_layers"`
	EncoderHeads  int    `json:"encoder_attention_heads"`
	DecoderLayers int    `json:"decoder_layers"`
	DecoderHeads  int    `json:"decoder_attention_heads"`
	Activation    string `json:"activation_function"`
	Frames        int    `json:"max_source_positions"`
	Positions     int    `json:"max_target_positions"`
	Vocabulary    int    `json:"vocab_size"`
}

// defaults holds what transformers assumes where config.json is silent.
func defaults() config {
	return config{
		Width: 384, Bands: 80, EncoderLayers: 4, EncoderHeads: 6, DecoderLayers: 4, DecoderHeads: 6,
		Activation: "gelu", Frames: windowFrames, Positions: 448, Vocabulary: 51865,
	}
}

func (c config) check() error {
	if c.Frames != windowFrames || c.Positions < maxTokens {
		return errors.New("it does not take 30 seconds of sound at a time")
	}
	if min(c.Bands, c.EncoderLayers, c.EncoderHeads, c.DecoderLayers, c.DecoderHeads) < 1 || c.Width < c.DecoderHeads {
		return errors.New("its config.json gives impossible sizes")
	}
	return nil
}

func (c config) block(heads int) onnx.Block {
	return onnx.Block{
		Heads: heads, Epsilon: 1e-5, Activation: c.Activation,
		Attention: onnx.Attention{
			Norm: "self_attn_layer_norm", Query: "self_attn.q_proj", Key: "self_attn.k_proj", Value: "self_attn.v_proj", Out: "self_attn.out_proj",
		},
		MLP: onnx.MLP{Norm: "final_layer_norm", Up: "fc1", Down: "fc2"},
	}
}

func (c config) decoder() onnx.Decoder {
	return onnx.Decoder{
		Block: c.block(c.DecoderHeads), Prefix: "model.decoder.layers.%d.", Layers: c.DecoderLayers,
		KeyHeads: c.DecoderHeads, HeadSize: c.Width / c.DecoderHeads, Positions: c.Positions,
	}
}

// encoderGraph turns one window's samples, and the count of frames to merge, into the keys and values that the decoder attends to.
func (m *Model) encoderGraph(g *onnx.Graph) {
	const at = "model.encoder."
	b := m.config.block(m.config.EncoderHeads)
	x := logMel(g, g.Input(onnx.Float), m.config.Bands) // [1, bands, 2 * frames]
	filters, shape := g.Read(at + "conv1.weight")
	bias, _ := g.Read(at + "conv1.bias")
	x = g.Convolve(x, filters, shape, bias, 1, 1)
	x = g.Activate(halve(g, g.Transpose(g.Activate(x, b), 0, 2, 1), at+"conv2", m.config.Width), b)
	frames := g.Slice(g.Op("Shape", x), 0, 1, 2)
	x = g.Op("Add", x, g.Op("Slice", g.Weight(at+"embed_positions.weight"), g.Ints(0), frames))
	for layer := range m.config.EncoderLayers {
		if layer == m.config.EncoderLayers/3 { // any earlier, and frames that look alike still differ in what they say
			x = merge(g, x, g.Input(onnx.Int32), m.config.Width)
		}
		x = g.EncoderLayer(x, fmt.Sprintf(at+"layers.%d.", layer), b, func(query, key, value onnx.Value) onnx.Value {
			return g.Attend(query, key, value, b)
		})
	}
	g.Remember(g.Norm(x, at+"layer_norm", b), m.decoder, "encoder_attn.k_proj", "encoder_attn.v_proj")
}

// halve is a convolution of width 3 and stride 2, written as a dense layer so that it is quantised like the others.
func halve(g *onnx.Graph, x onnx.Value, name string, width int) onnx.Value {
	pairs := g.Reshape(x, 1, -1, 2*width)
	previous := g.Op("Pad", g.Slice(pairs, 2, width, 2*width), g.Ints(0, 1, 0, 0, -1, 0))
	kernel, _ := g.Read(name + ".weight") // [output, input, tap]
	bias, _ := g.Read(name + ".bias")
	weights := make([]float32, 0, len(kernel)) // [output, tap, input]
	for output := range slices.Chunk(kernel, 3*width) {
		for tap := range 3 {
			for i := tap; i < len(output); i += 3 {
				weights = append(weights, output[i])
			}
		}
	}
	return g.Dense(g.OpWith("Concat", onnx.Attributes{"axis": 2}, previous, pairs), weights, len(bias), bias)
}

// decoderGraph reads one token of each sequence, and its position, and gives the logits of the next.
func (m *Model) decoderGraph(g *onnx.Graph) {
	const at = "model.decoder."
	g.ScaleRows = true
	embed := func(table string) onnx.Value {
		return g.Op("Gather", g.Weight(at+table+".weight"), g.Input(onnx.Int32))
	}
	x, recall := g.Op("Add", embed("embed_tokens"), embed("embed_positions")), g.Recall(m.decoder)
	x = g.Decoder(x, m.decoder, func(x onnx.Value, layer string) onnx.Value {
		return g.Residual(x, layer+"encoder_attn_layer_norm", m.decoder.Block, func(x onnx.Value) onnx.Value {
			return g.Linear(recall(g.Linear(x, layer+"encoder_attn.q_proj")), layer+"encoder_attn.out_proj")
		})
	})
	g.Output(g.Linear(g.Norm(x, at+"layer_norm", m.decoder.Block), at+"embed_tokens"))
}
