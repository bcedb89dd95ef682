// Package videorecaptest makes Video ReCap models with seeded random weights and open gates.
package videorecaptest

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/models/videorecap"
)

// alphabet spells the tokens before the last, which is the end. The first is a space.
const alphabet = "Ġabcdefghijklmnopqrstuvwxyz#C."

// Tiny is a model with all three levels, which writes a letter a token.
func Tiny() videorecap.Config {
	stack, letters := videorecap.Stack{Width: 64, Layers: 2, Heads: 1}, len([]rune(alphabet))
	return videorecap.Config{
		Type:    videorecap.Type,
		Encoder: videorecap.Encoder{ImageSize: 32, PatchSize: 16, Frames: 4, Stack: stack},
		Mapper:  videorecap.Mapper{Stack: stack, CrossEvery: 2},
		Decoder: videorecap.Decoder{Stack: stack, Positions: 512, Vocabulary: letters + 1, CrossEvery: 2, EndToken: int32(letters)},
		Levels: map[recap.Level]videorecap.Level{
			recap.Clip:    {Weights: "clip", Video: videorecap.Tokens, MaxTokens: 16},
			recap.Segment: {Weights: "segment", Video: videorecap.Uniform, Rows: 40, TextTokens: 512, MaxTokens: 16},
			recap.Summary: {Weights: "summary", Video: videorecap.Masked, Rows: 512, TextTokens: 512, MaxTokens: 16},
		},
	}
}

// Shapes gives a model MLPs of the paper's proportions, and mappers of so many queries.
func Shapes(config videorecap.Config, queries int) map[string][]int {
	shapes := config.Shapes(nil)
	for name := range shapes {
		if strings.HasSuffix(name, "_queries") {
			shapes[name][0] = queries
		} else if layer, ok := strings.CutSuffix(name, ".bias"); ok && shapes[name][0] == 1 {
			shapes[name][0] = 4 * shapes[layer+".weight"][0] * shapes[layer+".weight"][1]
		}
	}
	return config.Shapes(shapes)
}

// Values returns the bytes of a tensor, which depend only on its name and shape.
func Values(name string, shape []int) []byte {
	count := 1
	for _, length := range shape {
		count *= length
	}
	mean, deviation := 0.0, 1.0
	switch {
	case len(shape) < 2 && !strings.HasSuffix(name, ".bias"): // norms and gates
		mean, deviation = 1, 0.1
	case len(shape) < 2:
		deviation = 0.02
	case !strings.HasSuffix(name, "_queries") && !strings.HasSuffix(name, "wpe.weight"):
		deviation = math.Pow(float64(count), -0.25)
	}
	random, data := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 0)), make([]byte, 0, 4*count)
	for range count {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(mean+deviation*random.NormFloat64())))
	}
	return data
}

// view makes a tensor's values only while they are written.
type view struct {
	name  string
	shape []int
}

func (view) DType() safetensors.DType { return safetensors.F32 }
func (v view) Data() []byte           { return Values(v.name, v.shape) }

func (v view) Shape() []uint64 {
	shape := []uint64{}
	for _, length := range v.shape {
		shape = append(shape, uint64(length))
	}
	return shape
}

func (v view) DataLen() uint64 {
	size := uint64(4)
	for _, length := range v.Shape() {
		size *= length
	}
	return size
}

// Folder writes a model with tensors of these shapes, and returns where.
func Folder(tb testing.TB, config videorecap.Config, shapes map[string][]int) string {
	tb.Helper()
	dir, views, vocabulary := tb.TempDir(), map[string]view{}, map[string]int{}
	for name, shape := range shapes {
		views[name] = view{name, shape}
	}
	weights, err := os.Create(filepath.Join(dir, "model.safetensors"))
	require.NoError(tb, err)
	require.NoError(tb, safetensors.SerializeToWriter(views, nil, weights))
	require.NoError(tb, weights.Close())
	for id, letter := range []rune(alphabet) {
		vocabulary[string(letter)] = id
	}
	byteLevel := map[string]any{"type": "ByteLevel"}
	for name, value := range map[string]any{"config.json": config, "tokenizer.json": map[string]any{
		"model": map[string]any{"vocab": vocabulary, "merges": []string{}}, "pre_tokenizer": byteLevel, "decoder": byteLevel,
		"added_tokens": []any{map[string]any{"id": config.Decoder.EndToken, "content": "<|endoftext|>", "special": true}},
	}} {
		data, err := json.Marshal(value)
		require.NoError(tb, err)
		require.NoError(tb, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}
