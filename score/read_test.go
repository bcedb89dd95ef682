package score

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
)

func file(t *testing.T, name, content string) []string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return []string{path}
}

func TestReadPairsObjectsByID(t *testing.T) {
	in, err := Read(file(t, "p.json", "\ufeff"+`{"b": ["two"], "a": "", "extra": "x"}`), file(t, "r.json", `{"a": ["one", "uno"], "b": "2", "lost": ["y"]}`))
	require.NoError(t, err)
	want := Set{Samples: []Sample{{"a", "", []string{"one", "uno"}}, {"b", "two", []string{"2"}}}}
	assert.Equal(t, Input{Sets: []Set{want}, Missing: []string{"lost"}, Extra: []string{"extra"}}, in)
	predictions, references := want.Blanks()
	assert.Equal(t, [2]int{1, 0}, [2]int{predictions, references})
}

func TestReadTakesThePapersFilesLevelByLevel(t *testing.T) {
	clips := file(t, "all_captions.json", `{"v1": [["v1", 4, 8, "stirs"], ["v1", 0, 4, "the truth", "opens"]]}`)
	segments := file(t, "segments.json", `[{"vid": "v1", "start_sec": 0, "end_sec": 180, "generated_text": "paints"}]`)
	videos := file(t, "outputs.json", `[{"vid": "v1", "video_summary": "a", "generated_text": "b"}, {"vid": "v1", "video_summary": "c", "generated_text": "d"}]`)
	in, err := Read([]string{clips[0], segments[0], videos[0]}, []string{"testdata/clips_val.pkl", "testdata/segments_val.pkl", videos[0]})
	require.NoError(t, err)
	assert.Equal(t, Input{Sets: []Set{
		{recap.Clip, []Sample{{"v1 0.000-4.000", "opens", []string{"#C C opens a tin"}}, {"v1 4.000-8.000", "stirs", []string{"#C C stirs the paint"}}}},
		{recap.Segment, []Sample{{"v1 0.000-180.000", "paints", []string{"C paints a fence."}}, {"v1 0.000-180.000", "paints", []string{"C was in a garden."}}}},
		{recap.Summary, []Sample{{"v1", "b", []string{"a"}}, {"v1", "d", []string{"c"}}}},
	}}, in)
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	const good, row = `{"a": "x"}`, `["v", 0, 4, "x"]`
	for _, c := range []struct{ predictions, references, want string }{
		{`{"a": "x", "a": "y"}`, good, `id "a" comes twice`},
		{`{"a": ["x", "y"]}`, good, "2 predictions"},
		{`{"a": 3}`, good, "3 in place of a text"},
		{`{"a": null}`, good, `"a" has no text`},
		{good, `{"a": []}`, `"a" has no text`},
		{good, `{}`, "no captions"},
		{good, `{"b": "x"}`, `like "a" and "b"`},
		{good, `{"a": `, "line 1"},
		{good, `["x"]`, "row 1"},
		{good, `{"a": "` + strings.Repeat("x", maxText+1) + `"}`, "limit"},
		{"[" + row + "," + row + "]", "[" + row + "]", "predicted 2 times"},
	} {
		_, err := Read(file(t, "p.json", c.predictions), file(t, "r.json", c.references))
		require.ErrorContains(t, err, c.want)
		assert.Equal(t, recap.Invalid, recap.AsError(err).Code)
	}
}

func TestPicklesHoldOnlyData(t *testing.T) {
	whole, err := os.ReadFile("testdata/clips_val.pkl")
	require.NoError(t, err)
	for content, want := range map[string]string{
		"cdatetime\ndate\n(I2020\nI1\nI1\ntR.": "asks for datetime.date",
		"]q\x00h\x00a.":                        "nested too deeply",
		string(whole[:len(whole)/2]):           "no whole pickle",
		"":                                     "no whole pickle",
	} {
		_, err := read(file(t, "a.PKL", content), false)
		assert.ErrorContains(t, err, want)
	}
}
