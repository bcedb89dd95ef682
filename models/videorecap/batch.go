package videorecap

import (
	"context"
	"slices"

	"github.com/recap/recap/models/onnx"
)

// batch is the decoder's state for captions that are written together.
type batch struct {
	*Model
	set         *weightSet
	size, steps int
	memories    []*onnx.Memory // by layer; nil where there is no cross-attention
	caches      []*onnx.Cache
}

func (m *Model) newBatch(level Level, size, queries int) *batch {
	b := &batch{Model: m, set: m.sets[level.Weights], size: size, steps: level.MaxTokens - 2}
	b.memories, b.caches = make([]*onnx.Memory, m.Decoder.Layers), make([]*onnx.Cache, m.Decoder.Layers)
	for i := range b.caches {
		layer := gpt{Decoder: m.Decoder}.layer(i)
		if b.caches[i] = layer.NewCache(size, b.steps); m.Decoder.gated(i) {
			b.memories[i] = layer.NewMemory(m.precision, size, queries)
		}
	}
	return b
}

func (b *batch) close() {
	for layer, cache := range b.caches {
		if cache.Close(); b.memories[layer] != nil {
			b.memories[layer].Close()
		}
	}
}

// remember computes a sequence's cross-attention keys and values, which every step then reads.
func (b *batch) remember(ctx context.Context, sequence int, queries []float32) error {
	positions := len(queries) / b.Mapper.Width
	inputs, outputs := []onnx.Tensor{onnx.View(queries, 1, positions, b.Mapper.Width)}, []onnx.Tensor(nil)
	for _, memory := range b.memories {
		if memory != nil {
			in, out := memory.Write(sequence, positions)
			inputs, outputs = append(inputs, in...), append(outputs, out...)
		}
	}
	return b.set.remember.Run(ctx, inputs, outputs)
}

// step reads a token of each of the first sequences, and writes the logits of their next.
func (b *batch) step(ctx context.Context, tokens []int32, position int, logits []float32) error {
	n := len(tokens)
	inputs := []onnx.Tensor{onnx.View(tokens, n, 1), onnx.View(slices.Repeat([]int32{int32(position)}, n), n, 1)}
	var outputs []onnx.Tensor
	add := func(in, out []onnx.Tensor) { inputs, outputs = append(inputs, in...), append(outputs, out...) }
	for layer, cache := range b.caches {
		if memory := b.memories[layer]; memory != nil {
			add(memory.Read(n))
		}
		add(cache.Extend(0, n, 1))
	}
	return b.set.step.Run(ctx, inputs, append(outputs, onnx.View(logits, n, 1, b.Decoder.Vocabulary)))
}

func (b *batch) move(to, from int) {
	for layer, cache := range b.caches {
		if cache.Move(to, from); b.memories[layer] != nil {
			b.memories[layer].Move(to, from)
		}
	}
}

// decode extends all captions together, since a step is bound by reading the weights and costs little more for a
// batch than for one. A caption that ends gives its place to the last one that is still running.
func (b *batch) decode(ctx context.Context) ([][]int32, error) {
	vocabulary, end := b.Decoder.Vocabulary, b.Decoder.EndToken
	captions, logits := make([][]int32, b.size), make([]float32, b.size*vocabulary)
	running, tokens := count(b.size), slices.Repeat([]int32{end}, b.size)
	for position := 0; position < b.steps && len(tokens) > 0; position++ {
		if err := b.step(ctx, tokens, position, logits); err != nil {
			return nil, err
		}
		for i := range slices.Backward(tokens) {
			if tokens[i] = onnx.Likeliest(logits[i*vocabulary:][:vocabulary]); tokens[i] != end {
				captions[running[i]] = append(captions[running[i]], tokens[i])
				continue
			}
			last := len(tokens) - 1
			b.move(i, last)
			running[i], tokens[i] = running[last], tokens[last]
			tokens = tokens[:last]
		}
	}
	return captions, nil
}
