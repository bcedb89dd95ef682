package ingest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/media"
)

// Upload is a file that has been received and is not yet a video.
type Upload struct {
	pipeline *Pipeline
	record   catalog.Record
	held     context.Context // of the lock that keeps other processes from sweeping it
	release  func()
}

// Receive streams body to the library's store, under a generated key: name is only what the video will be called.
// The caller must Discard the result, whether or not it passes it to AddUpload. A failure leaves nothing behind.
func (p *Pipeline) Receive(ctx context.Context, name string, body io.Reader) (*Upload, error) {
	if err := p.CheckSpace(ctx); err != nil {
		return nil, err
	}
	id := catalog.NewID()
	held, release, err := p.shared.Lock(context.WithoutCancel(ctx), arrivalLock(id))
	if err != nil {
		return nil, err
	}
	upload := &Upload{p, catalog.Record{ID: id, Name: uploadName(name)}, held, release}
	if err := p.noteSweep(ctx, id); err != nil {
		release()
		return nil, err
	}
	hash, source := sha256.New(), &uploadBody{reader: cancellable{ctx, body}, checkSpace: func() error { return p.CheckSpace(ctx) }}
	if err := p.catalog.Blobs().Put(ctx, catalog.UploadKey(upload.record.ID), io.TeeReader(source, hash)); err != nil {
		upload.Discard()
		return nil, err
	}
	upload.record.Hash, upload.record.Size = hex.EncodeToString(hash.Sum(nil)), source.size
	return upload, nil
}

// AddUpload is Add for a file that was received. The library keeps it until the video is removed.
func (p *Pipeline) AddUpload(caller context.Context, upload *Upload, request Request) (recap.Video, error) {
	ctx, cancel := context.WithCancel(upload.held)
	defer cancel()
	defer context.AfterFunc(caller, cancel)()
	found := arrival{Record: upload.record}
	found.Collection = cmp.Or(request.Collection, recap.DefaultCollection)
	path, err := p.locate(ctx, found.Record)
	if err != nil {
		return recap.Video{}, err
	}
	file, err := media.Probe(ctx, path)
	if err != nil {
		return recap.Video{}, renamed(err, path, found.Record)
	}
	found.file = &file
	return p.admit(ctx, found, request)
}

// Discard deletes the file unless it became a new video.
func (u *Upload) Discard() {
	defer u.release()
	u.pipeline.discard(context.Background(), u.record.ID)
}

// adopt stores a copy of an arrival as the original of the video with an id.
func (p *Pipeline) adopt(ctx context.Context, found arrival, id string) (err error) {
	path := found.Path
	if path == "" {
		if path, err = p.locate(ctx, found.Record); err != nil {
			return err
		}
	}
	if err := p.noteSweep(ctx, id); err != nil {
		return err
	}
	if err := p.storeFile(ctx, catalog.UploadKey(id), path); err != nil || found.Path == "" || inPlace(found.Original) {
		return err
	}
	return cmp.Or(p.catalog.Blobs().Delete(ctx, catalog.UploadKey(id)), changedWhileRead(found.Name))
}

func (p *Pipeline) storeFile(ctx context.Context, key, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	return p.catalog.Blobs().Put(ctx, key, file)
}

// uploadName is the last element of the path that a client sent, as one short line.
func uploadName(name string) string {
	const longest = 255
	letters := []rune(recap.Printable(name[strings.LastIndexAny(name, `/\`)+1:]))
	return cmp.Or(string(letters[:min(len(letters), longest)]), "upload")
}

// uploadBody counts what it reads, and tells a fault of the sender from one of the disk.
type uploadBody struct {
	reader     io.Reader
	size       int64
	checkSpace func() error
}

func (b *uploadBody) Read(buffer []byte) (int, error) {
	n, err := b.reader.Read(buffer)
	const checkEvery = 4 << 20
	if b.size += int64(n); err == nil && b.size%checkEvery < int64(n) {
		return n, b.checkSpace()
	}
	if err != nil && !errors.Is(err, io.EOF) && recap.AsError(err).Code == recap.Internal {
		err = recap.Errorf(recap.Invalid, "the upload was cut off").Fix("send it again").Wrap(err)
	}
	return n, err
}
