package catalog

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/blob"
	"github.com/recap/recap/catalog/postgres"
	"github.com/recap/recap/catalog/sqlite"
)

//go:embed cluster.sql
var clusterScript string

// Cluster says where a library is that many machines share.
type Cluster struct {
	Database string // see postgres.Open
	Storage  string // see blob.OpenS3
	Scratch  string // a folder of this process's own, for local copies
}

// The entries that tie a database to its storage. The storage has a blob named idEntry, with the same value.
const idEntry, storageEntry = "library", "storage"

// Connect opens a cluster's catalog, creating or upgrading it. It refuses one from a newer version, an upgrade while an
// older version is running, and storage other than the library's.
func Connect(ctx context.Context, cluster Cluster) (*Catalog, error) {
	bucket, err := blob.OpenS3(cluster.Storage, cluster.Scratch)
	if err != nil {
		return nil, err
	}
	db, err := postgres.Open(ctx, cluster.Database, newestFormat())
	if err != nil {
		return nil, errors.Join(err, bucket.Close())
	}
	c := &Catalog{Rows: Rows{db}, shared: db, blobs: bucket}
	err = db.Write(ctx, "", func(tx postgres.Tx) error { return migrateCluster(ctx, tx) })
	if err == nil {
		err = c.bind(ctx, bucket)
	}
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

func migrateCluster(ctx context.Context, inner postgres.Tx) error {
	tx := Tx{Rows{inner}, inner.SQL, inner}
	format, err := tx.format(ctx)
	if err != nil || format == newestFormat() {
		return err
	}
	if err := inner.Exclude(ctx, format); err != nil {
		return err
	}
	if err := tx.migrate(ctx, format); err != nil || format > 0 {
		return err
	}
	return cmp.Or(tx.exec(ctx, clusterScript), tx.AddEntry(ctx, idEntry, NewID()))
}

// binding is a library's id, and where its storage first was, if it has one yet.
type binding struct{ id, storage string }

func (r Rows) binding(ctx context.Context) (binding, error) {
	id, _, idErr := r.Entry(ctx, idEntry)
	storage, _, err := r.Entry(ctx, storageEntry)
	return binding{id, storage}, cmp.Or(idErr, err)
}

// readMark returns the id of the library whose files a bucket's folder holds, if any.
func readMark(ctx context.Context, bucket *blob.S3) (string, error) {
	mark, err := bucket.Get(ctx, idEntry)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(mark), err
}

func (b binding) check(bucket *blob.S3, mark string) error {
	switch {
	case b.storage != "" && mark != b.id:
		return recap.Errorf(recap.Invalid, "%s does not hold this library's files", bucket).Fix("give --storage the place that does, which at first was %s", b.storage)
	case mark != "" && mark != b.id:
		return recap.Errorf(recap.Invalid, "%s holds the files of another library", bucket).Fix("name its database with --database, or another bucket or folder with --storage")
	}
	return nil
}

// bind checks that a bucket's folder is the library's. A new library takes one that is no other's.
func (c *Catalog) bind(ctx context.Context, bucket *blob.S3) error {
	ctx, unlock, err := c.shared.Lock(ctx, storageEntry)
	if err != nil {
		return err
	}
	defer unlock()
	ours, err := c.binding(ctx)
	if err != nil {
		return err
	}
	mark, err := readMark(ctx, bucket)
	if err = cmp.Or(err, ours.check(bucket, mark)); err != nil || ours.storage != "" {
		return err
	}
	if err := bucket.MakeBucket(ctx); err != nil {
		return err
	}
	if err := bucket.Put(ctx, idEntry, strings.NewReader(ours.id)); err != nil {
		return err
	}
	return c.Write(ctx, func(tx Tx) error { return tx.AddEntry(ctx, storageEntry, bucket.String()) })
}

// Shared returns the database of a cluster, or nil for a library on one machine.
func (c *Catalog) Shared() *postgres.DB { return c.shared }

// Unreachable reports whether err is an outage of a cluster's database or storage, which is no fault of the work.
func Unreachable(err error) bool {
	return errors.Is(err, postgres.ErrUnreachable) || errors.Is(err, blob.ErrUnreachable)
}

// Entry returns a value that a cluster keeps under a name, and whether there is one.
func (r Rows) Entry(ctx context.Context, name string) (string, bool, error) {
	return first(sqlite.All(ctx, r.q, sqlite.Column[string], `SELECT value FROM entries WHERE name = $1`, name))
}

// EntryNames returns those that start with a prefix.
func (r Rows) EntryNames(ctx context.Context, prefix string) ([]string, error) {
	return sqlite.All(ctx, r.q, sqlite.Column[string], `SELECT name FROM entries WHERE starts_with(name, $1) ORDER BY name`, prefix)
}

// AddEntry adds an entry, unless there is one with its name.
func (tx Tx) AddEntry(ctx context.Context, name, value string) error {
	return tx.exec(ctx, `INSERT INTO entries VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, value)
}

// EmptyEntry forgets an entry's value and keeps its name, so that it cannot be added again.
func (tx Tx) EmptyEntry(ctx context.Context, name string) error {
	return tx.exec(ctx, `UPDATE entries SET value = '' WHERE name = $1`, name)
}
