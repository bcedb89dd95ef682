package catalog

import (
	"context"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/sqlite"
)

// Watch is a stored standing query.
type Watch struct {
	recap.Watch
	Trusted bool // its webhook may be at any address
}

func (w *Watch) columns() []any {
	return []any{&w.ID, &w.Collection, &w.Video, &w.Query, &w.MinScore, &w.Webhook, &w.Trusted, asMillis{&w.Added}, &w.Matches, &w.Error}
}

// Watches returns a collection's watches, in the order added.
func (r Rows) Watches(ctx context.Context, collection string) ([]Watch, error) {
	return r.watches(ctx, `collection = $1`, collection)
}

func (r Rows) watches(ctx context.Context, where string, args ...any) ([]Watch, error) {
	return sqlite.All(ctx, r.q, (*Watch).columns, `SELECT id, collection, COALESCE(video, ''), query, min_score, webhook, trusted, added, matches, error
		FROM watches WHERE `+where+` ORDER BY added, id`, args...)
}

// AddWatch adds a watch, unless there is one with its id.
func (tx Tx) AddWatch(ctx context.Context, watch Watch) error {
	return tx.exec(ctx, `INSERT INTO watches VALUES ($1, $2, NULLIF($3, ''), $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING`, watch.columns()...)
}

// CountMatch records a match of a watch, and why it was not delivered, if it was not.
func (tx Tx) CountMatch(ctx context.Context, id, failure string) error {
	return tx.exec(ctx, `UPDATE watches SET matches = matches + 1, error = $2 WHERE id = $1`, id, failure)
}

// DeleteWatch deletes a watch of a collection. The error is NotFound if it has none with that id.
func (tx Tx) DeleteWatch(ctx context.Context, collection, id string) error {
	deleted, err := sqlite.All(ctx, tx.q, sqlite.Column[string], `DELETE FROM watches WHERE collection = $1 AND id = $2 RETURNING id`, collection, id)
	if err == nil && len(deleted) == 0 {
		return recap.Errorf(recap.NotFound, "there is no watch %q", id).Fix("`recap watch list` shows them")
	}
	return err
}
