package main_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReindexThatFillsTheDiskLeavesTheLibraryUsable(t *testing.T) {
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=8m"); err != nil {
		t.Skip("only root can make a small disk: ", err)
	}
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	old, _ := unpack(t, keptLibraries+"format-3.tar.gz")
	old.ok("rm", "unfinished.mp4")
	require.NoError(t, os.Remove(filepath.Join(old.data, "index.db")))
	require.NoError(t, execute("cp", "-a", old.data, disk))
	u := old.with("RECAP_DATA=" + filepath.Join(disk, "data"))

	var space syscall.Statfs_t
	require.NoError(t, syscall.Statfs(disk, &space))
	filler := filepath.Join(disk, "filler")
	require.NoError(t, os.WriteFile(filler, make([]byte, int64(space.Bavail)*space.Bsize-200<<10), 0o600))
	assert.Contains(t, u.fails(1, "reindex"), "the disk is full")
	assert.Contains(t, u.ok("list"), "local.mp4")
	assert.Contains(t, u.fails(1, "add", house), "too full for the search index")
	u.ok("rm", "local.mp4")

	require.NoError(t, os.Remove(filler))
	assert.Contains(t, u.ok("search", "journey", "--collection", "second"), "uploaded.mp4")
}
