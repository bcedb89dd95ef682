package embedded

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/sqlite"
	"github.com/recap/recap/index"
)

// cache holds the blocks that searches have needed. A write marks what it changed, after its transaction and before
// it returns, and the next search reads that again.
type cache struct {
	mu      sync.Mutex
	current bool     // whether shelves is
	shelves []*shelf // by video
	byID    map[int64]*shelf
}

type shelfRow struct {
	id                       int64
	collection, video, model string
	level                    recap.Level
	size                     int
}

type shelf struct {
	shelfRow

	mu     sync.Mutex
	blocks []*block // nil until they are read; replaced whole, since scans hold on to it
	stale  map[int64]bool
}

// changed marks blocks and, if some have come or gone, the list of shelves.
func (c *cache) changed(blocks map[int64]bool, shelves bool) {
	c.mu.Lock()
	c.current = c.current && !shelves
	byID := c.byID
	c.mu.Unlock()
	for id := range blocks {
		if s := byID[id>>32]; s != nil {
			s.mu.Lock()
			if s.blocks != nil {
				s.stale[id] = true
			}
			s.mu.Unlock()
		}
	}
}

func (c *cache) list(ctx context.Context, db sqlite.Querier) ([]*shelf, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current {
		return c.shelves, nil
	}
	rows, err := sqlite.All(ctx, db, func(s *shelfRow) []any { return []any{&s.id, &s.collection, &s.video, &s.model, &s.level, &s.size} },
		`SELECT id, collection, video, model, level, size FROM shelves ORDER BY video`)
	if err != nil {
		return nil, err
	}
	shelves, byID := make([]*shelf, len(rows)), make(map[int64]*shelf, len(rows))
	for i, row := range rows {
		s := c.byID[row.id]
		if s == nil {
			s = &shelf{shelfRow: row, stale: map[int64]bool{}}
		}
		shelves[i], byID[row.id] = s, s
	}
	c.shelves, c.byID, c.current = shelves, byID, true
	return shelves, nil
}

// blocks returns those of the shelves that pass a filter and a test. The filter's times are left to the caller.
func (s *Store) blocks(ctx context.Context, filter index.Filter, wanted func(*shelf) bool) ([]*block, error) {
	all, err := s.cache.list(ctx, s.db.Reader)
	if err != nil {
		return nil, err
	}
	videos := make(map[string]bool, len(filter.Videos))
	for _, video := range filter.Videos {
		videos[video] = true
	}
	shelves := slices.DeleteFunc(slices.Clone(all), func(shelf *shelf) bool {
		return !wanted(shelf) || shelf.collection != filter.Collection ||
			filter.Videos != nil && !videos[shelf.video] || filter.Levels != nil && !slices.Contains(filter.Levels, shelf.level)
	})
	found, workers := make([][]*block, len(shelves)), runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for first := range min(workers, len(shelves)) {
		group.Go(func() (err error) {
			for i := first; i < len(shelves) && err == nil; i += workers {
				found[i], err = shelves[i].read(ctx, s.db.Reader)
			}
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(found...), err
}

func (s *shelf) read(ctx context.Context, db sqlite.Querier) ([]*block, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.blocks != nil && len(s.stale) == 0 {
		return s.blocks, nil
	}
	query, arg := `SELECT `+blockFields+` FROM blocks WHERE id`+onShelf, any(s.id)
	if s.blocks != nil {
		query, arg = `SELECT `+blockFields+` FROM blocks WHERE id`+among, list(slices.Collect(maps.Keys(s.stale)))
	}
	fresh, err := sqlite.All(ctx, db, func(b **block) []any { *b = &block{shelf: s}; return (*b).columns() }, query, arg)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(fresh, func(b *block) bool { return !b.check() }) {
		return nil, errGarbled
	}
	s.blocks = append(slices.DeleteFunc(append([]*block{}, s.blocks...), func(b *block) bool { return s.stale[b.id] }), fresh...)
	clear(s.stale)
	return s.blocks, nil
}
