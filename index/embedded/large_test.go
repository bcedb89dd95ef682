package embedded_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/indextest"
)

const size = 384

// near is a unit vector some way from another.
func near(random *rand.Rand, centre []float32, distance float32) []float32 {
	v := blas32.Vector{N: size, Inc: 1, Data: slices.Clone(centre)}
	blas32.Axpy(distance, blas32.Vector{N: size, Inc: 1, Data: indextest.UnitVector(random, size)}, v)
	blas32.Scal(1/blas32.Nrm2(v), v)
	return v.Data
}

// footage is like a picture model's: all of it leans along one axis, and comes in scenes of near-duplicates.
func footage(random *rand.Rand, videos, each int) []index.Point {
	axis := make([]float32, size)
	axis[7] = 1
	var points []index.Point
	var scene []float32
	for i := range videos * each {
		if i%20 == 0 {
			scene = near(random, axis, 1)
		}
		start := float64(i % each)
		points = append(points, index.Point{
			Video: fmt.Sprint(i / each), Edition: "1", Model: "m", Vector: near(random, scene, 0.3),
			Caption: recap.Caption{Level: recap.Frame, Span: recap.Span{Start: start, End: start + 1}},
		})
	}
	return points
}

func TestNearest_AmongMany(t *testing.T) {
	random, store := rand.New(rand.NewPCG(3, 3)), open(t)
	points := footage(random, 12, 2000)
	require.NoError(t, store.Upsert(t.Context(), points))
	filters := map[string]index.Filter{"all": {}, "times": {From: 500, To: 1500}, "videos": {Videos: []string{"1", "3", "5", "7"}}}
	for name, filter := range filters {
		passes := func(video string, span recap.Span) bool {
			return (filter.Videos == nil || slices.Contains(filter.Videos, video)) && span.Overlaps(recap.Span{Start: filter.From, End: cmp.Or(filter.To, 2000)})
		}
		const queries, top = 15, 10
		found := 0
		for range queries {
			query := indextest.UnitVector(random, size) // far from every picture, as a text's vector is
			var cosines []float64
			for _, p := range points {
				if passes(p.Video, p.Span) {
					cosines = append(cosines, recap.Cosine(p.Vector, query))
				}
			}
			slices.Sort(cosines)
			matches, err := store.Nearest(t.Context(), "m", query, filter, top)
			require.NoError(t, err)
			require.Len(t, matches, top)
			for _, m := range matches {
				assert.True(t, passes(m.Video, m.Span), name)
				own := recap.Cosine(query, points[slices.IndexFunc(points, func(p index.Point) bool { return p.Start == m.Start && p.Video == m.Video })].Vector)
				assert.InDelta(t, own, m.Cosine, 0.002)
				if own >= cosines[len(cosines)-top] {
					found++
				}
			}
		}
		assert.GreaterOrEqual(t, float64(found)/(queries*top), 0.95, name)
	}
}

// A stream adds to its last block and expires its first, while the others stay in memory.
func TestSearch_FollowsAStream(t *testing.T) {
	store := open(t)
	const step, kept = 25, 150
	for end := step; end <= 12*step; end += step {
		var points []index.Point
		for at := end - step; at < end; at++ {
			caption := recap.Caption{Level: recap.Clip, Span: recap.Span{Start: float64(at), End: float64(at + 1)}, Text: "a person"}
			points = append(points, index.Point{Video: "camera", Edition: "1", Model: "m", Vector: []float32{1, 0}, Caption: caption})
		}
		require.NoError(t, store.Upsert(t.Context(), points))
		require.NoError(t, store.Expire(t.Context(), "camera", recap.Clip, recap.Span{End: float64(end - kept)}))

		byVector, err := store.Nearest(t.Context(), "m", []float32{1, 0}, index.Filter{}, 1000)
		require.NoError(t, err)
		byWord, err := store.Containing(t.Context(), []string{"person"}, index.Filter{}, 1000)
		require.NoError(t, err)
		for _, matches := range [][]index.Match{byVector, byWord} {
			require.Len(t, matches, min(end, kept))
			for i, match := range matches {
				require.Equal(t, float64(max(0, end-kept)+i), match.Start, "ties go to the earlier")
			}
		}
	}
}
