package score

import (
	"iter"
	"math"
	"slices"
	"strings"
)

// order is the length of the longest n-grams, in words.
const order = 4

// gram is an n-gram, by its number in the corpus, and how often a text has it.
type gram struct{ id, count int32 }

// text is a caption after tokenising.
type text struct {
	whole string
	words []string
	grams [order][]gram // by length, then sorted by id
}

type sample struct {
	prediction text
	references []text
}

// corpus numbers the n-grams of all samples, so that the metrics compare integers.
type corpus struct {
	samples []sample
	words   map[string]int32
	longer  map[[2]int32]int32 // an n-gram and the word after it
	rarity  []float64          // each n-gram's inverse document frequency
}

func newCorpus(samples []Sample, tokenizer Tokenizer) *corpus {
	c := &corpus{samples: make([]sample, len(samples)), words: map[string]int32{}, longer: map[[2]int32]int32{}}
	for i, s := range samples {
		c.samples[i] = sample{c.text(tokenizer.apply(s.Prediction)), make([]text, len(s.References))}
		for j, reference := range s.References {
			c.samples[i].references[j] = c.text(tokenizer.apply(reference))
		}
	}
	c.weigh()
	return c
}

func (c *corpus) size() int32 { return int32(len(c.words) + len(c.longer)) }

// number gives key's number, which is next if it has none yet.
func number[K comparable](numbers map[K]int32, key K, next int32) int32 {
	if id, known := numbers[key]; known {
		return id
	}
	numbers[key] = next
	return next
}

func (c *corpus) text(whole string) text {
	t := text{whole: whole, words: strings.Fields(whole)}
	words := make([]int32, len(t.words))
	for i, word := range t.words {
		words[i] = number(c.words, word, c.size())
	}
	ids := slices.Clone(words)
	for n := range min(order, len(words)) {
		ids = ids[:len(words)-n]
		for i := 0; n > 0 && i < len(ids); i++ {
			ids[i] = number(c.longer, [2]int32{ids[i], words[i+n]}, c.size())
		}
		t.grams[n] = tally(slices.Clone(ids))
	}
	return t
}

func tally(ids []int32) []gram {
	slices.Sort(ids)
	grams := make([]gram, 0, len(ids))
	for i, id := range ids {
		if i == 0 || id != ids[i-1] {
			grams = append(grams, gram{id: id})
		}
		grams[len(grams)-1].count++
	}
	return grams
}

// weigh counts as one document all the references of a sample.
func (c *corpus) weigh() {
	documents, last := make([]int, c.size()), make([]int, c.size())
	for i, s := range c.samples {
		for _, reference := range s.references {
			for _, grams := range reference.grams {
				for _, g := range grams {
					if last[g.id] != i+1 {
						last[g.id] = i + 1
						documents[g.id]++
					}
				}
			}
		}
	}
	c.rarity = make([]float64, c.size())
	for id, count := range documents {
		c.rarity[id] = math.Log(float64(len(c.samples)) / float64(max(1, count)))
	}
}

// shared yields the positions in a and b of each n-gram that both have.
func shared(a, b []gram) iter.Seq2[int, int] {
	return func(yield func(i, j int) bool) {
		j := 0
		for i := range a {
			for j < len(b) && b[j].id < a[i].id {
				j++
			}
			if j < len(b) && b[j].id == a[i].id && !yield(i, j) {
				return
			}
		}
	}
}
