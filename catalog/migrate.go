package catalog

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

func scripts() []string {
	files, _ := fs.Glob(migrations, "migrations/*.sql") // only a malformed pattern fails
	return files
}

// newestFormat is the one that this program writes. A format's number is the count of migrations applied.
func newestFormat() int { return len(scripts()) }

// format returns the database's, which is 0 if it is new.
func (tx Tx) format(ctx context.Context) (int, error) {
	if err := tx.exec(ctx, `CREATE TABLE IF NOT EXISTS formats (number INTEGER PRIMARY KEY)`); err != nil {
		return 0, err
	}
	format, _, err := first(sqlite.All(ctx, tx.q, sqlite.Column[int], `SELECT COALESCE(MAX(number), 0) FROM formats`))
	if format > newestFormat() {
		return 0, recap.Errorf(recap.Unavailable, "the library has format %d, and this version of recap reads up to format %d", format, newestFormat()).
			Fix("upgrade recap, or choose another folder with --data")
	}
	return format, err
}

// migrate brings the database from a format to the newest.
func (tx Tx) migrate(ctx context.Context, format int) error {
	for _, file := range scripts()[format:] {
		script, err := migrations.ReadFile(file)
		if err != nil {
			return err
		}
		format++
		if err := tx.exec(ctx, fmt.Sprintf("%s\n;INSERT INTO formats VALUES (%d)", script, format)); err != nil {
			return err
		}
	}
	return nil
}

// lastUnerased is the last format whose writers left old rows in the file's unused space, where no removal would reach them.
const lastUnerased = 3

// migrateFile upgrades SQLite's file, all at once or not at all. One that is up to date is not written to.
func (c *Catalog) migrateFile(ctx context.Context) error {
	var format int
	err := c.Write(ctx, func(tx Tx) (err error) {
		format, err = tx.format(ctx)
		return err
	})
	if err != nil || format == newestFormat() {
		return err
	}
	if format > 0 && format <= lastUnerased {
		if err := c.db.Rewrite(ctx); err != nil {
			return err
		}
	}
	if format > 0 {
		if err := c.snapshot(ctx, format); err != nil {
			return err
		}
	}
	return c.Write(ctx, func(tx Tx) error { return tx.migrate(ctx, format) })
}

// snapshotFolder holds the catalog as it was before its last upgrade.
const snapshotFolder = "before-upgrade"

// snapshot gives the copy its name only once it is whole and on the disk.
func (c *Catalog) snapshot(ctx context.Context, format int) error {
	folder := filepath.Join(c.dir, snapshotFolder)
	partial := filepath.Join(folder, "partial")
	if err := errors.Join(c.DropSnapshot(), os.Mkdir(folder, 0o700)); err != nil {
		return err
	}
	file, err := os.OpenFile(partial, os.O_CREATE|os.O_WRONLY, 0o600) // SQLite would make it readable by all
	if err != nil {
		return err
	}
	_, err = c.db.Writer.ExecContext(ctx, `VACUUM INTO $1`, file.Name())
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, c.DropSnapshot())
	}
	return os.Rename(partial, filepath.Join(folder, fmt.Sprintf("catalog-format-%d.db", format)))
}

// DropSnapshot deletes the copy that the last upgrade made, if there is one. Whatever promises to leave no trace of
// some rows calls it first.
func (c *Catalog) DropSnapshot() error {
	if c.shared != nil {
		return nil
	}
	return os.RemoveAll(filepath.Join(c.dir, snapshotFolder))
}
