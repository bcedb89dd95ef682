package onnx_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/models/onnx"
)

func TestMemory_IsMovedAndClosedAtEveryPrecision(t *testing.T) {
	const width, positions = 16, 3
	random := rand.New(rand.NewPCG(5, 6))
	weight, bias := stored(t, safetensors.F32, noise(random, width*width), width, width), stored(t, safetensors.F32, noise(random, width), width)
	texts, query := [][]float32{noise(random, positions*width), noise(random, 2*width)}, slices.Repeat(noise(random, width), 2)
	d := onnx.Decoder{Block: onnx.Block{Heads: 2}, Prefix: "%.0d", Layers: 1, HeadSize: width / 2}
	var want []float32
	for _, precision := range []onnx.Precision{onnx.Float32, onnx.Float16, onnx.Int8} {
		repo, memory := repository(t, precision, weight, bias), d.NewMemory(precision, 2, positions)
		writer := repo.Graph("write", func(g *onnx.Graph) { g.Remember(g.Input(onnx.Float), d, "layer", "layer") })
		reader := repo.Graph("read", func(g *onnx.Graph) { x := g.Input(onnx.Float); g.Output(g.Recall(d)(x)) })
		for i, text := range texts {
			inputs, outputs := memory.Write(i, len(text)/width)
			require.NoError(t, writer.Run(t.Context(), slices.Insert(inputs, 0, onnx.View(text, 1, len(text)/width, width)), outputs))
		}
		y := make([]float32, 2*width)
		read := func() error {
			inputs, outputs := memory.Read(2)
			return reader.Run(t.Context(), slices.Insert(inputs, 0, onnx.View(query, 2, 1, width)), append(outputs, onnx.View(y, 2, 1, width)))
		}
		require.NoError(t, read())
		if want == nil {
			want = slices.Clone(y)
		}
		assert.InDeltaSlice(t, want, y, 0.15, precision)

		memory.Move(0, 1)
		require.NoError(t, read())
		assert.Equal(t, y[width:], y[:width], precision)
		assert.InDeltaSlice(t, want[width:], y[:width], 0.15, precision)

		if memory.Close(); precision != onnx.Int8 {
			assert.ErrorContains(t, read(), "after it was closed")
		}
	}
}
