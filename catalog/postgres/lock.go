package postgres

import (
	"context"
	"errors"
	"sync"
)

// ErrHeld says that a lock is taken, by this process or another.
var ErrHeld = errors.New("the lock is held")

type fenceKey struct{}

// fence names the session that must be alive for a write to be made with ctx.
func (db *DB) fence(ctx context.Context) (name string, err error) {
	if name, ok := ctx.Value(fenceKey{}).(string); ok {
		return name, nil
	}
	err = db.use(func(_ context.Context, s *session) error { name = s.name; return nil })
	return name, err
}

// TryLock takes the lock with a name, or returns ErrHeld. Once the lock is lost with the process's connection, Write
// refuses the context that it returns. It calls letGo, which must not block, then and at each Evict.
//
// A nil DB is that of a library on one machine, where there is no other process to keep out.
func (db *DB) TryLock(ctx context.Context, name string, letGo func()) (_ context.Context, unlock func(), err error) {
	if db == nil {
		return ctx, func() {}, nil
	}
	var holder *session
	err = db.use(func(ctx context.Context, s *session) (err error) {
		var taken bool
		if s.held[name] == nil { // the server would grant it again
			err = s.QueryRow(ctx, `SELECT pg_try_advisory_lock(`+key+`)`, name).Scan(&taken)
		}
		if taken {
			holder, s.held[name] = s, letGo
		}
		return err
	})
	if err == nil && holder == nil {
		err = ErrHeld
	}
	if err != nil {
		return ctx, nil, err
	}
	if ctx.Value(fenceKey{}) == nil { // an outer lock's session is the same, or has ended
		ctx = context.WithValue(ctx, fenceKey{}, holder.name)
	}
	return ctx, sync.OnceFunc(func() { db.unlock(holder, name) }), nil
}

// unlock cannot fail, since a failure ends the session.
func (db *DB) unlock(holder *session, name string) {
	_ = db.use(func(ctx context.Context, s *session) (err error) {
		if s == holder {
			delete(s.held, name)
			_, err = s.Exec(ctx, `SELECT pg_advisory_unlock(`+key+`)`, name)
		}
		return err
	})
}

// Lock is TryLock that waits, for a holder who cannot be asked to let go.
func (db *DB) Lock(ctx context.Context, name string) (_ context.Context, unlock func(), err error) {
	for {
		fenced, unlock, err := db.TryLock(ctx, name, func() {})
		if !errors.Is(err, ErrHeld) {
			return fenced, unlock, err
		}
		if err := pause(ctx); err != nil {
			return ctx, nil, err
		}
	}
}

// Evict asks the holder of a lock, if it has one, to let go, and waits until it has.
func (db *DB) Evict(ctx context.Context, name string) error {
	for {
		_, unlock, err := db.TryLock(ctx, name, func() {})
		if err == nil {
			unlock()
		}
		if !errors.Is(err, ErrHeld) {
			return err
		}
		if _, err := db.Writer.ExecContext(ctx, `SELECT pg_notify('recap_let_go', $1)`, name); err != nil {
			return Explain(err)
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}
