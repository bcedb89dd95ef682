package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/clustertest"
	"github.com/recap/recap/catalog/postgres"
)

// connect opens a cluster as another process would.
func connect(t *testing.T, cluster catalog.Cluster) *catalog.Catalog {
	t.Helper()
	cluster.Scratch = t.TempDir()
	c, err := catalog.Connect(t.Context(), cluster)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func refuses(t *testing.T, cluster catalog.Cluster, says string) {
	t.Helper()
	cluster.Scratch = t.TempDir()
	_, err := catalog.Connect(t.Context(), cluster)
	require.Error(t, err)
	assert.Regexp(t, says, err.Error())
	assert.NotContains(t, err.Error(), "Word")
}

func TestCluster(t *testing.T) {
	servers := clustertest.Start(t)
	contract(t, func(t *testing.T) *catalog.Catalog { return connect(t, servers.New(t)) })
	for name, test := range map[string]func(*testing.T, *clustertest.Servers){
		"wrong places": testWrongPlaces, "formats": testFormats, "locks": testLocks, "copies": testCopies, "identity": testIdentity,
	} {
		t.Run(name, func(t *testing.T) { test(t, servers) })
	}
}

func testIdentity(t *testing.T, servers *clustertest.Servers) {
	identity := func(cluster catalog.Cluster) string {
		id, err := connect(t, cluster).Identity(t.Context())
		require.NoError(t, err)
		return id
	}
	first, second := servers.New(t), servers.New(t)
	clustertest.Execute(t, second.Database, `CREATE USER plain PASSWORD '`+clustertest.Password+`'; GRANT ALL ON SCHEMA public TO plain`)
	second.Database = strings.Replace(second.Database, "//recap:", "//plain:", 1)
	id := identity(first)
	assert.Equal(t, id, identity(first))
	assert.NotEqual(t, id, identity(second))
}

func testWrongPlaces(t *testing.T, servers *clustertest.Servers) {
	ours, other := servers.New(t), servers.New(t)
	connect(t, ours)
	database := func(old, with string) catalog.Cluster {
		return catalog.Cluster{Database: strings.Replace(ours.Database, old, with, 1), Storage: ours.Storage}
	}
	storage := func(old, with string) catalog.Cluster {
		return catalog.Cluster{Database: ours.Database, Storage: strings.Replace(ours.Storage, old, with, 1)}
	}
	refuses(t, storage("videos", "no-such-bucket"), "does not hold this library's files.*s3://videos/library")
	refuses(t, catalog.Cluster{Database: other.Database, Storage: ours.Storage}, "the files of another library")
	connect(t, other)
	refuses(t, catalog.Cluster{Database: ours.Database, Storage: other.Storage}, "does not hold this library's files")
	refuses(t, storage("s3://", "s3://key:a/Word@"), "holds a key")
	refuses(t, storage("?", "?secret=Word&"), "malformed")
	refuses(t, database(clustertest.Password, "wrongWord"), "refuses this user")
	refuses(t, database("/library", "/missing"), "refuses this user")
	for _, password := range []string{"%Word", "1/Word", "a@b/Word", "1?Word", "1#Word"} {
		refuses(t, database(clustertest.Password, password), "malformed")
	}
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrongWord")
	refuses(t, ours, "the storage refuses")
}

func testFormats(t *testing.T, servers *clustertest.Servers) {
	cluster := servers.New(t)
	scripts, err := filepath.Glob("migrations/*.sql")
	require.NoError(t, err)
	first, err := os.ReadFile(scripts[0])
	require.NoError(t, err)
	extra, err := os.ReadFile("cluster.sql")
	require.NoError(t, err)
	clustertest.Execute(t, cluster.Database, string(first)+string(extra)+`INSERT INTO entries VALUES ('library', 'old');
		CREATE TABLE formats (number INTEGER PRIMARY KEY); INSERT INTO formats VALUES (1)`)

	older, err := postgres.Open(t.Context(), cluster.Database, 1)
	require.NoError(t, err)
	refuses(t, cluster, "from format 1, and an older recap is using it")
	endSessions(t, cluster)
	require.NoError(t, older.Close())
	put(t, connect(t, cluster), "a", "/a.mp4", time.Time{})
	_, err = postgres.Open(t.Context(), cluster.Database, 1)
	assert.ErrorContains(t, err, fmt.Sprintf("has format %d, and this version of recap reads up to format 1", len(scripts)))
}

// endSessions has the server presume every process dead.
func endSessions(t *testing.T, cluster catalog.Cluster) {
	clustertest.Execute(t, cluster.Database, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
		WHERE datname = current_database() AND application_name LIKE 'recap%'`)
}

func testLocks(t *testing.T, servers *clustertest.Servers) {
	cluster := servers.New(t)
	a, b := connect(t, cluster), connect(t, cluster)
	asked, letGo := context.WithCancel(t.Context())
	_, unlock, err := a.Shared().TryLock(t.Context(), "job", letGo)
	require.NoError(t, err)
	for _, c := range []*catalog.Catalog{a, b} {
		_, _, err = c.Shared().TryLock(t.Context(), "job", func() {})
		assert.ErrorIs(t, err, postgres.ErrHeld)
	}
	context.AfterFunc(asked, unlock)
	require.NoError(t, b.Shared().Evict(t.Context(), "job"))

	lost, lose := context.WithCancel(t.Context())
	fenced, _, err := a.Shared().TryLock(t.Context(), "job", lose)
	require.NoError(t, err)
	write := func(ctx context.Context) error {
		return a.Write(ctx, func(tx catalog.Tx) error { return tx.SetSweep(ctx, "v", true) })
	}
	require.NoError(t, write(fenced))
	endSessions(t, cluster)
	assert.True(t, catalog.Unreachable(write(fenced)), "before it knows")
	<-lost.Done()
	require.NoError(t, write(t.Context()))
	assert.True(t, catalog.Unreachable(write(fenced)), "once it has a new session")
}

func testCopies(t *testing.T, servers *clustertest.Servers) {
	cluster := servers.New(t)
	c, err := catalog.Connect(t.Context(), cluster)
	require.NoError(t, err)
	var paths []string
	for i := range 6 {
		ctx, done := context.WithCancel(t.Context())
		defer done()
		key := fmt.Sprint(i, "/original")
		require.NoError(t, c.Blobs().Put(ctx, key, strings.NewReader(key)))
		path, err := c.Blobs().Path(ctx, key)
		require.NoError(t, err)
		if paths = append(paths, path); i > 0 {
			done()
		}
	}
	require.Eventually(t, func() bool {
		left, _ := fs.Glob(os.DirFS(cluster.Scratch), "*/original")
		return len(left) == 3
	}, time.Minute, 10*time.Millisecond, "the one in use, and two more")
	assert.FileExists(t, paths[0])
	require.NoError(t, c.Close())
	assert.NoDirExists(t, cluster.Scratch)
}

func TestDelete_MakesRoomOnAFullDisk(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	require.NoError(t, c.Blobs().Put(t.Context(), "v/original", strings.NewReader("video")))
	require.FileExists(t, filepath.Join(dir, "ballast"))
	require.NoError(t, c.Delete(t.Context(), "v", func() error {
		for _, name := range []string{"ballast", "blobs/v"} {
			if _, err := os.Stat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
				return recap.DiskFull(nil)
			}
		}
		return nil
	}))
}
