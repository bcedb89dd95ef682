// Package egoschema runs multiple-choice benchmarks, EgoSchema and NExT-QA, through the answerers that serve ask. It
// reads their files, keeps a run's replies so that it can be resumed and compared, and scores it.
package egoschema

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
)

// Seconds is the length of every EgoSchema video.
const Seconds = 180

// optionCount is the same in both benchmarks.
const optionCount = 5

// validID also keeps formulas out of the CSV file that ids are written to.
var validID = regexp.MustCompile(`^\w[\w.-]{0,127}$`)

// Item is one question of a benchmark.
type Item struct {
	ID, Video string
	Type      string // NExT-QA's kind of question
	Question  recap.Question
	Truth     *int // nil if it is not public
}

// ReadQuestions reads EgoSchema's questions: the official list, or LLoVi's object, which holds the answers too.
func ReadQuestions(path string) ([]Item, error) {
	rows, err := datafile.ReadJSON(path)
	if err != nil {
		return nil, err
	}
	var items itemList
	for key, row := range rows.ForEach {
		item := Item{ID: key.Str, Question: recap.Question{Text: row.Get("question").String()}}
		if id := row.Get("q_uid"); id.Exists() {
			item.ID = strings.TrimSpace(id.String())
		}
		item.Video = item.ID
		for i := range optionCount {
			item.Question.Options = append(item.Question.Options, row.Get("option "+strconv.Itoa(i)).String())
		}
		if err := items.add(item, row.Get("truth").String()); err != nil {
			return nil, datafile.Bad(path, "question %d %v", len(items.all)+1, err).Fix(`each needs "q_uid", "question" and "option 0" to "option 4"`)
		}
	}
	return items.done(path)
}

// ReadAnswers returns the items that a file of ids and answers names, in their order and each with its answer.
func ReadAnswers(path string, items []Item) ([]Item, error) {
	answers, err := datafile.ReadJSON(path)
	if err != nil {
		return nil, err
	}
	const fix = `give EgoSchema's subset_answers.json, like {"q_uid": 3}, for these questions`
	if !answers.IsObject() {
		return nil, datafile.Bad(path, "it is not an object of ids and answers").Fix(fix)
	}
	places := map[string]int{}
	for i, item := range items {
		places[item.ID] = i
	}
	var answered itemList
	for id, truth := range answers.ForEach {
		place, known := places[id.Str]
		if !known {
			return nil, datafile.Bad(path, "%.60q is not one of the questions", id.Str).Fix(fix)
		}
		if truth.Type == gjson.Null || strings.TrimSpace(truth.String()) == "" {
			return nil, datafile.Bad(path, "%s has no answer", id.Str).Fix(fix)
		}
		if err := answered.add(items[place], truth.String()); err != nil {
			return nil, datafile.Bad(path, "%s %v", id.Str, err).Fix(fix)
		}
	}
	slices.SortFunc(answered.all, func(a, b Item) int { return places[a.ID] - places[b.ID] })
	return answered.done(path)
}

// itemList checks items as they are read.
type itemList struct {
	all []Item
	ids map[string]bool
}

// add takes an item with its answer as written, if it has one. Its error is a predicate of the item.
func (l *itemList) add(item Item, truth string) error {
	item.Question.Text = clean(item.Question.Text)
	switch {
	case !validID.MatchString(item.ID) || !validID.MatchString(item.Video):
		return fmt.Errorf("has the id %.60q, which is not made of letters, digits, _ . and -", item.ID)
	case l.ids[item.ID]:
		return fmt.Errorf("repeats the id %s", item.ID)
	case item.Question.Text == "":
		return errors.New("has no question")
	}
	for i, option := range item.Question.Options {
		if item.Question.Options[i] = clean(option); item.Question.Options[i] == "" {
			return fmt.Errorf("has no option %d", i)
		}
	}
	if truth = strings.TrimSpace(truth); truth != "" {
		index, ok := wholeNumber(truth)
		if !ok || index >= optionCount {
			return fmt.Errorf("has the answer %.20q, which is not 0 to %d", truth, optionCount-1)
		}
		item.Truth = &index
	}
	if l.ids == nil {
		l.ids = map[string]bool{}
	}
	l.all, l.ids[item.ID] = append(l.all, item), true
	return nil
}

func (l *itemList) done(path string) ([]Item, error) {
	if len(l.all) == 0 {
		return nil, datafile.Bad(path, "it has no questions")
	}
	return l.all, nil
}

// clean makes text one line, and the same however its accents and spaces were typed.
func clean(text string) string { return norm.NFC.String(recap.Printable(text)) }

// wholeNumber reads 3, and the 3.0 that a data frame makes of it.
func wholeNumber(text string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	return n, err == nil && n >= 0
}
