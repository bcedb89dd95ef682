package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
)

// Transferred is what became of a video of another library.
type Transferred struct {
	ID         string `json:"id"`
	Collection string `json:"collection"`
	Name       string `json:"name"`
	Copied     bool   `json:"copied"` // false if the collection had its content already
	Warning    string `json:"warning,omitempty"`
}

// Transfer copies a video of a library on this machine, which nothing else may be writing to. It appears whole or not
// at all, under the same id, and its unfinished work goes on.
func (p *Pipeline) Transfer(ctx context.Context, from *catalog.Catalog, video catalog.Record) (Transferred, error) {
	result := Transferred{ID: video.ID, Collection: video.Collection, Name: video.Name}
	ctx, unlock, err := p.lock(ctx, video)
	if err != nil {
		return result, err
	}
	defer unlock()
	if known, found, err := p.catalog.ByHash(ctx, video.Collection, video.Hash); err != nil || found {
		result.ID = known.ID
		return result, err
	}
	err = p.arrive(ctx, video.ID, func(ctx context.Context) error {
		if result.Warning, err = p.transferOriginal(ctx, video); err != nil {
			return err
		}
		return p.transfer(ctx, from, video)
	})
	if result.Copied = err == nil; result.Copied {
		p.tidy(ctx, video.ID)
	}
	return result, err
}

// transferOriginal stores a file that the other library only refers to. Its captions are worth having without it.
func (p *Pipeline) transferOriginal(ctx context.Context, video catalog.Record) (warning string, err error) {
	if video.Path == "" {
		return "", nil
	}
	path, err := locateFile(ctx, video)
	if err != nil {
		return "it cannot be played or scanned again: " + shown(err), ctx.Err()
	}
	return "", p.storeFile(ctx, catalog.UploadKey(video.ID), path)
}

func (p *Pipeline) transfer(ctx context.Context, from *catalog.Catalog, video catalog.Record) error {
	if err := p.transferBlobs(ctx, from, video.ID); err != nil {
		return err
	}
	if err := EachPoints(ctx, from, video, func(points []index.Point) error { return p.index.Upsert(ctx, points) }); err != nil {
		return err
	}
	return p.writeVideo(ctx, video.ID, func(tx *change) error {
		if err := tx.Transfer(ctx, from, video); err != nil {
			return err
		}
		if video.Building == "" || video.Error != "" {
			return nil
		}
		return tx.resume(ctx, video.Building)
	})
}

// transferBlobs copies a video's files, several at a time, since frames are many and small.
func (p *Pipeline) transferBlobs(ctx context.Context, from *catalog.Catalog, video string) error {
	root, err := from.Blobs().Path(ctx, ".")
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	err = fs.WalkDir(os.DirFS(root), video, func(key string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			group.Go(func() error { return p.storeFile(ctx, key, filepath.Join(root, key)) })
		}
		if errors.Is(err, fs.ErrNotExist) { // it has none
			return nil
		}
		return cmp.Or(err, ctx.Err())
	})
	return cmp.Or(group.Wait(), err)
}
