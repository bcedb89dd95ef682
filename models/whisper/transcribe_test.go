package whisper_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/models"
	"github.com/recap/recap/models/modelstest"
	"github.com/recap/recap/models/onnx"
	"github.com/recap/recap/models/whisper"
)

func load(t *testing.T, config models.Config) *whisper.Model {
	t.Helper()
	set := modelstest.Open(t, config)
	model, err := set.Whisper(t.Context(), modelstest.Resolve(t, set, models.DefaultSpeechModel))
	require.NoError(t, err)
	return model
}

func transcribe(t *testing.T, model *whisper.Model, language string, pieces ...[]int16) []whisper.Phrase {
	t.Helper()
	phrases, err := model.Transcribe(t.Context(), pack(t, pieces...), language)
	require.NoError(t, err)
	return phrases
}

// said joins the phrases of each language, in lower case.
func said(phrases []whisper.Phrase) map[string]string {
	texts := map[string]string{}
	for _, phrase := range phrases {
		texts[phrase.Language] += strings.ToLower(phrase.Text) + " "
	}
	return texts
}

func TestUnquantisedEqualsTransformers(t *testing.T) {
	data, err := os.ReadFile("testdata/reference.json")
	require.NoError(t, err)
	var reference map[string]whisper.Heard
	require.NoError(t, json.Unmarshal(data, &reference))
	for precision, delta := range map[onnx.Precision]float64{onnx.Float32: 1e-3, onnx.Float16: 1e-2} {
		config := modelstest.Config()
		config.Precision = precision
		heard, err := load(t, config).HearExactly(t.Context(), recording(t, "english"), recording(t, "spanish"))
		require.NoError(t, err)
		for i, want := range []whisper.Heard{reference["english"], reference["spanish"]} {
			assert.Equal(t, want.Language, heard[i].Language)
			assert.Equal(t, want.Tokens, heard[i].Tokens)
			assert.InDelta(t, want.NoSpeech, heard[i].NoSpeech, delta)
		}
	}
}

func TestTranscribe(t *testing.T) {
	model, english := load(t, modelstest.Config()), recording(t, "english")

	t.Run("words keep their times across silence and music", func(t *testing.T) {
		phrases := transcribe(t, model, "", silence(45), english, melody(20, 2), english, noise(10, 0.01))
		later := 45 + seconds(english) + 20
		second := slices.IndexFunc(phrases, func(p whisper.Phrase) bool { return p.Start > later-10 })
		require.Positive(t, second)
		for start, part := range map[float64][]whisper.Phrase{45: phrases[:second], later: phrases[second:]} {
			assert.Regexp(t, `^the meetings? starts? on monday morning\W+please bring the report and your computer\W+$`, said(part)["en"])
			assert.InDelta(t, start, part[0].Start, 1)
			assert.InDelta(t, start+seconds(english), part[len(part)-1].End, 1)
		}
	})

	t.Run("long speech loses nothing and comes in short phrases", func(t *testing.T) {
		phrases := transcribe(t, model, "en", speak(t, "Welcome to the university. Today we will talk about the history of Europe. "+
			"After that, there is time for your questions. The library is open every Saturday in the afternoon. "+
			"Remember to bring your telephone with you. Next week the subject will be American politics. "+
			"Thank you very much for your attention."))
		assert.Regexp(t, "university.*history.*questions.*saturday.*telephone.*american.*attention", said(phrases)["en"])
		end := 0.0
		for _, phrase := range phrases {
			assert.GreaterOrEqual(t, phrase.Start, end)
			assert.LessOrEqual(t, phrase.Length(), 10.0)
			end = phrase.End
		}
	})

	t.Run("music that passes for a voice gives no words", func(t *testing.T) {
		tune := slices.Concat(melody(10, 2), melody(4, 9))
		require.NotEmpty(t, pack(t, tune))
		assert.Empty(t, transcribe(t, model, "", tune))
	})

	t.Run("each stretch has its own language", func(t *testing.T) {
		texts := said(transcribe(t, model, "auto", english, silence(4), recording(t, "spanish"), silence(4), recording(t, "chinese")))
		assert.Len(t, texts, 3)
		assert.Contains(t, texts["en"], "monday morning")
		assert.Contains(t, texts["es"], "vamos a visitar el museo")
		assert.Contains(t, texts["zh"], "学习中文", "in simplified characters")
	})

	t.Run("a language that is given is not detected", func(t *testing.T) {
		phrases := transcribe(t, model, "pt", recording(t, "spanish"))
		require.NotEmpty(t, phrases)
		assert.Equal(t, "pt", phrases[0].Language)
	})

	t.Run("an unknown language is refused", func(t *testing.T) {
		_, err := model.Transcribe(t.Context(), nil, "spanish")
		assert.ErrorContains(t, err, `"spanish" is not a language`)
	})

	t.Run("a cancelled call stops, and changes no later one", func(t *testing.T) {
		before := transcribe(t, model, "", english)
		ctx, cancel := context.WithCancel(t.Context())
		windows := pack(t, slices.Repeat(english, 20))
		go cancel()
		phrases, err := model.Transcribe(ctx, windows, "")
		assert.ErrorIs(t, err, context.Canceled)
		assert.Empty(t, phrases)
		assert.Equal(t, before, transcribe(t, model, "", english))
	})
}
