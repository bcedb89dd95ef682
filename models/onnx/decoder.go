package onnx

import (
	"fmt"
	"math"
	"slices"
)

// Decoder describes layers in which each position sees those before it, through a Cache.
type Decoder struct {
	Block
	Prefix    string // of a layer's weights, with a %d for its number
	Layers    int
	KeyHeads  int
	HeadSize  int
	Positions int     // the longest sequence
	Theta     float64 // the base of rotary positions; 0 for none
}

// Decoder applies d's layers to x. It declares the inputs and outputs that Cache.Extend supplies.
// Unless it is nil, between is applied after each layer's attention.
func (g *Graph) Decoder(x Value, d Decoder, between func(x Value, prefix string) Value) Value {
	attend := g.extend(d)
	for layer := range d.Layers {
		at, a := fmt.Sprintf(d.Prefix, layer), d.Attention
		x = g.Residual(x, at+a.Norm, d.Block, func(x Value) Value {
			return g.Linear(attend(g.Linear(x, at+a.Query, at+a.Key, at+a.Value)), at+a.Out)
		})
		if between != nil {
			x = between(x, at)
		}
		x = g.FeedForward(x, at, d.Block)
	}
	return x
}

// extend returns a function that adds packed queries, keys and values to the next layer of a Cache, and attends to it.
func (g *Graph) extend(d Decoder) func(packed Value) Value {
	lasts, longest := g.Input(Int32), g.Input(Int32)
	attributes, rotary := Attributes{"num_heads": d.Heads, "kv_num_heads": d.KeyHeads}, []Value(nil)
	if d.Theta > 0 {
		attributes["do_rotary"], rotary = 1, []Value{g.rotary(d, math.Cos), g.rotary(d, math.Sin)}
	}
	return func(packed Value) Value {
		inputs := append([]Value{g.narrow(packed), "", "", g.Input(g.narrowed()), g.Input(g.narrowed()), lasts, longest}, rotary...)
		outputs := g.Ops(3, "ms.GroupQueryAttention", attributes, inputs...)
		g.output(g.narrowed(), outputs[1:]...)
		return g.widen(outputs[0])
	}
}

func (g *Graph) rotary(d Decoder, wave func(float64) float64) Value {
	half := d.HeadSize / 2
	table := make([]float32, d.Positions*half)
	for i := range table {
		table[i] = float32(wave(float64(i/half) * math.Pow(d.Theta, -float64(i%half)/float64(half))))
	}
	return g.narrowFloats(table, d.Positions, half)
}

// Cache holds the keys and values of a batch of sequences. The runtime extends them in place.
type Cache struct {
	// Lengths counts the positions that each sequence holds. Lowering one forgets its end.
	Lengths []int

	decoder  Decoder
	capacity int
	store    *store // of [head, position, head size] for each layer's keys and values
}

// NewCache returns an empty Cache for so many sequences of at most capacity positions.
func (d Decoder) NewCache(sequences, capacity int) *Cache {
	return &Cache{make([]int, sequences), d, capacity, newStore(2*d.Layers, sequences, d.KeyHeads*capacity*d.HeadSize)}
}

// Close frees the Cache at once. The garbage collector would in time, but it cannot see that a GPU is full.
func (c *Cache) Close() { c.store.close() }

// Fork makes every sequence a copy of the first.
func (c *Cache) Fork() {
	for i := 1; i < len(c.Lengths); i++ {
		c.Move(i, 0)
	}
}

// Extend returns the tensors for a run that adds positions to count sequences, starting with first.
// Sequences that are not empty take several positions only one sequence at a time.
func (c *Cache) Extend(first, count, positions int) (inputs, outputs []Tensor) {
	lasts := make([]int32, count)
	for i := range lasts {
		c.Lengths[first+i] += positions
		lasts[i] = int32(c.Lengths[first+i] - 1)
	}
	d := c.decoder
	for part := range 2 * d.Layers {
		outputs = append(outputs, c.store.view(part, first, count, d.KeyHeads, c.capacity, d.HeadSize))
	}
	return append([]Tensor{View(lasts, count), View([]int32{slices.Max(lasts) + 1}, 1)}, outputs...), outputs
}
