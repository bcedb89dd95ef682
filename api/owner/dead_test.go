package owner

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProcessThatDiedWhileStartingLeavesNothing(t *testing.T) {
	data := t.TempDir()
	folder := func(name string) string { return filepath.Join(data, "run", processPrefix+name) }
	for _, name := range []string{"connecting/copies", "old", "starting"} {
		require.NoError(t, os.MkdirAll(folder(name), 0o700))
	}
	require.NoError(t, os.Chtimes(folder("old"), time.Time{}, time.Now().Add(-time.Hour)))
	removeDead(data)
	assert.NoDirExists(t, folder("connecting"))
	assert.NoDirExists(t, folder("old"))
	assert.DirExists(t, folder("starting"))
}
