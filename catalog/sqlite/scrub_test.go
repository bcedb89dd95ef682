package sqlite_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/catalog/sqlite"
)

type notes struct {
	*sqlite.DB
	t    *testing.T
	path string
}

func openNotes(t *testing.T) notes {
	path := filepath.Join(t.TempDir(), "notes.db")
	db, err := sqlite.Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	n := notes{db, t, path}
	n.exec(`CREATE TABLE notes (owner INTEGER, title TEXT, body TEXT); CREATE INDEX by_title ON notes (title)`)
	return n
}

func (n notes) exec(script string) {
	require.NoError(n.t, n.Write(n.t.Context(), func(tx *sql.Tx) error { _, err := tx.ExecContext(n.t.Context(), script); return err }))
}

// marks returns the owners whose marks are in the files' bytes.
func (n notes) marks() map[string]bool {
	found := map[string]bool{}
	for _, path := range []string{n.path, n.path + "-wal"} {
		content, err := os.ReadFile(path)
		require.NoError(n.t, err)
		for _, mark := range regexp.MustCompile(`<mark \d+>`).FindAll(content, -1) {
			found[string(mark)] = true
		}
	}
	return found
}

// Rows of many owners share pages, and are moved between them as the trees are balanced.
func TestScrubLeavesNothingOfDeletedRows(t *testing.T) {
	const owners = 10
	n, random := openNotes(t), rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	for range 3000 {
		owner := random.IntN(owners)
		fmt.Fprintf(&script, `INSERT INTO notes VALUES (%d, '%d <mark %[1]d>', '<mark %[1]d>' || zeroblob(%[3]d));`, owner, random.Int(), random.IntN(900))
	}
	n.exec(script.String())
	for gone, owner := range random.Perm(owners) {
		n.exec(fmt.Sprint(`DELETE FROM notes WHERE owner = `, owner))
		require.NoError(t, n.Scrub(t.Context()))
		require.Len(t, n.marks(), owners-gone-1)
	}
}

func TestScrubIsFinishedOnceAReaderLetsGo(t *testing.T) {
	n := openNotes(t)
	n.exec(`INSERT INTO notes VALUES (1, '', '<mark 1>')`)
	reader, err := n.Reader.QueryContext(t.Context(), `SELECT owner FROM notes`)
	require.NoError(t, err)
	defer reader.Close()
	require.True(t, reader.Next())
	n.exec(`DELETE FROM notes`)
	require.NoError(t, n.Scrub(t.Context()))
	require.NotEmpty(t, n.marks())

	require.NoError(t, reader.Close())
	require.NoError(t, reader.Err())
	n.exec(`INSERT INTO notes VALUES (2, '', '')`)
	assert.Empty(t, n.marks())
}
