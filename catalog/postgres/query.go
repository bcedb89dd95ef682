package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
	"time"

	"github.com/recap/recap/internal/wait"
)

// QueryContext reads. It waits a few seconds for a database that is restarting.
func (db *DB) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	for deadline := time.Now().Add(patience); ; {
		rows, err := db.reader.QueryContext(ctx, query, storable(args)...)
		if err = Explain(err); !errors.Is(err, ErrUnreachable) || time.Now().After(deadline) || pause(ctx) != nil {
			return rows, err
		}
	}
}

// Tx is a transaction that takes the same arguments as one of SQLite.
type Tx struct{ SQL *sql.Tx }

// QueryContext is that of sql.Tx.
func (tx Tx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return tx.SQL.QueryContext(ctx, query, storable(args)...)
}

// ExecContext is that of sql.Tx.
func (tx Tx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return tx.SQL.ExecContext(ctx, query, storable(args)...)
}

// storable replaces the bytes that PostgreSQL refuses in text, as an old file name or a caller's words may have.
func storable(args []any) []any {
	fit := make([]any, len(args))
	for i, arg := range args {
		fit[i] = arg
		value, _ := driver.DefaultParameterConverter.ConvertValue(arg) // the driver reports what cannot be converted
		if text, ok := value.(string); ok {
			fit[i] = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
		}
	}
	return fit
}

// Write runs do in a transaction, which it commits unless do fails. Transactions take turns, as in SQLite, except that
// those which name different parts run together. It is refused if ctx is from a lock that the process has lost.
func (db *DB) Write(ctx context.Context, part string, do func(Tx) error) error {
	session, err := db.fence(ctx)
	if err != nil {
		return err
	}
	tx, err := db.Writer.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return Explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err = takeTurn(ctx, tx, part, session); err == nil {
		err = do(Tx{tx})
	}
	if err == nil {
		err = tx.Commit()
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return Explain(err)
}

func takeTurn(ctx context.Context, tx *sql.Tx, part, session string) error {
	turn := `SELECT pg_advisory_xact_lock(` + key + `)`
	if part != "" {
		turn = `SELECT pg_advisory_xact_lock_shared(hashtextextended('write ', 0)), pg_advisory_xact_lock(` + key + `)`
	}
	if _, err := tx.ExecContext(ctx, turn, "write "+part); err != nil {
		return err
	}
	var ended bool
	if err := tx.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock_shared(`+key+`)`, session).Scan(&ended); err != nil || !ended {
		return err
	}
	return unreachable(errors.New("this process lost its locks"))
}

func pause(ctx context.Context) error { return wait.For(ctx, 50*time.Millisecond) }
