package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
	"github.com/recap/recap/score"
)

type captionsCommand struct {
	Predictions []string        `required:"" sep:"none" placeholder:"FILE" help:"A JSON object of id to text, or a file of the paper's. Repeat it for more levels."`
	References  []string        `required:"" sep:"none" placeholder:"FILE" help:"A JSON object of id to a list of texts, or a file of the paper's. Repeat it for more levels."`
	Tokenize    score.Tokenizer `enum:"paper,ptb,none" default:"paper" help:"paper lower-cases, ptb also drops punctuation as COCO does, and none takes text as it is."`
	Partial     bool            `help:"Score the ids that both sides have, instead of refusing the files."`
	Items       string          `placeholder:"FILE" help:"Write each caption's scores there, as JSON Lines."`
}

func (c *captionsCommand) Run(s *session) error {
	in, err := score.Read(c.Predictions, c.References)
	if err != nil {
		return err
	}
	if problem := unpaired(in); problem != "" {
		if !c.Partial {
			return recap.Errorf(recap.Invalid, "%s", problem).Fix("correct the files, or pass --partial to score the rest")
		}
		s.console.warn("left out: " + problem)
	}
	var reports []score.Report
	var items []score.Item
	for _, set := range in.Sets {
		if predictions, references := set.Blanks(); predictions+references > 0 {
			s.console.warn(fmt.Sprintf("%d predictions and %d references are empty, and match nothing", predictions, references))
		}
		if len(set.Samples) == 1 {
			s.console.warn("CIDEr is 0 for a single caption, as it weighs words by the other captions' references")
		}
		report := set.Score(c.Tokenize)
		reports, items = append(reports, report), append(items, report.Items...)
	}
	if c.Items != "" {
		if err := datafile.WriteJSON(c.Items, items...); err != nil {
			return err
		}
	}
	if s.JSON {
		return printJSON(s.console, reports...)
	}
	return s.console.print(scoreTable(reports))
}

// unpaired describes the captions that have no partner, if there are any.
func unpaired(in score.Input) string {
	var problems []string
	if len(in.Missing) > 0 {
		problems = append(problems, fmt.Sprintf("references without a prediction: %d, such as %.80q", len(in.Missing), in.Missing[0]))
	}
	if len(in.Extra) > 0 {
		problems = append(problems, fmt.Sprintf("predictions without a reference: %d, such as %.80q", len(in.Extra), in.Extra[0]))
	}
	return strings.Join(problems, "; ")
}

func scoreTable(reports []score.Report) string {
	rows := [][]string{{"LEVEL", "CAPTIONS", "CIDER", "ROUGE-L", "ROUGE-LSUM", "BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "STEM-ALIGN"}}
	for _, r := range reports {
		row := []string{"-", strconv.Itoa(r.Captions)}
		if r.Level != "" {
			row[0] = string(r.Level)
		}
		for _, value := range []float64{r.CIDEr, r.RougeL, r.RougeLsum, r.BLEU[0], r.BLEU[1], r.BLEU[2], r.BLEU[3], r.StemAlign} {
			row = append(row, fmt.Sprintf("%.2f", 100*value))
		}
		rows = append(rows, row)
	}
	return table(rows...) + "Scores are times 100, as in the paper, whose ROUGE-L is ROUGE-LSUM. STEM-ALIGN is not comparable with METEOR.\n"
}
