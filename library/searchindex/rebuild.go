package searchindex

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/qdrant"
)

// Rebuilt describes a new index.
type Rebuilt struct {
	Videos     int      `json:"videos"`
	Qdrant     string   `json:"qdrant,omitempty"`     // the server's address; empty is the embedded index
	Collection string   `json:"collection,omitempty"` // its name there
	Warnings   []string `json:"warnings,omitempty"`
}

// Rebuild makes a new index from the catalog, and deletes the old one. It is made on server or, if that has no URL,
// where the Index was opened. interrupt must end every task that has written points and not yet committed their rows.
func (x *Index) Rebuild(ctx context.Context, server qdrant.Config, interrupt func()) (Rebuilt, error) {
	if !x.rebuilding.TryLock() {
		return Rebuilt{}, recap.Errorf(recap.Busy, "the search index is being rebuilt already").Fix("wait for that to end")
	}
	defer x.rebuilding.Unlock()
	old, err := x.catalog.IndexPlace(ctx)
	if err != nil {
		return Rebuilt{}, err
	}
	videos, err := x.catalog.Records(ctx)
	if err != nil {
		return Rebuilt{}, err
	}
	if server.URL == "" && x.client == nil { // the old file is gone at once, so this must not stop when its caller leaves
		if err := x.rebuildFile(context.WithoutCancel(ctx), old, interrupt); err != nil {
			return Rebuilt{}, err
		}
		return Rebuilt{Videos: len(videos), Warnings: x.dropElsewhere(ctx, old)}, nil
	}
	client := x.client
	if server.URL != "" {
		if client, err = qdrant.New(server); err != nil {
			return Rebuilt{}, err
		}
	}
	return x.rebuildOn(ctx, client, old, videos)
}

// rebuildFile is safe from a kill: the catalog names the file only once it is whole, and Open fills one that is not.
func (x *Index) rebuildFile(ctx context.Context, old catalog.IndexPlace, interrupt func()) error {
	if err := cmp.Or(x.use(nil, nil), x.removeFile()); err != nil {
		return err
	}
	interrupt()
	file, err := x.openFile(ctx, nil)
	if err != nil {
		return err
	}
	err = x.catalog.Write(ctx, func(tx catalog.Tx) error { return tx.PutIndexPlace(ctx, catalog.IndexPlace{Library: old.Library}) })
	if err != nil {
		return errors.Join(err, file.Close())
	}
	return x.use(nil, file)
}

// rebuildOn fills a new collection while the old index serves, and then has the catalog name it.
func (x *Index) rebuildOn(ctx context.Context, client *qdrant.Client, old catalog.IndexPlace, videos []catalog.Record) (Rebuilt, error) {
	place, earlier, err := x.build(ctx, client, old, videos)
	if client != x.client {
		if err != nil {
			return Rebuilt{}, errors.Join(err, client.Close())
		}
		err = x.use(client, nil)
	}
	if err != nil {
		return Rebuilt{}, err
	}
	result := Rebuilt{Videos: len(videos), Qdrant: place.URL, Collection: place.Name}
	if !slices.Contains(earlier, old.Name) && (old.URL != place.URL || !x.owns(old)) {
		result.Warnings = x.dropElsewhere(ctx, old)
	}
	for _, name := range earlier {
		err = cmp.Or(err, client.Store(name).Drop(ctx))
	}
	return result, cmp.Or(err, x.removeFile(), x.with(ctx, func(index.Store) error { return nil }))
}

// build also returns the collections that the library had on the server before, such as those of killed rebuilds.
func (x *Index) build(ctx context.Context, client *qdrant.Client, old catalog.IndexPlace, videos []catalog.Record) (place catalog.IndexPlace, earlier []string, err error) {
	if _, err := client.Version(ctx); err != nil {
		return place, nil, err
	}
	if old.Library == "" { // so only in a folder that has always had the embedded index
		old.Library = catalog.NewID()
		if err := x.catalog.Write(ctx, func(tx catalog.Tx) error { return tx.PutIndexPlace(ctx, old) }); err != nil {
			return place, nil, err
		}
	}
	if earlier, err = client.Collections(ctx, x.prefix(old)); err != nil {
		return place, nil, err
	}
	place = catalog.IndexPlace{Library: old.Library, Name: x.prefix(old) + catalog.NewID(), URL: client.URL(), Made: true}
	store := client.Store(place.Name)
	if err := store.Create(ctx); err != nil {
		return place, nil, err
	}
	if err := each(ctx, videos, func(ctx context.Context, video catalog.Record) error { return x.settle(ctx, store, video.ID, false) }); err != nil {
		return place, nil, err
	}
	return place, earlier, x.catalog.Write(ctx, func(tx catalog.Tx) error {
		now, err := tx.IndexPlace(ctx)
		if err == nil && now.Name != old.Name {
			err = recap.Errorf(recap.Busy, "another recap reindex finished first")
		}
		return cmp.Or(err, tx.PutIndexPlace(ctx, place), noteChanges(ctx, tx, videos))
	})
}

// noteChanges notes each video that may have other points now than a new collection was given for the records filled.
func noteChanges(ctx context.Context, tx catalog.Tx, filled []catalog.Record) error {
	stale := map[string]catalog.Record{}
	for _, video := range filled {
		stale[video.ID] = video
	}
	videos, err := tx.Records(ctx)
	for _, video := range videos {
		if isWhole(video) && sameEditions(stale[video.ID], video) {
			delete(stale, video.ID)
		} else {
			stale[video.ID] = video
		}
	}
	for id := range stale {
		err = cmp.Or(err, tx.NoteUnindexed(ctx, id))
	}
	return err
}

// dropElsewhere deletes a collection on a server that the library has left, and returns a warning if it cannot.
// A key goes only to the address that it came with, so none is sent.
func (x *Index) dropElsewhere(ctx context.Context, old catalog.IndexPlace) (warnings []string) {
	if !old.Made {
		return nil
	}
	left := "the collection " + old.Name + " is left in Qdrant at " + old.URL
	if !x.owns(old) {
		return []string{left + " for the folder that this library came from; delete it if that is gone"}
	}
	client, err := qdrant.New(qdrant.Config{URL: old.URL})
	if err == nil {
		err = errors.Join(client.Store(old.Name).Drop(ctx), client.Close())
	}
	if err != nil {
		return []string{left + ", which is down or needs a key; delete it there"}
	}
	return nil
}
