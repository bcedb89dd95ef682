package main

import (
	"context"
	"fmt"
	"os"

	"github.com/recap/recap/index/qdrant"
	"github.com/recap/recap/library"
)

type indexFlags struct {
	Qdrant          string `group:"Search index" placeholder:"URL" help:"Keep the index in a Qdrant server, such as http://localhost:6334, whose key is in RECAP_QDRANT_KEY."`
	QdrantCleartext bool   `group:"Search index" help:"Allow that key to go to another machine without https."`
}

// index reads the key only to go with a URL.
func (f indexFlags) index() library.IndexConfig {
	if f.Qdrant == "" {
		return library.IndexConfig{}
	}
	return library.IndexConfig{URL: f.Qdrant, Key: os.Getenv("RECAP_QDRANT_KEY"), Cleartext: f.QdrantCleartext}
}

type reindexCommand struct{}

func (*reindexCommand) Run(ctx context.Context, s *session) error {
	result, err := s.client.Reindex(ctx, s.index())
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		s.console.warn(warning)
	}
	if s.JSON {
		return printJSON(s.console, result)
	}
	place := "The index is embedded"
	if result.Qdrant != "" {
		place = fmt.Sprintf("The index is in Qdrant at %s, as %s", result.Qdrant, result.Collection)
	}
	s.console.note(fmt.Sprintf("%s. Videos indexed: %d.", place, result.Videos))
	return nil
}

// examineQdrant also lists collections, since a server tells its version without a key.
func (f indexFlags) examineQdrant(ctx context.Context) (string, error) {
	client, err := qdrant.New(f.index())
	if err != nil {
		return "", err
	}
	defer client.Close()
	version, err := client.Version(ctx)
	if err == nil {
		_, err = client.Collections(ctx, "")
	}
	return "Qdrant " + version + " answers at " + client.URL(), err
}
