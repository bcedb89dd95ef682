package ingest

import (
	"cmp"
	"context"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

// Remove stops the jobs of the video with an id, and deletes its rows, index points and stored files. An original
// on the local disk stays.
func (p *Pipeline) Remove(ctx context.Context, id string) error {
	ctx, _, unlock, err := p.lockID(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	err = p.catalog.Delete(ctx, id, func() error {
		return p.writeVideo(ctx, id, func(tx *change) error {
			if err := tx.DeleteRecord(ctx, id); err != nil {
				return err
			}
			return tx.SetSweep(ctx, id, true)
		})
	})
	if err != nil {
		return err
	}
	return cmp.Or(p.catalog.Scrub(ctx), p.sweep(ctx, id))
}

// store saves a change to a video that may leave blobs or points unused. The caller then sweeps; if it dies
// first, sweepAll does.
func (tx *change) store(ctx context.Context, video catalog.Record) error {
	if err := tx.PutRecord(ctx, video); err != nil {
		return err
	}
	return tx.SetSweep(ctx, video.ID, true)
}

// noteSweep precedes the storing of blobs or points that no row refers to yet.
func (p *Pipeline) noteSweep(ctx context.Context, id string) error {
	return p.catalog.WriteVideo(ctx, id, func(tx catalog.Tx) error { return tx.SetSweep(ctx, id, true) })
}

// arrive runs store, which stores the blobs of a new video and then its rows. If it gets no further than the blobs,
// they are deleted.
func (p *Pipeline) arrive(ctx context.Context, id string, store func(context.Context) error) error {
	ctx, release, err := p.shared.Lock(ctx, arrivalLock(id))
	if err != nil {
		return err
	}
	defer release()
	if err = p.noteSweep(ctx, id); err == nil {
		err = store(ctx)
	}
	p.discard(context.WithoutCancel(ctx), id)
	return err
}

// discard deletes what is stored under an id, unless it became a video.
func (p *Pipeline) discard(ctx context.Context, id string) {
	if _, found, err := p.catalog.Record(ctx, id); err == nil && !found {
		p.tidy(ctx, id)
	}
}

// sweepAll finishes the sweeps that others have left. It passes over the videos that are still arriving.
func (p *Pipeline) sweepAll(ctx context.Context) error {
	videos, err := p.catalog.Sweeps(ctx)
	if len(videos) > 0 { // one may be a removal that got no further than its rows
		p.logFailure(ctx, "cannot erase removed rows", p.catalog.Scrub(ctx))
	}
	for _, id := range videos {
		p.sweepLeft(ctx, id)
	}
	return err
}

func (p *Pipeline) sweepLeft(ctx context.Context, id string) {
	ctx, release, err := p.shared.TryLock(ctx, arrivalLock(id), func() {})
	if err != nil {
		return
	}
	defer release()
	video, found, err := p.catalog.Record(ctx, id)
	if found {
		release() // whoever holds the video's lock may be waiting for this one
		var unlock func()
		if ctx, unlock, err = p.lock(ctx, video); err == nil {
			defer unlock()
		}
	}
	if err == nil {
		p.tidy(ctx, id)
	}
}

// tidy sweeps after a change that stands whether or not the sweep succeeds.
func (p *Pipeline) tidy(ctx context.Context, id string) {
	if err := p.sweep(ctx, id); err != nil {
		p.log.WarnContext(ctx, "cannot delete unused files; it is tried again later", "video", id, "error", err)
	}
}

// sweep deletes the blobs and points of a video that its rows do not refer to. The caller has locked the video, if
// it exists.
func (p *Pipeline) sweep(ctx context.Context, id string) error {
	ctx = context.WithoutCancel(ctx) // the change is committed, and searches must not find what it dropped
	video, found, err := p.catalog.Record(ctx, id)
	if err != nil {
		return err
	}
	// Jobs of other editions must end first, or they would write more. One that finishes writes only under the lock.
	if err := p.endJobs(ctx, id, func(job jobArgs) bool { return job.Edition != video.Building && job.Task != finishTask }); err != nil {
		return err
	}
	serving, _, err := p.catalog.Edition(ctx, video.Serving)
	if err == nil && serving.State != recap.Live {
		err = p.unfollow(ctx, id)
	}
	if err != nil {
		return err
	}
	// The outage of one store does not keep the other from forgetting.
	if err := cmp.Or(p.sweepBlobs(ctx, id, video, found), p.index.Delete(ctx, id, video.Serving)); err != nil {
		return err
	}
	return p.catalog.WriteVideo(ctx, id, func(tx catalog.Tx) error { return tx.SetSweep(ctx, id, false) })
}

func (p *Pipeline) sweepBlobs(ctx context.Context, id string, video catalog.Record, found bool) error {
	if !found {
		err := p.catalog.Blobs().Delete(ctx, id)
		if err == nil {
			return nil
		}
		cause := *recap.AsError(err)
		cause.Message = "the video is removed, but its files stay until they can be deleted: " + cause.Message
		return &cause
	}
	unused, err := p.unusedBlobs(ctx, video)
	for _, key := range unused {
		if err == nil {
			err = p.catalog.Blobs().Delete(ctx, key)
		}
	}
	return err
}

func (p *Pipeline) unusedBlobs(ctx context.Context, video catalog.Record) ([]string, error) {
	used := map[string]bool{catalog.UploadKey(video.ID): p.catalog.Stores(video)}
	for _, id := range []string{video.Serving, video.Building} {
		edition, found, err := p.catalog.Edition(ctx, id)
		if err != nil {
			return nil, err
		}
		if found {
			used[edition.FramesKey()], used[edition.WorkKey()] = true, id == video.Building
			used[catalog.AddressKey(video.ID)] = edition.State == recap.Live
		}
	}
	keys, err := p.catalog.Blobs().List(ctx, video.ID)
	return slices.DeleteFunc(keys, func(key string) bool { return used[key] }), err
}
