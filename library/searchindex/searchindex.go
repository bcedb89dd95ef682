// Package searchindex is a library's index, embedded or in Qdrant, kept true to its catalog. The catalog records
// where the index is, and no other is ever searched or written, so none can be served that has fallen behind.
package searchindex

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/embedded"
	"github.com/recap/recap/index/qdrant"
	"github.com/recap/recap/ingest"
)

// Index is an index.Store. While it cannot be used, its methods return a recap.Unavailable that says why.
type Index struct {
	catalog *catalog.Catalog
	dir     string // the data folder; empty for a catalog that many machines share
	copyID  string // the catalog's Identity

	mu     sync.RWMutex    // held for reading by each call
	client *qdrant.Client  // nil unless an address was given
	file   *embedded.Store // nil unless the index is embedded, and whole

	checking   *semaphore.Weighted
	checked    atomic.Pointer[check]       // nil when the next call must check
	damage     atomic.Pointer[recap.Error] // why the file refused its last write or could not be filled, if so
	rebuilding sync.Mutex
}

// Open opens the index of a catalog, whose folder is dir. It does not call Qdrant, and it succeeds even if the index
// is not where server says, so that what needs no index still works. Unless refilling is nil, it is called
// before an embedded index is filled again with videos.
func Open(ctx context.Context, from *catalog.Catalog, dir string, server qdrant.Config, refilling func()) (_ *Index, err error) {
	x := &Index{catalog: from, dir: dir, checking: semaphore.NewWeighted(1)}
	if x.copyID, err = from.Identity(ctx); err != nil {
		return nil, err
	}
	if server.URL != "" {
		if x.client, err = qdrant.New(server); err != nil {
			return nil, err
		}
	}
	place, err := x.adopt(ctx)
	if err == nil && place.Name == "" && x.client == nil {
		if x.file, err = x.openFile(ctx, refilling); err != nil && recap.AsError(err).Code == recap.NoSpace {
			return x, nil // so that videos can be removed
		}
	}
	if err != nil {
		return nil, errors.Join(err, x.Close())
	}
	return x, nil
}

// adopt returns the index's place. A library that has nothing in an index takes the one that it was opened with.
func (x *Index) adopt(ctx context.Context) (catalog.IndexPlace, error) {
	place, err := x.catalog.IndexPlace(ctx)
	if err != nil || (place.Name == "" && x.client == nil) {
		return place, err
	}
	free := func(rows catalog.Rows) (bool, error) {
		blank, err := rows.Blank(ctx)
		return blank || (x.dir == "" && place.Name == ""), err
	}
	if free, err := free(x.catalog.Rows); !free || err != nil {
		return place, err
	}
	err = x.catalog.Write(ctx, func(tx catalog.Tx) (err error) {
		if place, err = tx.IndexPlace(ctx); err != nil {
			return err
		}
		if free, err := free(tx.Rows); !free || err != nil {
			return err
		}
		place.Library, place.Made = cmp.Or(place.Library, catalog.NewID()), false
		switch {
		case x.client == nil:
			place.Name, place.URL = "", ""
		case !x.owns(place):
			place.Name, place.URL = x.prefix(place)+"first", x.client.URL()
		}
		return cmp.Or(x.removeFile(), tx.PutIndexPlace(ctx, place), noteChanges(ctx, tx, nil))
	})
	return place, err
}

// prefix begins the names of the library's collections. A copy of the library has another, so that it
// leaves the original's alone.
func (x *Index) prefix(place catalog.IndexPlace) string {
	sum := sha256.Sum256([]byte(place.Library + x.copyID))
	return fmt.Sprintf("recap-%x-", sum[:8])
}

func (x *Index) owns(place catalog.IndexPlace) bool {
	return strings.HasPrefix(place.Name, x.prefix(place))
}

const fileName = "index.db"

// openFile leaves no file if the disk is full, since that room may be what a removal needs.
func (x *Index) openFile(ctx context.Context, refilling func()) (*embedded.Store, error) {
	refill := func(ctx context.Context, store index.Store) error {
		blank, err := x.catalog.Blank(ctx)
		if blank || err != nil {
			return err
		}
		if refilling != nil {
			refilling()
		}
		return ingest.Refill(ctx, x.catalog, store)
	}
	file, err := embedded.Open(ctx, filepath.Join(x.dir, fileName), refill)
	if err != nil && recap.AsError(err).Code == recap.NoSpace && x.removeFile() == nil {
		x.damage.Store(recap.Errorf(recap.Unavailable, "the disk is too full for the search index").
			Fix("free some space or remove videos, and run recap reindex").Wrap(errNoFile))
	}
	return file, err
}

// removeFile deletes the embedded index, which must be closed, with what lies beside it.
func (x *Index) removeFile() error {
	if x.dir == "" {
		return nil
	}
	entries, err := os.ReadDir(x.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), fileName) {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(x.dir, entry.Name())))
		}
	}
	return err
}

// Close closes the index.
func (x *Index) Close() error { return x.use(nil, nil) }

// use changes the index's parts once no call is under way, and closes those that it had.
func (x *Index) use(client *qdrant.Client, file *embedded.Store) (err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.client != nil {
		err = x.client.Close()
	}
	if x.file != nil {
		err = errors.Join(err, x.file.Close())
	}
	x.client, x.file = client, file
	x.checked.Store(nil)
	x.damage.Store(nil)
	return err
}

var (
	errRebuilding = errors.New("its file is not whole")
	errNoFile     = errors.New("it has no file")
)

// locate returns the store that is the library's index. The caller holds mu.
func (x *Index) locate(ctx context.Context) (index.Store, catalog.IndexPlace, error) {
	if x.file != nil {
		return x.file, catalog.IndexPlace{}, nil
	}
	place, err := x.catalog.IndexPlace(ctx) // another process may have rebuilt it
	unavailable := func(message string) *recap.Error { return recap.Errorf(recap.Unavailable, "%s", message) }
	switch damage := x.damage.Load(); {
	case err != nil:
	case place.Name == "" && damage != nil:
		err = damage
	case place.Name == "" && x.client == nil:
		err = unavailable("the search index is being rebuilt").Fix("wait, or if that has failed run recap reindex again").Wrap(errRebuilding)
	case place.Name == "":
		err = unavailable("this library's search index is embedded, not in Qdrant").Fix("leave out --qdrant, or move it with recap reindex --qdrant URL")
	case x.client == nil:
		err = unavailable("this library's search index is in Qdrant").Fix("give --qdrant, or make it embedded again with recap reindex").
			Wrap(errors.New("at " + place.URL))
	case !x.owns(place):
		err = unavailable("this library was copied, moved or restored, and its index in Qdrant belongs to the one that it came from").
			Fix("build its own with recap reindex")
	default:
		return x.client.Store(place.Name), place, nil
	}
	return nil, place, err
}

// with calls do with the index, once that is known to agree with the catalog.
func (x *Index) with(ctx context.Context, do func(index.Store) error) (err error) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for tried := ""; ; {
		store, place, failure := x.locate(ctx)
		if failure != nil || (err != nil && place.Name == tried) {
			return cmp.Or(failure, err)
		}
		if err = x.check(ctx, store, place); err == nil {
			err = do(store)
		}
		if isUnavailable(err) {
			x.checked.Store(nil)
		}
		if !errors.Is(err, qdrant.ErrMissing) { // which it is after another process's rebuild
			return err
		}
		tried = place.Name
	}
}

func isUnavailable(err error) bool { return err != nil && recap.AsError(err).Code == recap.Unavailable }

// Check returns why the index cannot be used, and whether waiting may mend that. A Qdrant that has never answered is
// more likely to be wrongly named than down.
func (x *Index) Check(ctx context.Context) (passing bool, err error) {
	if damage := x.damage.Load(); damage != nil {
		return false, damage
	}
	err = x.with(ctx, func(index.Store) error { return nil })
	if errors.Is(err, qdrant.ErrDown) {
		place, failure := x.catalog.IndexPlace(ctx)
		return place.Made, cmp.Or(failure, err)
	}
	return errors.Is(err, errRebuilding), err
}

// Batch implements index.Batcher.
func (x *Index) Batch(ctx context.Context, lookups []index.Lookup) (found [][]index.Match, err error) {
	err = x.with(ctx, func(store index.Store) (err error) {
		found, err = index.Batch(ctx, store, lookups)
		return err
	})
	return found, err
}

// Nearest implements index.Store.
func (x *Index) Nearest(ctx context.Context, model string, vector []float32, filter index.Filter, limit int) ([]index.Match, error) {
	found, err := x.Batch(ctx, []index.Lookup{{Model: model, Vector: vector, Filter: filter, Limit: limit}})
	return slices.Concat(found...), err
}

// Containing implements index.Store.
func (x *Index) Containing(ctx context.Context, terms []string, filter index.Filter, limit int) ([]index.Match, error) {
	found, err := x.Batch(ctx, []index.Lookup{{Terms: terms, Filter: filter, Limit: limit}})
	return slices.Concat(found...), err
}

// Upsert implements index.Store, for the points of one video.
func (x *Index) Upsert(ctx context.Context, points []index.Point) error {
	if len(points) == 0 {
		return nil
	}
	return x.write(ctx, points[0].Video, func(store index.Store) error { return store.Upsert(ctx, points) })
}

// Expire implements index.Store.
func (x *Index) Expire(ctx context.Context, video string, level recap.Level, within recap.Span) error {
	return x.write(ctx, video, func(store index.Store) error { return store.Expire(ctx, video, level, within) })
}

// write lets a stream go on without the index, since a camera does not wait. Its points are written later.
func (x *Index) write(ctx context.Context, video string, do func(index.Store) error) error {
	err := x.with(ctx, func(store index.Store) error {
		err := do(store)
		var damage *recap.Error
		if x.file != nil && isUnavailable(err) {
			damage = recap.AsError(err)
		}
		x.damage.Store(damage)
		return err
	})
	if isUnavailable(err) {
		if record, found, _ := x.catalog.Record(ctx, video); found && record.IsStream() {
			return x.postpone(ctx, video)
		}
	}
	return err
}

func (x *Index) postpone(ctx context.Context, video string) error {
	defer x.checked.Store(nil)
	return x.catalog.Write(ctx, func(tx catalog.Tx) error { return tx.NoteUnindexed(ctx, video) })
}

// Delete implements index.Store, where keep is the video's serving edition. Ingestion calls it after each change of
// editions, so this is also where a finished video's points in Qdrant are counted and sealed.
func (x *Index) Delete(ctx context.Context, video, keep string) error {
	err := x.with(ctx, func(store index.Store) error {
		if _, ok := store.(qdrant.Store); ok {
			return x.settle(ctx, store, video, false)
		}
		return store.Delete(ctx, video, keep)
	})
	if errors.Is(err, errNoFile) { // the next is filled from the catalog
		return nil
	}
	if !isUnavailable(err) {
		return err
	}
	if err := x.postpone(ctx, video); err != nil {
		return err
	}
	if keep == "" {
		cause := *recap.AsError(err)
		cause.Message = "the video is removed, but its points stay in the index until that is next used: " + cause.Message
		return &cause
	}
	return err
}
