package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/recap/recap"
	"github.com/recap/recap/bench/archive"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/embedded"
	"github.com/recap/recap/ingest"
	"github.com/recap/recap/models/hub"
)

// A search asks for depth matches, and recall is that of the first top.
const depth, top = 100, 10

// lookups are the levels that a search looks up together.
func lookups() map[string][]recap.Level {
	return map[string][]recap.Level{
		"frames": {recap.Frame}, "captions": {recap.Clip, recap.Segment, recap.Summary}, "speech and text": {recap.Speech, recap.Text},
	}
}

func vectorFor(query archive.Query, level recap.Level) (catalog.Stage, []float32) {
	if level == recap.Frame {
		return catalog.Scan, query.Frame
	}
	return catalog.Embed, query.Meaning
}

// exact is an index that only keeps each query's nearest points, by the catalog's own vectors.
type exact struct {
	index.Store
	queries []archive.Query
	nearest map[string][][]index.Match // by look-up and query: the top, and any that tie with the last of them
}

func (e exact) Upsert(_ context.Context, points []index.Point) error {
	for name, levels := range lookups() {
		for _, p := range points {
			for i := 0; i < len(e.queries) && slices.Contains(levels, p.Level); i++ {
				_, vector := vectorFor(e.queries[i], p.Level)
				cosine := float64(blas32.Implementation().Sdot(len(vector), vector, 1, p.Vector, 1))
				if kept := e.nearest[name][i]; len(kept) < top || cosine >= kept[top-1].Cosine {
					kept = append(kept, index.Match{Video: p.Video, Caption: p.Caption, Cosine: cosine})
					slices.SortFunc(kept, func(a, b index.Match) int { return cmp.Compare(b.Cosine, a.Cosine) })
					least := kept[min(top, len(kept))-1].Cosine
					e.nearest[name][i] = slices.DeleteFunc(kept, func(m index.Match) bool { return m.Cosine < least })
				}
			}
		}
	}
	return nil
}

func (s *suite) truth(ctx context.Context, dir string) (map[string][][]index.Match, error) {
	return remembered(ctx, s, filepath.Base(dir), func() (map[string][][]index.Match, error) {
		seed, err := s.seed(ctx)
		e := exact{queries: seed.Queries, nearest: map[string][][]index.Match{}}
		for name := range lookups() {
			e.nearest[name] = make([][]index.Match, len(seed.Queries))
		}
		return e.nearest, errors.Join(err, refill(dir)(ctx, e))
	})
}

func refill(dir string) func(context.Context, index.Store) error {
	return func(ctx context.Context, to index.Store) error {
		return withCatalog(ctx, dir, func(from *catalog.Catalog) error { return ingest.Refill(ctx, from, to) })
	}
}

func (s *suite) timeRebuild(ctx context.Context, dir string) error {
	if err := os.RemoveAll(filepath.Join(dir, "index.db")); err != nil {
		return err
	}
	return s.timeCommand(ctx, "cli: rebuild the index", 1, dir, "list")
}

// embeddedQuery gives a search its vectors without running a model.
type embeddedQuery archive.Query

func (q embeddedQuery) EmbedFrameQuery(context.Context, hub.Ref, string) ([]float32, error) {
	return q.Frame, nil
}

func (q embeddedQuery) EmbedTexts(context.Context, hub.Ref, []string) ([][]float32, error) {
	return [][]float32{q.Meaning}, nil
}

func (s *suite) timeIndex(ctx context.Context, dir string) error {
	seed, errSeed := s.seed(ctx)
	truth, errTruth := s.truth(ctx, dir)
	store, err := embedded.Open(ctx, filepath.Join(dir, "index.db"), refill(dir))
	if err := errors.Join(err, errSeed, errTruth); err != nil {
		return err
	}
	defer store.Close()
	count, all := len(seed.Queries), index.Filter{Collection: recap.DefaultCollection}
	err = s.measure("index: whole search", count, count, func(i int) error {
		_, err := index.NewSearcher(store, embeddedQuery(seed.Queries[i])).Search(ctx, index.Request{
			Text: seed.Queries[i].Text, Filter: all, Limit: top,
			FrameModels: []hub.Ref{seed.Recipes[catalog.Scan].Ref()}, TextModels: []hub.Ref{seed.Recipes[catalog.Embed].Ref()},
		})
		return err
	})
	if err != nil {
		return err
	}
	s.last().PeakMB = peakMB(usage(syscall.RUSAGE_SELF))
	for _, name := range slices.Sorted(maps.Keys(lookups())) {
		filter, found := index.Filter{Collection: all.Collection, Levels: lookups()[name]}, 0
		err := s.measure("index: "+name, count, count, func(i int) error {
			stage, vector := vectorFor(seed.Queries[i], filter.Levels[0])
			matches, err := store.Nearest(ctx, seed.Recipes[stage].Ref().String(), vector, filter, depth)
			found += countAmong(matches[:min(top, len(matches))], truth[name][i])
			return err
		})
		if err != nil {
			return err
		}
		s.last().Recall = float64(found) / float64(top*count)
	}
	return s.measure("index: words", count, count, func(i int) error {
		_, err := store.Containing(ctx, index.Terms(seed.Queries[i].Text), all, 2*depth)
		return err
	})
}

func countAmong(matches, right []index.Match) (count int) {
	for _, m := range matches {
		if slices.ContainsFunc(right, func(r index.Match) bool { return r.Video == m.Video && r.Caption == m.Caption }) {
			count++
		}
	}
	return count
}
