// Package index finds moments by what they look like, what their text means and the words in it.
// A Store keeps the points; the Searcher fuses what it returns.
package index

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
	"github.com/recap/recap/models/hub"
)

// candidates is the least that each look-up asks of the store.
const candidates = 100

// Embedder turns a query into vectors.
type Embedder interface {
	EmbedFrameQuery(ctx context.Context, model hub.Ref, text string) ([]float32, error)
	EmbedTexts(ctx context.Context, model hub.Ref, texts []string) ([][]float32, error)
}

// Request is a search of the points that pass a filter.
type Request struct {
	Text string
	Filter
	Limit                   int
	FrameModels, TextModels []hub.Ref // those of the videos in scope
}

// Searcher runs hybrid searches. It is safe for concurrent use.
type Searcher struct {
	store    Store
	embedder Embedder
}

// NewSearcher returns a Searcher of store.
func NewSearcher(store Store, embedder Embedder) *Searcher { return &Searcher{store, embedder} }

// Search returns the best moments, best first. Neighbours are merged, so hits do not overlap.
func (s *Searcher) Search(ctx context.Context, r Request) ([]recap.Hit, error) {
	depth := max(candidates, 5*r.Limit)
	lookups, err := s.byMeaning(ctx, r, depth)
	if err != nil {
		return nil, err
	}
	terms := slices.Compact(slices.Sorted(slices.Values(Terms(r.Text))))
	found, err := Batch(ctx, s.store, append(lookups, Lookup{Terms: terms, Filter: r.Filter, Limit: 2 * depth}))
	if err != nil {
		return nil, err
	}
	var clues []clue
	places := map[Match]int{} // by the match without its cosine
	note := func(match Match, words float64) {
		key := Match{Video: match.Video, Caption: match.Caption}
		if _, ok := places[key]; !ok {
			places[key], clues = len(clues), append(clues, clue{Match: key})
		}
		c := &clues[places[key]]
		c.Cosine, c.words = max(c.Cosine, match.Cosine), max(c.words, words)
	}
	for _, match := range slices.Concat(found[:len(lookups)]...) {
		note(match, 0)
	}
	byWords := found[len(lookups)]
	for i, share := range shares(terms, byWords) {
		note(byWords[i], share)
	}
	return fuse(clues, r.Filter, r.Limit), nil
}

// byMeaning embeds the query with each model, and returns the look-ups of those vectors.
func (s *Searcher) byMeaning(ctx context.Context, r Request, depth int) ([]Lookup, error) {
	if r.Levels != nil && !slices.Contains(r.Levels, recap.Frame) {
		r.FrameModels = nil // they are much the slowest
	}
	frames, texts := make([][]float32, len(r.FrameModels)), make([][][]float32, len(r.TextModels))
	group, ctx := errgroup.WithContext(ctx)
	for i, model := range r.FrameModels {
		group.Go(func() (err error) { frames[i], err = s.embedder.EmbedFrameQuery(ctx, model, r.Text); return err })
	}
	for i, model := range r.TextModels {
		group.Go(func() (err error) { texts[i], err = s.embedder.EmbedTexts(ctx, model, []string{r.Text}); return err })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var lookups []Lookup
	add := func(model hub.Ref, vector []float32, levels ...recap.Level) {
		filter := r.Filter
		filter.Levels = slices.DeleteFunc(levels, func(level recap.Level) bool { return r.Levels != nil && !slices.Contains(r.Levels, level) })
		if len(filter.Levels) > 0 {
			lookups = append(lookups, Lookup{Model: model.String(), Vector: vector, Filter: filter, Limit: depth})
		}
	}
	for i, model := range r.FrameModels {
		add(model, frames[i], recap.Frame)
	}
	for i, model := range r.TextModels {
		// Apart, so that many like captions cannot crowd out a line of speech.
		add(model, texts[i][0], recap.Clip, recap.Segment, recap.Summary)
		add(model, texts[i][0], recap.Speech, recap.Text)
	}
	return lookups, nil
}

// shares scores each text by the share of the query's terms that it holds, rare terms counting for more.
// It is done here because the scores of stores differ in scale.
func shares(terms []string, matches []Match) []float64 {
	held, holders := make([][]string, len(matches)), map[string]float64{}
	for i, match := range matches {
		own := Terms(match.Text)
		held[i] = slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return !slices.Contains(own, term) })
		for _, term := range held[i] {
			holders[term]++
		}
	}
	weigh := func(terms []string) (sum float64) {
		for _, term := range terms {
			sum += 1 / math.Log(3+holders[term])
		}
		return sum
	}
	scores := make([]float64, len(matches))
	for i := range matches {
		scores[i] = weigh(held[i]) / weigh(terms)
	}
	return scores
}
