package ingest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/internal/egress"
	"github.com/recap/recap/media"
	"github.com/recap/recap/media/rtsp"
)

// How much of a stream is kept, in seconds.
const (
	DefaultRetention = 24 * 3600
	leastRetention   = 10
)

// MaxStreams is how many streams can be live at once.
const MaxStreams = 32

// Live holds what a process that runs unattended must keep to.
type Live struct {
	Allow   egress.Policy // the cameras and webhooks that a server's clients may name
	Reserve uint64        // bytes of the disk that ingestion leaves free
}

// camera returns the camera at an address, which is dialled as the rights of whoever added it allow.
func (p *Pipeline) camera(address string, trusted bool) (rtsp.Camera, error) {
	return rtsp.New(address, p.policy(trusted).DialContext)
}

func (p *Pipeline) policy(trusted bool) egress.Policy {
	if trusted {
		return egress.Anywhere()
	}
	return p.live.Allow
}

// AddStream follows the camera at an rtsp or rtsps address while the workers run. It refuses one that cannot be
// played now. Only a trusted caller may name an address that Live.Allow does not.
//
// A camera that the collection already has is the same video. It takes the new password and settings, and is live again
// if it was stopped.
func (p *Pipeline) AddStream(ctx context.Context, address string, trusted bool, request Request) (recap.Video, error) {
	camera, err := p.camera(address, trusted)
	if err != nil {
		return recap.Video{}, err
	}
	if err := cmp.Or(p.CheckSpace(ctx), p.models.Check()); err != nil {
		return recap.Video{}, err
	}
	source, err := media.ProbeLive(ctx, camera)
	if err != nil {
		return recap.Video{}, err
	}
	video := catalog.Record{
		ID: catalog.NewID(), Collection: cmp.Or(request.Collection, recap.DefaultCollection), Name: camera.Name(), Recorded: time.Now(), Added: time.Now(),
	}
	video.Hash = fmt.Sprintf("%s%x", catalog.StreamHash, sha256.Sum256([]byte(camera.Identity())))
	ctx, unlock, err := p.lock(ctx, video)
	if err != nil {
		return recap.Video{}, err
	}
	defer unlock()
	if known, ok, err := p.catalog.ByHash(ctx, video.Collection, video.Hash); err != nil {
		return recap.Video{}, err
	} else if ok {
		video = known
	}
	ctx, release, err := p.shared.Lock(ctx, arrivalLock(video.ID))
	if err != nil {
		return recap.Video{}, err
	}
	defer release()
	recipes, err := p.pinStream(ctx, video, source.HasSound(), request.Settings)
	if err == nil {
		err = p.goLive(ctx, video, address, recipes, catalog.Stream{Trusted: trusted, Retention: request.Settings.Retention})
	}
	p.tidy(ctx, video.ID)
	if err != nil {
		return recap.Video{}, err
	}
	return p.catalog.Find(ctx, video.Collection, video.ID)
}

// pinStream returns the recipes for what a stream shows from now on.
func (p *Pipeline) pinStream(ctx context.Context, video catalog.Record, sound bool, settings recap.Settings) (map[catalog.Stage]catalog.Recipe, error) {
	base, known, err := p.catalog.Edition(ctx, video.Serving)
	if err != nil {
		return nil, err
	}
	base.Picture.Present, base.Sound.Present = true, sound
	next, err := p.pin(ctx, base, wish{settings: settings})
	switch {
	case err != nil:
		return nil, err
	case !known:
		next.rerun(catalog.Stages()...)
	case next.recipes[catalog.Embed].Ref() != base.Recipes[catalog.Embed].Ref():
		return nil, recap.Errorf(recap.Invalid, "%s has another text model", video.Name).Fix("stop it, and change that with recap redo")
	}
	return next.recipes, nil
}

// goLive makes a video's serving edition live, creating both if need be. The caller has locked the video, and sweeps.
func (p *Pipeline) goLive(ctx context.Context, video catalog.Record, address string, recipes map[catalog.Stage]catalog.Recipe, asked catalog.Stream) error {
	if err := p.noteSweep(ctx, video.ID); err != nil {
		return err
	}
	before, _ := p.catalog.Blobs().Get(ctx, catalog.AddressKey(video.ID)) // there is none unless it is live
	if err := p.catalog.Blobs().Put(ctx, catalog.AddressKey(video.ID), strings.NewReader(address)); err != nil {
		return err
	}
	same := string(before) == address
	err := p.write(ctx, func(tx *change) error {
		if now, found, err := tx.Record(ctx, video.ID); err != nil {
			return err
		} else if found {
			video = now // its follower may have set Recorded
		}
		edition, known, err := tx.Edition(ctx, video.Serving)
		if err != nil {
			return err
		}
		if !known {
			id := catalog.NewID()
			edition = catalog.Edition{ID: id, Video: video.ID, Frames: id, Findings: catalog.Findings{Picture: catalog.Track{Present: true}}}
		}
		if err := tx.checkStreams(ctx, edition); err != nil {
			return err
		}
		same = same && maps.Equal(edition.Recipes, recipes) && edition.Stream.Trusted == asked.Trusted
		edition.State, edition.Recipes, edition.Progress, edition.Stream.Trusted = recap.Live, recipes, 0, asked.Trusted
		edition.Precision = recipes[catalog.Scan].Precision
		edition.Stream.Retention = cmp.Or(asked.Retention, edition.Stream.Retention, DefaultRetention)
		video.Serving, video.Building, video.Error = edition.ID, edition.ID, ""
		if err := tx.PutRecord(ctx, video); err != nil {
			return err
		}
		return cmp.Or(tx.PutEdition(ctx, edition), tx.dropTasks(ctx, edition.ID, finishTask), tx.resume(ctx, edition.ID))
	})
	if err == nil && !same {
		err = p.unfollow(ctx, video.ID)
		signal(p.newStream)
	}
	return err
}

// checkStreams refuses to make an edition live if too many others are.
func (tx *change) checkStreams(ctx context.Context, edition catalog.Edition) error {
	live, err := tx.LiveStreams(ctx)
	if err == nil && edition.State != recap.Live && len(live) >= MaxStreams {
		return recap.Errorf(recap.TooLarge, "%d streams are live, which is the limit", len(live)).Fix("stop one first")
	}
	return err
}

// StopStream ends the following of the stream with an id, and forgets its address. What it has is kept, and it
// becomes ready once its last segment and its summary are written. Stopping it again does nothing.
func (p *Pipeline) StopStream(ctx context.Context, id string) (recap.Video, error) {
	ctx, video, unlock, err := p.lockID(ctx, id)
	if err != nil {
		return recap.Video{}, err
	}
	defer unlock()
	if !video.IsStream() {
		return recap.Video{}, recap.Errorf(recap.Invalid, "%s is not a stream", video.Name)
	}
	err = p.write(ctx, func(tx *change) error {
		edition, _, err := tx.Edition(ctx, video.Serving)
		if err != nil || edition.State != recap.Live {
			return err
		}
		edition.State = recap.Searchable
		warn(&edition, catalog.Scan)
		if err := tx.dropTasks(ctx, edition.ID, summaryTask); err != nil { // a rolling one must not replace the last
			return err
		}
		last := recap.SegmentCount(edition.Duration) - 1
		tasks := append(segmentTasks(edition, edition.Stream.Described, last+1),
			catalog.Task{Kind: summaryTask, Span: always(), Cost: descriptionCost}, catalog.Task{Kind: finishTask, Span: always(), Cost: 0.1})
		if err := tx.add(ctx, &edition, tasks...); err != nil {
			return err
		}
		return cmp.Or(tx.PutEdition(ctx, edition), tx.SetSweep(ctx, id, true), tx.advance(ctx, edition))
	})
	if err != nil {
		return recap.Video{}, err
	}
	p.tidy(ctx, id)
	return p.catalog.Find(ctx, video.Collection, id)
}

// signal wakes whoever waits on a channel with room for one.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
