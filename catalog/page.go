package catalog

import (
	"context"
	"fmt"

	"github.com/recap/recap"
)

// Page returns up to limit of the videos that were added after one, of which only Added and ID count. A scope's
// Videos do not count. The result is never nil.
func (c *Catalog) Page(ctx context.Context, scope recap.Scope, after recap.Video, limit int) ([]recap.Video, error) {
	where, args := conditions(scope)
	n := len(args)
	return c.videos(ctx,
		fmt.Sprintf(`v.id IN (SELECT v.id FROM videos v WHERE %s AND (v.added, v.id) > ($%d, $%d) ORDER BY v.added, v.id LIMIT $%d)`, where, n+1, n+2, n+3),
		append(args, after.Added.UnixMilli(), after.ID, int64(limit))...)
}
