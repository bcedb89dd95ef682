package score

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// METEOR 1.5's parameters for English (Denkowski and Lavie, 2014).
const (
	alignAlpha    = 0.85 // recall's share of the mean
	alignBeta     = 0.2  // the shape of the penalty for scattered matches
	alignGamma    = 0.6  // the largest such penalty
	contentWeight = 0.75 // a function word weighs the rest
	stemWeight    = 0.6  // of a match by stem alone
)

// term is a word as it is aligned.
type term struct {
	form, stem int32
	weight     float64
}

// aligner pairs words that are equal or share a stem. It remembers each word's term.
type aligner struct {
	terms map[string]term
	stems map[string]int32
}

func newAligner() aligner { return aligner{map[string]term{}, map[string]int32{}} }

// split leaves out punctuation, so that it matters little how the text was tokenised.
func (a aligner) split(text string) []term {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	terms := make([]term, len(words))
	for i, word := range words {
		t, known := a.terms[word]
		if !known {
			t = term{int32(len(a.terms)), number(a.stems, english.Stem(word, true), int32(len(a.stems))), contentWeight}
			if english.IsStopWord(word) {
				t.weight = 1 - contentWeight
			}
			a.terms[word] = t
		}
		terms[i] = t
	}
	return terms
}

// best aligns the prediction with the reference that scores highest.
func (a aligner) best(s sample) (best alignment) {
	predicted := a.split(s.prediction.whole)
	for i, reference := range s.references {
		if next := align(predicted, a.split(reference.whole)); i == 0 || next.score() > best.score() {
			best = next
		}
	}
	return best
}

// alignment is what is summed over a corpus. Each pair is the prediction's figure, then the reference's.
type alignment struct {
	weight, matched [2]float64
	matches, chunks int
}

// run is a stretch of words that match, from position i of the prediction and j of the reference.
type run struct{ i, j, length int }

// runs lists the stretches that cannot be extended, longest first.
func runs(a, b []term) (found []run) {
	match := func(i, j int) bool { return i >= 0 && j >= 0 && i < len(a) && j < len(b) && a[i].stem == b[j].stem }
	for i := range a {
		for j := range b {
			if match(i, j) && !match(i-1, j-1) {
				r := run{i, j, 1}
				for match(i+r.length, j+r.length) {
					r.length++
				}
				found = append(found, r)
			}
		}
	}
	slices.SortStableFunc(found, func(x, y run) int { return cmp.Compare(y.length, x.length) })
	return found
}

// align takes the longest stretches first, using each word once.
func align(a, b []term) (result alignment) {
	for side, terms := range [][]term{a, b} {
		for _, t := range terms {
			result.weight[side] += t.weight
		}
	}
	usedA, usedB := make([]bool, len(a)), make([]bool, len(b))
	for _, r := range runs(a, b) {
		joined := false
		for i, j := r.i, r.j; i < r.i+r.length; i, j = i+1, j+1 {
			free := !usedA[i] && !usedB[j]
			if free {
				usedA[i], usedB[j] = true, true
				result.pair(a[i], b[j], joined)
			}
			joined = free
		}
	}
	if result.chunks == 1 && result.matches == len(a) && result.matches == len(b) {
		result.chunks = 0 // a whole match is not scattered
	}
	return result
}

// pair counts a match, which is joined to the one before it or starts a chunk.
func (a *alignment) pair(predicted, wanted term, joined bool) {
	weight := 1.0
	if predicted.form != wanted.form {
		weight = stemWeight
	}
	a.matched[0] += weight * predicted.weight
	a.matched[1] += weight * wanted.weight
	a.matches++
	if !joined {
		a.chunks++
	}
}

func (a *alignment) add(more alignment) {
	for side := range a.weight {
		a.weight[side] += more.weight[side]
		a.matched[side] += more.matched[side]
	}
	a.matches += more.matches
	a.chunks += more.chunks
}

func (a *alignment) score() float64 {
	mean := fMeasure(a.matched[0]/a.weight[0], a.matched[1]/a.weight[1], alignAlpha/(1-alignAlpha))
	return mean * (1 - alignGamma*math.Pow(float64(a.chunks)/float64(max(1, a.matches)), alignBeta))
}
