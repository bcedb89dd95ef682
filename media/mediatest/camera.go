package mediatest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recap/recap/internal/testprogram"
)

// CameraPassword is that of every Camera.
const CameraPassword = "s3cr#t-Word"

const cameraSettings = `{logLevel: info, rtspAddress: %q, rtspTransports: [tcp], rtspAuthMethods: [digest],
rtmp: false, hls: false, webrtc: false, srt: false, paths: {all_others: {}},
authInternalUsers: [{user: any, permissions: [{action: publish}]}, {user: viewer, pass: %q, permissions: [{action: read}]}]}`

// Camera is mediamtx on loopback, which asks for a password.
type Camera struct {
	t       testing.TB
	address string
	server  *os.Process
	mu      sync.Mutex
	log     strings.Builder
}

// NewCamera starts a camera that sends nothing yet, and ends with the test. Without mediamtx the test is skipped,
// unless RECAP_TEST_ALL is set.
func NewCamera(t testing.TB) *Camera {
	t.Helper()
	program := testprogram.Find(t, "mediamtx")
	c := &Camera{t: t, address: "127.0.0.1:" + testprogram.FreePort(t)}
	c.server, _ = c.start("listener opened", program, File(t, "mediamtx.yml", fmt.Appendf(nil, cameraSettings, c.address, CameraPassword)))
	return c
}

// URL is the address of one of the camera's streams, with the password.
func (c *Camera) URL(name string) string {
	return "rtsp://viewer:" + strings.ReplaceAll(CameraPassword, "#", "%23") + "@" + c.address + "/" + name
}

// Play sends a file as a stream, over and over and at its own pace, until drop is called or the test ends.
func (c *Camera) Play(name, path string) (drop func()) {
	c.t.Helper()
	_, drop = c.start("is publishing to path '"+name+"'", "ffmpeg", "-v", "error", "-nostdin", "-re", "-stream_loop", "-1", "-i", path,
		"-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", "rtsp://"+c.address+"/"+name)
	return drop
}

// Freeze makes the camera fall silent for good, with its connections open.
func (c *Camera) Freeze() { require.NoError(c.t, c.server.Signal(syscall.SIGSTOP)) }

// start runs a program, and waits until the log says something once more.
func (c *Camera) start(ready, program string, args ...string) (_ *os.Process, stop func()) {
	c.t.Helper()
	before := strings.Count(c.logged(), ready)
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = c, c
	require.NoError(c.t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	c.t.Cleanup(stop)
	for deadline := time.Now().Add(time.Minute); strings.Count(c.logged(), ready) == before; time.Sleep(10 * time.Millisecond) {
		require.True(c.t, time.Now().Before(deadline), "%s did not start: %s", program, c.logged())
	}
	return cmd.Process, stop
}

// Write takes the output of the camera's programs.
func (c *Camera) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.Write(text)
}

func (c *Camera) logged() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.String()
}

// Broadcast makes a file that Play can send from another, with a key frame each second.
func Broadcast(t testing.TB, path string) string {
	t.Helper()
	return FFmpeg(t, "broadcast.mkv", "-i", path, "-c:v", "libx264", "-preset", "ultrafast", "-force_key_frames", "expr:gte(t,n_forced)", "-c:a", "aac")
}
