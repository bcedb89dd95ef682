package library

import (
	"context"

	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index/qdrant"
	"github.com/recap/recap/library/searchindex"
)

// IndexConfig says where the search index is. Without a URL it is embedded.
type IndexConfig = qdrant.Config

// Reindexed describes the index that Reindex made.
type Reindexed = searchindex.Rebuilt

func openIndex(ctx context.Context, config Config, from *catalog.Catalog) (*searchindex.Index, error) {
	dir := config.Dir
	if config.Shared() {
		dir = ""
	}
	return searchindex.Open(ctx, from, dir, config.Index, config.Refilling)
}

// CheckIndex returns why the search index cannot be used, and whether waiting may mend that.
func (l *Library) CheckIndex(ctx context.Context) (passing bool, err error) {
	return l.index.Check(ctx)
}

// Reindex builds the search index again from the catalog: in the Qdrant named or, without a URL, where the library
// was opened with. It runs no model, and is for the library's own user.
func (l *Library) Reindex(ctx context.Context, to IndexConfig) (Reindexed, error) {
	return l.index.Rebuild(ctx, to, l.pipeline.Interrupt)
}
