package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/media/picture"
)

const (
	// mostGaps bounds a stream's list of gaps. The oldest are forgotten.
	mostGaps = 200
	// describeAfter is how long, in seconds, a segment that has closed waits for its last captions.
	describeAfter = 2 * recap.ClipSeconds
)

// store makes a moment searchable. One that cannot be stored becomes a gap.
func (f *follower) store(ctx context.Context, m moment) error {
	var stills []catalog.Still
	if !m.Missing {
		var err error
		stills, err = f.embedMoment(ctx, m)
		f.logFailure(ctx, "cannot store frames", err, "video", f.video.ID)
		f.notes.fail("frames are not being kept", err)
		if f.still != nil && f.still.End < m.Start {
			f.still = nil
		}
		m.Missing = err != nil || len(stills) == 0 && f.still == nil
	}
	if m.Missing {
		f.still, stills = nil, nil
		f.renew.Store(true)
	}
	if f.still == nil || m.Index%recap.ClipsPerSegment == 0 {
		f.current, f.sharer = nil, sharer{likeness: likeness(f.edition)}
	}
	err := f.commit(ctx, m, stills)
	if err == nil && !m.Missing {
		signal(f.fresh)
		err = f.share(ctx, stills, m.End)
	}
	return errors.Join(err, f.expire(ctx))
}

// embedMoment stores a moment's pictures, and returns their stills. While moments are waiting it keeps only the last.
func (f *follower) embedMoment(ctx context.Context, m moment) ([]catalog.Still, error) {
	if err := f.CheckSpace(ctx); err != nil {
		return nil, err
	}
	if n := len(m.Kept); n > 1 && len(f.moments) > 0 {
		m.Kept = []picture.Kept{{Time: m.Kept[n-1].Time, From: m.Kept[0].From, JPEG: m.Kept[n-1].JPEG, ForCaption: true}}
	}
	stills := make([]catalog.Still, len(m.Kept))
	for i, frame := range m.Kept {
		vector, err := f.models.EmbedFrame(ctx, f.edition.Recipes[catalog.Scan].Ref(), frame.JPEG)
		if err != nil {
			return nil, err
		}
		if err := f.catalog.Blobs().Put(ctx, f.edition.StillKey(frame.Time), bytes.NewReader(frame.JPEG)); err != nil {
			return nil, err
		}
		stills[i] = catalog.Still{Clip: m.Index, ForCaption: frame.ForCaption, Vector: vector}
		stills[i].Time, stills[i].Start, stills[i].End = frame.Time, max(frame.From, m.Start), m.End
		if i > 0 {
			stills[i-1].End = stills[i].Start
		}
	}
	return stills, nil
}

// commit stores a moment's stills, prolongs the one before them, and moves the stream's end. Unlike a task's, the
// points follow the rows: nothing would write the rows of points that a crash had left without them.
func (f *follower) commit(ctx context.Context, m moment, stills []catalog.Still) error {
	var outgrown recap.Span
	if f.still != nil {
		longer := *f.still
		if longer.End = m.End; len(stills) > 0 {
			longer.End = stills[0].Start
		}
		if longer.End > f.still.End {
			outgrown, stills = f.still.Span, slices.Insert(slices.Clone(stills), 0, longer)
		}
	}
	err := f.update(ctx, func(tx *change, now *job) error {
		if now.edition.Duration == 0 && m.End > 0 {
			now.video.Recorded = f.began
			if err := tx.PutRecord(ctx, now.video); err != nil {
				return err
			}
		}
		lengthen(&now.edition, m)
		warn(&now.edition, catalog.Scan, f.notes.texts()...)
		return cmp.Or(tx.AddStills(ctx, now.edition.ID, stills), tx.closeSegments(ctx, &now.edition))
	})
	if err != nil || len(stills) == 0 {
		return err
	}
	f.still = &stills[len(stills)-1]
	return f.replacePoints(ctx, stillPoints(f.video, f.edition, stills), recap.Frame, outgrown)
}

// lengthen makes a stream end with a moment. The time that no moment covered is a gap.
func lengthen(edition *catalog.Edition, m moment) {
	gap := recap.Span{Start: edition.Duration, End: m.End}
	if !m.Missing {
		gap.End = m.Start
		edition.Stream.Clips++
	}
	if last := len(edition.Gaps) - 1; last >= 0 && edition.Gaps[last].End == gap.Start {
		edition.Gaps[last].End = max(gap.Start, gap.End)
	} else if gap.Length() > 0 && (m.Missing || gap.Length() >= recap.ShortestClip) {
		edition.Gaps = append(edition.Gaps[max(0, last+2-mostGaps):], gap)
	}
	edition.Duration, edition.Picture.Gaps = max(edition.Duration, m.End), edition.Gaps
	edition.Captioned = float64(edition.Stream.Captions) / float64(max(1, edition.Stream.Clips))
}

// closeSegments adds the tasks of the segments that a stream has got beyond, and of the summary that follows them.
func (tx *change) closeSegments(ctx context.Context, edition *catalog.Edition) error {
	closed := int((edition.Duration - describeAfter) / recap.SegmentSeconds)
	tasks := segmentTasks(*edition, edition.Stream.Described, closed)
	if edition.Stream.Described = max(edition.Stream.Described, closed); len(tasks) == 0 {
		return nil
	}
	last := tasks[len(tasks)-1]
	if busy, err := pending(ctx, tx.Rows, edition.ID, summaryTask); err != nil {
		return err
	} else if !busy {
		tasks = append(tasks, catalog.Task{Kind: summaryTask, Number: closed, Span: recap.Span{End: last.End}, Cost: descriptionCost})
	}
	return cmp.Or(tx.add(ctx, edition, tasks...), tx.advance(ctx, *edition))
}

// segmentTasks returns the tasks of the segments from first up to end, but for those of a stream that have nothing left.
func segmentTasks(edition catalog.Edition, first, end int) []catalog.Task {
	var tasks []catalog.Task
	for i := max(first, int(edition.Stream.KeptFrom/recap.SegmentSeconds)); i < end; i++ {
		span := recap.SegmentSpan(i, edition.Duration)
		covers := func(gap recap.Span) bool { return span.Within(gap) == span }
		if edition.Stream.Retention == 0 || !slices.ContainsFunc(edition.Gaps, covers) {
			tasks = append(tasks, catalog.Task{Kind: segmentTask, Number: i, Span: span, Cost: descriptionCost})
		}
	}
	return tasks
}
