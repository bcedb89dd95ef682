package ingest

import (
	"context"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

// finish makes a whole edition the one that serves, and deletes what only the earlier one, or the work, needed.
func (j *job) finish(ctx context.Context) error {
	warnings, err := j.suitTextModel(ctx)
	if err != nil {
		return err
	}
	ctx, unlock, err := j.lock(ctx, j.video)
	if err != nil {
		return err
	}
	defer unlock()
	if j, err = j.load(ctx, j.catalog.Rows, j.args); err != nil {
		return err
	}
	if j.video.Serving != j.edition.ID {
		if err := indexEdition(ctx, j.catalog, j.index, j.video, j.edition); err != nil {
			return err
		}
	}
	// Whoever waits for the video may stop the workers as soon as it is ready, so the last steps ignore that.
	ctx = context.WithoutCancel(ctx)
	err = j.catalog.WriteVideo(ctx, j.video.ID, func(inner catalog.Tx) error {
		tx := &change{Tx: inner}
		j.edition.State, j.edition.Progress, j.edition.Work, j.edition.Paused = recap.Ready, 1, 0, ""
		warn(&j.edition, catalog.Embed, warnings...)
		j.video.Serving, j.video.Building = j.edition.ID, ""
		if err := tx.DeleteTask(ctx, j.edition.ID, j.task); err != nil {
			return err
		}
		if err := tx.PutEdition(ctx, j.edition); err != nil {
			return err
		}
		return tx.store(ctx, j.video)
	})
	if err == nil {
		j.tidy(ctx, j.video.ID)
	}
	j.announce() // only now, so that a search which follows finds no points of the earlier edition
	return err
}
