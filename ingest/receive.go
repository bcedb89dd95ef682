package ingest

import (
	"context"
	"errors"
	"image"
	"sync"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/internal/wait"
	"github.com/recap/recap/media"
	"github.com/recap/recap/media/picture"
)

const (
	reconnecting = "reconnecting"
	// thriftyFor is how long only key frames are decoded, after decoding all of them proved too slow.
	thriftyFor = 15 * time.Minute
)

// moment is a clip of a stream, and the part of it that was received. One that is Missing only says that time has passed.
type moment struct {
	picture.Clip
	recap.Span
}

// receiver turns a camera's frames into moments. A stream's time is this machine's, since cameras' clocks jump.
type receiver struct {
	*follower
	source  *media.Live // nil until it is probed
	reached float64     // the start of the first clip that has had no moment
	thrifty time.Time   // until when only key frames are decoded
}

// receive connects to the camera, again and again, until ctx ends.
func (f *follower) receive(ctx context.Context) error {
	r := &receiver{follower: f}
	if f.edition.Duration > 0 {
		f.began, r.reached = f.video.Recorded, float64(recap.ClipCount(f.edition.Duration)*recap.ClipSeconds)
	}
	for {
		err := r.connect(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, context.DeadlineExceeded) && !r.thrifty.IsZero() && time.Now().After(r.thrifty):
			r.thrifty = time.Time{}
			continue
		case errors.Is(err, media.ErrBehind):
			r.thrifty = time.Now().Add(thriftyFor)
			f.notes.set("decoding", "the machine cannot keep up with the camera, so only its key frames are read")
			continue
		}
		f.notes.fail(reconnecting, err)
		r.offer(moment{Clip: picture.Clip{Missing: true}, Span: recap.Span{End: r.now()}})
		if err := wait.For(ctx, retryEvery); err != nil {
			return err
		}
	}
}

// now is the stream's time, which is 0 until it has had a frame.
func (f *follower) now() float64 {
	if f.began.IsZero() {
		return 0
	}
	return time.Since(f.began).Seconds()
}

// offer passes a moment on, unless earlier ones are still waiting.
func (f *follower) offer(m moment) bool {
	select {
	case f.moments <- m:
		return true
	default:
		return false
	}
}

// connect plays the camera for as long as one connection lasts.
func (r *receiver) connect(ctx context.Context) error {
	if r.source == nil {
		source, err := media.ProbeLive(ctx, r.camera)
		if err != nil {
			return err
		}
		r.source = &source
	}
	var hearing sync.WaitGroup
	defer hearing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if !r.thrifty.IsZero() {
		ctx, cancel = context.WithDeadline(ctx, r.thrifty)
		defer cancel()
	}
	return r.play(ctx, func() {
		r.notes.fail(reconnecting, nil)
		if r.source.HasSound() && r.edition.Recipes[catalog.Speech].Revision != "" {
			hearing.Go(func() { r.hear(ctx, *r.source) })
		}
	})
}

// play gives frames to a new picker, and calls begun at the first.
func (r *receiver) play(ctx context.Context, begun func()) error {
	var (
		recipe = r.edition.Recipes[catalog.Scan]
		picker *picture.Picker
		seen   recap.Span // from the first frame to the last one's end
	)
	picker = picture.NewPicker(recipe.Quality, recipe.EveryClip, func(clip picture.Clip) error {
		whole := recap.Span{Start: float64(clip.Index * recap.ClipSeconds), End: float64((clip.Index + 1) * recap.ClipSeconds)}
		if r.reached = whole.End; !r.offer(moment{Clip: clip, Span: whole.Within(seen)}) {
			picker.Forget()
			r.notes.set("frames", "the machine cannot keep up, so some clips are left out as gaps")
		}
		return nil
	})
	sampling := picker.Sampling()
	sampling.MaxSide = picture.LargestSide
	err := r.source.Frames(ctx, sampling, !r.thrifty.IsZero(), func(img *image.YCbCr) error {
		if r.began.IsZero() {
			r.began = time.Now()
		}
		now := r.now()
		if now < r.reached { // the last connection ended within this clip, or the clock was set back
			return nil
		}
		if seen.End == 0 {
			seen.Start = now
			picker.StartAt(int(now / recap.ClipSeconds))
			begun()
		}
		seen.End = now + sampling.Interval
		if r.renew.Swap(false) {
			picker.Forget()
		}
		if err := picker.Reach(now); err != nil {
			return err
		}
		return picker.Add(media.Frame{Time: now, Image: img})
	})
	if last := seen.End - sampling.Interval; seen.End > 0 {
		err = errors.Join(err, picker.Reach(last+recap.ClipSeconds))
	}
	return err
}
