// Package embedded is an index.Store in one SQLite file. A search scans blocks, which sum up points in a fifth of
// their size and are kept in memory once read, and then reads only the points that they show to be promising.
// The file holds nothing that the catalog does not, so one that is damaged or of another format is made again.
package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/sqlite"
	"github.com/recap/recap/index"
)

// format is recorded in the file once it is filled. Change it with the schema, a column's encoding or index.Terms.
const format = 3

// A shelf holds the points of one edition, level and model. A point's id is its shelf's times 2^32 plus a count, so
// a shelf's rows lie together, and no id is used twice. A block has the least id that its points can have.
const schema = `
CREATE TABLE shelves (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    collection TEXT NOT NULL,
    video      TEXT NOT NULL,
    edition    TEXT NOT NULL,
    level      TEXT NOT NULL,
    model      TEXT NOT NULL,
    size       INTEGER NOT NULL,           -- of its vectors
    added      INTEGER NOT NULL DEFAULT 0, -- how many points it has ever had
    latest     REAL NOT NULL DEFAULT 0,    -- none of them starts later
    UNIQUE (video, edition, level, model, size, collection)
);
CREATE TABLE points (
    id     INTEGER PRIMARY KEY,
    starts REAL NOT NULL,
    ends   REAL NOT NULL,
    vector BLOB,
    text   TEXT NOT NULL
);
CREATE INDEX points_by_start ON points (id >> 32, starts);
CREATE TABLE blocks (
    id       INTEGER PRIMARY KEY,
    length   INTEGER NOT NULL,
    entries  BLOB,
    centre   BLOB,
    sketches BLOB,
    postings BLOB
);`

// onShelf is the condition that an id belongs to the shelf $1.
const onShelf = ` BETWEEN $1 << 32 AND (($1 + 1) << 32) - 1`

// Store is an open index.
type Store struct {
	db    *sqlite.DB
	path  string
	cache cache
}

var _ index.Store = (*Store)(nil)

var (
	errUnfilled = errors.New("the index is not filled")
	errGarbled  = errors.New("a row of the index has the wrong size")
)

// Open opens the index at path, which no other process may have open. If it is missing, damaged, half filled or of
// another format, Open starts a new one and calls fill to write every point.
func Open(ctx context.Context, path string, fill func(context.Context, index.Store) error) (*Store, error) {
	s := &Store{path: path}
	err := s.reopen(ctx)
	if errors.Is(err, errUnfilled) || sqlite.Damaged(err) {
		err = s.create(ctx, fill)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Store) reopen(ctx context.Context) (err error) {
	if _, err := os.Stat(s.path); err != nil {
		return errUnfilled
	}
	if _, err := os.Stat(s.damageNote()); err == nil {
		return errUnfilled
	}
	if s.db, err = sqlite.Open(ctx, s.path); err != nil {
		return err
	}
	var found int
	if err = s.db.Reader.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&found); err == nil && found != format {
		err = errUnfilled
	}
	if err != nil {
		_ = s.db.Close()
	}
	return err
}

func (s *Store) create(ctx context.Context, fill func(context.Context, index.Store) error) (err error) {
	for _, file := range []string{s.path, s.path + "-wal", s.path + "-shm", s.damageNote()} {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if s.db, err = sqlite.Open(ctx, s.path); err != nil {
		return err
	}
	exec := func(script string) error {
		return s.db.Write(ctx, func(tx *sql.Tx) error { _, err := tx.ExecContext(ctx, script); return err })
	}
	if err = exec(schema); err == nil {
		err = fill(ctx, s)
	}
	if err == nil {
		err = exec(fmt.Sprintf(`PRAGMA user_version = %d`, format))
	}
	if err != nil {
		_ = s.db.Close()
	}
	return err
}

// Close closes the file.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) damageNote() string { return s.path + ".damaged" }

// explain leaves a note for the next Open when err shows damage. Looking for it there would read the whole file.
func (s *Store) explain(err error) error {
	if !sqlite.Damaged(err) && !errors.Is(err, errGarbled) {
		return err
	}
	return recap.Errorf(recap.Unavailable, "the search index is damaged").
		Fix("run the command again, or restart the server: the index is then rebuilt").
		Wrap(errors.Join(err, os.WriteFile(s.damageNote(), nil, 0o600)))
}
