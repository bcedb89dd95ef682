package scratch_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/internal/scratch"
)

func TestSweepDeletesOnlyWhatTheDeadLeft(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	living, remove, err := scratch.Dir()
	require.NoError(t, err)
	dead, other := living+"-dead", filepath.Join(os.TempDir(), "other")
	require.NoError(t, os.MkdirAll(filepath.Join(dead, "video"), 0o700))
	require.NoError(t, os.MkdirAll(filepath.Join(other, "kept"), 0o700))
	require.NoError(t, os.Symlink(other, living+"-link"))

	scratch.Sweep()
	assert.NoDirExists(t, dead)
	assert.DirExists(t, living)
	assert.DirExists(t, filepath.Join(other, "kept"))
	remove()
	assert.NoDirExists(t, living)
}
