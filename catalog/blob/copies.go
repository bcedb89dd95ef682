package blob

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// A copy that is not in use is kept for a while, since a player or the next task may want it. Only a few are.
	linger   = time.Minute
	mostIdle = 2
)

// copies are the local files of a remote store, for programs that cannot read it.
type copies struct {
	disk    *Disk
	writing sync.WaitGroup
	mu      sync.Mutex
	files   map[string]*local // by key
	idle    []*local          // the longest unused first
}

type local struct {
	key, name string // the name is its own, so that a copy which is being dropped never meets the next
	users     int
	expiry    *time.Timer
	cancel    context.CancelFunc
	written   chan struct{}
	err       error
}

// get returns the path of a key's copy, which lasts until ctx ends. Callers share one download, which outlives any of them.
func (c *copies) get(ctx context.Context, key string, open func(context.Context) (File, error)) (string, error) {
	download, cancel := context.WithCancel(context.WithoutCancel(ctx))
	file, isNew := c.use(ctx, key, cancel)
	if !isNew {
		cancel()
		return c.await(ctx, file)
	}
	c.writing.Go(func() {
		content, err := open(download)
		if err == nil {
			defer content.Close()
			err = c.disk.Put(download, file.name, content)
		}
		c.finish(file, err)
	})
	return c.await(ctx, file)
}

// add is get for a key that has no copy, and content that only the caller may read.
func (c *copies) add(ctx context.Context, key string, content io.Reader) (string, error) {
	file, isNew := c.use(ctx, key, func() {})
	if !isNew {
		return "", errors.New("the file is being read and written at once")
	}
	c.finish(file, c.disk.Put(ctx, file.name, content))
	return c.await(context.WithoutCancel(ctx), file)
}

func (c *copies) use(ctx context.Context, key string, cancel context.CancelFunc) (_ *local, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	file, known := c.files[key]
	if !known {
		file = &local{key: key, name: path.Join(rand.Text(), path.Base(key)), cancel: cancel, written: make(chan struct{})}
		c.files[key] = file
	}
	file.users++
	c.wake(file)
	context.AfterFunc(ctx, func() { c.release(file) })
	return file, !known
}

func (c *copies) finish(file *local, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if file.err = err; err != nil || c.files[file.key] != file {
		c.remove(file)
	}
	close(file.written)
}

func (c *copies) await(ctx context.Context, file *local) (string, error) {
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-file.written:
	}
	if file.err != nil {
		return "", file.err
	}
	return c.disk.Path(ctx, file.name)
}

func (c *copies) release(file *local) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if file.users--; file.users > 0 || c.files[file.key] != file {
		return
	}
	if c.idle = append(c.idle, file); len(c.idle) > mostIdle {
		c.remove(c.idle[0])
	}
	file.expiry = time.AfterFunc(linger, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if file.users == 0 {
			c.remove(file)
		}
	})
}

// wake takes a copy off the idle list. The caller holds mu.
func (c *copies) wake(file *local) {
	if i := slices.Index(c.idle, file); i >= 0 {
		c.idle = slices.Delete(c.idle, i, i+1)
		file.expiry.Stop()
	}
}

// remove deletes a copy, and ends its download. The caller holds mu.
func (c *copies) remove(file *local) {
	if c.files[file.key] == file {
		delete(c.files, file.key)
	}
	c.wake(file)
	file.cancel()
	_ = c.disk.Delete(context.Background(), path.Dir(file.name)) // what is left goes with the folder
}

// drop deletes the copies of a key and of those inside it, or all of them if it is empty.
func (c *copies) drop(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for other, file := range c.files {
		if key == "" || strings.HasPrefix(other+"/", key+"/") {
			c.remove(file)
		}
	}
}

func (c *copies) close() error {
	c.drop("")
	c.writing.Wait()
	return errors.Join(os.RemoveAll(c.disk.root.Name()), c.disk.Close())
}
