package catalog

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/sqlite"
)

// Record is a video's own row.
type Record struct {
	ID         string
	Collection string
	Name       string
	Original
	Recorded, Added time.Time
	Serving         string // the edition that readers see
	Building        string // the edition that is not whole yet, if any; a first edition serves while it is built
	Error           string // why building stopped
	Cause           string // what lay under Error; it means nothing without one
}

// Original identifies the file that a video was made from.
type Original struct {
	Path     string // absolute; empty for an upload, which is the blob UploadKey
	Hash     string // SHA-256, in hex
	Size     int64
	Modified int64 // Unix nanoseconds
}

// UploadKey names the blob that holds an uploaded video.
func UploadKey(video string) string { return video + "/original" }

// Stores reports whether a video's original belongs in the blob UploadKey. In a cluster every file's does, and its Path
// only says where it came from.
func (c *Catalog) Stores(video Record) bool { return video.Path == "" || c.shared != nil }

// Gone explains an error that says that the blob UploadKey is missing. It returns any other, or nil, as it is.
func (r Record) Gone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return recap.Errorf(recap.NotFound, "the stored copy of %q is gone", r.Name).Fix("upload it again").Wrap(err)
	}
	return err
}

const recordColumns = `id, collection, name, path, hash, size, modified, recorded, added, serving, building, error, cause`

func (r *Record) columns() []any {
	return []any{&r.ID, &r.Collection, &r.Name, &r.Path, &r.Hash, &r.Size, &r.Modified,
		asMillis{&r.Recorded}, asMillis{&r.Added}, &r.Serving, &r.Building, &r.Error, &r.Cause}
}

func (r Rows) records(ctx context.Context, where string, args ...any) ([]Record, error) {
	return sqlite.All(ctx, r.q, (*Record).columns, `SELECT `+recordColumns+` FROM videos WHERE `+where, args...)
}

// Record returns the video with an id, and whether there is one.
func (r Rows) Record(ctx context.Context, id string) (Record, bool, error) {
	return first(r.records(ctx, `id = $1`, id))
}

// ByHash returns the video of a collection that has some content, and whether there is one.
func (r Rows) ByHash(ctx context.Context, collection, hash string) (Record, bool, error) {
	return first(r.records(ctx, `collection = $1 AND hash = $2`, collection, hash))
}

// ByFile returns the video of a collection whose original has file's path, size and time stamp, and whether there is one.
func (r Rows) ByFile(ctx context.Context, collection string, file Original) (Record, bool, error) {
	return first(r.records(ctx, `collection = $1 AND path = $2 AND size = $3 AND modified = $4`, collection, file.Path, file.Size, file.Modified))
}

// Records returns the videos of every collection.
func (r Rows) Records(ctx context.Context) ([]Record, error) { return r.records(ctx, `TRUE`) }

// Unfinished returns the videos that are being built and have not failed, in the order added.
func (r Rows) Unfinished(ctx context.Context) ([]Record, error) {
	return r.records(ctx, `building <> '' AND error = '' ORDER BY added`)
}

// PutRecord adds or updates a video, and deletes its editions other than Serving and Building.
func (tx Tx) PutRecord(ctx context.Context, record Record) error {
	folder := ""
	if record.Path != "" {
		folder = filepath.Dir(record.Path)
	}
	err := tx.exec(ctx, `INSERT INTO videos (`+recordColumns+`, folder) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT (id) DO UPDATE SET name = $3, path = $4, size = $6, modified = $7, recorded = $8, serving = $10, building = $11,
			error = $12, cause = $13, folder = $14`,
		append(record.columns(), folder)...)
	if err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM editions WHERE video = $1 AND id <> $2 AND id <> $3`, record.ID, record.Serving, record.Building)
}

// DeleteRecord deletes a video with all its rows.
func (tx Tx) DeleteRecord(ctx context.Context, id string) error {
	return tx.exec(ctx, `DELETE FROM videos WHERE id = $1`, id)
}

// SetSweep notes whether a video, which need not exist, may have blobs or index points that no row refers to.
func (tx Tx) SetSweep(ctx context.Context, video string, needed bool) error {
	if needed {
		return tx.exec(ctx, `INSERT INTO sweeps VALUES ($1) ON CONFLICT DO NOTHING`, video)
	}
	return tx.exec(ctx, `DELETE FROM sweeps WHERE video = $1`, video)
}

// Sweeps returns the videos that SetSweep has noted.
func (r Rows) Sweeps(ctx context.Context) ([]string, error) {
	return sqlite.All(ctx, r.q, sqlite.Column[string], `SELECT video FROM sweeps`)
}
