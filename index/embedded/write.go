package embedded

import (
	"context"
	"database/sql"
	"maps"
	"math"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/sqlite"
	"github.com/recap/recap/index"
)

// Upsert implements index.Store.
func (s *Store) Upsert(ctx context.Context, points []index.Point) error {
	return s.write(ctx, func(w *writer) error {
		for _, point := range points {
			if err := w.upsert(point); err != nil {
				return err
			}
		}
		return nil
	})
}

// Delete implements index.Store.
func (s *Store) Delete(ctx context.Context, video, keep string) error {
	deleted := false
	err := s.write(ctx, func(w *writer) error {
		shelves, err := sqlite.All(ctx, w.tx, sqlite.Column[int64], `DELETE FROM shelves WHERE video = $1 AND edition <> $2 RETURNING id`, video, keep)
		for _, shelf := range shelves {
			w.reshelved, deleted = true, true
			for _, table := range []string{"points", "blocks"} {
				if err := w.exec(`DELETE FROM `+table+` WHERE id`+onShelf, shelf); err != nil {
					return err
				}
			}
		}
		return err
	})
	if err != nil || keep != "" || !deleted {
		return err
	}
	return s.explain(s.db.Scrub(ctx))
}

// Expire implements index.Store.
func (s *Store) Expire(ctx context.Context, video string, level recap.Level, within recap.Span) error {
	return s.write(ctx, func(w *writer) error {
		return w.remove(`s.video = $1 AND s.level = $2 AND p.starts BETWEEN $3 AND $4 AND p.ends <= $4`, video, level, within.Start, within.End)
	})
}

// write runs do in a transaction, which also remakes the blocks whose points it changed.
func (s *Store) write(ctx context.Context, do func(*writer) error) error {
	w := &writer{
		ctx: context.WithoutCancel(ctx), prepared: map[string]*sql.Stmt{},
		next: map[shelfKey]int64{}, latest: map[track]float64{}, touched: map[int64]bool{},
	}
	err := s.db.Write(ctx, func(tx *sql.Tx) error {
		w.tx = tx
		if err := do(w); err != nil {
			return err
		}
		return w.finish()
	})
	s.cache.changed(w.touched, w.reshelved)
	return s.explain(err)
}

// writer is one transaction. Cancelling ends that, so its statements need not watch.
type writer struct {
	ctx       context.Context
	tx        *sql.Tx
	prepared  map[string]*sql.Stmt
	next      map[shelfKey]int64 // ids
	latest    map[track]float64  // no point starts later
	touched   map[int64]bool     // blocks
	reshelved bool               // the list of shelves has changed
}

// track is where a point that is added again would be, whatever its model.
type track struct {
	video, edition string
	level          recap.Level
}

type shelfKey struct {
	track
	collection, model string
	size              int
}

// exec prepares each statement once.
func (w *writer) exec(query string, args ...any) (err error) {
	if w.prepared[query] == nil {
		if w.prepared[query], err = w.tx.PrepareContext(w.ctx, query); err != nil {
			return err
		}
	}
	_, err = w.prepared[query].ExecContext(w.ctx, args...)
	return err
}

func (w *writer) upsert(p index.Point) error {
	key := shelfKey{track{p.Video, p.Edition, p.Level}, p.Collection, p.Model, len(p.Vector)}
	err := w.open(key)
	if err == nil && p.Start <= w.latest[key.track] { // points mostly come in order, and then cannot be there already
		err = w.remove(`s.video = $1 AND s.edition = $2 AND s.level = $3 AND p.starts = $4 AND p.ends = $5 AND p.text = $6`,
			p.Video, p.Edition, p.Level, p.Start, p.End, p.Text)
	}
	if err != nil {
		return err
	}
	id := w.next[key]
	w.next[key], w.latest[key.track], w.touched[blockOf(id)] = id+1, max(w.latest[key.track], p.Start), true
	return w.exec(`INSERT INTO points VALUES (?, ?, ?, ?, ?)`, id, p.Start, p.End, round(rotate(p.Vector)), p.Text)
}

// open finds or makes a shelf.
func (w *writer) open(key shelfKey) error {
	if w.next[key] != 0 {
		return nil
	}
	var shelf, added int64
	var latest float64
	err := w.tx.QueryRowContext(w.ctx, `INSERT INTO shelves (video, edition, level, collection, model, size) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT DO UPDATE SET size = size
		RETURNING id, added, COALESCE((SELECT MAX(latest) FROM shelves WHERE video = $1 AND edition = $2 AND level = $3), 0)`,
		key.video, key.edition, key.level, key.collection, key.model, key.size).Scan(&shelf, &added, &latest)
	w.next[key], w.latest[key.track], w.reshelved = shelf<<32+added, max(w.latest[key.track], latest), w.reshelved || added == 0
	return err
}

// remove deletes the points p, on shelves s, that meet a condition which bounds their starts.
func (w *writer) remove(where string, args ...any) error {
	ids, err := sqlite.All(w.ctx, w.tx, sqlite.Column[int64],
		`SELECT p.id FROM shelves s CROSS JOIN points p INDEXED BY points_by_start ON p.id >> 32 = +s.id WHERE `+where, args...)
	if err != nil || len(ids) == 0 {
		return err
	}
	for _, id := range ids {
		w.touched[blockOf(id)] = true
	}
	return w.exec(`DELETE FROM points WHERE id`+among, list(ids))
}

func (w *writer) finish() error {
	for key, id := range w.next {
		if err := w.exec(`UPDATE shelves SET added = ?, latest = ? WHERE id = ?`, id&math.MaxUint32, w.latest[key.track], id>>32); err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(w.touched)) {
		if err := w.remake(id); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) remake(id int64) error {
	rows, err := sqlite.All(w.ctx, w.tx, (*row).columns, `SELECT `+rowFields+` FROM points WHERE id BETWEEN ? AND ? ORDER BY id`, id, id+blockSize-1)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return w.exec(`DELETE FROM blocks WHERE id = ?`, id)
	}
	b, err := newBlock(rows)
	if err != nil {
		return err
	}
	return w.exec(`REPLACE INTO blocks (`+blockFields+`) VALUES (?, ?, ?, ?, ?, ?)`, b.values()...)
}
