package main_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/sample"
	"github.com/recap/recap/internal/testprogram"
	"github.com/recap/recap/llm/llmtest"
)

// patience only ends a test that would otherwise hang. It allows for the first download of the models.
const patience = 10 * time.Minute

// Made once by TestMain: the program, the demo's video, and two one-second videos without sound.
var program, trip, house, night string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "recap-test")
	if err != nil {
		log.Fatal(err)
	}
	code := 1
	if err := prepare(dir); err != nil {
		log.Print(err)
	} else {
		code = m.Run()
	}
	os.RemoveAll(dir)
	os.Exit(code)
}

func prepare(dir string) error {
	if os.Getenv("RECAP_ONNXRUNTIME") == "" {
		return errors.New("RECAP_ONNXRUNTIME is not set; run make test")
	}
	program, trip = filepath.Join(dir, "recap"), filepath.Join(dir, "trip.mp4")
	house, night = filepath.Join(dir, "house.mp4"), filepath.Join(dir, "night.mp4")
	piece := func(start, path string) error {
		return execute("ffmpeg", "-v", "error", "-ss", start, "-i", trip, "-t", "1", "-an", path)
	}
	return errors.Join(execute("go", "build", "-buildvcs=false", "-o", program, "."),
		sample.Write(context.Background(), trip, sample.Trip()...), piece("1", house), piece("25", night))
}

func execute(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, output)
	}
	return nil
}

// user runs the program on a data folder of their own.
type user struct {
	t    *testing.T
	data string
	env  []string
}

func newUser(t *testing.T) user {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "RECAP_") && !strings.HasPrefix(entry, "RECAP_ONNXRUNTIME=") && !strings.HasPrefix(entry, "RECAP_MODELS=")
	})
	u := user{t: t, data: t.TempDir(), env: inherited}
	return u.with("RECAP_DATA=" + u.data)
}

func (u user) with(env ...string) user {
	u.env = slices.Concat(u.env, env)
	return u
}

// output can be read while a process writes it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(text)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

func (u user) start(args ...string) *process {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	p := &process{t: u.t, cmd: exec.CommandContext(ctx, program, args...), exited: make(chan struct{})}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = u.env, &p.stdout, &p.stderr
	require.NoError(u.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		cancel()
		close(p.exited)
	}()
	u.t.Cleanup(func() { <-p.exited })
	return p
}

// ok runs a command that must succeed, and returns its output.
func (u user) ok(args ...string) string {
	u.t.Helper()
	return u.start(args...).exits(0).stdout.String()
}

// fails runs a command that must exit with code, and returns its messages.
func (u user) fails(code int, args ...string) string {
	u.t.Helper()
	return u.start(args...).exits(code).stderr.String()
}

func (p *process) exits(code int) *process {
	p.t.Helper()
	<-p.exited
	require.Equal(p.t, code, p.cmd.ProcessState.ExitCode(), "%q said: %s", p.cmd.Args[1:], &p.stderr)
	return p
}

func (p *process) signal(signal os.Signal) *process {
	require.NoError(p.t, p.cmd.Process.Signal(signal))
	return p
}

// until polls a condition for as long as the process runs.
func (p *process) until(condition func() bool) {
	p.t.Helper()
	for !condition() {
		select {
		case <-p.exited:
			require.True(p.t, condition(), "%q exited first, and said: %s", p.cmd.Args[1:], &p.stderr)
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// says waits for a message, and returns the pattern's last group.
func (p *process) says(pattern string) string {
	p.t.Helper()
	var match []string
	compiled := regexp.MustCompile(pattern)
	p.until(func() bool { match = compiled.FindStringSubmatch(p.stderr.String()); return match != nil })
	return match[len(match)-1]
}

// objects runs a command with --json and decodes each line.
func objects[T any](u user, args ...string) []T {
	u.t.Helper()
	return decodeLines[T](u.t, u.ok(append(args, "--json")...))
}

func object[T any](u user, args ...string) T {
	u.t.Helper()
	found := objects[T](u, args...)
	require.Len(u.t, found, 1)
	return found[0]
}

func decodeLines[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var value T
		require.NoError(t, json.Unmarshal([]byte(line), &value), line)
		values = append(values, value)
	}
	return values
}

// copyTo copies a file to a path, whose folders it makes.
func copyTo(t *testing.T, from string, path ...string) string {
	return write(t, read(t, from), path...)
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func write(t *testing.T, content string, path ...string) string {
	file := filepath.Join(path...)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// closedURL is the address of a port that the test opened and closed.
func closedURL(t *testing.T) string {
	return "http://127.0.0.1:" + testprogram.FreePort(t)
}

const scriptedCaption = "A lighthouse stands on a rock."

// withCaptioner has a scripted endpoint write the captions, which is quicker than the built-in model.
func (u user) withCaptioner(script func(llmtest.Request) llmtest.Reply) (user, *llmtest.Server) {
	server := llmtest.New(u.t, script)
	return u.with("RECAP_CAPTIONER="+server.Endpoint().URL, "RECAP_CAPTIONER_MODEL="+llmtest.Model), server
}

func quickUser(t *testing.T) user {
	u, _ := newUser(t).withCaptioner(llmtest.Say(scriptedCaption))
	return u
}

// heldUser's captioner answers only after release, which keeps a video unfinished for as long as a test needs.
func heldUser(t *testing.T) (u user, captioner *llmtest.Server, release func()) {
	gate := make(chan struct{})
	u, captioner = newUser(t).withCaptioner(func(llmtest.Request) llmtest.Reply {
		select {
		case <-gate:
		case <-t.Context().Done():
		}
		return llmtest.Reply{Text: scriptedCaption}
	})
	return u, captioner, func() { close(gate) }
}

func (p *process) calls(server *llmtest.Server, times int) {
	p.t.Helper()
	p.until(func() bool { return len(server.Requests()) >= times })
}

func names(videos []recap.Video) (names []string) {
	for _, video := range videos {
		names = append(names, video.Name)
	}
	return names
}
