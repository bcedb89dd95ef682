package onnx

import (
	"context"
	"fmt"
	"io"

	"github.com/nlpodyssey/safetensors"
)

// Shapes returns the shape of each of the model's tensors, by name.
func (r Repository) Shapes(ctx context.Context) (map[string][]int, error) {
	paths, err := r.weights(ctx)
	if err != nil {
		return nil, err
	}
	source, err := openCheckpoint(paths)
	if err != nil {
		return nil, r.Unusable("%v", err)
	}
	shapes := map[string][]int{}
	for name, tensor := range source.tensors {
		shapes[name] = make([]int, len(tensor.Shape))
		for i, n := range tensor.Shape {
			shapes[name][i] = int(n)
		}
	}
	return shapes, source.close()
}

// Number returns a tensor of the checkpoint that holds one value, and may have no dimensions.
func (g *Graph) Number(name string) float32 {
	if tensor, ok := g.checkpoint.tensors[name]; ok {
		tensor.Shape = []uint64{1}
	}
	values, _ := g.Read(name)
	return values[0]
}

// Conv1D presents one of GPT-2's layers, whose weights have a column for each output, as layers that Linear can
// apply. They share its outputs equally, in order, and multiply them by gain.
func (g *Graph) Conv1D(name string, gain float32, layers ...string) {
	tensor, ok := g.checkpoint.tensors[name+".weight"]
	if !ok || len(tensor.Shape) != 2 {
		g.Fail(fmt.Errorf("the weights have no matrix %s.weight", name))
		return
	}
	inputs, outputs := tensor.Shape[0], tensor.Shape[1]/uint64(len(layers))
	for i, layer := range layers {
		for suffix, shape := range map[string][]uint64{".weight": {outputs, inputs}, ".bias": {outputs, 1}} {
			g.derive(layer+suffix, shape, func(into []byte) {
				values, from := g.Read(name + suffix)
				values = transpose(values, from[len(from)-1])
				values = values[i*len(values)/len(layers) : (i+1)*len(values)/len(layers)]
				for j := range values {
					values[j] *= gain
				}
				copy(into, asBytes(values))
			})
		}
	}
}

// derive adds a matrix to the checkpoint. It is computed when it is read, so that a build holds one at a time.
func (g *Graph) derive(name string, shape []uint64, fill derived) {
	size := 4 * shape[0] * shape[1]
	info := &safetensors.TensorInfo{DType: safetensors.F32, Shape: shape, DataOffsets: [2]uint64{0, size}}
	g.checkpoint.tensors[name] = storedTensor{info, io.NewSectionReader(fill, 0, int64(size))}
}

type derived func(into []byte)

// ReadAt serves the one read that takes the whole tensor.
func (fill derived) ReadAt(into []byte, _ int64) (int, error) {
	fill(into)
	return len(into), nil
}
