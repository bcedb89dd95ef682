package models_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/modelstest"
	"github.com/recap/recap/models/onnx"
	"github.com/recap/recap/models/smolvlm"
)

var folder = flag.String("reference", "testdata", "a folder that reference.py has read")

type reference struct {
	Prompt   string
	Pictures []struct {
		File, Caption string
		IDs           []int32
		Vector        []float32
	}
	Texts []struct {
		Text            string
		Query, Sentence []float32
	}
	Reading struct {
		Question, Passage string
		Relevance, Odds   float64
	}
}

func read(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(*folder, file))
	require.NoError(t, err)
	return data
}

// compare checks token ids and vectors against transformers', and returns its captions and ours.
func compare(t *testing.T, config models.Config, cosine float64) (theirs, ours []string) {
	t.Helper()
	var want reference
	require.NoError(t, json.Unmarshal(read(t, "reference.json"), &want))
	ctx, set := t.Context(), modelstest.Open(t, config)
	frames, words := modelstest.Resolve(t, set, models.DefaultFrameModel), modelstest.Resolve(t, set, models.DefaultTextModel)
	worst := 1.0
	near := func(want, got []float32, err error) {
		require.NoError(t, err)
		worst = min(worst, recap.Cosine(want, got))
	}
	for _, text := range want.Texts {
		query, err := set.EmbedFrameQuery(ctx, frames, text.Text)
		near(text.Query, query, err)
		sentences, err := set.EmbedTexts(ctx, words, []string{text.Text})
		near(text.Sentence, sentences[0], err)
	}
	captioner, err := set.SmolVLM(ctx, modelstest.Resolve(t, set, models.DefaultCaptioner))
	require.NoError(t, err)
	var prompts []smolvlm.Prompt
	for _, picture := range want.Pictures {
		prompt := smolvlm.Prompt{Images: [][]byte{read(t, picture.File)}, Text: want.Prompt, MaxTokens: 24}
		assert.Equal(t, picture.IDs, captioner.Tokens(prompt))
		vector, err := set.EmbedFrame(ctx, frames, prompt.Images[0])
		near(picture.Vector, vector, err)
		prompts, theirs = append(prompts, prompt), append(theirs, picture.Caption)
	}
	t.Logf("lowest cosine: %.5f", worst)
	assert.Greater(t, worst, cosine)
	ours, err = captioner.Generate(ctx, prompts)
	require.NoError(t, err)
	return theirs, ours
}

func TestFloat32EqualsTransformers(t *testing.T) {
	config := modelstest.Config()
	config.Precision = onnx.Float32
	theirs, ours := compare(t, config, 0.999)
	assert.Equal(t, theirs, ours)
}

func TestFloat16EqualsTransformers(t *testing.T) {
	config := modelstest.Config()
	config.Precision = onnx.Float16
	theirs, ours := compare(t, config, 0.999)
	assert.Equal(t, theirs, ours)
}

func TestRankerAndExtractorStayNearTransformers(t *testing.T) {
	var want reference
	require.NoError(t, json.Unmarshal(read(t, "reference.json"), &want))
	ctx, set, words := t.Context(), modelstest.Open(t, modelstest.Config()), strings.Fields(want.Reading.Passage)

	ranker, err := set.Ranker(ctx, modelstest.Resolve(t, set, models.DefaultRanker))
	require.NoError(t, err)
	relevance, err := ranker.Rank(ctx, want.Reading.Question, want.Reading.Passage)
	require.NoError(t, err)
	assert.InDelta(t, want.Reading.Relevance, relevance, 0.3)

	extractor, err := set.Extractor(ctx, modelstest.Resolve(t, set, models.DefaultExtractor))
	require.NoError(t, err)
	extract, err := extractor.Extract(ctx, want.Reading.Question, words)
	require.NoError(t, err)
	assert.InDelta(t, want.Reading.Odds, extract.Odds, 0.7)
	assert.Equal(t, "half past nine,", strings.Join(words[extract.Start:extract.End], " "))
}

func TestInt8StaysNearTransformers(t *testing.T) {
	theirs, ours := compare(t, modelstest.Config(), 0.98)
	shared, all := 0, 0
	for i, caption := range theirs {
		for word := range strings.FieldsSeq(caption) {
			all++
			if strings.Contains(ours[i], strings.Trim(word, ".,")) {
				shared++
			}
		}
	}
	t.Logf("%d of %d words kept: %q", shared, all, ours)
	assert.Greater(t, float64(shared), 0.6*float64(all))
}
