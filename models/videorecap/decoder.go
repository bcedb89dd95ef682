package videorecap

import (
	"math"
	"strconv"

	"github.com/recap/recap/models/onnx"
)

func layerName(prefix string, layer int) string { return prefix + strconv.Itoa(layer) + "." }

// gpt is the decoder of one set of weights.
type gpt struct {
	Decoder
	prefix string
}

func (d gpt) block(layer int) string { return layerName(d.prefix+"transformer.h.", layer) }

func (d Decoder) gated(layer int) bool { return layer%d.CrossEvery == 0 }

// layer describes one block as a decoder of its own, since cross-attention comes between blocks, and not between all.
// Its linear layers are those that Conv1D presents.
func (d gpt) layer(layer int) onnx.Decoder {
	return onnx.Decoder{
		Prefix: d.block(layer) + "%.0d", // which prints its only layer, 0, as nothing
		Layers: 1, KeyHeads: d.Heads, HeadSize: d.Width / d.Heads, Positions: d.Positions,
		Block: onnx.Block{
			Heads: d.Heads, Epsilon: 1e-5, Activation: "gelu_new",
			Attention: onnx.Attention{Norm: "ln_1", Query: "query", Key: "key", Value: "value", Out: "out"},
			MLP:       onnx.MLP{Norm: "ln_2", Up: "up", Down: "down"},
		},
	}
}

// embed declares two inputs: tokens and their positions.
func (d gpt) embed(g *onnx.Graph) onnx.Value {
	lookUp := func(table string) onnx.Value {
		return g.Op("Gather", g.Weight(d.prefix+"transformer."+table+".weight"), g.Input(onnx.Int32))
	}
	return g.Op("Add", lookUp("wte"), lookUp("wpe"))
}

// rememberGraph turns one sequence's queries into the keys and values of every cross-attention.
func (d gpt) rememberGraph(g *onnx.Graph) {
	queries := g.Input(onnx.Float)
	for layer := 0; layer < d.Layers; layer += d.CrossEvery {
		at := d.block(layer)
		g.Conv1D(at+"crossattention.c_attn", 1, at+"key", at+"value")
		g.Remember(queries, d.layer(layer), "key", "value")
	}
}

// stepGraph reads one token of each sequence, and gives the logits of the next.
func (d gpt) stepGraph(g *onnx.Graph) {
	g.ScaleRows = true
	x := d.embed(g)
	for layer := range d.Layers {
		at := d.block(layer)
		if d.gated(layer) {
			x = cross(g, x, at, d.layer(layer))
		}
		g.Conv1D(at+"attn.c_attn", 1, at+"query", at+"key", at+"value")
		g.Conv1D(at+"attn.c_proj", 1, at+"out")
		g.Conv1D(at+"mlp.c_fc", 1, at+"up")
		g.Conv1D(at+"mlp.c_proj", 1, at+"down")
		x = g.Decoder(x, d.layer(layer), nil)
	}
	head := d.prefix + "lm_head"
	if !g.Has(head + ".weight") {
		head = d.prefix + "transformer.wte"
	}
	g.Output(g.Linear(g.Norm(x, d.prefix+"transformer.ln_f", d.layer(0).Block), head))
}

// cross applies a block's cross-attention and squared-ReLU MLP. Their gates are folded into their last layers.
func cross(g *onnx.Graph, x onnx.Value, at string, layer onnx.Decoder) onnx.Value {
	gate := func(name string) float32 { return float32(math.Tanh(float64(g.Number(at + name)))) }
	conv := func(x onnx.Value, name string, gain float32) onnx.Value {
		g.Conv1D(at+name, gain, at+name+".linear")
		return g.Linear(x, at+name+".linear")
	}
	x = g.Residual(x, at+"ln_cross_attn", layer.Block, func(x onnx.Value) onnx.Value {
		return conv(g.Recall(layer)(conv(x, "crossattention.q_attn", 1)), "crossattention.c_proj", gate("alpha_cattn"))
	})
	return g.Residual(x, at+"ln_2_crossattention", layer.Block, func(x onnx.Value) onnx.Value {
		x = g.Op("Relu", conv(x, "mlp_crossattention.c_fc", 1))
		return conv(g.Op("Mul", x, x), "mlp_crossattention.c_proj", gate("alpha_dense"))
	})
}
