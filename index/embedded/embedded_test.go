package embedded_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/embedded"
	"github.com/recap/recap/index/indextest"
)

func TestContract(t *testing.T) {
	indextest.Run(t, func(t *testing.T) index.Store { return open(t) })
}

func open(t *testing.T) *embedded.Store {
	store, err := embedded.Open(t.Context(), filepath.Join(t.TempDir(), "odd ?#% name.db"), hours(0))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

// hours fills a store with videos of an hour each, which have two frames and a caption for every clip.
func hours(count int) func(context.Context, index.Store) error {
	return func(ctx context.Context, store index.Store) error {
		random := rand.New(rand.NewPCG(1, 1))
		var points []index.Point
		for i := range min(count, 1) * 1800 {
			span := recap.Span{Start: float64(2 * i), End: float64(2*i + 2)}
			points = append(points, index.Point{Caption: recap.Caption{Level: recap.Frame, Span: span}, Model: "frame", Vector: indextest.UnitVector(random, 768)})
			if i%2 == 0 {
				text := fmt.Sprintf("A person holds thing%d beside place%d in a bright room.", random.IntN(500), random.IntN(50))
				points = append(points, index.Point{Caption: recap.Caption{Level: recap.Clip, Span: span, Text: text}, Model: "text", Vector: indextest.UnitVector(random, 384)})
			}
		}
		for hour := range count {
			for i := range points {
				points[i].Video, points[i].Edition = fmt.Sprint(hour), "1"
			}
			if err := store.Upsert(ctx, points); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestOpen_Refills(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	search := func() (filled bool, err error) {
		store, err := embedded.Open(t.Context(), path, func(ctx context.Context, store index.Store) error {
			filled = true
			return hours(1)(ctx, store)
		})
		require.NoError(t, err)
		defer store.Close()
		matches, err := store.Nearest(t.Context(), "text", make([]float32, 384), index.Filter{}, 1000)
		if err == nil {
			assert.Len(t, matches, 900)
		}
		return filled, err
	}
	refilled := func(want bool, after string) {
		filled, err := search()
		require.NoError(t, err, after)
		assert.Equal(t, want, filled, after)
	}

	stopped := errors.New("stopped")
	_, err := embedded.Open(t.Context(), path, func(context.Context, index.Store) error { return stopped })
	require.ErrorIs(t, err, stopped)
	refilled(true, "a fill that was interrupted")
	refilled(false, "a whole one")

	require.NoError(t, os.WriteFile(path, bytes.Repeat([]byte("junk"), 9999), 0o600))
	refilled(true, "damage to the header")

	data, err := os.ReadFile(path)
	require.NoError(t, err)
	clear(data[len(data)/4 : len(data)*3/4])
	require.NoError(t, os.WriteFile(path, data, 0o600))
	_, err = search()
	require.ErrorContains(t, err, "the search index is damaged")
	refilled(true, "damage that a search met")
	refilled(false, "the repair")
}
