package catalog

import (
	"context"

	"github.com/recap/recap/catalog/sqlite"
)

// IndexPlace says where the library's search index is. The zero value is the embedded index.
type IndexPlace struct {
	Library string // sets this library's collections apart from others on the same server
	Name    string // of the collection in Qdrant; empty is the embedded index
	URL     string // where that server was then
	Made    bool   // the collection has existed
}

func (p *IndexPlace) columns() []any { return []any{&p.Library, &p.Name, &p.URL, &p.Made} }

// IndexPlace returns where the search index is.
func (r Rows) IndexPlace(ctx context.Context) (IndexPlace, error) {
	place, _, err := first(sqlite.All(ctx, r.q, (*IndexPlace).columns, `SELECT library, name, url, made FROM search_index`))
	return place, err
}

// PutIndexPlace records where the search index is.
func (tx Tx) PutIndexPlace(ctx context.Context, place IndexPlace) error {
	return tx.exec(ctx, `INSERT INTO search_index VALUES (1, $1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET library = $1, name = $2, url = $3, made = $4`, place.columns()...)
}

// Unindexed is a note that the index may have missed a change to a video, which need not exist.
type Unindexed struct{ Video, token string }

// Unindexed returns the notes that NoteUnindexed has made.
func (r Rows) Unindexed(ctx context.Context) ([]Unindexed, error) {
	return sqlite.All(ctx, r.q, func(u *Unindexed) []any { return []any{&u.Video, &u.token} }, `SELECT video, token FROM unindexed`)
}

// NoteUnindexed notes that the index may have missed a change to a video.
func (tx Tx) NoteUnindexed(ctx context.Context, video string) error {
	return tx.exec(ctx, `INSERT INTO unindexed VALUES ($1, $2) ON CONFLICT (video) DO UPDATE SET token = $2`, video, NewID())
}

// ClearUnindexed deletes a note, unless its video has been noted again since.
func (tx Tx) ClearUnindexed(ctx context.Context, note Unindexed) error {
	return tx.exec(ctx, `DELETE FROM unindexed WHERE video = $1 AND token = $2`, note.Video, note.token)
}

// Blank reports whether the library has no videos, and the index has nothing left of any.
func (r Rows) Blank(ctx context.Context) (bool, error) {
	_, found, err := first(sqlite.All(ctx, r.q, sqlite.Column[string], `SELECT id FROM videos UNION ALL SELECT video FROM unindexed LIMIT 1`))
	return !found, err
}
