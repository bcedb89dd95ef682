package onnx

import "github.com/x448/float16"

// In Float16, matrix products, attention and the keys and values that are kept are 16 bits wide. Everything between
// them stays in 32: norms and residual sums cannot overflow, and a network's own code is the same at every precision.

// headroom divides a product's weights, and multiplies its result, where a few positions dwarf the rest. Half precision ends
// at 65,504, and one prompt took SmolVLM2's products past 15,000.
const headroom = 16

func (g *Graph) halved(x Value, weights []float32, inputs, outputs int) Value {
	if g.ScaleRows {
		for i := range weights {
			weights[i] /= headroom
		}
	}
	y := g.widen(g.Op("MatMul", g.narrow(x), g.narrowFloats(transpose(weights, inputs), inputs, outputs)))
	if g.ScaleRows {
		return g.Op("Mul", y, g.Scalar(headroom))
	}
	return y
}

// narrowed is the type of what narrow returns.
func (g *Graph) narrowed() Type {
	if g.precision == Float16 {
		return halves
	}
	return Float
}

// narrow rounds x to 16 bits in a Float16 graph, once for each x. In any other it returns x.
func (g *Graph) narrow(x Value) Value {
	if g.precision != Float16 {
		return x
	}
	if g.mixed[x] == "" {
		g.mixed[x] = g.OpWith("Cast", Attributes{"to": halves}, x)
	}
	return g.mixed[x]
}

// widen undoes narrow.
func (g *Graph) widen(x Value) Value {
	if g.precision != Float16 {
		return x
	}
	y := g.OpWith("Cast", Attributes{"to": Float}, x)
	g.mixed[y] = x
	return y
}

// narrowFloats adds a constant tensor of the type narrowed.
func (g *Graph) narrowFloats(values []float32, shape ...int) Value {
	if g.precision != Float16 {
		return g.Floats(values, shape...)
	}
	rounded := make([]float16.Float16, len(values))
	for i, value := range values {
		rounded[i] = float16.Fromfloat32(value)
	}
	return g.constant(halves, asBytes(rounded), shape...)
}
