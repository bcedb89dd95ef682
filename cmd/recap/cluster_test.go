package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/api/keys"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/clustertest"
	"github.com/recap/recap/index/qdrant/qdranttest"
	"github.com/recap/recap/ingest"
)

// TestCluster follows one library from a data folder to many machines, since loading the models is most of the cost.
func TestCluster(t *testing.T) {
	place := clustertest.Start(t).New(t)
	flags := []string{"RECAP_DATABASE=" + place.Database, "RECAP_STORAGE=" + place.Storage, "RECAP_QDRANT=" + qdranttest.Start(t)}
	machine := func() user { return quickUser(t).with(flags...) }

	assert.Contains(t, newUser(t).fails(2, "worker"), "--database")
	assert.Contains(t, machine().with("RECAP_STORAGE=").fails(2, "list"), "--database needs --storage")
	assert.Contains(t, machine().with("RECAP_QDRANT=").fails(2, "list"), "--database needs --qdrant")
	assert.NotContains(t, machine().fails(2, "list", place.Database), clustertest.Password)
	assert.Contains(t, machine().fails(2, "backup"), "pg_dump")
	assert.Contains(t, machine().fails(1, "move"), "there is no library")

	examine(machine(), "database", "ok", "storage", "ok")
	secret, old := moveLibrary(t, flags)
	examineCluster(machine(), place)
	bearer := []string{"Authorization", "Bearer " + secret}
	first, second := machine().serve(), machine().serve()
	assert.Equal(t, http.StatusUnauthorized, second.get("/api/v1/videos").status)
	assert.Equal(t, read(t, house), second.send(http.MethodGet, "/api/v1/videos/"+old.ID+"/media", "", bearer...).body)

	video := killWorker(t, flags, secret)
	for _, replica := range []server{first, second} {
		for _, part := range []string{"frame?t=0.5", "clip", "media"} {
			assert.Equal(t, http.StatusOK, replica.send(http.MethodGet, "/api/v1/videos/"+video.ID+"/"+part, "", bearer...).status, part)
		}
		hits := objects[recap.Hit](newUser(t).with("RECAP_SERVER="+replica.url, "RECAP_KEY="+secret), "search", "lighthouse", "--video", video.ID)
		assert.NotEmpty(t, hits)
	}

	machine().ok("rm", video.ID)
	assert.Equal(t, []string{"house.mp4"}, names(objects[recap.Video](machine(), "list")))
	for _, replica := range []server{first, second} {
		replica.signal(syscall.SIGTERM).exits(0)
		assert.NotContains(t, replica.stderr.String(), clustertest.Password)
	}
}

// examine compares the doctor's findings with pairs of a check and a pattern for its status and detail.
func examine(u user, pairs ...string) {
	doctor := u.start("doctor", "--json")
	<-doctor.exited
	found := findings(doctor)
	for pair := range slices.Chunk(pairs, 2) {
		assert.Regexp(u.t, "^"+pair[1], found[pair[0]].Status+" "+found[pair[0]].Detail)
	}
	assert.NotContains(u.t, doctor.stdout.String(), clustertest.Password)
}

func examineCluster(u user, place catalog.Cluster) {
	examine(u, "database", "ok PostgreSQL 1", "storage", "ok s3://videos/")
	examine(u.with("RECAP_STORAGE="+strings.Replace(place.Storage, "videos/", "videos/other-", 1)), "storage", "failed .* does not hold this library's files")
	examine(u.with("RECAP_DATABASE="+strings.Replace(place.Database, "@", "x@", 1), "AWS_SECRET_ACCESS_KEY=wrong"),
		"database", "failed the database refuses", "storage", "failed the storage refuses")
}

// moveLibrary returns the key and the video of a library that it makes and moves.
func moveLibrary(t *testing.T, flags []string) (secret string, video recap.Video) {
	local, folder := quickUser(t), t.TempDir()
	secret, video = local.keyFor(), object[recap.Video](local, "add", copyTo(t, house, folder, "house.mp4"))
	local.keyFor("revoked")
	captions, shared := local.ok("show", video.ID, "--json"), local.with(flags...)

	assert.True(t, object[ingest.Transferred](shared, "move").Copied)
	shared.ok("key", "revoke", "revoked")
	assert.False(t, object[ingest.Transferred](shared, "move").Copied)
	object[keys.Key](shared, "key", "list")
	require.NoError(t, os.RemoveAll(folder))
	for _, u := range []user{local, shared} {
		assert.Equal(t, video, object[recap.Video](u, "list"))
		assert.Equal(t, captions, u.ok("show", video.ID, "--json"))
	}
	return secret, video
}

// killWorker uploads a video to a server of its own, and kills the worker that is captioning it.
func killWorker(t *testing.T, flags []string, secret string) recap.Video {
	u, captioner, release := heldUser(t)
	u = u.with(flags...)
	doomed := u.start("worker")
	doomed.says("working")
	entrance := u.serve()
	adding := newUser(t).with("RECAP_SERVER="+entrance.url, "RECAP_KEY="+secret).start("add", night, "--json")
	doomed.calls(captioner, 1)
	doomed.signal(os.Kill).exits(-1)
	heir := u.start("worker")
	release()
	video := decodeLines[recap.Video](t, adding.exits(0).stdout.String())[0]
	assert.Empty(t, video.Gaps)
	assert.Len(t, objects[recap.Caption](u, "show", video.ID, "--level", "clip"), 1)

	heir.signal(syscall.SIGTERM).exits(0)
	entrance.signal(syscall.SIGTERM).exits(0)
	left, err := filepath.Glob(filepath.Join(u.data, "run", "*"))
	require.NoError(t, err)
	assert.Empty(t, left, "no process's copies stay, not even the killed one's")
	return video
}
