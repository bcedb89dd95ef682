package library

import (
	"context"
	"io"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/recap/recap"
	"github.com/recap/recap/media"
)

const (
	maxCuts     = 8
	cutPatience = 3 * time.Second // for a turn: a player that seeks asks again before its last cut has ended
	shortestCut = 0.1
)

// Cutter makes clips of a library's videos, a few at a time. It is safe for concurrent use.
type Cutter struct {
	library *Library
	turns   *semaphore.Weighted
	probed  *lru.Cache[string, media.File] // by path and hash; a File remembers its survey, which reads all of it
}

// NewCutter returns a Cutter with a bound of its own.
func (l *Library) NewCutter() *Cutter {
	probed, _ := lru.New[string, media.File](16) // only a size below 1 fails
	return &Cutter{library: l, turns: semaphore.NewWeighted(maxCuts), probed: probed}
}

// Cut writes a range of a video, as media.File.Cut does, to the writer that open returns for the video and the part
// of the range that lies in it. An End of 0 is the video's end. The error is Busy while too many cuts are under way.
func (c *Cutter) Cut(ctx context.Context, collection, idOrName string, span recap.Span, open func(recap.Video, recap.Span) io.Writer) error {
	original, err := c.library.Original(ctx, collection, idOrName)
	if err != nil {
		return err
	}
	defer original.Close()
	if span, err = fitCut(span, original.Video); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, cutPatience)
	defer cancel()
	if c.turns.Acquire(waiting, 1) != nil {
		return recap.Errorf(recap.Busy, "%d clips are being made already", maxCuts).Fix("try again shortly")
	}
	defer c.turns.Release(1)
	path, err := c.library.pathOf(ctx, original)
	if err != nil {
		return err
	}
	key := path + original.Hash
	file, known := c.probed.Get(key)
	if !known {
		if file, err = media.Probe(ctx, path); err != nil {
			return err
		}
		c.probed.Add(key, file)
	}
	return file.Cut(ctx, span, open(original.Video, span))
}

func fitCut(span recap.Span, video recap.Video) (recap.Span, error) {
	switch {
	case !isTime(span.Start) || !isTime(span.End) || span.End != 0 && span.End <= span.Start:
		return span, recap.Errorf(recap.Invalid, "from %g s to %g s is not a range", span.Start, span.End).Fix("make it end after it starts")
	case video.Duration == 0:
		return span, recap.Errorf(recap.NotReady, "the length of %q is not known yet", video.Name).Fix("wait for its scan")
	case span.Start >= video.Duration:
		return span, recap.Errorf(recap.Invalid, "%q ends at %g s", video.Name, video.Duration).Fix("start the clip before that")
	case span.End == 0 || span.End > video.Duration:
		span.End = video.Duration
	}
	span.End = max(span.End, span.Start+shortestCut)
	return span, nil
}
