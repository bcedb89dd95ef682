package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/recap/recap"
)

const (
	// key is the advisory lock of the name $1.
	key = `hashtextextended($1, 0)`
	// heartbeat keeps a session from falling silent, and brings it the requests to let go of locks.
	heartbeat = 500 * time.Millisecond
)

// session is the connection that holds a process's locks. The server ends it, and so frees them, when the process dies
// or falls silent.
type session struct {
	*pgx.Conn
	name string            // it holds this lock for as long as it lasts
	held map[string]func() // what to call when each lock is lost or asked for
}

// use calls do with the session, starting one if need be. No caller's context applies, since its end would close the
// connection. A session on which anything fails is ended, because what it holds is then unknown.
func (db *DB) use(do func(context.Context, *session) error) (err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	if db.session == nil {
		err = db.startSession(ctx)
	}
	if err == nil {
		err = do(ctx, db.session)
	}
	if err != nil {
		db.endSession()
	}
	if pgconn.Timeout(err) {
		return unreachable(err)
	}
	return Explain(err)
}

func (db *DB) startSession(ctx context.Context) (err error) {
	s := &session{name: rand.Text(), held: map[string]func(){}}
	config := db.Listeners.Config().ConnConfig
	config.RuntimeParams["idle_session_timeout"], config.RuntimeParams["application_name"] = silence, db.title
	config.OnNotification = func(_ *pgconn.PgConn, asked *pgconn.Notification) { // called within use
		if letGo, ok := s.held[asked.Payload]; ok {
			letGo()
		}
	}
	if s.Conn, err = pgx.ConnectConfig(ctx, config); err != nil {
		return err
	}
	db.session = s
	if _, err := s.Exec(ctx, `LISTEN recap_let_go`); err != nil {
		return err
	}
	if _, err := s.Exec(ctx, `SELECT pg_advisory_lock(`+key+`), pg_advisory_lock_shared(hashtextextended($2, 0))`, s.name, formatLock(db.format)); err != nil {
		return err
	}
	// The library may have been upgraded while this process had no session.
	var format int
	err = s.QueryRow(ctx, `SELECT COALESCE(MAX(number), 0) FROM formats`).Scan(&format)
	if reply, ok := errors.AsType[*pgconn.PgError](err); ok && reply.Code == "42P01" { // the database is new
		return nil
	}
	if format > db.format {
		return recap.Errorf(recap.Unavailable, "the database has format %d, and this version of recap reads up to format %d", format, db.format).Fix("upgrade recap")
	}
	return err
}

func (db *DB) endSession() {
	if s := db.session; s != nil {
		for _, lost := range s.held {
			lost()
		}
		_ = s.PgConn().Conn().Close()
	}
	db.session = nil
}

func (db *DB) beat(ctx context.Context) {
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			_ = db.use(func(ctx context.Context, s *session) error { return s.Ping(ctx) }) // the next caller meets the error
		}
	}
}

func formatLock(format int) string { return fmt.Sprint("format ", format) }

// Exclude keeps programs of a format from starting until the transaction ends. It fails if one is running.
func (tx Tx) Exclude(ctx context.Context, format int) error {
	var alone bool
	if err := tx.SQL.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock(`+key+`)`, formatLock(format)).Scan(&alone); err != nil || alone {
		return err
	}
	return recap.Errorf(recap.Unavailable, "the database must be upgraded from format %d, and an older recap is using it", format).
		Fix("stop every older server and worker first")
}

// Announce gives the process a title, which the others see for as long as it lives.
func (db *DB) Announce(title string) error {
	return db.use(func(ctx context.Context, s *session) error {
		db.title = title
		_, err := s.Exec(ctx, `SELECT set_config('application_name', $1, false)`, title)
		return err
	})
}

// Titles returns those of the living processes that use the database, among those of other programs.
func (db *DB) Titles() (titles []string, err error) {
	err = db.use(func(ctx context.Context, s *session) error {
		return s.QueryRow(ctx, `SELECT array_agg(application_name) FROM pg_stat_activity WHERE datname = current_database()`).Scan(&titles)
	})
	return titles, err
}
