package searchindex

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/qdrant"
	"github.com/recap/recap/ingest"
)

const (
	// checkEvery is how long a check holds, unless it took more than a hundredth of that.
	checkEvery = time.Minute
	// settlers is how many videos are written at once.
	settlers = 4
)

// check says until when an index is taken to agree with the catalog.
type check struct {
	name  string
	until time.Time
}

// check mends what a store has missed. It runs before the first call, after a failure, and from time to time, since
// either Qdrant or the catalog may have been restored from a backup.
func (x *Index) check(ctx context.Context, store index.Store, place catalog.IndexPlace) error {
	holds := func() bool {
		last := x.checked.Load()
		return last != nil && last.name == place.Name && time.Now().Before(last.until)
	}
	if holds() {
		return nil
	}
	if err := x.checking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer x.checking.Release(1)
	if holds() {
		return nil
	}
	began := time.Now()
	var differing []string
	if remote, ok := store.(qdrant.Store); ok {
		var err error
		if differing, err = x.compare(ctx, remote, place); err != nil {
			return err
		}
	}
	lasts := max(checkEvery, 100*time.Since(began))
	if err := x.catchUp(ctx, store, differing); err != nil {
		return err
	}
	x.checked.Store(&check{place.Name, time.Now().Add(lasts)})
	return nil
}

// compare returns the videos whose seals are not what the catalog says.
func (x *Index) compare(ctx context.Context, store qdrant.Store, place catalog.IndexPlace) ([]string, error) {
	_, err := x.client.Version(ctx)
	if err == nil && !place.Made {
		err = x.create(ctx, store, place)
	}
	if err != nil {
		return nil, err
	}
	videos, err := x.catalog.Records(ctx)
	if err != nil {
		return nil, err
	}
	seals, err := store.Seals(ctx)
	var differing []string
	for _, video := range videos {
		if isWhole(video) && seals[video.ID] != video.Serving {
			differing = append(differing, video.ID)
		}
		delete(seals, video.ID)
	}
	return slices.AppendSeq(differing, maps.Keys(seals)), err
}

func (x *Index) create(ctx context.Context, store qdrant.Store, place catalog.IndexPlace) error {
	if err := store.Create(ctx); err != nil {
		return err
	}
	return x.catalog.Write(ctx, func(tx catalog.Tx) error {
		if now, err := tx.IndexPlace(ctx); err != nil || now != place {
			return err
		}
		place.URL, place.Made = x.client.URL(), true
		return tx.PutIndexPlace(ctx, place)
	})
}

func isWhole(video catalog.Record) bool { return video.Serving != video.Building }

// catchUp settles some videos, and those that the catalog has notes of.
func (x *Index) catchUp(ctx context.Context, store index.Store, videos []string) error {
	notes, err := x.catalog.Unindexed(ctx)
	if err != nil {
		return err
	}
	err = each(ctx, notes, func(ctx context.Context, note catalog.Unindexed) error {
		if err := x.settle(ctx, store, note.Video, true); err != nil {
			return err
		}
		return x.catalog.Write(ctx, func(tx catalog.Tx) error { return tx.ClearUnindexed(ctx, note) })
	})
	if err != nil {
		return err
	}
	return each(ctx, videos, func(ctx context.Context, video string) error { return x.settle(ctx, store, video, false) })
}

func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(settlers)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}

// settle makes a store hold what the catalog has of a video. It takes no lock, so it begins again if the video's
// editions change meanwhile. A stream that missed writes is written afresh, since its points also shrink and expire.
func (x *Index) settle(ctx context.Context, store index.Store, id string, missed bool) error {
	video, _, err := x.catalog.Record(ctx, id)
	for err == nil {
		keep := video.Serving
		if missed && video.IsStream() {
			keep = ""
		}
		failure := store.Delete(ctx, id, keep)
		if failure == nil && video.Serving != "" {
			failure = x.fill(ctx, store, video)
		}
		before := video
		if video, _, err = x.catalog.Record(ctx, id); err == nil && sameEditions(before, video) {
			return failure
		}
	}
	return err
}

func sameEditions(a, b catalog.Record) bool {
	return a.Serving == b.Serving && a.Building == b.Building
}

// fill writes a video's points. Those of a whole one in Qdrant are counted, written only if that differs, and sealed.
func (x *Index) fill(ctx context.Context, store index.Store, video catalog.Record) error {
	write := func() error {
		return ingest.EachPoints(ctx, x.catalog, video, func(points []index.Point) error { return store.Upsert(ctx, points) })
	}
	remote, ok := store.(qdrant.Store)
	if !ok || !isWhole(video) {
		return write()
	}
	distinct := map[recap.Caption]bool{}
	err := ingest.EachPoints(ctx, x.catalog, video, func(points []index.Point) error {
		for _, point := range points {
			distinct[point.Caption] = true
		}
		return nil
	})
	// A task that ran twice may have left points that were never committed. They go only if adding is not enough.
	mends := []func() error{write, func() error { return cmp.Or(store.Delete(ctx, video.ID, ""), write()) }}
	for i := 0; err == nil; i++ {
		var count int
		switch count, err = remote.Count(ctx, video.Serving); {
		case err != nil:
		case count == len(distinct):
			return remote.Seal(ctx, video.ID, video.Serving)
		case i < len(mends):
			err = mends[i]()
		default:
			err = recap.Errorf(recap.Unavailable, "Qdrant has %d points of a video that has %d", count, len(distinct)).
				Fix("see its log, then run recap reindex")
		}
	}
	return err
}
