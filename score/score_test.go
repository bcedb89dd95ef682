package score

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScoresAreThoseOfTheReferenceTools(t *testing.T) {
	text, err := os.ReadFile("testdata/reference.json")
	require.NoError(t, err)
	var reference struct {
		Samples [][]string
		Scores  map[Tokenizer][]Scores // each sample's, then the set's
	}
	require.NoError(t, json.Unmarshal(text, &reference))
	var set Set
	for _, texts := range reference.Samples {
		set.Samples = append(set.Samples, Sample{texts[0], texts[0], texts[1:]})
	}
	figures := func(s Scores) []float64 { return append(s.BLEU[:], s.CIDEr, s.RougeL, s.RougeLsum) }
	for _, tokenizer := range []Tokenizer{Paper, PTB, None} {
		report := set.Score(tokenizer)
		for i, item := range append(report.Items, Item{ID: "the set", Scores: report.Scores}) {
			assert.InDeltaSlice(t, figures(reference.Scores[tokenizer][i]), figures(item.Scores), 1e-9, "%s: %s", tokenizer, item.ID)
		}
	}
}

func TestOnlyNoneTellsLookalikesApart(t *testing.T) {
	const text = "a\u00a0cafe\u0301"
	assert.Equal(t, []string{"a café", "a café", text}, []string{Paper.apply(text), PTB.apply(text), None.apply(text)})
}

func TestStemAlign(t *testing.T) {
	of := func(prediction string, references ...string) float64 {
		return Set{Samples: []Sample{{"", prediction, references}}}.Score(Paper).StemAlign
	}
	assert.InDelta(t, 1, of("Dogs chase gulls.", "cats sleep", "dogs chase gulls"), 1e-9)
	assert.InDelta(t, 0.6, of("dog chases gull", "dogs chased gulls"), 1e-9, "stems alone")
	assert.InDelta(t, 0.4, of("gulls chase dogs", "dogs chase gulls"), 1e-9, "wholly scattered")
	// Precision is 1 and recall 1.5 of 1.75, in one chunk of two words.
	assert.InDelta(t, 6/(0.85*7+0.15*6)*(1-0.6*math.Pow(0.5, 0.2)), of("dogs bark", "the dogs bark"), 1e-9)
	assert.Zero(t, of("", "dogs bark"))
}

func FuzzScoresStayInRange(f *testing.F) {
	f.Add("", "")
	f.Add("a a\n\na", "a \xff n't (a) ...")
	f.Add("...", " ")
	f.Fuzz(func(t *testing.T, a, b string) {
		if len(a)+len(b) > maxText {
			t.Skip()
		}
		for _, tokenizer := range []Tokenizer{Paper, PTB, None} {
			r := Set{Samples: []Sample{{"1", a, []string{b}}, {"2", b, []string{b, a}}, {"3", a, []string{"x"}}}}.Score(tokenizer)
			for _, value := range append(r.BLEU[:], r.CIDEr/ciderScale, r.RougeL, r.RougeLsum, r.StemAlign) {
				require.True(t, value >= 0 && value <= 1+1e-9, "%+v", r.Scores)
			}
		}
	})
}
