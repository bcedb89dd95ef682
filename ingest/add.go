package ingest

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/media"
)

// Request says how a file is to be added.
type Request struct {
	Collection string // empty is the default
	Settings   recap.Settings
	Subtitles  *Subtitles // used in place of any beside or inside the file
}

// Add queues the file at path, which is never changed or deleted, and returns its video. Only a cluster keeps a copy.
// A file that is not readable media is refused.
//
// Content that the collection already has is the same video. It is tried again if it had failed, follows its
// original if that has moved, and is rebuilt as far as other settings or new subtitles require.
func (p *Pipeline) Add(ctx context.Context, path string, request Request) (recap.Video, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return recap.Video{}, err
	}
	found := arrival{Record: catalog.Record{
		ID:         catalog.NewID(),
		Collection: cmp.Or(request.Collection, recap.DefaultCollection),
		Name:       strings.ToValidUTF8(filepath.Base(path), "\uFFFD"),
	}}
	if err := p.identify(ctx, path, &found); err != nil {
		return recap.Video{}, err
	}
	return p.admit(ctx, found, request)
}

// arrival is a file that is being added, as the video that it would be if it were new.
type arrival struct {
	catalog.Record
	file *media.File // nil if it was not probed, being known
}

// identify fills in the original. A known path whose size and time stamp are unchanged is not read.
func (p *Pipeline) identify(ctx context.Context, path string, found *arrival) error {
	var statErr error
	if found.Original, statErr = stat(path); statErr == nil {
		if known, ok, err := p.catalog.ByFile(ctx, found.Collection, found.Original); err != nil || ok {
			found.Original = known.Original
			return err
		}
	}
	file, err := media.Probe(ctx, path) // it also explains why a file cannot be found
	if err = cmp.Or(err, statErr); err != nil {
		return err
	}
	found.file = &file
	if found.Hash, err = hashFile(ctx, path); err != nil {
		return err
	}
	if !inPlace(found.Original) {
		return changedWhileRead(found.Name)
	}
	return nil
}

// admit makes an arrival a new video, or applies it to the video that has its content.
func (p *Pipeline) admit(ctx context.Context, found arrival, request Request) (recap.Video, error) {
	ctx, unlock, err := p.lock(ctx, found.Record)
	if err != nil {
		return recap.Video{}, err
	}
	defer unlock()
	video, known, err := p.catalog.ByHash(ctx, found.Collection, found.Hash)
	if err != nil {
		return recap.Video{}, err
	}
	want := wish{settings: request.Settings, subtitles: request.Subtitles, beside: found.Path}
	if known {
		if video, err = p.relocate(ctx, video, found); err == nil {
			err = p.revise(ctx, video, want)
		}
	} else {
		video, err = found.Record, p.create(ctx, found, want)
	}
	if err != nil {
		return recap.Video{}, err
	}
	return p.catalog.Find(ctx, video.Collection, video.ID)
}

// create stores a new video with its first edition.
func (p *Pipeline) create(ctx context.Context, found arrival, want wish) error {
	if found.file == nil { // it was known, and has been removed since
		file, err := media.Probe(ctx, found.Path)
		if err != nil {
			return err
		}
		found.file = &file
	}
	empty := catalog.Edition{Video: found.ID, Findings: catalog.Findings{
		Duration: found.file.Duration,
		Picture:  catalog.Track{Present: found.file.HasPicture()},
		Sound:    catalog.Track{Present: found.file.HasSound()},
	}}
	next, err := p.pin(ctx, empty, want)
	if err != nil {
		return err
	}
	next.rerun(catalog.Stages()...)
	found.Recorded, found.Added = found.file.Recorded, time.Now()
	if found.Path == "" || !p.catalog.Stores(found.Record) {
		return p.build(ctx, found.Record, empty, next)
	}
	return p.arrive(ctx, found.ID, func(ctx context.Context) error {
		if err := p.adopt(ctx, found, found.ID); err != nil {
			return err
		}
		return p.build(ctx, found.Record, empty, next)
	})
}

// relocate makes an arrival the video's original, if the one that it had is not as it was.
func (p *Pipeline) relocate(ctx context.Context, video catalog.Record, found arrival) (catalog.Record, error) {
	if p.untouched(ctx, video) {
		return video, nil
	}
	if p.catalog.Stores(found.Record) {
		if err := p.adopt(ctx, found, video.ID); err != nil {
			return video, err
		}
	}
	video.Original, video.Name = found.Original, found.Name
	return video, p.write(ctx, func(tx *change) error { return tx.PutRecord(ctx, video) })
}
