package datafile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWriteFolderIsWholeOrAbsent(t *testing.T) {
	dir, ctx := filepath.Join(t.TempDir(), "new", "set"), t.Context()
	store := func(dir string) error { return Store(ctx, filepath.Join(dir, "a", "b"), strings.NewReader("text")) }

	failure := errors.New("the source broke")
	require.ErrorIs(t, WriteFolder(ctx, dir, func(partial string) error { return errors.Join(store(partial), failure) }), failure)
	assert.NoDirExists(t, dir)
	assert.NoDirExists(t, dir+PartialSuffix)

	require.NoError(t, store(filepath.Join(dir+PartialSuffix, "of a killed run")))
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, WriteFolder(ctx, dir+"/", func(partial string) error {
		assert.NoDirExists(t, dir)
		assert.ErrorContains(t, WriteFolder(ctx, dir, store), "another recap")
		return store(partial)
	}))
	assert.NoDirExists(t, filepath.Join(dir, "of a killed run"))

	file := filepath.Join(dir, "a", "b")
	assert.ErrorContains(t, WriteFolder(ctx, dir, store), "exists already")
	assert.ErrorContains(t, WriteFolder(ctx, file, store), "exists already")
	assert.FileExists(t, file)

	t.Chdir(t.TempDir())
	assert.ErrorContains(t, WriteFolder(ctx, ".", store), "inside it")
}
