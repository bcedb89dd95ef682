package egoschema

import (
	"errors"
	"fmt"
	"math"

	"github.com/google/renameio/v2"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
)

// DefaultChoice stands in a submission for a question that got none, since the validators take only 0 to 4.
// Our own score counts such a question as wrong.
const DefaultChoice = 0

// Result is a question's last reply beside its right answer.
type Result struct {
	Reply
	Question string `json:"question"`
	Truth    *int   `json:"truth"`
}

func (r Result) correct() bool { return r.Choice != nil && r.Truth != nil && *r.Choice == *r.Truth }

// Score is the accuracy on some questions. Those that failed or were not parsed count, as wrong.
type Score struct {
	Scored   int         `json:"scored"` // the questions whose answer is known
	Correct  int         `json:"correct"`
	Accuracy *float64    `json:"accuracy"` // in percent; nil if none were scored
	Interval *[2]float64 `json:"interval"` // Wilson's, at 95%
}

func (s Score) plus(result Result) Score {
	if result.Truth == nil {
		return s
	}
	if s.Scored++; result.correct() {
		s.Correct++
	}
	const z = 1.959964
	n, k := float64(s.Scored), float64(s.Correct)
	centre, reach := (k+z*z/2)/(n+z*z), z/(n+z*z)*math.Sqrt(k*(n-k)/n+z*z/4)
	s.Accuracy, s.Interval = new(percent(k/n)), &[2]float64{percent(max(0, centre-reach)), percent(centre + reach)}
	return s
}

func percent(share float64) float64 { return math.Round(1e4*share) / 100 }

// Prices are for a million tokens, in any currency.
type Prices struct{ Prompt, Completion float64 }

// Report is the outcome of a run.
type Report struct {
	Questions int `json:"questions"`
	Score
	Unparsed   int              `json:"unparsed"` // the reply named no option
	Failed     int              `json:"failed"`   // there was no reply
	FirstError string           `json:"first_error,omitempty"`
	Types      map[string]Score `json:"types,omitempty"`
	Usage      recap.Usage      `json:"usage"`
	Cost       *float64         `json:"cost"`    // nil without prices
	Seconds    float64          `json:"seconds"` // the sum of the answers' times
	Run        string           `json:"run"`     // the folder
	Settings   Settings         `json:"settings"`
}

// Finish scores the items, and writes the results, the report and the submissions to the run's folder.
func (r *Run) Finish(items []Item, prices Prices) (Report, error) {
	report := Report{Questions: len(items), Types: map[string]Score{}, Run: r.Dir, Settings: r.settings}
	results := make([]Result, len(items))
	for i, item := range items {
		reply, tried := r.replies[item.ID]
		if !tried {
			reply = Reply{ID: item.ID, Error: "there is no reply to " + item.ID}
		}
		results[i] = Result{reply, item.Question.Text, item.Truth}
		report.add(results[i], item.Type)
	}
	report.Seconds = math.Round(report.Seconds*1000) / 1000
	if used := report.Usage; prices != (Prices{}) {
		report.Cost = new((prices.Prompt*float64(used.PromptTokens) + prices.Completion*float64(used.CompletionTokens)) / 1e6)
	}
	return report, errors.Join(datafile.WriteJSON(r.path(resultsFile), results...), datafile.WriteJSON(r.path(reportFile), report), r.submit(results))
}

func (r *Report) add(result Result, kind string) {
	r.Score, r.Usage, r.Seconds = r.plus(result), r.Usage.Plus(result.Usage), r.Seconds+result.Seconds
	if kind != "" {
		r.Types[kind] = r.Types[kind].plus(result)
	}
	switch {
	case result.Error != "":
		if r.Failed++; r.FirstError == "" {
			r.FirstError = result.Error
		}
	case result.Choice == nil:
		r.Unparsed++
	}
}

// submit writes the choices as EgoSchema's validator and Kaggle take them. The ids were checked when they were read,
// and hold nothing that CSV would quote or a spreadsheet would run.
func (r *Run) submit(results []Result) error {
	choices, table := map[string]int{}, []byte("q_uid,answer\n")
	for _, result := range results {
		choice := DefaultChoice
		if result.Choice != nil && *result.Choice >= 0 && *result.Choice < optionCount {
			choice = *result.Choice
		}
		choices[result.ID], table = choice, fmt.Appendf(table, "%s,%d\n", result.ID, choice)
	}
	path := r.path(kaggleFile)
	return errors.Join(datafile.WriteJSON(r.path(submissionFile), choices), datafile.CannotWrite(path, renameio.WriteFile(path, table, 0o600)))
}
