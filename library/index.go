package library

import (
	"context"
	"io"
	"path/filepath"

	"github.com/recap/recap/catalog"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/embedded"
	"github.com/recap/recap/ingest"
)

// IndexConfig says where the search index is.
type IndexConfig struct {
	URL string // of a Qdrant server; empty is the embedded index
	Key string // its API key
}

type searchIndex interface {
	index.Store
	io.Closer
}

func openIndex(ctx context.Context, config Config, from *catalog.Catalog) (searchIndex, error) {
	refill := func(ctx context.Context, store index.Store) error { return ingest.Refill(ctx, from, store) }
	return embedded.Open(ctx, filepath.Join(config.Dir, "index.db"), refill)
}
