package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/alecthomas/kong"

	"github.com/recap/recap"
	"github.com/recap/recap/egoschema"
	"github.com/recap/recap/library"
)

type evalCommand struct {
	Egoschema egoschemaCommand `cmd:"" help:"Answer EgoSchema's questions."`
	Nextqa    nextQACommand    `cmd:"" help:"Answer NExT-QA's multiple-choice questions."`
	Compare   compareCommand   `cmd:"" help:"Compare two runs question by question."`
	Captions  captionsCommand  `cmd:"" help:"Score captions against references: CIDEr, ROUGE-L and BLEU."`
}

// AfterApply gives benchmarks a library of their own, so that their videos stay out of the user's, and a server may
// go on using that. It is on this machine, wherever the user's catalog and index are.
func (*evalCommand) AfterApply(call *kong.Context) error {
	cli := call.Model.Target.Addr().Interface().(*commands)
	dir, err := cli.dataDir()
	cli.Data, cli.clusterFlags, cli.indexFlags = filepath.Join(dir, "eval"), clusterFlags{}, indexFlags{}
	return err
}

type egoschemaCommand struct {
	Answers string `placeholder:"FILE" help:"The known answers. Only their questions are asked."`
	benchmark
}

func (c *egoschemaCommand) Run(ctx context.Context, s *session) error {
	all, err := egoschema.ReadQuestions(c.Questions)
	asked := all
	if err == nil && c.Answers != "" {
		asked, err = egoschema.ReadAnswers(c.Answers, all)
	}
	if err != nil {
		return err
	}
	e := evaluation{benchmark: c.benchmark, s: s, name: "egoschema", seconds: egoschema.Seconds, all: all}
	return e.run(ctx, asked)
}

type nextQACommand struct{ benchmark }

func (c *nextQACommand) Run(ctx context.Context, s *session) error {
	all, err := egoschema.ReadNextQA(c.Questions)
	if err != nil {
		return err
	}
	e := evaluation{benchmark: c.benchmark, s: s, name: "nextqa", all: all}
	return e.run(ctx, all)
}

// benchmark is the flags of a run.
type benchmark struct {
	Questions string            `required:"" placeholder:"FILE" help:"The benchmark's questions."`
	Captions  string            `placeholder:"PATH" help:"The videos' captions: a JSON file, or a folder or ZIP archive of them."`
	Videos    string            `placeholder:"DIR" help:"The videos themselves, each named after its id."`
	Control   egoschema.Control `enum:",blind,shuffled,no-question" default:"" placeholder:"NAME" help:"blind shows no video, shuffled the wrong one, and no-question hides the question."`
	Levels    []recap.Level     `enum:"clip,segment,summary,speech,text" placeholder:"LEVEL" help:"Answer from the text of these levels only: clip, segment, summary, speech, text."`
	Preset    string            `enum:",paper" default:"" placeholder:"paper" help:"Video ReCap's experiment: four frames of every clip, three levels, one zero-shot prompt."`

	Out   string `placeholder:"DIR" help:"The run's folder. The default is named after its settings, in the data folder."`
	Limit int    `placeholder:"N" help:"Ask only the first N questions."`
	Jobs  int    `placeholder:"N" help:"How many videos to work on at once. The default is the number of cores, and 4 or more with an LLM."`

	PricePrompt     float64 `placeholder:"PRICE" help:"What a million prompt tokens cost."`
	PriceCompletion float64 `placeholder:"PRICE" help:"What a million completion tokens cost."`

	BatchModel string   `placeholder:"NAME" help:"The model that answers a batch."`
	BatchOut   string   `placeholder:"FILE" help:"Write the prompts in OpenAI's Batch format, instead of asking."`
	BatchIn    []string `sep:"none" placeholder:"FILE" help:"Score the batch's output. Repeat it for more files."`
}

// evaluation is one run of a benchmark.
type evaluation struct {
	benchmark
	s       *session
	library *library.Library
	name    string
	seconds float64          // the length of every video, if they have one
	all     []egoschema.Item // asked or not
}

func (e *evaluation) batched() bool { return e.BatchOut != "" || len(e.BatchIn) > 0 }
func (e *evaluation) builtIn() bool { return e.s.LLMURL == "" && !e.batched() }

func (e *evaluation) check() error {
	for _, rule := range []struct {
		broken bool
		text   string
	}{
		{(e.Captions == "") == (e.Videos == ""), "give either --captions or --videos"},
		{e.Limit < 0 || e.Jobs < 0, "--limit and --jobs cannot be negative"},
		{!(e.PricePrompt >= 0 && e.PriceCompletion >= 0 && e.PricePrompt+e.PriceCompletion < 1e12), "a price must be a number from 0 up"},
		{e.BatchOut != "" && len(e.BatchIn) > 0, "give --batch-out or --batch-in, not both"},
		{e.batched() != (e.BatchModel != ""), "--batch-out and --batch-in each go with --batch-model"},
		{e.builtIn() && e.Preset != "", "--preset paper is for an LLM, so it needs --llm-url or a batch"},
		{e.Preset != "" && (e.s.Quality != "" || e.s.EveryClip != nil || e.s.Writer != ""), "--preset paper leaves no choice of --quality, --every-clip or --writer"},
	} {
		if rule.broken {
			return recap.Errorf(recap.Invalid, "%s", rule.text)
		}
	}
	return nil
}

// fillIn applies the preset and the defaults.
func (e *evaluation) fillIn() {
	if e.Preset != "" {
		e.s.Quality, e.s.EveryClip = recap.Thorough, new(true)
		if len(e.Levels) == 0 {
			e.Levels = []recap.Level{recap.Clip, recap.Segment, recap.Summary}
		}
	}
	e.Levels = slices.Compact(slices.Sorted(slices.Values(e.Levels)))
	if e.Jobs == 0 {
		if e.Jobs = runtime.GOMAXPROCS(0); !e.builtIn() {
			e.Jobs = max(e.Jobs, 4)
		}
	}
}

func (e *evaluation) run(ctx context.Context, items []egoschema.Item) (err error) {
	if err := e.check(); err != nil {
		return err
	}
	e.fillIn()
	if e.Limit > 0 {
		items = items[:min(e.Limit, len(items))]
	}
	if e.library, err = e.s.folder.Own(ctx, func() { e.s.console.note("Waiting for another recap eval to end.") }); err != nil {
		return err
	}
	settings := egoschema.Settings{"benchmark": e.name, "questions": e.questionsDigest(), "control": string(e.Control)}
	work := egoschema.Work{Items: items, Jobs: e.Jobs, Progress: e.progress(len(items))}
	if work.Evidence, err = e.evidence(ctx, items, settings); err != nil {
		return err
	}
	answer, err := e.answerer(ctx, settings)
	if err != nil {
		return err
	}
	if e.Out == "" {
		e.Out = filepath.Join(e.s.Data, "runs", e.name+"-"+egoschema.Digest(settings))
	}
	run, err := egoschema.Open(e.Out, settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, run.Close()) }()
	if done := len(items) - len(run.Pending(items)); done > 0 {
		e.s.console.note(fmt.Sprintf("%d of %d questions have been answered already, in %s", done, len(items), run.Dir))
	}
	err = answer(run, work)
	e.s.console.showWork("")
	if err != nil || e.BatchOut != "" {
		return err
	}
	return e.finish(run, items)
}

// questionsDigest leaves out the answers, which replies do not depend on.
func (e *evaluation) questionsDigest() string {
	questions := map[string]recap.Question{}
	for _, item := range e.all {
		questions[item.ID] = item.Question
	}
	return egoschema.Digest(questions)
}

func (e *evaluation) progress(total int) func(done int) {
	var drawing sync.Mutex
	var pace estimator
	return func(done int) {
		drawing.Lock()
		defer drawing.Unlock()
		e.s.console.showWork(e.s.console.statusLine(float64(done)/float64(total), &pace, fmt.Sprintf("%d of %d questions", done, total)))
	}
}

func (e *evaluation) finish(run *egoschema.Run, items []egoschema.Item) error {
	report, err := run.Finish(items, egoschema.Prices{Prompt: e.PricePrompt, Completion: e.PriceCompletion})
	if err != nil {
		return err
	}
	if report.Failed == report.Questions {
		return recap.Errorf(recap.Unavailable, "every question failed: %s", report.FirstError)
	}
	if report.Failed > 0 {
		e.s.console.warn(fmt.Sprintf("%d questions failed, count as wrong and are tried again by the same command; the first: %s", report.Failed, report.FirstError))
	}
	if e.s.JSON {
		return printJSON(e.s.console, report)
	}
	return e.s.console.print(reportTable(report, len(e.all)))
}

type compareCommand struct {
	First  string `arg:"" help:"A run's folder."`
	Second string `arg:"" help:"Another's."`
}

func (c *compareCommand) Run(s *session) error {
	comparison, err := egoschema.Compare(c.First, c.Second)
	if err != nil {
		return err
	}
	if s.JSON {
		return printJSON(s.console, comparison)
	}
	return s.console.print(comparisonTables(comparison))
}
