package main_test

import (
	"net/http"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/backup"
)

func TestBackupOfABusyServerRestores(t *testing.T) {
	u, captioner, release := heldUser(t)
	live := u.serve()
	video := decode[recap.Video](live.upload("", part{"file", "house.mp4", read(t, house)}), http.StatusAccepted)
	live.calls(captioner, 1)
	key, saved := u.keyFor(), filepath.Join(t.TempDir(), "saved")
	assert.Equal(t, backup.Report{Videos: 1}, object[backup.Report](u, "backup", saved))
	assert.Contains(t, u.fails(2, "backup", saved), "exists already")
	assert.Contains(t, u.fails(2, "backup", "--server", live.url), "--server")
	nowhere := closedURL(t)
	assert.Contains(t, u.fails(2, "backup", "--database", "postgres"+nowhere[4:]+"/x", "--storage", "s3://x?endpoint="+nowhere, "--qdrant", nowhere), "pg_dump")
	u.ok("rm", video.ID)
	live.signal(syscall.SIGTERM).exits(0)
	release()

	u = u.with("RECAP_DATA=" + saved)
	restored := u.serve()
	restored.until(func() bool { return object[recap.Video](u, "list").Settled() })
	hits := objects[recap.Hit](u, "search", "lighthouse", "--level", "clip")
	require.Len(t, hits, 1)
	assert.Equal(t, [2]string{video.ID, scriptedCaption}, [2]string{hits[0].Video, hits[0].Text})
	media := videos + "/" + video.ID + "/media"
	assert.Equal(t, http.StatusUnauthorized, restored.get(media).status)
	assert.Equal(t, read(t, house), restored.getWith(key, media))
}
