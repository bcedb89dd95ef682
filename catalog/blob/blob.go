// Package blob stores a library's files: kept frames, uploads and the inputs of unfinished work.
package blob

import (
	"context"
	"io"
)

// Store keeps files under keys, which are slash-separated paths that the program makes and users never choose.
// Its methods are safe for concurrent use, on different keys.
type Store interface {
	// Put stores content durably. Readers see the whole of it or what was there before.
	Put(ctx context.Context, key string, content io.Reader) error
	// Get returns a file. The error for a missing one matches fs.ErrNotExist.
	Get(ctx context.Context, key string) ([]byte, error)
	// Open is Get for a file that may be large. It can be read until ctx ends.
	Open(ctx context.Context, key string) (File, error)
	// Path returns a local path at which another program can read the file until ctx ends.
	Path(ctx context.Context, key string) (string, error)
	// List returns the keys of the files and folders directly inside a folder, which need not exist.
	List(ctx context.Context, folder string) ([]string, error)
	// Free returns how many more bytes can be stored.
	Free(ctx context.Context) (uint64, error)
	// Delete removes a file, or a folder with all that it holds. It need not exist.
	Delete(ctx context.Context, key string) error
	io.Closer
}

// File is an open file of a Store.
type File interface {
	io.ReadSeekCloser
	io.ReaderAt
}
