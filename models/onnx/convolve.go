package onnx

import "fmt"

// Convolve slides filters of the shape [outputs, channels, taps] along x, of the shape [batch, channels, length], which
// it pads with zeros at both ends. The bias may be nil. In Float16 it is a 32-bit product of gathered windows, because
// CUDA's convolution plans anew for each length.
func (g *Graph) Convolve(x Value, filters []float32, shape []int, bias []float32, stride, padding int) Value {
	if len(shape) != 3 {
		g.Fail(fmt.Errorf("filters cannot have the shape %v", shape))
		return x
	}
	var offset Value
	if bias != nil {
		offset = g.Floats(bias, len(bias))
	}
	if g.precision != Float16 {
		return g.OpWith("Conv", Attributes{"strides": []int{stride}, "pads": []int{padding, padding}}, x, g.Floats(filters, shape...), offset)
	}
	outputs, taps, width := shape[0], shape[2], shape[1]*shape[2]
	number := func(n int) Value { return g.constant(int64s, asBytes([]int64{int64(n)})) }
	x = g.Op("Pad", x, g.Ints(0, 0, padding, 0, 0, padding))
	end := g.Op("Sub", g.Op("Gather", g.Op("Shape", x), number(2)), number(taps-1))
	starts := g.Reshape(g.Op("Range", number(0), end, number(stride)), -1, 1)
	windows := g.OpWith("Gather", Attributes{"axis": 2}, x, g.Op("Add", starts, g.Op("Range", number(0), number(taps), number(1))))
	windows = g.Reshape(g.Transpose(windows, 0, 2, 1, 3), 0, -1, width)
	return g.Transpose(g.add(g.Op("MatMul", windows, g.Floats(transpose(filters, width), width, outputs)), offset), 0, 2, 1)
}
