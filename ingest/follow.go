package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/ingest/watch"
	"github.com/recap/recap/media/rtsp"
	"github.com/recap/recap/models"
)

// retryEvery is the time between tries to reach a camera, and to start a follower that failed.
const retryEvery = 2 * time.Second

// followAll keeps a follower running for each live stream, until ctx ends.
func (p *Pipeline) followAll(ctx context.Context) {
	var followers sync.WaitGroup
	defer followers.Wait()
	for ticker := time.Tick(retryEvery); ctx.Err() == nil; {
		videos, err := p.catalog.LiveStreams(ctx)
		p.logFailure(ctx, "cannot list the live streams", err)
		for _, video := range videos {
			if p.streams.holds(func(id string) bool { return id == video.ID }) || !p.mayFollow(ctx, video) {
				continue
			}
			ctx, release, err := p.streams.takeAll(ctx, p.shared, video.ID, streamLock(video.ID))
			if err != nil {
				continue
			}
			followers.Go(func() {
				defer release()
				p.logFailure(ctx, "cannot follow a stream", p.follow(ctx, video), "video", video.ID)
			})
			if p.shared != nil { // the next is left for another process, until the next round
				break
			}
		}
		select {
		case <-ctx.Done():
		case <-ticker:
		case <-p.newStream:
		}
	}
}

// unfollow ends a video's follower, if it has one. Another starts if the video is still live.
func (p *Pipeline) unfollow(ctx context.Context, id string) error {
	p.streams.cancel(func(other string) bool { return other == id })()
	return p.shared.Evict(ctx, streamLock(id))
}

func (p *Pipeline) logFailure(ctx context.Context, message string, err error, attributes ...any) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, errObsolete) {
		p.log.WarnContext(ctx, message, append(attributes, "error", err)...)
	}
}

// follower ingests one stream. It is a job without a task: what is not done soon after it happens is left undone.
// Only speech, segments and the summary become tasks.
//
//	receive ── store ─┬─ captionRun
//	   └─ hear        └─ runWatches
type follower struct {
	*job
	camera  rtsp.Camera
	moments chan moment
	waiting chan *liveRun // for a caption, oldest first
	fresh   chan struct{} // signals new points
	notes   notes
	renew   atomic.Bool // a clip was lost, so the next must keep a frame

	began   time.Time      // time 0; set before the first moment is sent
	still   *catalog.Still // the newest, which grows while the picture stays the same
	sharer  sharer
	current *liveRun
	runs    sync.Mutex // guards the liveRuns
}

func (p *Pipeline) follow(ctx context.Context, video catalog.Record) error {
	j, err := p.load(ctx, p.catalog.Rows, jobArgs{Video: video.ID, Edition: video.Building})
	if err != nil {
		return err
	}
	address, err := p.catalog.Blobs().Get(ctx, catalog.AddressKey(video.ID))
	if err != nil {
		return err
	}
	f := &follower{job: j, moments: make(chan moment, 2), waiting: make(chan *liveRun, 2), fresh: make(chan struct{}, 1)}
	if f.camera, err = p.camera(string(address), j.edition.Stream.Trusted); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(models.WithPriority(ctx, models.Scan, video.ID))
	group.Go(func() error { return f.receive(ctx) })
	group.Go(func() error { return each(ctx, f.moments, f.store) })
	group.Go(func() error { return each(models.WithPriority(ctx, models.Caption, video.ID), f.waiting, f.captionRun) })
	group.Go(func() error { return f.runWatches(ctx) })
	return group.Wait()
}

// each handles what a channel brings, until ctx ends or handle fails.
func each[T any](ctx context.Context, items <-chan T, handle func(context.Context, T) error) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case item := <-items:
			if err := handle(ctx, item); err != nil {
				return err
			}
		}
	}
}

func (f *follower) runWatches(ctx context.Context) error {
	watcher := watch.New(watch.Config{Catalog: f.catalog, Index: f.index, Embedder: f.models, Policy: f.policy, Log: f.log})
	defer watcher.Wait()
	return each(ctx, f.fresh, func(ctx context.Context, _ struct{}) error {
		now, err := f.load(ctx, f.catalog.Rows, f.args)
		if err == nil { // what an earlier follower stored has been posted already
			err = watcher.Check(ctx, now.video, now.edition, recap.Span{Start: f.edition.Duration, End: now.edition.Duration})
		}
		f.logFailure(ctx, "cannot run the watches", err, "video", f.video.ID)
		return nil
	})
}

// notes are a stream's present troubles, by topic. Each is shown until it is cleared, or for a while.
type notes struct {
	mu     sync.Mutex
	topics map[string]note
}

type note struct {
	text  string
	until time.Time
}

// set replaces a topic's note. An empty text clears it.
func (n *notes) set(topic, text string) {
	const shownFor = 10 * time.Minute
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.topics == nil {
		n.topics = map[string]note{}
	}
	n.topics[topic] = note{text, time.Now().Add(shownFor)}
}

// fail notes what an error prevents, and clears that if it is nil.
func (n *notes) fail(topic string, err error) {
	text := ""
	if err != nil {
		text = topic + ": " + shown(err)
	}
	n.set(topic, text)
}

func (n *notes) texts() (texts []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, topic := range slices.Sorted(maps.Keys(n.topics)) {
		if note := n.topics[topic]; note.text != "" && time.Now().Before(note.until) {
			texts = append(texts, note.text)
		}
	}
	return texts
}
