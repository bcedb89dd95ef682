package catalog

import (
	"context"
	"errors"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/blob"
	"github.com/recap/recap/catalog/postgres"
	"github.com/recap/recap/catalog/sqlite"
	"github.com/recap/recap/internal/scratch"
)

// ExamineDatabase describes the database, or says why Connect would refuse it. It changes nothing.
func (c Cluster) ExamineDatabase(ctx context.Context) (string, error) {
	db, err := postgres.Open(ctx, c.Database, newestFormat())
	if err != nil {
		return "", err
	}
	defer db.Close()
	version, writable, err := first(sqlite.All(ctx, db, sqlite.Column[string],
		`SELECT current_setting('server_version') WHERE has_schema_privilege(current_schema(), 'CREATE') AND NOT pg_is_in_recovery()`))
	if err == nil && !writable {
		err = recap.Errorf(recap.Unavailable, "this user cannot make tables in the database").Fix("name the primary server, and a user who owns the database")
	}
	return "PostgreSQL " + version + " answers", err
}

// ExamineStorage is ExamineDatabase for the storage. Whose files that holds is judged only if the database answers.
func (c Cluster) ExamineStorage(ctx context.Context) (string, error) {
	dir, remove, err := scratch.Dir()
	if err != nil {
		return "", err
	}
	defer remove()
	bucket, err := blob.OpenS3(c.Storage, dir)
	if err != nil {
		return "", err
	}
	defer bucket.Close()
	mark, err := readMark(ctx, bucket)
	if err != nil {
		return "", err
	}
	if ours, err := c.binding(ctx); err == nil {
		return bucket.String() + " answers", ours.check(bucket, mark)
	}
	return bucket.String() + " answers", nil
}

// binding is empty for a database that has never been used.
func (c Cluster) binding(ctx context.Context) (ours binding, err error) {
	db, err := postgres.Open(ctx, c.Database, newestFormat())
	if err != nil {
		return ours, err
	}
	_, used, err := first(sqlite.All(ctx, db, sqlite.Column[int], `SELECT 1 WHERE to_regclass('entries') IS NOT NULL`))
	if used {
		ours, err = Rows{db}.binding(ctx)
	}
	return ours, errors.Join(err, db.Close())
}
