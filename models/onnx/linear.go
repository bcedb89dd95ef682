package onnx

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

// Linear applies the checkpoint's layer name.weight, with name.bias if there is one. Given several names,
// it applies them in one product and joins their outputs.
func (g *Graph) Linear(x Value, names ...string) Value {
	var weights, bias []float32
	var rows int
	for _, name := range names {
		values, shape := g.Read(name + ".weight")
		if weights == nil {
			weights = values
		} else {
			weights = append(weights, values...)
		}
		if g.Has(name + ".bias") {
			values, _ = g.Read(name + ".bias")
			bias = append(append(bias, make([]float32, rows-len(bias))...), values...)
		}
		rows += shape[0]
	}
	if bias != nil {
		bias = append(bias, make([]float32, max(rows-len(bias), 0))...)
	}
	return g.Dense(x, weights, rows, bias)
}

// Dense multiplies x by weights, which has a row for each of the outputs and is overwritten, and adds bias unless it is nil.
func (g *Graph) Dense(x Value, weights []float32, outputs int, bias []float32) Value {
	if len(weights)%outputs != 0 {
		g.Fail(fmt.Errorf("%d weights do not make %d rows", len(weights), outputs))
	}
	if g.err != nil {
		return x
	}
	var offset Value
	if bias != nil {
		offset = g.Floats(bias, outputs)
	}
	inputs := len(weights) / outputs
	if g.precision == Int8 {
		return g.quantised(x, weights, inputs, outputs, offset)
	}
	if g.precision == Float16 {
		return g.add(g.halved(x, weights, inputs, outputs), offset)
	}
	return g.add(g.Op("MatMul", x, g.Floats(transpose(weights, inputs), inputs, outputs)), offset)
}

func (g *Graph) add(x, offset Value) Value {
	if offset == "" {
		return x
	}
	return g.Op("Add", x, offset)
}

// quantised is a product of 8-bit weights, with a scale for each output, and activations that are rounded to 8 bits
// as they arrive, with one scale for the tensor.
//
// A few channels of a transformer's activations are far larger than the rest, and would take that whole scale. So
// both sides are first multiplied by the same orthogonal matrix, which spreads each channel over a group of its
// neighbours and leaves the product unchanged. This needs no calibration data.
func (g *Graph) quantised(x Value, weights []float32, inputs, outputs int, offset Value) Value {
	group := min(inputs&-inputs, 32) // a power of two that divides the width
	if g.ScaleRows {
		group = min(inputs&-inputs, 64)
	}
	mix(weights, group)
	rounded, scales := round(weights, inputs)
	matrix, scale := g.constant(int8s, asBytes(transpose(rounded, inputs)), inputs, outputs), g.Floats(scales, outputs)
	x = g.mix(x, group)
	if !g.ScaleRows {
		return g.Op("ms.DynamicQuantizeMatMul", x, matrix, scale, "", offset)
	}
	ones := g.Floats(slices.Repeat([]float32{1}, inputs), inputs)
	unit := g.Ops(2, "SimplifiedLayerNormalization", Attributes{"epsilon": 1e-12, "axis": -1}, x, ones) // x/rms, 1/rms
	return g.add(g.Op("Div", g.Op("ms.DynamicQuantizeMatMul", unit[0], matrix, scale), unit[1]), offset)
}

// mix adds to the graph what the function mix does to weights, once for each x.
func (g *Graph) mix(x Value, group int) Value {
	if g.mixers[group] == "" {
		matrix := make([]float32, group*group)
		for i := range group {
			matrix[i*group+i] = 1
		}
		mix(matrix, group)
		g.mixers[group] = g.Floats(matrix, group, group)
	}
	if g.mixed[x] == "" {
		g.mixed[x] = g.Reshape(g.Op("MatMul", g.Reshape(x, 0, 0, -1, group), g.mixers[group]), 0, 0, -1)
	}
	return g.mixed[x]
}

// mix flips fixed signs in each group of values, then applies the normalised Walsh-Hadamard transform to it.
func mix(values []float32, group int) {
	signs, bits := make([]float32, group), rand.NewPCG(1, 1).Uint64()
	for i := range signs {
		signs[i] = (float32(bits>>i&1)*2 - 1) / float32(math.Sqrt(float64(group)))
	}
	for v := range slices.Chunk(values, group) {
		for i := range v {
			v[i] *= signs[i]
		}
		for step := 1; step < group; step *= 2 {
			for start := 0; start < group; start += 2 * step {
				for i := start; i < start+step; i++ {
					v[i], v[i+step] = v[i]+v[i+step], v[i]-v[i+step]
				}
			}
		}
	}
}

// weightLimit is the largest rounded weight. Without VNNI, x86 adds pairs of 8-bit products in 16 bits,
// which overflows unless weights keep to 7.
func weightLimit() float32 {
	if runtime.GOARCH == "amd64" && !cpu.X86.HasAVX512VNNI && !cpu.X86.HasAVXVNNI {
		return 63
	}
	return 127
}

// round gives each row of weights as integers and a scale.
func round(weights []float32, width int) ([]int8, []float32) {
	rounded, scales := make([]int8, 0, len(weights)), make([]float32, 0, len(weights)/width)
	for row := range slices.Chunk(weights, width) {
		scale := max(slices.Max(row), -slices.Min(row), 1e-20) / weightLimit()
		for _, w := range row {
			rounded = append(rounded, int8(math.RoundToEven(float64(w/scale))))
		}
		scales = append(scales, scale)
	}
	return rounded, scales
}

func transpose[T any](matrix []T, width int) []T {
	height, turned := len(matrix)/width, make([]T, len(matrix))
	const band = 64 // rows at a time, so that they stay in the processor's cache
	for top := 0; top < height; top += band {
		for column := range width {
			for row := top; row < min(top+band, height); row++ {
				turned[column*height+row] = matrix[row*width+column]
			}
		}
	}
	return turned
}
