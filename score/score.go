// Package score measures captions against references, as Video ReCap and the COCO caption benchmark do.
package score

import (
	"math"
	"strings"

	"github.com/recap/recap"
)

// Sample is one caption to score. It has at least one reference.
type Sample struct {
	ID         string
	Prediction string
	References []string
}

// Scores are fractions, except CIDEr, which goes up to 10. Papers print each times 100.
type Scores struct {
	CIDEr     float64        `json:"cider"`      // CIDEr-D
	RougeL    float64        `json:"rouge_l"`    // COCO's
	RougeLsum float64        `json:"rouge_lsum"` // the paper's ROUGE-L
	BLEU      [order]float64 `json:"bleu"`
	StemAlign float64        `json:"stem_align"` // METEOR's formula, without its synonyms and paraphrases
}

// Item is the scores of one sample.
type Item struct {
	ID    string      `json:"id"`
	Level recap.Level `json:"level,omitempty"`
	Scores
}

// Report is the scores of a whole set.
type Report struct {
	Level recap.Level `json:"level,omitempty"`
	Scores
	Captions  int       `json:"captions"`
	Tokenizer Tokenizer `json:"tokenize"`
	Items     []Item    `json:"-"`
}

// Set is the samples of one level. They are scored together, since CIDEr weighs words by all their references.
type Set struct {
	Level   recap.Level // empty if the files do not tell
	Samples []Sample
}

// Score measures a set that is not empty.
func (s Set) Score(tokenizer Tokenizer) Report {
	report := Report{Level: s.Level, Captions: len(s.Samples), Tokenizer: tokenizer}
	corpus := newCorpus(s.Samples, tokenizer)
	aligner := newAligner()
	var bleu bleuCounts
	var aligned alignment
	for i, sample := range corpus.samples {
		counts, best := countBLEU(sample), aligner.best(sample)
		bleu.add(counts)
		aligned.add(best)
		item := Scores{corpus.cider(sample), rougeL(sample), rougeLsum(sample), counts.score(), best.score()}
		report.CIDEr += item.CIDEr / float64(report.Captions)
		report.RougeL += item.RougeL / float64(report.Captions)
		report.RougeLsum += item.RougeLsum / float64(report.Captions)
		report.Items = append(report.Items, Item{s.Samples[i].ID, s.Level, item})
	}
	report.BLEU, report.StemAlign = bleu.score(), aligned.score()
	return report
}

// Blanks counts the predictions and references that hold no text.
func (s Set) Blanks() (predictions, references int) {
	for _, sample := range s.Samples {
		if strings.TrimSpace(sample.Prediction) == "" {
			predictions++
		}
		for _, reference := range sample.References {
			if strings.TrimSpace(reference) == "" {
				references++
			}
		}
	}
	return predictions, references
}

// fMeasure is the harmonic mean in which recall counts weight times as much as precision. It is 0 if either is 0 or NaN.
func fMeasure(precision, recall, weight float64) float64 {
	if product := precision * recall; product == 0 || math.IsNaN(product) {
		return 0
	}
	return (1 + weight) * precision * recall / (recall + weight*precision)
}
