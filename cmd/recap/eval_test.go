package main_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/recap/recap"
	"github.com/recap/recap/egoschema"
	"github.com/recap/recap/llm/llmtest"
	"github.com/recap/recap/qa"
)

// hobbies returns the arguments of a benchmark of two videos, whose answers are options 1 and 2.
func hobbies(t *testing.T) (egoSchema, nextQA []string) {
	const options = `"question": "What is C doing?", "option 0": "Skiing", "option 1": "Keeping bees", "option 2": "Making pottery", "option 3": "Fishing", "option 4": "Knitting"`
	dir := t.TempDir()
	captions := write(t, `{"bees": ["#C C opens a hive", "#C C scrapes honey"], "pots": ["#C C shapes clay", "#C C fires a vase in a kiln"]}`, dir, "captions.json")
	questions := write(t, fmt.Sprintf(`[{"q_uid": "bees", %[1]s}, {"q_uid": "secret", %[1]s}, {"q_uid": "pots", %[1]s}]`, options), dir, "questions.json")
	table := write(t, "video,qid,type,question,answer,a0,a1,a2,a3,a4\nbees,0,DO,what is kept,3,cows,hens,fish,bees,goats\n", dir, "val.csv")
	return []string{"eval", "egoschema", "--questions", questions, "--answers", write(t, `{"bees": 1, "pots": 2}`, dir, "answers.json"), "--captions", captions},
		[]string{"eval", "nextqa", "--questions", table, "--captions", captions}
}

func evaluate(u user, call []string, more ...string) egoschema.Report {
	return object[egoschema.Report](u, slices.Concat(call, more)...)
}

func TestEval_reader(t *testing.T) {
	u := newUser(t)
	egoSchema, nextQA := hobbies(t)
	seeing, blind := evaluate(u, egoSchema), evaluate(u, egoSchema, "--control", "blind")
	assert.Equal(t, []int{2, 2, 0}, []int{seeing.Questions, seeing.Correct, blind.Correct})
	assert.Zero(t, evaluate(u, egoSchema, "--control", "shuffled").Correct)
	assert.Contains(t, u.ok(nextQA...), "100.0% (1 of 1; 95% interval 20.6-100.0)")
	assert.Regexp(t, `Right alone +2 +0`, u.ok("eval", "compare", seeing.Run, blind.Run))
	assert.Contains(t, u.fails(2, append(egoSchema, "--out", blind.Run)...), `its control is "blind"`)
	assert.Contains(t, u.fails(2, append(egoSchema, "--preset", "paper")...), "--llm-url")
}

func TestEval_keepsOutOfASharedLibrary(t *testing.T) {
	egoSchema, _ := hobbies(t)
	nowhere := closedURL(t)
	u := newUser(t).with("RECAP_DATABASE=postgres"+nowhere[4:]+"/x", "RECAP_STORAGE=s3://videos?endpoint="+nowhere, "RECAP_QDRANT="+nowhere)
	assert.Equal(t, 2, evaluate(u, egoSchema, "--control", "blind").Questions)
}

func TestEval_llm(t *testing.T) {
	egoSchema, _ := hobbies(t)
	server := llmtest.New(t, llmtest.Say("B"))
	u := quickUser(t).with("RECAP_LLM_KEY=sesame-1", "RECAP_CAPTIONER_KEY=sesame-2", "RECAP_WRITER_KEY=sesame-4")
	call := slices.Concat(egoSchema, []string{"--llm-url", server.Endpoint().URL + "?key=sesame-3", "--llm-model", llmtest.Model, "--preset", "paper"})
	report := evaluate(u, call)
	assert.Equal(t, 1, report.Correct)
	assert.NotContains(t, read(t, filepath.Join(report.Run, "report.json")), "sesame")
	evaluate(u, call)
	require.Len(t, server.Requests(), 2, "a finished run asks nothing more")
	assert.Contains(t, server.Requests()[0].Text, "lighthouse", "the captioner wrote the upper levels")
	evaluate(u, call, "--levels", "clip")
	assert.NotContains(t, server.Requests()[2].Text, "lighthouse")
}

func TestEval_llmFlags(t *testing.T) {
	egoSchema, _ := hobbies(t)
	server, prompts := llmtest.New(t, llmtest.Say("Answer: B")), t.TempDir()
	write(t, "Think like a beekeeper.", prompts, "system.tmpl")
	report := evaluate(newUser(t), egoSchema, "--levels", "clip", "--llm-url", server.Endpoint().URL, "--llm-model", llmtest.Model, "--llm-context", "2000",
		"--llm-steps", "1", "--llm-tokens", "9000", "--llm-timeout", "9m", "--llm-no-frames", "--llm-prompts", prompts)
	settings := gjson.Parse(read(t, filepath.Join(report.Run, "settings.json")))
	assert.Equal(t, "context 2000, steps 1, tokens 9000, time 9m0s", settings.Get("budgets").Str)
	assert.Equal(t, "false", settings.Get("frames").Str)
	assert.NotContains(t, []string{"", qa.DefaultPrompts().Digest()}, settings.Get("prompts").Str)
	request := server.Requests()[0]
	assert.Contains(t, request.Text, "Think like a beekeeper.")
	assert.Regexp(t, `"max_(completion_)?tokens":500\b`, request.Body, "a quarter of the context")
}

func TestEval_batch(t *testing.T) {
	u, dir := newUser(t), t.TempDir()
	egoSchema, _ := hobbies(t)
	call, requests := slices.Concat(egoSchema, []string{"--levels", "clip", "--batch-model", "big"}), filepath.Join(dir, "in.jsonl")
	u.ok(append(call, "--batch-out", requests)...)
	var replies strings.Builder
	for line := range strings.Lines(read(t, requests)) {
		fmt.Fprintf(&replies, `{"custom_id": %s, "response": {"body": {"choices": [{"message": {"content": "C"}}]}}}`+"\n", gjson.Get(line, "custom_id").Raw)
	}
	report := evaluate(u, call, "--batch-in", write(t, replies.String(), dir, "out.jsonl"))
	assert.Equal(t, []int{1, 0}, []int{report.Correct, report.Failed})
}

func TestEval_videos(t *testing.T) {
	u, dir, server := quickUser(t), t.TempDir(), llmtest.New(t, llmtest.Say("B"))
	egoSchema, _ := hobbies(t)
	copyTo(t, house, dir, "bees.mp4")
	write(t, "not a video", dir, "pots.mp4")
	report := evaluate(u, egoSchema[:6], "--videos", dir, "--llm-url", server.Endpoint().URL, "--preset", "paper")
	assert.Equal(t, []int{2, 1, 1}, []int{report.Questions, report.Correct, report.Failed})
	assert.Contains(t, server.Requests()[0].Text, scriptedCaption)
	assert.Empty(t, objects[recap.Video](u, "list"), "the user's library is left alone")
}
