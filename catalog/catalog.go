// Package catalog is the record of a library: its videos, their captions, stills and vectors, and the work that is
// left. Everything else that a library stores can be made again from it.
//
// Results belong to an edition, which is one ingestion of a video with pinned models and settings. Readers use Find,
// Videos, Models, Captions, Stills and Picture, which show each video's serving edition. The rest is for ingestion.
package catalog

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"
	"sync/atomic"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/blob"
	"github.com/recap/recap/catalog/postgres"
	"github.com/recap/recap/catalog/sqlite"
)

// Catalog is an open catalog. It is safe for concurrent use.
type Catalog struct {
	Rows
	dir    string       // empty in a cluster
	db     *sqlite.DB   // nil in a cluster
	shared *postgres.DB // nil on one machine
	blobs  blob.Store
	full   atomic.Bool // the last write failed for lack of space, which therefore cannot be recorded either
}

// Rows reads the records that ingestion works on, from a Catalog or within a Tx.
type Rows struct{ q sqlite.Querier }

// Tx is a transaction that writes.
type Tx struct {
	Rows
	SQL *sql.Tx // for the job queue, whose tables share the database
	run execer
}

type execer interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// Open opens the catalog in the folder dir, creating or upgrading it. It refuses one from a newer version.
func Open(ctx context.Context, dir string) (*Catalog, error) {
	c, err := open(ctx, dir)
	if isFull(err) && dropBallast(dir) { // so that a video can still be removed
		return open(ctx, dir)
	}
	return c, err
}

func open(ctx context.Context, dir string) (*Catalog, error) {
	blobs, err := blob.OpenDisk(filepath.Join(dir, "blobs"))
	if err != nil {
		return nil, explainOpen(dir, err)
	}
	db, err := sqlite.Open(ctx, filepath.Join(dir, "catalog.db"))
	if err != nil {
		_ = blobs.Close()
		return nil, explainOpen(dir, err)
	}
	c := &Catalog{Rows: Rows{db.Reader}, dir: dir, db: db, blobs: blobs}
	if err := c.migrateFile(ctx); err != nil {
		_ = c.Close()
		return nil, explainOpen(dir, err)
	}
	c.layBallast(ctx)
	return c, nil
}

func explainOpen(dir string, err error) error {
	if sqlite.Damaged(err) {
		return recap.Errorf(recap.Unavailable, "the catalog in %s is damaged", dir).
			Fix("restore the folder from a backup, or choose another with --data").Wrap(err)
	}
	err = sqlite.Explain(err)
	if _, ok := errors.AsType[*fs.PathError](err); ok && recap.AsError(err).Code == recap.Internal {
		return recap.Errorf(recap.Unavailable, "cannot keep a library in %s", dir).
			Fix("choose a folder that you can write to with --data").Wrap(err)
	}
	return err
}

// Close closes the catalog.
func (c *Catalog) Close() error {
	if c.shared != nil {
		return errors.Join(c.shared.Close(), c.blobs.Close())
	}
	return errors.Join(c.db.Close(), c.blobs.Close())
}

// Blobs is the store of the catalog's files. Every key starts with the id of the video that it belongs to.
func (c *Catalog) Blobs() blob.Store { return c.blobs }

// SQL is the connection that writes, for the job queue.
func (c *Catalog) SQL() *sql.DB {
	if c.shared != nil {
		return c.shared.Writer
	}
	return c.db.Writer
}

// Write runs do in a transaction, which it commits unless do fails. Transactions take turns. A full disk is NoSpace.
func (c *Catalog) Write(ctx context.Context, do func(Tx) error) error {
	return c.WriteVideo(ctx, "", do)
}

// WriteVideo is Write for a transaction that keeps to one video. In a cluster it does not wait for those of others.
func (c *Catalog) WriteVideo(ctx context.Context, video string, do func(Tx) error) error {
	if c.shared != nil {
		return c.shared.Write(ctx, video, func(tx postgres.Tx) error { return do(Tx{Rows{tx}, tx.SQL, tx}) })
	}
	err := c.db.Write(ctx, func(tx *sql.Tx) error { return do(Tx{Rows{tx}, tx, tx}) })
	c.full.Store(isFull(err))
	return err
}

func isFull(err error) bool { return err != nil && recap.AsError(err).Code == recap.NoSpace }

// Full reports whether the last write failed for lack of space. Unfinished videos are then shown as failed.
func (c *Catalog) Full() bool { return c.full.Load() }

func (tx Tx) exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.run.ExecContext(ctx, query, args...)
	return err
}

// NewID returns a random id for a video or an edition.
func NewID() string {
	var id [8]byte
	_, _ = rand.Read(id[:]) // documented never to fail
	return hex.EncodeToString(id[:])
}

// first returns the first row of a result, and whether there is one.
func first[T any](rows []T, err error) (row T, found bool, _ error) {
	if err != nil || len(rows) == 0 {
		return row, false, err
	}
	return rows[0], true, nil
}
