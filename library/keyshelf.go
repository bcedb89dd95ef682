package library

import (
	"context"
	"io/fs"
	"strings"

	"github.com/recap/recap/catalog"
)

// KeyShelf keeps the files of a cluster's API keys in its database, for package keys.
type KeyShelf struct{ catalog *catalog.Catalog }

// KeyShelf returns that of a cluster.
func (l *Library) KeyShelf() KeyShelf { return KeyShelf{l.catalog} }

const keyPrefix = "key/"

// Used reports whether it has ever had a file.
func (s KeyShelf) Used() (bool, error) {
	names, err := s.Names()
	return len(names) > 0, err
}

// Names includes those of deleted files.
func (s KeyShelf) Names() ([]string, error) {
	names, err := s.catalog.EntryNames(context.Background(), keyPrefix)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, keyPrefix)
	}
	return names, err
}

// Get returns a file, or fs.ErrNotExist.
func (s KeyShelf) Get(name string) ([]byte, error) {
	content, _, err := s.catalog.Entry(context.Background(), keyPrefix+name)
	if err == nil && content == "" {
		err = fs.ErrNotExist
	}
	return []byte(content), err
}

// Put adds a file, unless there has ever been one with its name.
func (s KeyShelf) Put(name string, content []byte) error {
	ctx := context.Background()
	return s.catalog.Write(ctx, func(tx catalog.Tx) error { return tx.AddEntry(ctx, keyPrefix+name, string(content)) })
}

// Delete deletes a file.
func (s KeyShelf) Delete(name string) error {
	ctx := context.Background()
	return s.catalog.Write(ctx, func(tx catalog.Tx) error { return tx.EmptyEntry(ctx, keyPrefix+name) })
}
