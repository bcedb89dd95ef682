package ingest

import (
	"context"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
)

// Refill writes the points of every video to an index, from the vectors in the catalog. It runs no model.
func Refill(ctx context.Context, from *catalog.Catalog, to index.Store) error {
	videos, err := from.Records(ctx)
	if err != nil {
		return err
	}
	for _, video := range videos {
		if err := EachPoints(ctx, from, video, func(points []index.Point) error { return to.Upsert(ctx, points) }); err != nil {
			return err
		}
	}
	return nil
}

// EachPoints visits the points of a video's serving edition, a part at a time.
func EachPoints(ctx context.Context, from *catalog.Catalog, video catalog.Record, visit func([]index.Point) error) error {
	edition, _, err := from.Edition(ctx, video.Serving)
	if err != nil {
		return err
	}
	return eachPoints(ctx, from, video, edition, visit)
}

// indexEdition writes all the points of an edition. Its caller holds the video's lock, so it does not wait for the index.
func indexEdition(ctx context.Context, from *catalog.Catalog, to index.Store, video catalog.Record, edition catalog.Edition) error {
	err := eachPoints(ctx, from, video, edition, func(points []index.Point) error { return to.Upsert(ctx, points) })
	if isOutage(err) {
		return paused{err, shortestPause}
	}
	return err
}

func eachPoints(ctx context.Context, from *catalog.Catalog, video catalog.Record, edition catalog.Edition, visit func([]index.Point) error) error {
	const page = 10 * recap.SegmentSeconds
	for start := max(0, edition.Stream.KeptFrom-rollingSummary); start < edition.Duration; start += page {
		var points []index.Point
		for _, level := range catalog.Levels() {
			captions, err := from.CaptionRows(ctx, edition.ID, level, recap.Span{Start: start, End: start + page})
			if err != nil {
				return err
			}
			points = append(points, captionPoints(video, edition, captions)...)
		}
		if err := visit(points); err != nil {
			return err
		}
	}
	return eachStillPage(ctx, from, edition.ID, func(stills []catalog.Still) error {
		return visit(stillPoints(video, edition, stills))
	})
}

func eachStillPage(ctx context.Context, from *catalog.Catalog, edition string, visit func([]catalog.Still) error) error {
	for after := -1.0; ; {
		stills, err := from.StillRows(ctx, edition, after, 1000)
		if err != nil || len(stills) == 0 {
			return err
		}
		if err := visit(stills); err != nil {
			return err
		}
		after = stills[len(stills)-1].Time
	}
}

// publish indexes points before their rows are committed: if the process dies between the two, the task runs again
// and writes the same points. A rebuild's points wait until it is whole.
func (j *job) publish(ctx context.Context, points []index.Point) error {
	if len(points) == 0 || j.video.Serving != j.edition.ID {
		return nil
	}
	return j.outlast(ctx, func() error { return j.index.Upsert(ctx, points) })
}

// Interrupt ends the running tasks, which then begin again. None is left between indexing points and committing them.
func (p *Pipeline) Interrupt() { p.jobs.cancel(func(jobArgs) bool { return true })() }

func stillPoints(video catalog.Record, edition catalog.Edition, stills []catalog.Still) []index.Point {
	points := make([]index.Point, len(stills))
	for i, still := range stills {
		points[i] = point(video, edition, catalog.Scan, recap.Caption{Level: recap.Frame, Span: still.Span}, still.Vector)
	}
	return points
}

// captionPoints leaves out the rows that are still to be embedded.
func captionPoints(video catalog.Record, edition catalog.Edition, captions []catalog.Caption) []index.Point {
	var points []index.Point
	for _, caption := range captions {
		if caption.Vector != nil {
			points = append(points, point(video, edition, catalog.Embed, caption.Caption, caption.Vector))
		}
	}
	return points
}

func point(video catalog.Record, edition catalog.Edition, madeBy catalog.Stage, caption recap.Caption, vector []float32) index.Point {
	return index.Point{
		Collection: video.Collection, Video: video.ID, Edition: edition.ID,
		Caption: caption, Model: edition.Recipes[madeBy].Ref().String(), Vector: vector,
	}
}
