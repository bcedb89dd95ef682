package library

import (
	"cmp"
	"context"
	"os"
	"syscall"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/blob"
)

// Original is the open file that a video was made from. It must be closed.
type Original struct {
	blob.File
	Video  recap.Video
	Hash   string // of its content
	record catalog.Record
}

// Original opens a video's file. The error is NotFound if the file has moved, or if another has taken its place.
func (l *Library) Original(ctx context.Context, collection, idOrName string) (Original, error) {
	video, err := l.Get(ctx, collection, idOrName)
	if err != nil {
		return Original{}, err
	}
	if video.Stream {
		return Original{}, recap.Errorf(recap.NotFound, "%q is a stream, and is not recorded", video.Name).Fix("ask for its frames")
	}
	record, found, err := l.catalog.Record(ctx, video.ID)
	if err != nil || !found {
		return Original{}, cmp.Or(err, catalog.NoSuchVideo(idOrName))
	}
	original := Original{Video: video, Hash: record.Hash, record: record}
	if l.catalog.Stores(record) {
		original.File, err = l.catalog.Blobs().Open(ctx, catalog.UploadKey(record.ID))
		return original, record.Gone(err)
	}
	original.File, err = openLocal(record)
	return original, err
}

// pathOf returns where another program can read an original until ctx ends.
func (l *Library) pathOf(ctx context.Context, original Original) (string, error) {
	if !l.catalog.Stores(original.record) {
		return original.record.Path, nil
	}
	path, err := l.catalog.Blobs().Path(ctx, catalog.UploadKey(original.Video.ID))
	return path, original.record.Gone(err)
}

// openLocal judges by size and time stamp, since hashing for each of a player's requests would take too long.
func openLocal(record catalog.Record) (blob.File, error) {
	file, err := os.OpenFile(record.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe in its place must not block
	if err != nil {
		return nil, recap.Errorf(recap.NotFound, "the original of %q has been moved or deleted, or cannot be read", record.Name).
			Fix("add it again from where it is now").Wrap(err)
	}
	if info, err := file.Stat(); err != nil || info.Size() != record.Size || info.ModTime().UnixNano() != record.Modified {
		file.Close()
		return nil, recap.Errorf(recap.NotFound, "the original of %q has changed since it was added", record.Name).Fix("add the file again")
	}
	return file, nil
}
