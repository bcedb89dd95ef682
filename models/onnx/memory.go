package onnx

import (
	"fmt"
	"slices"
)

// Memory holds the keys and values of an encoder's output, for a batch of sequences that a decoder attends to.
// Every step reads all of it, so a quantised model keeps it in 8 bits, with a scale for each channel of each sequence.
type Memory struct {
	decoder   Decoder
	positions int
	lasts     []int32
	exact     *store    // nil if it is quantised
	scales    []float32 // [layer, key or value, sequence, channel]
	rounded   []int8
}

// NewMemory returns a Memory for so many sequences of at most so many positions.
func (d Decoder) NewMemory(precision Precision, sequences, positions int) *Memory {
	m := &Memory{decoder: d, positions: positions, lasts: make([]int32, sequences)}
	channels := d.Layers * 2 * sequences * d.Heads * d.HeadSize
	if precision == Int8 {
		m.scales, m.rounded = make([]float32, channels), make([]int8, channels*positions)
	} else {
		m.exact = newStore(2*d.Layers, sequences, d.Heads*d.HeadSize*positions)
	}
	return m
}

// Close frees the Memory at once, as Cache.Close does.
func (m *Memory) Close() {
	if m.exact != nil {
		m.exact.close()
	}
}

// Remember puts x, one sequence, through the key and value weights of each of d's layers.
// It declares the input and outputs that Memory.Write supplies.
func (g *Graph) Remember(x Value, d Decoder, key, value string) {
	padding := g.OpWith("Cast", Attributes{"to": int64s}, g.Input(Int32))
	heads := func(x Value) Value { // [1, heads, the memory's positions, head size]
		return g.Op("Pad", g.Transpose(g.Reshape(x, 0, 0, d.Heads, -1), 0, 2, 1, 3), padding, "", g.Ints(2))
	}
	for layer := range d.Layers {
		for _, name := range []string{key, value} {
			y := g.Linear(x, fmt.Sprintf(d.Prefix, layer)+name)
			if g.precision != Int8 {
				g.output(g.narrowed(), g.narrow(heads(y)))
				continue
			}
			largest := g.Op("ReduceMax", g.Reshape(g.Op("Abs", y), -1, d.Heads*d.HeadSize), g.Ints(0)) // faster on a matrix
			scales := g.Reshape(g.Op("Div", g.Op("Max", largest, g.Scalar(1e-9)), g.Scalar(127)), 1, 1, -1)
			g.Output(scales)
			g.output(int8s, heads(g.Op("QuantizeLinear", g.Op("Div", y, scales), g.Scalar(1), g.constant(int8s, []byte{0}))))
		}
	}
}

// Recall returns a function that lets query, of one position, attend to the next layer of a Memory.
// Together they declare the inputs and outputs that Memory.Read supplies.
func (g *Graph) Recall(d Decoder) func(query Value) Value {
	lasts, longest := g.Input(Int32), g.Input(Int32)
	return func(query Value) Value {
		attributes := Attributes{"num_heads": d.Heads, "kv_num_heads": d.Heads}
		query = g.narrow(query)
		none := g.Slice(query, 1, 0, 0) // no keys or values are added
		if g.precision != Int8 {
			outputs := g.Ops(3, "ms.GroupQueryAttention", attributes, query, none, none, g.Input(g.narrowed()), g.Input(g.narrowed()), lasts, longest)
			g.output(g.narrowed(), outputs[1:]...)
			return g.widen(outputs[0])
		}
		// The operator takes one scale for the batch, so each sequence's own are applied around it.
		attributes["kv_cache_bit_width"], attributes["k_quant_type"], attributes["v_quant_type"] = 8, "PER_TENSOR", "PER_TENSOR"
		keyScales, keys, valueScales, values, one := g.Input(Float), g.Input(int8s), g.Input(Float), g.Input(int8s), g.Floats([]float32{1}, 1)
		outputs := g.Ops(3, "ms.GroupQueryAttention", attributes,
			g.Op("Mul", query, keyScales), none, none, keys, values, lasts, longest, "", "", "", "", "", one, one)
		g.output(int8s, outputs[1:]...)
		return g.Op("Mul", outputs[0], valueScales)
	}
}

// Write returns the tensors for a run that fills one sequence with so many positions.
func (m *Memory) Write(sequence, positions int) (inputs, outputs []Tensor) {
	m.lasts[sequence] = int32(positions - 1)
	outputs, _ = m.views(sequence, 1)
	return []Tensor{View([]int32{0, int32(m.positions - positions)}, 2)}, outputs
}

// Read returns the tensors for a run over the first count sequences.
// The outputs are the inputs again, which keeps the runtime from copying them.
func (m *Memory) Read(count int) (inputs, outputs []Tensor) {
	all, unscaled := m.views(0, count)
	return append([]Tensor{View(m.lasts, count), View([]int32{slices.Max(m.lasts[:count]) + 1}, 1)}, all...), unscaled
}

func (m *Memory) views(first, count int) (all, unscaled []Tensor) {
	d := m.decoder
	width, shape := d.Heads*d.HeadSize, []int{count, d.Heads, m.positions, d.HeadSize}
	for part := range 2 * d.Layers {
		at := (part*len(m.lasts) + first) * width
		if m.exact != nil {
			all = append(all, m.exact.view(part, first, shape...))
		} else {
			all = append(all, View(m.scales[at:], count, 1, width), View(m.rounded[at*m.positions:], shape...))
		}
		unscaled = append(unscaled, all[len(all)-1])
	}
	return all, unscaled
}

// Move overwrites one sequence with another.
func (m *Memory) Move(to, from int) {
	m.lasts[to] = m.lasts[from]
	if m.exact != nil {
		m.exact.move(to, from)
		return
	}
	moveSequence(m.scales, 2*m.decoder.Layers, len(m.lasts), to, from)
	moveSequence(m.rounded, 2*m.decoder.Layers, len(m.lasts), to, from)
}

// Move overwrites one sequence with another, so that those still running can be kept together.
func (c *Cache) Move(to, from int) {
	c.Lengths[to] = c.Lengths[from]
	c.store.move(to, from)
}

// moveSequence copies within data of the shape [parts, sequences, ...].
func moveSequence[T any](data []T, parts, sequences, to, from int) {
	size := len(data) / parts / sequences
	for part := range parts {
		copy(data[(part*sequences+to)*size:][:size], data[(part*sequences+from)*size:])
	}
}
