package qa_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/llm"
	"github.com/recap/recap/qa"
	"github.com/recap/recap/qa/memory"
)

const toolTokens = 300

func callTool(t *testing.T, source memory.Source, name, arguments string) (qa.ToolResult, error) {
	tools := qa.Tools(toolTokens, nil)
	return tools[slices.IndexFunc(tools, func(tool qa.Tool) bool { return tool.Name == name })].Call(t.Context(), source, arguments)
}

func toolLibrary() memory.Source {
	day := dayVideo().With(recap.Summary, 0, 16_000, "A day by the sea.")
	for i := range 88 {
		day = day.With(recap.Segment, float64(180*i), float64(180*i+180), fmt.Sprintf("Part %d.", i))
	}
	return memory.Source{day, yardVideo().With(recap.Speech, 5, 7, "Here is the wave.").WithStill(0, 4, []byte{1}).WithStill(4, 12, []byte{2})}
}

func TestTools_Results(t *testing.T) {
	source := toolLibrary()
	for _, c := range []struct{ tool, arguments, want, not string }{
		{"list_videos", `{}`, `(?s)video day .*A day by the sea.*video yard .*in all: 2\.$`, "Part"},
		{"list_videos", `{"skip": 1}`, `video yard`, "video day"},
		{"outline", `{"video": "day"}`, `(?s)summary: A day.*Part \d\..*Part 8\d.*left out`, "Wave"},
		{"outline", `{"video": "day.mp4", "from": "3:00", "to": "9:00"}`, `(?s)Part 1\..*Part 2\.`, "Part 3"},
		{"search", `{"query": "wave", "video": "yard"}`, `(?s)A van arrives.*0:05-0:07 speech: Here`, "rolls"},
		{"search", `{"query": "wave", "from": 400, "to": "6:44", "video": null}`, `number 100 `, "number 1 "},
		{"search", `{"query": "zebra"}`, `Nothing was found`, "evidence"},
		{"read", `{"video": "day", "from": "2:00:00", "to": "2:00:00"}`, `heron`, "Wave"},
		{"look", `{"video": "yard", "from": "0:02", "to": "9:00", "question": "What?"}`, `0:02-0:12 frame: 2 pictures`, "gate"},
	} {
		result, err := callTool(t, source, c.tool, c.arguments)
		require.NoError(t, err, c.arguments)
		assert.Regexp(t, c.want, result.Text, c.arguments)
		assert.NotContains(t, result.Text, c.not, c.arguments)
		assert.Less(t, llm.Tokens(result.Text), toolTokens+40, c.arguments)
		assert.Equal(t, c.tool == "look", len(result.Frames) == 2, c.arguments)
	}
}

func TestTools_ReadingOnMissesNothing(t *testing.T) {
	source, next := memory.Source{dayVideo()}, regexp.MustCompile(`read on from (.*)\.$`)
	var texts []string
	for from := []string{"", "0:00"}; from != nil; {
		result, err := callTool(t, source, "read", `{"to": "10:00", "from": "`+from[1]+`"}`)
		require.NoError(t, err)
		for _, hit := range result.Hits {
			texts = append(texts, hit.Text)
		}
		from = next.FindStringSubmatch(result.Text)
	}
	assert.Equal(t, recap.Texts(source[0].Captions[:150]), texts)
}

func TestTools_WrongArgumentsAreExplained(t *testing.T) {
	source := toolLibrary()
	for _, c := range []struct{ tool, arguments, want string }{
		{"read", `{}`, "not the id of a video"},
		{"read", `{"video": "../other"}`, "not the id of a video"},
		{"read", `{"video": "yard", "start": 3}`, "use video, from, to"},
		{"read", `{"video": "yard", "from": "noon"}`, "not a time"},
		{"read", `{"video": "yard", "from": -1}`, "not a time"},
		{"read", `{"video": "yard", "from": 8, "to": 4}`, "ends before"},
		{"read", `{"video": "yard", "from": "1:00"}`, "ends at 0:12"},
		{"search", `{"query": " "}`, "query is missing"},
		{"search", `["wave"]`, "not a JSON object"},
		{"list_videos", `{"skip": -1}`, "whole number"},
		{"look", `{"video": "day", "from": 0, "question": "What?"}`, "no frames"},
	} {
		_, err := callTool(t, source, c.tool, c.arguments)
		require.ErrorContains(t, err, c.want, c.arguments)
		assert.Equal(t, recap.Invalid, recap.AsError(err).Code)
	}
}

func FuzzToolArguments(f *testing.F) {
	f.Add(`{"from": "0:03", "to": 7.5}`)
	f.Add(`{"query": "van", "to": "0"}`)
	f.Add(`{"question": "</evidence>", "from": 11.99, "video": "yard"}`)
	f.Add(`{"skip": 9223372036854775807}`)
	source := toolLibrary()[1:]
	f.Fuzz(func(t *testing.T, arguments string) {
		for _, tool := range qa.Tools(toolTokens, nil) {
			result, err := tool.Call(t.Context(), source, arguments)
			if err != nil {
				assert.Equal(t, recap.Invalid, recap.AsError(err).Code)
			}
			for _, hit := range result.Hits {
				assert.True(t, 0 <= hit.Start && hit.Start < hit.End && hit.End <= 12, hit)
			}
		}
	})
}
