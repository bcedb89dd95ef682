package ingest

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/internal/wait"
	"github.com/recap/recap/llm"
)

// How long paused work waits before it is tried again. The longer an outage has lasted, the longer.
const shortestPause, longestPause = 2 * time.Second, 30 * time.Second

// paused is a failure that is no fault of the video, and passes without anything being asked again.
type paused struct {
	cause error
	wait  time.Duration
}

func (p paused) Error() string { return p.cause.Error() }

func (p paused) Unwrap() error { return p.cause }

// CheckSpace returns a NoSpace error if the disk has less free than the reserve.
func (p *Pipeline) CheckSpace(ctx context.Context) error {
	free, err := p.catalog.Blobs().Free(ctx)
	if err != nil || free >= p.live.Reserve {
		return err
	}
	low := recap.Errorf(recap.NoSpace, "less than the reserve of %s is free on the library's disk", humanize.Bytes(p.live.Reserve))
	return paused{low.Fix("free some space, remove videos, or lower --reserve"), 2 * shortestPause}
}

// health is what is known of an endpoint. During an outage one task at a time tries it, so that a server which hangs
// cannot hold every worker.
type health struct {
	mu      sync.Mutex
	worked  bool
	outage  error // nil while it answers
	since   time.Time
	next    time.Time // when to try again
	probing bool
}

// reach runs work, which calls a stage's model. The outage of an endpoint that has worked is a pause. One that never
// has is more likely to be wrongly named, so its error stands.
func (j *job) reach(stage catalog.Stage, work func() error) error {
	recipe := j.edition.Recipes[stage]
	if recipe.URL == "" {
		return work()
	}
	entry, _ := j.health.LoadOrStore(j.endpoint(recipe), &health{})
	h := entry.(*health)
	if err := h.admit(j.edition.Outage); err != nil {
		return err
	}
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.probing = false
	}()
	return h.record(work())
}

// admit refuses work that should wait. An edition that was paused by an outage knows that the endpoint has worked.
func (h *health) admit(worked bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.worked = h.worked || worked
	if h.outage != nil && (h.probing || time.Now().Before(h.next)) {
		return h.pause()
	}
	h.probing = h.outage != nil
	return nil
}

func (h *health) record(err error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		h.worked, h.outage = true, nil
	}
	if !h.worked || !isOutage(err) {
		return err
	}
	if h.outage == nil {
		h.since = time.Now()
	}
	h.outage = err
	pause := h.pause()
	h.next = time.Now().Add(pause.wait)
	return pause
}

func (h *health) pause() paused { return pausedSince(h.since, h.outage) }

func pausedSince(since time.Time, cause error) paused {
	return paused{cause, min(max(time.Since(since)/4, shortestPause), longestPause)}
}

// outlast runs write until the index takes it. The task keeps its worker meanwhile, since every other task needs the
// index too, and to begin again would be to pay a captioner for the same clips.
func (j *job) outlast(ctx context.Context, write func() error) error {
	waiting := *j
	waiting.edition.Paused = "" // so it is recorded each time, in case a task that writes no points has cleared it
	for since := time.Now(); ; {
		err := write()
		if !isOutage(err) {
			return err
		}
		why := pausedSince(since, err)
		if err := waiting.pause(ctx, why); err != nil {
			return err
		}
		if err := wait.For(ctx, why.wait); err != nil {
			return err
		}
	}
}

// isOutage is false for what an endpoint says of one request, since waiting would not change that.
func isOutage(err error) bool {
	for _, answer := range []error{llm.ErrTooLong, llm.ErrTooManyImages, llm.ErrNoImages, llm.ErrRefused, llm.ErrEmpty} {
		if errors.Is(err, answer) {
			return false
		}
	}
	return err != nil && recap.AsError(err).Code == recap.Unavailable
}

// pause records what a job's edition is waiting for. Its next finished batch clears that.
func (j *job) pause(ctx context.Context, why paused) error {
	j.dozing.Store(time.Now().Add(longestPause + shortestPause).UnixNano())
	if j.edition.Paused == shown(why) {
		return nil
	}
	j.log.WarnContext(ctx, "work is paused", "video", j.video.ID, "error", why.cause)
	return j.update(ctx, func(_ *change, now *job) error {
		now.edition.Paused, now.edition.Outage = shown(why), recap.AsError(why).Code == recap.Unavailable
		return nil
	})
}
