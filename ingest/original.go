package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/media"
)

// stat describes the file at path, apart from its hash.
func stat(path string) (catalog.Original, error) {
	info, err := os.Stat(path)
	if err != nil {
		return catalog.Original{}, err
	}
	return catalog.Original{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}

func hashFile(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.CopyBuffer(hash, cancellable{ctx, file}, make([]byte, 1<<20))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// cancellable is a reader that fails once its context has ended.
type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(buffer []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(buffer)
}

// untouched reports whether a video's original is where the library reads it.
func (p *Pipeline) untouched(ctx context.Context, video catalog.Record) bool {
	if !p.catalog.Stores(video) {
		return inPlace(video.Original)
	}
	file, err := p.catalog.Blobs().Open(ctx, catalog.UploadKey(video.ID))
	return err == nil && file.Close() == nil
}

// inPlace reports whether a file is at its path on this machine, with the size and time stamp that it had.
func inPlace(file catalog.Original) bool {
	now, err := stat(file.Path)
	return err == nil && now.Size == file.Size && now.Modified == file.Modified
}

func changedWhileRead(name string) error {
	return recap.Errorf(recap.Unreadable, "%q changed while it was being read", name).Fix("add it again once it is fully written")
}

// locate returns the path of a video's original, or an error if that is gone or holds other content.
func (p *Pipeline) locate(ctx context.Context, video catalog.Record) (string, error) {
	if video.IsStream() {
		return "", recap.Errorf(recap.Invalid, "%s is a stream, so there is no original to read again", video.Name).
			Fix("redo only clip, segment, summary or embed")
	}
	if p.catalog.Stores(video) {
		path, err := p.catalog.Blobs().Path(ctx, catalog.UploadKey(video.ID))
		return path, video.Gone(err)
	}
	return locateFile(ctx, video)
}

// locateFile is locate for an original that is read at its path.
func locateFile(ctx context.Context, video catalog.Record) (string, error) {
	now, err := stat(video.Path)
	if err == nil && now.Size == video.Size {
		if now.Hash = video.Hash; now.Modified != video.Modified {
			now.Hash, err = hashFile(ctx, video.Path)
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", recap.Errorf(recap.NotFound, "%q is no longer at %s", video.Name, video.Path).Fix("add it again from where it is now").Wrap(err)
	case now.Hash != video.Hash:
		return "", recap.Errorf(recap.Unreadable, "%s has changed since it was added", video.Path).Fix("remove the video %s and add the file again", video.ID)
	}
	return video.Path, nil
}

// decode probes the job's original and calls read. That the original changed meanwhile outweighs read's own error.
func (j *job) decode(ctx context.Context, read func(media.File) error) error {
	path, err := j.locate(ctx, j.video)
	if err != nil {
		return err
	}
	file, readErr := media.Probe(ctx, path)
	if readErr == nil {
		readErr = read(file)
	}
	now, err := j.load(ctx, j.catalog.Rows, j.args) // it may have been moved, and added from its new place
	if err != nil {
		return err
	}
	if _, err := j.locate(ctx, now.video); err != nil {
		return err
	}
	return renamed(readErr, path, j.video)
}

// renamed makes an error about a stored upload speak of the name that it came with.
func renamed(err error, path string, video catalog.Record) error {
	known, ok := errors.AsType[*recap.Error](err)
	if !ok || path == video.Path {
		return err
	}
	names := strings.NewReplacer(path, video.Name, strconv.Quote(filepath.Base(path)), strconv.Quote(video.Name))
	return &recap.Error{Code: known.Code, Message: names.Replace(known.Message), Hint: names.Replace(known.Hint), Err: known.Err}
}
