package onnx

import "fmt"

// Attention names the weights of an attention layer and its norm.
type Attention struct{ Norm, Query, Key, Value, Out string }

// MLP names the weights of a feed-forward layer and its norm. Only a gated one has a Gate.
type MLP struct{ Norm, Gate, Up, Down string }

// Block describes a transformer's layers. Its names follow the prefix of each layer.
type Block struct {
	Heads      int
	Epsilon    float64
	RMS        bool   // norms do not subtract the mean, and have no bias
	PostNorm   bool   // a norm follows each residual sum, as in BERT, in place of starting each branch
	Activation string // as config.json spells it
	Attention  Attention
	MLP        MLP
}

// Norm applies the checkpoint's norm of that name.
func (g *Graph) Norm(x Value, name string, b Block) Value {
	attributes := Attributes{"epsilon": b.Epsilon, "axis": -1}
	if b.RMS {
		return g.OpWith("SimplifiedLayerNormalization", attributes, x, g.Weight(name+".weight"))
	}
	return g.OpWith("LayerNormalization", attributes, x, g.Weight(name+".weight"), g.Weight(name+".bias"))
}

// Residual adds branch's output to x, with the named norm before or after.
func (g *Graph) Residual(x Value, norm string, b Block, branch func(Value) Value) Value {
	if b.PostNorm {
		return g.Norm(g.Op("Add", x, branch(x)), norm, b)
	}
	return g.Op("Add", x, branch(g.Norm(x, norm, b)))
}

// Activate applies the block's activation.
func (g *Graph) Activate(x Value, b Block) Value {
	switch b.Activation {
	case "gelu":
		return g.Op("ms.Gelu", x)
	case "gelu_pytorch_tanh", "gelu_new":
		return g.Op("ms.FastGelu", x)
	case "silu":
		return g.OpWith("ms.QuickGelu", Attributes{"alpha": 1.0}, x)
	}
	g.Fail(fmt.Errorf("its activation %q is not supported", b.Activation))
	return x
}

// FeedForward adds a layer's MLP to x.
func (g *Graph) FeedForward(x Value, prefix string, b Block) Value {
	return g.Residual(x, prefix+b.MLP.Norm, b, func(x Value) Value {
		hidden := g.Linear(x, prefix+b.MLP.Up)
		if b.MLP.Gate == "" {
			hidden = g.Activate(hidden, b)
		} else {
			hidden = g.Op("Mul", g.Activate(g.Linear(x, prefix+b.MLP.Gate), b), hidden)
		}
		return g.Linear(hidden, prefix+b.MLP.Down)
	})
}

// Attend lets each position of query see every position of key and value.
func (g *Graph) Attend(query, key, value Value, b Block) Value {
	return g.widen(g.OpWith("ms.MultiHeadAttention", Attributes{"num_heads": b.Heads}, g.narrow(query), g.narrow(key), g.narrow(value)))
}

// Encoder applies layers in which every position sees every other. The prefix has a %d for the layer's number.
func (g *Graph) Encoder(x Value, prefix string, layers int, b Block) Value {
	for layer := range layers {
		x = g.EncoderLayer(x, fmt.Sprintf(prefix, layer), b, func(query, key, value Value) Value { return g.Attend(query, key, value, b) })
	}
	return x
}

// EncoderLayer applies one of an Encoder's layers, with attend in place of Attend.
func (g *Graph) EncoderLayer(x Value, prefix string, b Block, attend func(query, key, value Value) Value) Value {
	a := b.Attention
	x = g.Residual(x, prefix+a.Norm, b, func(x Value) Value {
		return g.Linear(attend(g.Linear(x, prefix+a.Query), g.Linear(x, prefix+a.Key), g.Linear(x, prefix+a.Value)), prefix+a.Out)
	})
	return g.FeedForward(x, prefix, b)
}

// Unit scales x to unit length along its last axis.
func (g *Graph) Unit(x Value) Value {
	return g.OpWith("LpNormalization", Attributes{"axis": -1, "p": 2}, x)
}
