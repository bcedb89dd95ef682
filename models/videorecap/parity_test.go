package videorecap_test

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/testprogram"
	"github.com/recap/recap/models/modelstest"
	"github.com/recap/recap/models/onnx"
	"github.com/recap/recap/models/videorecap"
)

// reference is one case of what `python -m recap_train.reference` writes.
type reference struct {
	Frames                 []byte
	Features, Rows, Memory [][]float32
	Texts                  []string
	Tokens                 []int32
	Text                   string
}

func open(t testing.TB, dir string, precision onnx.Precision) *videorecap.Model {
	t.Helper()
	config := modelstest.Config()
	config.Precision, config.Hub.Dir = precision, t.TempDir()
	set := modelstest.Open(t, config)
	model, err := set.VideoReCap(t.Context(), modelstest.Resolve(t, set, dir))
	require.NoError(t, err)
	return model
}

func pictures(t *testing.T, rgb []byte, size int) (frames [][]byte) {
	t.Helper()
	for pixels := range slices.Chunk(rgb, 3*size*size) {
		picture := image.NewNRGBA(image.Rect(0, 0, size, size))
		for i := range size * size {
			copy(picture.Pix[4*i:], []byte{pixels[3*i], pixels[3*i+1], pixels[3*i+2], 255})
		}
		var frame bytes.Buffer
		require.NoError(t, png.Encode(&frame, picture))
		frames = append(frames, frame.Bytes())
	}
	return frames
}

func (r reference) input(t *testing.T, model *videorecap.Model, level recap.Level) (input videorecap.Input) {
	t.Helper()
	var err error
	if level == recap.Clip {
		input.Video, err = model.See(t.Context(), pictures(t, r.Frames, model.Encoder.ImageSize))
		require.NoError(t, err)
		return input
	}
	parts := make([]videorecap.Part, len(r.Texts))
	for i, text := range r.Texts {
		parts[i].Text = text
	}
	for _, row := range r.Rows {
		parts[0].Clips = append(parts[0].Clips, func(context.Context) ([]float32, error) { return row, nil })
	}
	input, err = model.Gather(t.Context(), level, parts)
	require.NoError(t, err)
	return input
}

func TestGoAgreesWithPyTorch(t *testing.T) {
	python := testprogram.Named(t, "RECAP_TEST_PYTHON")
	root := t.TempDir()
	command := exec.CommandContext(t.Context(), python, "-m", "recap_train.reference", root)
	command.Dir = "../train"
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)

	for variant, precision := range map[string]onnx.Precision{".": onnx.Int8, "unified": onnx.Float16, "single": onnx.Int8} {
		dir := filepath.Join(root, variant)
		data, err := os.ReadFile(filepath.Join(dir, "reference.json"))
		require.NoError(t, err)
		var levels map[recap.Level][]reference
		require.NoError(t, json.Unmarshal(data, &levels))
		require.Len(t, levels, 3)
		exact, rounded := open(t, dir, onnx.Float32), open(t, dir, precision)
		for level, cases := range levels {
			t.Run(variant+"/"+string(level), func(t *testing.T) {
				agreeExactly(t, exact, level, cases)
				queries, err := rounded.Queries(t.Context(), level, cases[0].input(t, rounded, level))
				require.NoError(t, err)
				require.Greater(t, recap.Cosine(unit(queries), unit(slices.Concat(cases[0].Memory...))), 0.99)
			})
		}
	}
}

func agreeExactly(t *testing.T, model *videorecap.Model, level recap.Level, cases []reference) {
	t.Helper()
	inputs := make([]videorecap.Input, len(cases))
	for i, c := range cases {
		if inputs[i] = c.input(t, model, level); level == recap.Clip {
			require.InDeltaSlice(t, slices.Concat(c.Features...), inputs[i].Video, 1e-3)
		}
		queries, err := model.Queries(t.Context(), level, inputs[i])
		require.NoError(t, err)
		require.InDeltaSlice(t, slices.Concat(c.Memory...), queries, 1e-3)
	}
	tokens, err := model.Generate(t.Context(), level, inputs)
	require.NoError(t, err)
	texts, err := model.Write(t.Context(), level, inputs)
	require.NoError(t, err)
	for i, c := range cases {
		require.Equal(t, c.Tokens, append([]int32{}, tokens[i]...))
		require.Equal(t, ascii(c.Text), ascii(texts[i]))
	}
}

// ascii leaves out the broken characters that random tokens make, for which decoders write unlike numbers of U+FFFD.
func ascii(text string) []rune {
	return slices.DeleteFunc([]rune(text), func(r rune) bool { return r > 127 || r <= ' ' })
}

func unit(vector []float32) []float32 {
	length := float32(math.Sqrt(recap.Cosine(vector, vector)))
	for i := range vector {
		vector[i] /= length
	}
	return vector
}
