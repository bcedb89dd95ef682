package index

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
)

// Point is one searchable thing: a frame with its picture vector, or a caption with its text vector.
// Video, Edition, Level, Span and Text together identify it.
type Point struct {
	Collection string
	Video      string
	Edition    string // which ingestion of the video made it
	recap.Caption
	Model  string    // made Vector; vectors of different models are never compared
	Vector []float32 // of unit length
}

// Filter bounds a search.
type Filter struct {
	Collection string
	Videos     []string      // ids; nil is all
	From, To   float64       // points that overlap this range; To 0 is the end
	Levels     []recap.Level // nil is all
}

// Match is a point that a Store found.
type Match struct {
	Video string
	recap.Caption
	Cosine float64 // to the query's vector, within 0.01; 0 for a match by words
}

// Store keeps points. The catalog can always refill it. Its methods are safe for concurrent use.
type Store interface {
	// Upsert adds points, durably; adding one again changes nothing but its model and vector.
	Upsert(ctx context.Context, points []Point) error
	// Delete removes a video's points, except those of the edition keep.
	Delete(ctx context.Context, video, keep string) error
	// Expire removes a video's points of one level that lie wholly within a range.
	Expire(ctx context.Context, video string, level recap.Level, within recap.Span) error
	// Nearest returns the points of model that are closest to vector, best first.
	Nearest(ctx context.Context, model string, vector []float32, filter Filter, limit int) ([]Match, error)
	// Containing returns points whose text has any of terms, as Terms gives them; more and rarer terms come first.
	Containing(ctx context.Context, terms []string, filter Filter, limit int) ([]Match, error)
}

// Lookup is one call of Nearest or, without a Vector, of Containing.
type Lookup struct {
	Model  string
	Vector []float32
	Terms  []string
	Filter
	Limit int
}

// Batcher is a Store that answers several look-ups for less than one at a time would cost.
type Batcher interface {
	Batch(ctx context.Context, lookups []Lookup) ([][]Match, error)
}

// Batch returns the matches of each look-up.
func Batch(ctx context.Context, store Store, lookups []Lookup) ([][]Match, error) {
	if batcher, ok := store.(Batcher); ok {
		return batcher.Batch(ctx, lookups)
	}
	found := make([][]Match, len(lookups))
	group, ctx := errgroup.WithContext(ctx)
	for i, l := range lookups {
		group.Go(func() (err error) {
			if l.Vector == nil {
				found[i], err = store.Containing(ctx, l.Terms, l.Filter, l.Limit)
			} else {
				found[i], err = store.Nearest(ctx, l.Model, l.Vector, l.Filter, l.Limit)
			}
			return err
		})
	}
	return found, group.Wait()
}
