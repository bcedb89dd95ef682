// Package indextest is the contract that every index.Store must meet.
package indextest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
)

// Run tests a Store. Each call of open returns an empty one.
func Run(t *testing.T, open func(*testing.T) index.Store) {
	tests := map[string]func(*testing.T, index.Store){
		"an empty store finds nothing":      empty,
		"adding again replaces the vector":  upsertAgain,
		"points differ by any of identity":  identity,
		"delete keeps one edition":          deleteEditions,
		"expire takes whole points":         expire,
		"times come back exactly":           exactTimes,
		"models of any size never mix":      models,
		"more and rarer terms come first":   ranking,
		"terms are never query syntax":      awkwardTerms,
		"readers and writers run together":  concurrent,
		"searches agree with a brute force": againstBruteForce,
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

// UnitVector returns a random direction.
func UnitVector(random *rand.Rand, size int) []float32 {
	vector := make([]float32, size)
	for i := range vector {
		vector[i] = float32(random.NormFloat64())
	}
	length := float32(math.Sqrt(dot(vector, vector)))
	for i := range vector {
		vector[i] /= length
	}
	return vector
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func point(video string, start float64, text string) index.Point {
	return index.Point{
		Collection: "c", Video: video, Edition: "1", Model: "m", Vector: []float32{1, 0},
		Caption: recap.Caption{Level: recap.Speech, Span: recap.Span{Start: start, End: start + 4}, Text: text},
	}
}

func put(t *testing.T, store index.Store, points ...index.Point) {
	t.Helper()
	require.NoError(t, store.Upsert(t.Context(), points))
}

func nearest(t *testing.T, store index.Store, model string) []index.Match {
	t.Helper()
	matches, err := store.Nearest(t.Context(), model, []float32{1, 0}, index.Filter{Collection: "c"}, 1000)
	require.NoError(t, err)
	return matches
}

func containing(t *testing.T, store index.Store, terms ...string) (texts []string) {
	t.Helper()
	matches, err := store.Containing(t.Context(), terms, index.Filter{Collection: "c"}, 1000)
	require.NoError(t, err)
	for _, match := range matches {
		assert.Zero(t, match.Cosine)
		texts = append(texts, match.Text)
	}
	return texts
}

func empty(t *testing.T, store index.Store) {
	put(t, store)
	require.NoError(t, store.Delete(t.Context(), "v", ""))
	assert.Empty(t, nearest(t, store, "m"))
	assert.Empty(t, containing(t, store, "cat"))
	assert.Empty(t, containing(t, store))
}

func upsertAgain(t *testing.T, store index.Store) {
	p := point("v", 0, "cat")
	put(t, store, p, p)
	put(t, store, p)
	require.Len(t, nearest(t, store, "m"), 1)

	p.Model, p.Vector = "other", []float32{0.6, 0.8}
	put(t, store, p)
	assert.Empty(t, nearest(t, store, "m"))
	matches := nearest(t, store, "other")
	require.Len(t, matches, 1)
	assert.InDelta(t, 0.6, matches[0].Cosine, 0.01)
	assert.Equal(t, []string{"cat"}, containing(t, store, "cat"))
}

func identity(t *testing.T, store index.Store) {
	changes := []func(*index.Point){
		func(*index.Point) {},
		func(p *index.Point) { p.Video = "w" },
		func(p *index.Point) { p.Edition = "2" },
		func(p *index.Point) { p.Level = recap.Text },
		func(p *index.Point) { p.Start = 0.001 },
		func(p *index.Point) { p.End = 5 },
		func(p *index.Point) { p.Text = "cats" },
	}
	for _, change := range changes {
		p := point("v", 0, "cat")
		change(&p)
		put(t, store, p)
	}
	assert.Len(t, nearest(t, store, "m"), len(changes))
}

func deleteEditions(t *testing.T, store index.Store) {
	newer := point("v", 0, "new cat")
	newer.Edition = "2"
	put(t, store, point("v", 0, "old cat"), newer, point("w", 0, "neighbour cat"))

	require.NoError(t, store.Delete(t.Context(), "v", "2"))
	assert.ElementsMatch(t, []string{"new cat", "neighbour cat"}, containing(t, store, "cat"))
	require.NoError(t, store.Delete(t.Context(), "v", ""))
	assert.Equal(t, []string{"neighbour cat"}, containing(t, store, "cat"))
	assert.Len(t, nearest(t, store, "m"), 1)
}

func expire(t *testing.T, store index.Store) {
	longer, seen := point("v", 4, "longer cat"), point("v", 4, "seen cat")
	longer.End, seen.Level = 12, recap.Clip
	put(t, store, point("v", 0, "earlier cat"), point("v", 4, "expired cat"), longer, seen, point("w", 4, "neighbour cat"))

	require.NoError(t, store.Expire(t.Context(), "v", recap.Speech, recap.Span{Start: 4, End: 8}))
	assert.ElementsMatch(t, []string{"earlier cat", "longer cat", "seen cat", "neighbour cat"}, containing(t, store, "cat"))
	assert.Len(t, nearest(t, store, "m"), 4)
}

func exactTimes(t *testing.T, store index.Store) {
	random := rand.New(rand.NewPCG(3, 4))
	var points []index.Point
	var want, got []recap.Span
	for range 200 {
		p := point("v", 1000*random.Float64(), "cat")
		points, want = append(points, p), append(want, p.Span)
	}
	put(t, store, points...)
	for _, match := range nearest(t, store, "m") {
		got = append(got, match.Span)
	}
	assert.ElementsMatch(t, want, got)
	for _, span := range want[:20] {
		require.NoError(t, store.Expire(t.Context(), "v", recap.Speech, span))
	}
	assert.Len(t, nearest(t, store, "m"), len(want)-20)
}

func models(t *testing.T, store index.Store) {
	random := rand.New(rand.NewPCG(5, 6))
	var points []index.Point
	for i, size := range []int{128, 384, 384, 512, 768, 1024, 1152} {
		p := point("v", float64(i), "cat")
		p.Model, p.Vector = fmt.Sprint("model ", i), UnitVector(random, size)
		points = append(points, p)
	}
	put(t, store, points...)
	for _, p := range points {
		matches, err := store.Nearest(t.Context(), p.Model, p.Vector, index.Filter{Collection: "c"}, 10)
		require.NoError(t, err)
		require.Len(t, matches, 1)
		assert.Equal(t, p.Caption, matches[0].Caption)
		assert.InDelta(t, 1, matches[0].Cosine, 0.01)
	}
}

func ranking(t *testing.T, store index.Store) {
	texts := []string{"red car", "red hat", "red fox", "grey fox", "blue sky", "green hill", "dark night", "cold lake", "long road", "tall tree"}
	for i, text := range texts {
		put(t, store, point("v", float64(4*i), text))
	}
	found := containing(t, store, index.Terms("the red foxes")...)
	require.Len(t, found, 4)
	assert.Equal(t, []string{"red fox", "grey fox"}, found[:2])
}

func awkwardTerms(t *testing.T, store index.Store) {
	texts := []string{"El niño comió", "今天的天气很好", "Привет, мир", "नमस्ते दुनिया", `NEAR("x" OR y*) -z: 100%`}
	for i, text := range texts {
		put(t, store, point("v", float64(4*i), text))
	}
	for i, query := range []string{"NINO", "天气", "МИР", "दुनिया", `near( "100`} {
		assert.Equal(t, texts[i:i+1], containing(t, store, index.Terms(query)...), query)
	}
	assert.Empty(t, containing(t, store, "AND", "NOT", `"`, "*", "(", "terms:", ""))
}

func concurrent(t *testing.T, store index.Store) {
	const writers, each = 4, 10
	var group errgroup.Group
	for w := range writers {
		group.Go(func() error {
			for i := range each {
				if err := store.Upsert(t.Context(), []index.Point{point("v", float64(i), fmt.Sprint("cat ", w))}); err != nil {
					return err
				}
				if _, err := store.Nearest(t.Context(), "m", []float32{0, 1}, index.Filter{Collection: "c"}, 5); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
	assert.Len(t, containing(t, store, "cat"), writers*each)
}
