// Package cluster_test times one worker against two, with the built-in models and a core each. It needs Linux.
//
//	make bench-cluster VIDEO=path
package cluster_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recap/recap/catalog/clustertest"
	"github.com/recap/recap/index/qdrant/qdranttest"
)

const target = 1.7

func BenchmarkWorkers(b *testing.B) {
	program, video := os.Getenv("BENCH_PROGRAM"), os.Getenv("BENCH_VIDEO")
	require.True(b, program != "" && video != "", "run make bench-cluster VIDEO=path")
	// The models are fetched and built before anything is timed. Loading them is timed.
	opening := filepath.Join(b.TempDir(), "opening.mkv")
	run(b, "ffmpeg", "-v", "error", "-i", video, "-t", "2", "-c", "copy", opening)
	run(b, program, "add", opening, "--data", b.TempDir())

	servers := clustertest.Start(b)
	one, alone := ingest(b, servers, program, video, 1)
	two, together := ingest(b, servers, program, video, 2)
	fmt.Printf("one worker %.1f s, two %.1f s: %.2fx (the target is %.1fx). The captions are equal: %t\n", one, two, one/two, target, alone == together)
	b.ReportMetric(one/two, "speed-up")
	require.Equal(b, alone, together)
}

// ingest returns the seconds from adding a video to a new library until it is ready, and its captions.
func ingest(b *testing.B, servers *clustertest.Servers, program, video string, workers int) (seconds float64, captions string) {
	place := servers.New(b)
	for name, value := range map[string]string{"DATABASE": place.Database, "STORAGE": place.Storage, "QDRANT": qdranttest.RealOrStart(b), "DATA": place.Scratch} {
		b.Setenv("RECAP_"+name, value)
	}
	for core := range workers {
		worker := exec.Command("taskset", "-c", strconv.Itoa(core), program, "worker")
		worker.Env = append(os.Environ(), "GOMAXPROCS=1")
		stderr, err := worker.StderrPipe()
		require.NoError(b, err)
		require.NoError(b, worker.Start())
		defer func() {
			_ = worker.Process.Signal(syscall.SIGTERM)
			_ = worker.Wait()
			fmt.Printf("worker %d of %d used %.1f s of its core\n", core+1, workers, (worker.ProcessState.UserTime() + worker.ProcessState.SystemTime()).Seconds())
		}()
		log := bufio.NewReader(stderr)
		for said := ""; !strings.Contains(said, "msg=working"); {
			line, err := log.ReadString('\n')
			said += line
			require.NoError(b, err, said)
		}
		go func() { _, _ = io.Copy(os.Stderr, log) }()
	}
	start := time.Now()
	run(b, program, "add", video)
	return time.Since(start).Seconds(), run(b, program, "show", filepath.Base(video), "--json")
}

func run(b *testing.B, program string, args ...string) string {
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	require.NoError(b, err)
	return string(output)
}
