// Package postgres connects to the database that many machines share, and gives them locks that end with their holder.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/recap/recap"
)

const (
	// silence is how long the server waits for a process that holds a lock, before it presumes it dead.
	silence = "10s"
	// patience is how long a process waits for the server.
	patience = 5 * time.Second
	// connections bounds those that read, and those that write.
	connections = 4
)

// ErrUnreachable lies under the errors that end when the database is back.
var ErrUnreachable = errors.New("no connection")

// DB is one process's connections. It is safe for concurrent use.
type DB struct {
	Writer    *sql.DB
	Listeners *pgxpool.Pool // for the job queue
	reader    *sql.DB
	format    int
	stop      func()

	mu      sync.Mutex
	session *session // nil while there is none
	title   string
}

// Open connects to the database at a postgres:// address, for a program whose catalog has a format. No error quotes
// the address, which may hold a password.
func Open(ctx context.Context, address string, format int) (*DB, error) {
	config, err := parse(address)
	if err != nil {
		return nil, err
	}
	listeners, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config) // it connects only when used
	if err != nil {
		return nil, err
	}
	db := &DB{Writer: pool(config.ConnConfig), reader: pool(config.ConnConfig), Listeners: listeners, format: format, title: "recap"}
	life, cancel := context.WithCancel(context.Background())
	var beating sync.WaitGroup
	beating.Go(func() { db.beat(life) })
	db.stop = func() { cancel(); beating.Wait() }
	if _, err := db.fence(ctx); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

func parse(address string) (*pgxpool.Config, error) {
	malformed := recap.Errorf(recap.Invalid, "the database's address is malformed, or has a setting that cannot be used").
		Fix("write it as postgres://USER:PASSWORD@HOST/DATABASE, and percent-encode any special characters")
	// After a / ? or # in a password, the rest of it would be taken for a name, and quoted as one.
	parts, err := url.Parse(address)
	if err != nil || parts.Scheme != "postgres" && parts.Scheme != "postgresql" || strings.Contains(parts.EscapedPath()+parts.RawQuery+parts.Fragment, "@") {
		return nil, malformed
	}
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, malformed
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, patience)
	config.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = silence
	return config, nil
}

func pool(config *pgx.ConnConfig) *sql.DB {
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.SetConnMaxIdleTime(time.Minute)
	return db
}

// Close releases the process's locks and connections.
func (db *DB) Close() error {
	db.stop()
	db.mu.Lock()
	defer db.mu.Unlock()
	db.endSession()
	db.Listeners.Close()
	return errors.Join(db.reader.Close(), db.Writer.Close())
}

// Explain says what an error of the database means to a user. It returns any other error, or nil, as it is.
func Explain(err error) error {
	if _, known := errors.AsType[*recap.Error](err); known || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	reply, replied := errors.AsType[*pgconn.PgError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, cut := errors.AsType[*net.OpError](err)
	switch {
	case replied && reply.Code == "53100":
		return recap.Errorf(recap.NoSpace, "the database's disk is full").Fix("give it more room").Wrap(err)
	// Class 57 is a server that is stopping or starting, 53300 one with too many clients, and 25P03 the end of silence.
	case replied && (strings.HasPrefix(reply.Code, "57P") || reply.Code == "53300" || reply.Code == "25P03"),
		!replied && (connecting || cut || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)):
		return unreachable(err)
	case connecting, replied && reply.Code == "42501":
		return recap.Errorf(recap.Unavailable, "the database refuses this user").
			Fix("check the user, password and name in --database; the database must exist, and the user should own it").Wrap(err)
	}
	return err
}

func unreachable(cause error) error {
	return recap.Errorf(recap.Unavailable, "the database cannot be reached").
		Fix("check that PostgreSQL is running at the address in --database").Wrap(fmt.Errorf("%w: %w", ErrUnreachable, cause))
}
