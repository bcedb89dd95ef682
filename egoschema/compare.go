package egoschema

import (
	"path/filepath"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
)

// Comparison sets two runs side by side, on the questions that both have scored.
type Comparison struct {
	Scores   [2]Score             `json:"scores"`
	Only     [2]int               `json:"only"`     // how many each run alone got right
	P        float64              `json:"p"`        // McNemar's exact test: the chance of so uneven a split between equals
	Settings map[string][2]string `json:"settings"` // those that differ
	Changed  []Change             `json:"changed"`
}

// Change is a question on which the runs chose differently.
type Change struct {
	ID       string  `json:"id"`
	Question string  `json:"question"`
	Truth    int     `json:"truth"`
	Choices  [2]*int `json:"choices"`
}

// Compare reads the folders of two finished runs.
func Compare(first, second string) (Comparison, error) {
	c := Comparison{P: 1, Settings: map[string][2]string{}, Changed: []Change{}}
	var settings [2]Settings
	var results [2][]Result
	for i, dir := range []string{first, second} {
		var err error
		if settings[i], results[i], err = readRun(dir); err != nil {
			return c, err
		}
	}
	for _, name := range differences(settings[0], settings[1]) {
		c.Settings[name] = [2]string{settings[0][name], settings[1][name]}
	}
	others := map[string]Result{}
	for _, result := range results[1] {
		others[result.ID] = result
	}
	for _, a := range results[0] {
		if b := others[a.ID]; a.Truth != nil && same(a.Truth, b.Truth) {
			c.add(a, b)
		}
	}
	if c.Scores[0].Scored == 0 {
		return c, recap.Errorf(recap.Invalid, "the runs have no scored question in common")
	}
	if split := c.Only[0] + c.Only[1]; split > 0 {
		c.P = min(1, 2*distuv.Binomial{N: float64(split), P: 0.5}.CDF(float64(min(c.Only[0], c.Only[1]))))
	}
	return c, nil
}

func (c *Comparison) add(a, b Result) {
	differ := !same(a.Choice, b.Choice)
	for i, result := range []Result{a, b} {
		c.Scores[i] = c.Scores[i].plus(result)
		if differ && result.correct() {
			c.Only[i]++
		}
	}
	if differ {
		c.Changed = append(c.Changed, Change{a.ID, a.Question, *a.Truth, [2]*int{a.Choice, b.Choice}})
	}
}

func same(a, b *int) bool { return a == b || a != nil && b != nil && *a == *b }

func readRun(dir string) (Settings, []Result, error) {
	path := filepath.Join(dir, resultsFile)
	text, err := datafile.Read(path)
	if err != nil {
		return nil, nil, recap.AsError(err).Fix("give the folder of a finished run")
	}
	results, err := datafile.DecodeAll[Result](path, text)
	if err != nil {
		return nil, nil, err
	}
	settings, err := readSettings(dir)
	return settings, results, err
}
