package ingest

import (
	"cmp"
	"context"
	"math"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/internal/wait"
	"github.com/recap/recap/media"
	"github.com/recap/recap/models/whisper"
)

const (
	// A stream's sound is cut into pieces of this many samples, at a pause if there is one.
	shortestPiece, longestPiece = 6 * media.SampleRate, 18 * media.SampleRate
	// speechBacklog is how many pieces may wait to be transcribed.
	speechBacklog = 3
)

// hear queues a stream's speech until ctx ends.
func (f *follower) hear(ctx context.Context, source media.Live) {
	const topic = "speech is not being transcribed"
	for ctx.Err() == nil {
		var piece []int16
		err := source.Sound(ctx, func(samples []int16) error {
			if piece = append(piece, samples...); len(piece) < shortestPiece || len(piece) < longestPiece && !endsQuietly(piece) {
				return nil
			}
			f.notes.fail(topic, f.queueSpeech(ctx, piece))
			piece = piece[:0]
			return nil
		})
		if ctx.Err() == nil {
			_ = f.queueSpeech(ctx, piece) // the last words before the sound stopped, which is noted next
		}
		if wait.For(ctx, retryEvery) == nil { // or else the picture has stopped too
			f.notes.fail(topic, err)
		}
	}
}

// endsQuietly reports whether samples end with a pause that is longer than any within a word.
func endsQuietly(samples []int16) bool {
	power := func(samples []int16) (sum float64) {
		for _, sample := range samples {
			sum += float64(sample) * float64(sample)
		}
		return sum / float64(len(samples))
	}
	return power(samples[len(samples)-media.SampleRate*3/10:]) <= power(samples)/10
}

// queueSpeech adds a task for the voiced parts of sound that has just ended.
func (f *follower) queueSpeech(ctx context.Context, piece []int16) error {
	start := max(0, f.now()-float64(len(piece))/media.SampleRate)
	first := catalog.Task{Kind: speechTask, Number: int(start * 10), Input: input(start)}
	windows := &batcher[whisper.Window]{job: f.job, next: first, size: math.MaxInt, cost: windowCost}
	packer := whisper.NewPacker(func(window whisper.Window) error { return windows.add(ctx, window, shifted(window.Span(), start)) })
	if err := cmp.Or(packer.Write(piece), packer.Close()); err != nil || len(windows.items) == 0 {
		return err
	}
	if waiting, err := f.catalog.FirstTasks(ctx, f.edition.ID, speechTask, speechBacklog); err != nil || len(waiting) == speechBacklog {
		f.notes.set("speech", "the machine cannot transcribe all speech in time, so some is left out")
		return err
	}
	if err := windows.flush(ctx); err != nil {
		return err
	}
	return f.update(ctx, func(tx *change, now *job) error {
		return cmp.Or(tx.add(ctx, &now.edition, windows.tasks...), tx.advance(ctx, now.edition))
	})
}

func shifted(span recap.Span, by float64) recap.Span {
	return recap.Span{Start: span.Start + by, End: span.End + by}
}
