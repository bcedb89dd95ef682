package onnx

import (
	"context"
	"io"
	"strconv"
	"unsafe"
)

// Value names a tensor in a graph. The empty Value is an input left out.
type Value string

// Attributes are an operator's settings: int, float64, string, []int or Type.
type Attributes map[string]any

// Graph is a network being written. The first error sticks and fails the build, so layers return none.
// Activations have the shape [batch, positions, width] unless a comment says otherwise.
type Graph struct {
	// ScaleRows makes quantised layers scale each position on its own, and mix larger groups of channels.
	// It costs a little time. Decoders need it, since a few of their positions dwarf the rest. In Float16 it guards
	// against overflow.
	ScaleRows bool

	cancelled  func() error
	checkpoint *checkpoint
	precision  Precision
	weights    io.Writer // nil keeps them in the graph
	written    int

	body            message
	inputs, outputs []string
	values          int
	mixed           map[Value]Value // inputs of products, already rotated or narrowed
	mixers          map[int]Value
	err             error
}

func newGraph(ctx context.Context, source *checkpoint, precision Precision, weights io.Writer) *Graph {
	return &Graph{
		cancelled: ctx.Err, checkpoint: source, precision: precision, weights: weights, mixed: map[Value]Value{}, mixers: map[int]Value{},
	}
}

// Fail makes the build end with err, unless that is nil or the build has failed already.
func (g *Graph) Fail(err error) {
	if g.err == nil {
		g.err = err
	}
}

func (g *Graph) name() Value {
	g.values++
	return Value("v" + strconv.Itoa(g.values))
}

// Input declares the graph's next input.
func (g *Graph) Input(element Type) Value {
	name := g.name()
	g.inputs = append(g.inputs, string(name))
	g.body = g.body.bytes(11, valueProto(name, element))
	return name
}

// Output declares the graph's next outputs, which hold floats.
func (g *Graph) Output(values ...Value) { g.output(Float, values...) }

func (g *Graph) output(element Type, values ...Value) {
	for _, value := range values {
		g.outputs = append(g.outputs, string(value))
		g.body = g.body.bytes(12, valueProto(value, element))
	}
}

// Op adds an operator of ONNX's opset 21 or, with the prefix "ms.", one of the runtime's own.
func (g *Graph) Op(op string, inputs ...Value) Value { return g.OpWith(op, nil, inputs...) }

// OpWith is Op with attributes.
func (g *Graph) OpWith(op string, attributes Attributes, inputs ...Value) Value {
	return g.Ops(1, op, attributes, inputs...)[0]
}

// Ops is OpWith for an operator with several outputs.
func (g *Graph) Ops(outputs int, op string, attributes Attributes, inputs ...Value) []Value {
	names := make([]Value, outputs)
	for i := range names {
		names[i] = g.name()
	}
	g.body = g.body.bytes(1, nodeProto(op, attributes, inputs, names))
	return names
}

// Reshape gives x another shape, in which 0 keeps a dimension and -1 takes the rest.
func (g *Graph) Reshape(x Value, shape ...int) Value { return g.Op("Reshape", x, g.Ints(shape...)) }

// Transpose reorders the dimensions of x.
func (g *Graph) Transpose(x Value, order ...int) Value {
	return g.OpWith("Transpose", Attributes{"perm": order}, x)
}

// Slice keeps start to end along one axis. Negative bounds count from the end.
func (g *Graph) Slice(x Value, axis, start, end int) Value {
	return g.Op("Slice", x, g.Ints(start), g.Ints(end), g.Ints(axis))
}

// Concat joins values along one axis.
func (g *Graph) Concat(axis int, values ...Value) Value {
	return g.OpWith("Concat", Attributes{"axis": axis}, values...)
}

// Exact reports whether the graph must compute what the checkpoint's own code does, with no approximation but rounding.
func (g *Graph) Exact() bool { return g.precision != Int8 }

// Ints adds a constant list of integers.
func (g *Graph) Ints(values ...int) Value {
	return g.constant(int64s, asBytes(wide(values)), len(values))
}

// Floats adds a constant tensor.
func (g *Graph) Floats(values []float32, shape ...int) Value {
	return g.constant(Float, asBytes(values), shape...)
}

// Scalar adds a constant number.
func (g *Graph) Scalar(value float32) Value { return g.Floats([]float32{value}) }

// Weight adds a tensor of the checkpoint as it is.
func (g *Graph) Weight(name string) Value {
	values, shape := g.Read(name)
	return g.Floats(values, shape...)
}

// Has reports whether the checkpoint holds a tensor.
func (g *Graph) Has(name string) bool { return g.checkpoint.has(name) }

// Read returns a tensor of the checkpoint and its shape. After a failure it returns a 1 by 1 matrix.
func (g *Graph) Read(name string) ([]float32, []int) {
	g.Fail(g.cancelled())
	if g.err == nil {
		values, shape, err := g.checkpoint.read(name)
		if err == nil {
			return values, shape
		}
		g.Fail(err)
	}
	return []float32{0}, []int{1, 1}
}

// constant streams large tensors to the weights file, which the runtime maps into memory.
func (g *Graph) constant(element Type, data []byte, shape ...int) Value {
	const inlineLimit, alignment = 16 << 10, 4096
	name := g.name()
	tensor := tensorProto(name, element, shape)
	if len(data) <= inlineLimit || g.weights == nil {
		tensor = tensor.inline(data)
	} else {
		tensor = tensor.external(g.written, len(data))
		for _, part := range [][]byte{data, make([]byte, -len(data)&(alignment-1))} {
			n, err := g.weights.Write(part)
			g.written += n
			g.Fail(err)
		}
	}
	g.body = g.body.bytes(5, tensor)
	return name
}

// asBytes views values as their memory. Both file formats are little-endian, as is every processor that the runtime supports.
func asBytes[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
