package library

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/recap/recap"
	"github.com/recap/recap/ingest"
	"github.com/recap/recap/media/subtitle"
)

// File is a local file to add.
type File struct {
	Path       string
	Subtitles  string // the path of a file to use as its speech, if any
	Collection string
	Settings   recap.Settings
}

// Add queues a local file, which is never changed, and copied only to a cluster. Content that the collection has
// already is the same video, rebuilt as far as other settings require.
func (l *Library) Add(ctx context.Context, file File) (recap.Video, error) {
	request, err := l.newRequest(ctx, file.Collection, file.Settings)
	if err == nil && file.Subtitles != "" {
		request.Subtitles, err = openSubtitles(file.Subtitles)
	}
	if err != nil {
		return recap.Video{}, err
	}
	video, err := l.pipeline.Add(ctx, file.Path, request)
	if err != nil {
		return video, err
	}
	return l.work(ctx, video)
}

// Upload gathers a video and its subtitles, which may arrive in either order. It must be closed.
type Upload struct {
	library *Library
	request ingest.Request
	file    *ingest.Upload
}

// NewUpload starts an upload.
func (l *Library) NewUpload(ctx context.Context, collection string, settings recap.Settings) (*Upload, error) {
	request, err := l.newRequest(ctx, collection, settings)
	if err != nil {
		return nil, err
	}
	return &Upload{library: l, request: request}, nil
}

// File streams the video to disk. Its name is only what the video will be called.
func (u *Upload) File(ctx context.Context, name string, content io.Reader) (err error) {
	if u.file != nil {
		return recap.Errorf(recap.Invalid, "the upload has more than one file").Fix("send one video in each request")
	}
	u.file, err = u.library.pipeline.Receive(ctx, name, content)
	return err
}

// Subtitles reads the subtitles to use as the video's speech.
func (u *Upload) Subtitles(name string, content io.Reader) (err error) {
	if u.request.Subtitles != nil {
		return recap.Errorf(recap.Invalid, "the upload has more than one subtitle file")
	}
	u.request.Subtitles, err = readSubtitles(name, content)
	return err
}

// Add queues what was received, as Library.Add does a local file.
func (u *Upload) Add(ctx context.Context) (recap.Video, error) {
	if u.file == nil {
		return recap.Video{}, recap.Errorf(recap.Invalid, "the upload has no video").Fix("send it as the part named file")
	}
	if err := u.library.probes.Acquire(ctx, 1); err != nil {
		return recap.Video{}, err
	}
	defer u.library.probes.Release(1)
	video, err := u.library.pipeline.AddUpload(ctx, u.file, u.request)
	if err != nil {
		return video, err
	}
	return u.library.work(ctx, video)
}

// Close deletes what was received, unless it became a video.
func (u *Upload) Close() {
	if u.file != nil {
		u.file.Discard()
	}
}

// CheckSettings reports what is wrong with settings, as far as that can be told without a library.
func CheckSettings(settings recap.Settings) error { return ingest.Check(settings) }

func (l *Library) newRequest(ctx context.Context, collection string, settings recap.Settings) (ingest.Request, error) {
	collection, err := l.writable(ctx, collection)
	return ingest.Request{Collection: collection, Settings: settings}, cmp.Or(err, CheckSettings(settings))
}

func openSubtitles(path string) (*ingest.Subtitles, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, recap.Errorf(recap.NotFound, "there is no subtitle file %s", path).Fix("check the path")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, recap.Errorf(recap.Unreadable, "cannot open the subtitles").Wrap(err)
	}
	defer file.Close()
	return readSubtitles(filepath.Base(path), file)
}

// readSubtitles reads one byte past the limit, by which ingestion knows to refuse the file.
func readSubtitles(name string, content io.Reader) (*ingest.Subtitles, error) {
	data, err := io.ReadAll(io.LimitReader(content, subtitle.MaxBytes+1))
	if err != nil {
		return nil, recap.Errorf(recap.Unreadable, "cannot read the subtitles to their end").Wrap(err)
	}
	return &ingest.Subtitles{Name: name, Data: data}, nil
}
