package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap/catalog/sqlite"
)

// Transfer adds a video of another catalog, with its editions and watches. None of its tasks is queued.
func (tx Tx) Transfer(ctx context.Context, from *Catalog, video Record) error {
	if err := tx.PutRecord(ctx, video); err != nil {
		return err
	}
	for _, id := range slices.Compact([]string{video.Serving, video.Building}) {
		edition, found, err := from.Edition(ctx, id)
		if found {
			err = tx.transferEdition(ctx, from, edition)
		}
		if err != nil {
			return err
		}
	}
	return tx.TransferWatches(ctx, from, video.ID)
}

func (tx Tx) transferEdition(ctx context.Context, from *Catalog, edition Edition) error {
	if err := tx.PutEdition(ctx, edition); err != nil {
		return err
	}
	var (
		content []byte
		still   Still
		c       Caption
		task    Task
	)
	for _, table := range []struct {
		name, columns string
		fields        []any
	}{
		{"subtitles", "content", []any{&content}},
		{"stills", stillColumns, still.columns()},
		{"captions", "level, starts, ends, text, vector", []any{&c.Level, &c.Start, &c.End, &c.Text, &c.Vector}},
		{"tasks", taskColumns, task.columns()},
	} {
		args := append(slices.Clip(table.fields), edition.ID)
		insert := `INSERT INTO ` + table.name + ` (` + table.columns + `, edition) VALUES (` + placeholders(len(args)) + `)`
		err := sqlite.Each(ctx, from.q, func(row *sql.Rows) error {
			if err := row.Scan(table.fields...); err != nil {
				return err
			}
			return tx.exec(ctx, insert, args...)
		}, `SELECT `+table.columns+` FROM `+table.name+` WHERE edition = $1`, edition.ID)
		if err != nil {
			return err
		}
	}
	return tx.Unqueue(ctx, edition.ID)
}

func placeholders(count int) string {
	all := make([]string, count)
	for i := range all {
		all[i] = "$" + strconv.Itoa(i+1)
	}
	return strings.Join(all, ", ")
}

// TransferWatches adds another catalog's watches of a video or, if that is empty, those of whole collections.
func (tx Tx) TransferWatches(ctx context.Context, from *Catalog, video string) error {
	watches, err := from.watches(ctx, `COALESCE(video, '') = $1`, video)
	for _, watch := range watches {
		err = cmp.Or(err, tx.AddWatch(ctx, watch))
	}
	return err
}
