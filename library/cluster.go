package library

import (
	"context"

	"github.com/recap/recap/catalog"
	"github.com/recap/recap/ingest"
)

// Shared reports whether the library is a cluster's.
func (c Config) Shared() bool { return c.Cluster.Database != "" }

func openCatalog(ctx context.Context, config Config) (*catalog.Catalog, error) {
	if config.Shared() {
		return catalog.Connect(ctx, config.Cluster)
	}
	return catalog.Open(ctx, config.Dir)
}

// Relieved reports whether a cluster has a process that is there to do this one's jobs.
func (l *Library) Relieved() bool { return l.pipeline.Relieved() }

// Take copies the videos and watches of the library in a data folder to this one, a cluster's, and reports each video.
// Nothing else may have that library open. What was copied before is passed over.
func (l *Library) Take(ctx context.Context, dir string, report func(ingest.Transferred) error) error {
	from, err := catalog.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer from.Close()
	videos, err := from.Records(ctx)
	if err != nil {
		return err
	}
	for _, video := range videos {
		result, err := l.pipeline.Transfer(ctx, from, video)
		if err == nil {
			err = report(result)
		}
		if err != nil {
			return err
		}
	}
	return l.catalog.Write(ctx, func(tx catalog.Tx) error { return tx.TransferWatches(ctx, from, "") })
}
