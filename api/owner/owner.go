// Package owner lets many processes use one data folder. The one that holds the folder's lock opens the library and
// serves its API on a private socket; the others call it there, and one of them takes over when it exits.
//
// A cluster's library needs no owner, so there each process has locks and a socket of its own.
package owner

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/recap/recap"
	"github.com/recap/recap/api"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/internal/wait"
	"github.com/recap/recap/library"
)

const (
	retryInterval = 20 * time.Millisecond
	lockName      = "owner.lock"
)

// Folder is one process's hold on a data folder. It is safe for concurrent use.
type Folder struct {
	config  library.Config
	run     string // the private folder of locks and the socket
	lock    *flock.Flock
	serving *flock.Flock

	mu      sync.Mutex
	closed  bool
	library *library.Library // nil unless this process is the owner
	stop    func() error     // ends the socket's server
}

// New returns a hold on a data folder, which is created when it is first needed.
func New(config library.Config) *Folder {
	run := filepath.Join(config.Dir, "run")
	if config.Shared() {
		run = filepath.Join(run, processPrefix+catalog.NewID())
		config.Cluster.Scratch = filepath.Join(run, "copies")
	}
	return &Folder{
		config: config, run: run,
		lock: flock.New(filepath.Join(run, lockName)), serving: flock.New(filepath.Join(run, "serve.lock")),
	}
}

func (f *Folder) tryLock(lock *flock.Flock) (locked bool, err error) {
	if err = os.MkdirAll(f.run, 0o700); err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return false, unusable(f.config.Dir, err)
	}
	return locked, nil
}

// Dial connects to the owner's API, first making this process the owner if there is none.
func (f *Folder) Dial(ctx context.Context) (net.Conn, error) {
	for {
		if _, err := f.tryOwn(ctx); err != nil {
			return nil, recap.AsError(err)
		}
		conn, err := dial(ctx, f.run)
		if err == nil {
			return conn, nil
		}
		if !isBetweenOwners(err) {
			return nil, unusable(f.config.Dir, err)
		}
		if err := wait.For(ctx, retryInterval); err != nil {
			return nil, err
		}
	}
}

// Observe connects to the owner's API if there is an owner. It neither waits for one nor becomes one.
func (f *Folder) Observe(ctx context.Context) (net.Conn, error) {
	conn, err := dial(ctx, f.run)
	if err != nil {
		return nil, recap.Errorf(recap.Unavailable, "no process has the library open").Wrap(err)
	}
	return conn, nil
}

// Reserve claims the folder for a server until Close. It fails if another server has.
func (f *Folder) Reserve() error {
	only, err := f.tryLock(f.serving)
	if err == nil && !only && !f.Served() { // another process was only asking
		only, err = f.tryLock(f.serving)
	}
	if err != nil {
		return err
	}
	if !only {
		return recap.Errorf(recap.Unavailable, "another recap serve is using %s", f.config.Dir).
			Fix("stop it, or give this one its own folder with --data")
	}
	return nil
}

// Served reports whether a server has reserved the folder or, in a cluster, whether a server or a worker is running.
func (f *Folder) Served() bool {
	if f.config.Shared() {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.library != nil && f.library.Relieved()
	}
	probe := flock.New(f.serving.Path())
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// Own makes this process the owner until Close. If another is, it calls waiting once and waits for that one to exit.
func (f *Folder) Own(ctx context.Context, waiting func()) (*library.Library, error) {
	waiting = sync.OnceFunc(waiting)
	for {
		if lib, err := f.tryOwn(ctx); lib != nil || err != nil {
			return lib, err
		}
		waiting()
		if err := wait.For(ctx, retryInterval); err != nil {
			return nil, err
		}
	}
}

// tryOwn returns the library if this process is the owner or can become it, and nil if another is.
func (f *Folder) tryOwn(ctx context.Context) (*library.Library, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, net.ErrClosed
	}
	if f.library != nil {
		return f.library, nil
	}
	locked, err := f.tryLock(f.lock)
	if !locked {
		return nil, err
	}
	if err := f.open(context.WithoutCancel(ctx)); err != nil {
		return nil, errors.Join(err, f.lock.Unlock())
	}
	return f.library, nil
}

func (f *Folder) open(ctx context.Context) error {
	removeDead(f.config.Dir)
	lib, err := library.Open(ctx, f.config)
	if err != nil {
		return err
	}
	listener, err := listen(f.run)
	if err != nil {
		return errors.Join(unusable(f.config.Dir, err), lib.Close())
	}
	handler := api.NewHandler(lib, api.Config{Private: true, Log: f.config.Log})
	ctx, cancel := context.WithCancel(ctx)
	served := make(chan error, 1)
	// Callers get no grace: they repeat their requests to the next owner.
	go func() { served <- api.Serve(ctx, listener, handler, 0, f.config.Log) }()
	f.library, f.stop = lib, func() error { cancel(); return <-served }
	return nil
}

// Close gives up the folder.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var err error
	if f.library != nil && !f.closed {
		err = errors.Join(f.stop(), f.library.Close(), os.RemoveAll(filepath.Join(f.run, socketName)))
	}
	if f.closed = true; f.config.Shared() {
		err = errors.Join(err, os.RemoveAll(f.run))
	}
	return errors.Join(err, f.lock.Unlock(), f.serving.Unlock())
}

func unusable(dir string, err error) error {
	if known := recap.AsError(err); known.Code == recap.NoSpace {
		return known
	}
	return recap.Errorf(recap.Unavailable, "cannot use %s as the data folder", dir).
		Fix("choose a folder of your own on a local disk with --data").Wrap(err)
}
