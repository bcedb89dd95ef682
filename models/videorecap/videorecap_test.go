package videorecap_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/models/modelstest"
	"github.com/recap/recap/models/onnx"
	"github.com/recap/recap/models/videorecap"
	"github.com/recap/recap/models/videorecap/videorecaptest"
)

func TestPickFollowsTheAuthors(t *testing.T) {
	uniform, masked := videorecap.Level{Video: videorecap.Uniform, Rows: 4}, videorecap.Level{Video: videorecap.Masked, Rows: 4}
	assert.Equal(t, []int{9, 18, 27, 36}, uniform.Pick(45))
	assert.Equal(t, []int{0, 0, 1, 1}, uniform.Pick(2))
	assert.Equal(t, []int{0, 1, 2}, masked.Pick(3))
	assert.Equal(t, uniform.Pick(45), masked.Pick(45))
}

func TestDescribeReadsEveryPartOfALongText(t *testing.T) {
	config := videorecaptest.Tiny()
	config.Levels = map[recap.Level]videorecap.Level{recap.Summary: {Weights: "summary", Video: videorecap.Masked, Rows: 99, TextTokens: 40, MaxTokens: 16}}
	model := open(t, videorecaptest.Folder(t, config, videorecaptest.Shapes(config, 4)), onnx.Float32)
	for _, count := range []int{1, 2, 3, 20} {
		parts, reads := make([]videorecap.Part, count), make([]int, count)
		for i := range parts {
			parts[i] = videorecap.Part{Text: "cuts the onion with a knife", Clips: []videorecap.Row{func(context.Context) ([]float32, error) {
				reads[i]++
				return make([]float32, config.Encoder.Width), nil
			}}}
		}
		text, err := model.Describe(t.Context(), recap.Summary, parts)
		require.NoError(t, err)
		assert.Equal(t, count > 2, slices.Min(reads[1%count:]) > 1, "only what does not fit is described in runs first")
		assert.NotEmpty(t, text)
	}

	parts := []videorecap.Part{{Text: strings.Repeat("a", 99)}, {Text: strings.Repeat("z", 99)}}
	input, err := model.Gather(t.Context(), recap.Summary, parts)
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("a", 20)+strings.Repeat("z", 20), model.Tokenizer.Decode(input.Text))
	assert.ErrorContains(t, model.CheckCaptions(), "no clip level")
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	set := modelstest.Open(t, modelstest.Config())
	shapes := videorecaptest.Shapes(videorecaptest.Tiny(), 4)
	for message, spoil := range map[string]func(*videorecap.Config){
		"no tensor vision_model.blocks.2.": func(c *videorecap.Config) { c.Encoder.Layers++ },
		"temporal_embed has the shape":     func(c *videorecap.Config) { c.Encoder.Frames = 8 },
		"decoder has impossible sizes":     func(c *videorecap.Config) { c.Decoder.CrossEvery = 0 },
		`level "summary" reads neither`: func(c *videorecap.Config) {
			c.Levels[recap.Summary] = videorecap.Level{Weights: "summary", Video: videorecap.None, MaxTokens: 9}
		},
	} {
		config := videorecaptest.Tiny()
		spoil(&config)
		_, err := set.VideoReCap(t.Context(), modelstest.Resolve(t, set, videorecaptest.Folder(t, config, shapes)))
		assert.ErrorContains(t, err, message)
	}
}
