package sqlite

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/recap/recap"
)

const (
	// How long a statement waits for a lock, and how long the emptying of the log waits for readers.
	busyPatience, scrubPatience = 10 * time.Second, time.Second
	// largestRewrite keeps the cost of a Scrub from growing with the library.
	largestRewrite = 32 << 20
)

func busyTimeout(patience time.Duration) string {
	return fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds())
}

// Scrub deletes the copies of deleted rows, which are themselves overwritten at once. Those in the log always go. Those
// that SQLite leaves behind when it moves rows between pages go only if the file is small enough to Rewrite.
func (db *DB) Scrub(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	var size int64
	if err := db.Reader.QueryRowContext(ctx, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&size); err != nil {
		return err
	}
	if size > largestRewrite {
		return db.emptyLog(ctx, scrubPatience)
	}
	return db.Rewrite(ctx)
}

// Rewrite writes the file afresh, if there is room for that, and empties the log.
func (db *DB) Rewrite(ctx context.Context) error {
	if _, err := db.Writer.ExecContext(ctx, `VACUUM`); err != nil && recap.AsError(Explain(err)).Code != recap.NoSpace {
		return err
	}
	return db.emptyLog(ctx, scrubPatience)
}

// emptyLog is owed, and tried again by each Write, for as long as it fails or a reader such as a backup needs the log.
func (db *DB) emptyLog(ctx context.Context, patience time.Duration) error {
	ctx = context.WithoutCancel(ctx)
	conn, err := db.Writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	var busy bool
	_, err = conn.ExecContext(ctx, "PRAGMA "+busyTimeout(patience))
	failure := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int))
	db.logOwed.Store(busy || failure != nil)
	_, resetErr := conn.ExecContext(ctx, "PRAGMA "+busyTimeout(busyPatience))
	return errors.Join(err, resetErr)
}
