// Package clustertest runs PostgreSQL and an S3 server, SeaweedFS, on loopback for tests.
package clustertest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/blob"
	"github.com/recap/recap/internal/testprogram"
)

// Password is that of the database's user, and the storage's secret key.
const Password = "s3cret-Word"

// patience only ends a test that would otherwise hang.
const patience = 3 * time.Minute

// Servers are a database server and a storage server, which end with the test that started them.
type Servers struct {
	t         testing.TB
	dir       string
	postgres  string // the folder of its programs
	owner     *syscall.Credential
	port      string
	endpoint  string
	stop      func()
	libraries atomic.Int32
}

// Start starts both, and puts the storage's key in the environment. Without their programs the test is skipped, unless
// RECAP_TEST_ALL is set.
func Start(t testing.TB) *Servers {
	t.Helper()
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // which is not on the PATH
	initdb, weed := testprogram.Find(t, append(debian, "initdb")...), testprogram.Find(t, "weed")
	dir, err := os.MkdirTemp("/tmp", "recap-cluster") //nolint:usetesting // A socket's path must be short, and another user must reach it.
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	s := &Servers{t: t, dir: dir, postgres: filepath.Dir(initdb), owner: ordinaryUser(t, dir), port: testprogram.FreePort(t)}
	t.Setenv("AWS_ACCESS_KEY_ID", "recap")
	t.Setenv("AWS_SECRET_ACCESS_KEY", Password)
	s.startStorage(weed)

	require.NoError(t, os.WriteFile(filepath.Join(dir, "password"), []byte(Password), 0o644))
	output, err := s.command(initdb, "-D", "postgres", "-U", "recap", "-A", "password", "--pwfile", "password", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	require.NoError(t, err, "%s", output)
	s.StartDatabase()
	s.await(s.store)
	return s
}

// ordinaryUser returns whom to run the servers as, since PostgreSQL refuses root, and gives them dir.
func ordinaryUser(t testing.TB, dir string) *syscall.Credential {
	if os.Getuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	require.NoError(t, err)
	id, err := strconv.Atoi(nobody.Uid)
	require.NoError(t, err)
	require.NoError(t, os.Chown(dir, id, id))
	return &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
}

func (s *Servers) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

// serve runs a server until stop sends it a signal.
func (s *Servers) serve(cmd *exec.Cmd, signal os.Signal) (stop func()) {
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	require.NoError(s.t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(signal)
		if _ = cmd.Wait(); s.t.Failed() {
			s.t.Logf("%s ended with: %s", cmd.Path, log.Bytes()[max(0, log.Len()-2000):])
		}
	})
	s.t.Cleanup(stop)
	return stop
}

func (s *Servers) await(try func(context.Context) error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	for err := try(ctx); err != nil; err = try(ctx) {
		require.NoError(s.t, ctx.Err(), "the server never answered: %v", err)
		time.Sleep(50 * time.Millisecond)
	}
}

func (s *Servers) startStorage(weed string) {
	port := testprogram.FreePort(s.t)
	args := strings.Fields(`server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=64
		-volume.max=100 -volume.minFreeSpace=0 -filer -filer.localSocket=filer.sock -s3 -s3.localSocket=s3.sock -s3.port.iceberg=0 -s3.port=` + port)
	for flag := range strings.FieldsSeq("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		args = append(args, "-"+flag+"="+testprogram.FreePort(s.t))
	}
	cmd := exec.Command(weed, args...)
	cmd.Dir, s.endpoint = s.dir, "http://127.0.0.1:"+port
	s.serve(cmd, os.Kill)
}

// store tries the storage.
func (s *Servers) store(ctx context.Context) error {
	bucket, err := blob.OpenS3(s.storage("probe"), filepath.Join(s.dir, "probe"))
	if err != nil {
		return err
	}
	defer bucket.Close()
	return cmp.Or(bucket.MakeBucket(ctx), bucket.Put(ctx, "probe", strings.NewReader("probe")))
}

// StartDatabase starts the database server again after CrashDatabase.
func (s *Servers) StartDatabase() {
	s.stop = s.serve(s.command(filepath.Join(s.postgres, "postgres"), "-D", "postgres", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-F"), syscall.SIGQUIT)
	s.await(func(ctx context.Context) error { return execute(ctx, s.database("postgres"), "SELECT 1") })
}

// CrashDatabase ends the database server without a clean shutdown.
func (s *Servers) CrashDatabase() { s.stop() }

func (s *Servers) database(name string) string {
	return fmt.Sprintf("postgres://recap:%s@127.0.0.1:%s/%s?sslmode=disable", Password, s.port, name)
}

func (s *Servers) storage(folder string) string {
	return "s3://videos/" + folder + "?endpoint=" + s.endpoint
}

// New returns an empty database, and a folder of a bucket. Each process that uses them needs a Scratch of its own.
func (s *Servers) New(t testing.TB) catalog.Cluster {
	t.Helper()
	name := fmt.Sprint("library", s.libraries.Add(1))
	Execute(t, s.database("postgres"), "CREATE DATABASE "+name)
	return catalog.Cluster{Database: s.database(name), Storage: s.storage(name), Scratch: t.TempDir()}
}

// Execute runs SQL on a database.
func Execute(t testing.TB, database, script string) {
	t.Helper()
	require.NoError(t, execute(t.Context(), database, script))
}

func execute(ctx context.Context, database, script string) error {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, script)
	return err
}
