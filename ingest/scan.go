package ingest

import (
	"context"
	"encoding/json"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/media"
	"github.com/recap/recap/media/picture"
	"github.com/recap/recap/media/screentext"
)

// sheetsPerBatch is enough sheets to repay starting Tesseract.
const sheetsPerBatch = 48

// watcher is shown the frames of a scan, and then its end.
type watcher struct {
	add   func(media.Frame) error
	close func(end float64) error
}

// scan decodes the picture once, for the stills and for the sheets of on-screen text. When only the text is being
// redone, the edition has its stills already.
func (j *job) scan(ctx context.Context) error {
	var stages []catalog.Stage
	if err := json.Unmarshal(j.task.Input, &stages); err != nil {
		return err
	}
	if err := j.update(ctx, func(_ *change, now *job) error { now.edition.State = recap.Scanning; return nil }); err != nil {
		return err
	}
	noText := screentext.Check(ctx, j.edition.Recipes[catalog.Text].Language)
	sheets := &batcher[screentext.Sheet]{job: j, next: catalog.Task{Kind: textTask}, size: sheetsPerBatch, cost: sheetCost}
	var file media.File
	var report media.Report
	err := j.decode(ctx, func(probed media.File) (err error) {
		file = probed
		if j.shared != nil && slices.Contains(stages, catalog.Scan) {
			defer background(ctx, j.lookAhead)()
		}
		report, err = j.look(ctx, file, slices.Contains(stages, catalog.Scan), noText == nil, sheets)
		return err
	})
	if err != nil {
		return err
	}
	return j.done(ctx, func(tx *change, edition *catalog.Edition) error {
		edition.State, edition.Picture = recap.Searchable, track(true, report)
		if noText != nil {
			edition.Skipped = append(edition.Skipped, catalog.Text)
			warn(edition, catalog.Text, "on-screen text was not read: "+noText.Error()+", then run `recap redo`")
		}
		for i := range sheets.tasks {
			sheets.tasks[i].Input = input(sheets.tasks[i].Span)
			sheets.tasks[i].Span = always() // each waits for all the speech, whose language it is read in
		}
		if len(sheets.tasks) > 0 {
			if err := tx.add(ctx, edition, append(sheets.tasks, catalog.Task{Kind: mergeTask, Span: always()})...); err != nil {
				return err
			}
		}
		return tx.combine(ctx, edition, file)
	})
}

// look decodes the frames, and stores stills, sheets or both.
func (j *job) look(ctx context.Context, file media.File, stills, text bool, sheets *batcher[screentext.Sheet]) (media.Report, error) {
	group, ctx := errgroup.WithContext(ctx)
	keeper, err := j.newKeeper(ctx, group)
	if err != nil {
		return media.Report{}, err
	}
	recipe := j.edition.Recipes[catalog.Scan]
	picker := picture.NewPicker(recipe.Quality, recipe.EveryClip, func(clip picture.Clip) error { return keeper.add(ctx, clip) })
	watchers := []watcher{{keeper.note, func(float64) error { return nil }}}
	if stills {
		watchers = append(watchers, watcher{picker.Add, func(end float64) error {
			if err := picker.Close(end); err != nil {
				return err
			}
			return keeper.release(ctx, end)
		}})
	}
	if text {
		finder := screentext.NewFinder(func(sheet screentext.Sheet) error { return sheets.add(ctx, sheet, sheet.Span) })
		watchers = append(watchers, watcher{func(frame media.Frame) error { return finder.Add(frame.Time, frame.Image) }, func(end float64) error {
			if err := finder.Close(end); err != nil {
				return err
			}
			return sheets.flush(ctx)
		}})
	}
	var report media.Report
	group.Go(func() (err error) {
		defer keeper.close()
		sampling := picker.Sampling()
		device, _ := j.models.Device() // embedding the first frame reports the error
		sampling.GPU = device.IsGPU()
		report, err = show(ctx, file, sampling, watchers)
		return err
	})
	err = group.Wait()
	return report, err
}

func show(ctx context.Context, file media.File, sampling media.Sampling, watchers []watcher) (media.Report, error) {
	report, err := file.Frames(ctx, sampling, func(frame media.Frame) error {
		for _, w := range watchers {
			if err := w.add(frame); err != nil {
				return err
			}
		}
		return nil
	})
	for _, w := range watchers {
		if err == nil {
			err = w.close(report.Duration)
		}
	}
	return report, err
}

func track(present bool, report media.Report) catalog.Track {
	return catalog.Track{Present: present, Duration: report.Duration, Gaps: report.Gaps, Warnings: report.Warnings}
}

// combine settles the video's duration, gaps and warnings once neither of its tracks is still to be decoded.
func (tx *change) combine(ctx context.Context, edition *catalog.Edition, file media.File) error {
	if waiting, err := pending(ctx, tx.Rows, edition.ID, scanTask, listenTask); waiting {
		edition.Duration = max(edition.Duration, edition.Picture.Duration)
		return err
	}
	report := func(t catalog.Track) media.Report {
		return media.Report{Duration: t.Duration, Gaps: t.Gaps, Warnings: t.Warnings}
	}
	whole := media.Combine(file, report(edition.Picture), report(edition.Sound))
	edition.Duration, edition.Gaps = whole.Duration, whole.Gaps
	warn(edition, catalog.Scan, whole.Warnings...)
	return nil
}
