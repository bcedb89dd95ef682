package datafile

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
)

// PartialSuffix ends the name of a folder that is being written, or whose writer was killed.
const PartialSuffix = ".recap-partial"

// WriteFolder makes a private folder, whole or not at all. It must be new or empty. Fill is given another beside it,
// which is renamed once it is on the disk. What a killed run left there is deleted first.
func WriteFolder(ctx context.Context, dir string, fill func(partial string) error) error {
	dir = filepath.Clean(dir)
	if err := vacate(dir); err != nil {
		return err
	}
	partial := dir + PartialSuffix
	if err := os.MkdirAll(partial, 0o700); err != nil {
		return CannotWrite(dir, err)
	}
	lock := flock.New(partial, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if locked, err := lock.TryLock(); err != nil {
		return CannotWrite(dir, err)
	} else if !locked {
		return recap.Errorf(recap.Busy, "another recap is writing %s", dir).Fix("wait for it, or name another folder")
	}
	err := CannotWrite(dir, empty(partial))
	if err == nil {
		err = fill(partial)
	}
	if err == nil {
		err = CannotWrite(dir, publish(ctx, partial, dir))
	}
	if err != nil {
		_ = os.RemoveAll(partial) // the next run tries again
	}
	return err
}

// vacate removes dir if it is an empty folder.
func vacate(dir string) error {
	info, err := os.Lstat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return CannotWrite(dir, err)
	case info.IsDir() && os.Remove(dir) == nil:
		return nil
	}
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 { // a mount point, a link or the current folder
		return recap.Errorf(recap.Invalid, "%s is empty, but cannot be replaced", dir).Fix("name a new folder inside it")
	}
	return recap.Errorf(recap.Invalid, "%s exists already, and is not an empty folder", dir).Fix("name a new folder")
}

func empty(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return errors.Join(err, os.Chmod(dir, 0o700))
}

func publish(ctx context.Context, partial, dir string) error {
	const atOnce = 16 // so that the file system can join them
	var syncs errgroup.Group
	syncs.SetLimit(atOnce)
	err := filepath.WalkDir(partial, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() != fs.ModeSymlink {
			syncs.Go(func() error { return flush(path) })
		}
		return errors.Join(err, ctx.Err())
	})
	if err = errors.Join(err, syncs.Wait()); err == nil {
		err = os.Rename(partial, dir)
	}
	if err != nil {
		return err
	}
	return flush(filepath.Dir(dir))
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Store writes content to a private file, making its folders, until ctx ends. It is for WriteFolder's fill, which needs
// no sync.
func Store(ctx context.Context, path string, content io.Reader) error {
	const piece = 32 << 20
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	for copied := int64(piece); err == nil && copied == piece; err = errors.Join(err, ctx.Err()) {
		copied, err = io.Copy(file, io.LimitReader(content, piece))
	}
	return errors.Join(err, file.Close())
}
