// Package sqlite opens the SQLite files of a library, and holds the few helpers that their queries share.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/recap/recap"
)

// DB is one database file. Readers never wait for the writer.
type DB struct {
	Reader *sql.DB
	Writer *sql.DB // a single connection, so that writers queue in Go and not in SQLite's busy loop

	logOwed atomic.Bool // see emptyLog
}

// Open opens or creates a database that only its owner can read. A commit is on the disk when it returns.
func Open(ctx context.Context, path string) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite would make the file readable by all; its journals take the mode of a file that is already there.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, Explain(err)
	}
	writer, err := connect(path, 1, "foreign_keys(1)", "synchronous(FULL)", "secure_delete(1)", "journal_size_limit(1048576)", "wal_autocheckpoint(128)")
	if err != nil {
		return nil, err
	}
	reader, err := connect(path, max(4, runtime.GOMAXPROCS(0)), "query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	db := &DB{Reader: reader, Writer: writer}
	if err := format(ctx, writer); err != nil {
		_ = db.Close()
		return nil, Explain(err)
	}
	return db, nil
}

// format sets what can only be chosen for a new file: pages that hold rows of vectors with little waste, and that
// deletions give space back.
func format(ctx context.Context, db *sql.DB) error {
	var mode string
	if err := db.QueryRowContext(ctx, "PRAGMA journal_mode").Scan(&mode); err != nil || mode == "wal" {
		return err
	}
	_, err := db.ExecContext(ctx, "PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")
	return err
}

func connect(path string, connections int, pragmas ...string) (*sql.DB, error) {
	query := url.Values{"_pragma": append(pragmas, busyTimeout(busyPatience)), "_txlock": {"immediate"}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

// Close closes the file.
func (db *DB) Close() error { return errors.Join(db.Reader.Close(), db.Writer.Close()) }

// Write runs do in a transaction, which it commits unless do fails.
func (db *DB) Write(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := db.Writer.BeginTx(ctx, nil)
	if err != nil {
		return Explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err = do(tx); err == nil {
		err = tx.Commit()
	}
	if err == nil && db.logOwed.Load() {
		_ = db.emptyLog(ctx, 0) // it stays owed
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return Explain(err)
}

// Explain turns a lack of space into recap.DiskFull, and returns any other error, or nil, as it is.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	if known := recap.AsError(err); known.Code == recap.NoSpace {
		return known
	}
	if c := code(err); c == codes.SQLITE_FULL || c == codes.SQLITE_IOERR_SHMSIZE {
		return recap.DiskFull(err)
	}
	return err
}

// Damaged reports whether err says that the file is not a sound database.
func Damaged(err error) bool {
	primary := code(err) & 0xff
	return primary == codes.SQLITE_CORRUPT || primary == codes.SQLITE_NOTADB
}

func code(err error) int {
	if cause, ok := errors.AsType[*driver.Error](err); ok {
		return cause.Code()
	}
	return codes.SQLITE_OK
}
