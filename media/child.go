package media

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/recap/recap"
)

// containers hold their media themselves. Playlists and image sequences, which make ffmpeg open other files
// or addresses, are left out.
const containers = "mov,matroska,mpegts,mpeg,avi,asf,mxf,dv,flv,gif,ogg,rm,wtv,dhav,mp3,aac,ac3,wav,w64,flac,aiff,caf,amr"

// patience is how long a child may leave its reader waiting.
const patience = 5 * time.Minute

var errStalled = errors.New("no output")

// child is one run of ffmpeg or ffprobe.
type child struct {
	program  string
	args     []string
	patience time.Duration
}

func (f File) input() []string {
	source := f.camera
	if source == nil {
		source = []string{"-protocol_whitelist", "file", "-format_whitelist", containers, "-i", "file:" + f.Path}
	}
	return append([]string{"-v", "error", "-max_pixels", strconv.Itoa(MaxPixels)}, source...)
}

func (f File) patience() time.Duration {
	if f.camera != nil {
		return cameraPatience
	}
	return patience
}

func (f File) ffprobe(options ...string) child {
	return child{"ffprobe", slices.Concat(options, f.input()), f.patience()}
}

// ffmpeg writes one track to standard output, on the file's own clock, going on past any damage.
func (f File) ffmpeg(track *stream, decoding []string, output ...string) child {
	return child{"ffmpeg", slices.Concat(
		[]string{"-nostdin", "-copyts", "-max_error_rate", "1", "-filter_threads", "1"}, decoding, f.input(),
		[]string{"-map", "0:" + strconv.Itoa(track.Index)}, output, []string{"pipe:1"},
	), f.patience()}
}

// exitError is a child's giving up on its input.
type exitError struct{ program, complaints string }

func (e *exitError) Error() string {
	text := strings.TrimSpace(e.complaints)
	return e.program + ": " + recap.Printable(text[strings.LastIndexByte(text, '\n')+1:])
}

// run hands the child's standard output and descriptor 3 to read, and returns its complaints. The child has
// ended when run returns. The error is read's, the context's, an *exitError or a *recap.Error.
func (c child) run(ctx context.Context, read func(out, side io.Reader) error) (string, error) {
	// Linux signals a child when the thread that started it ends, so that thread must last.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var complaints lastBytes
	cmd := exec.CommandContext(ctx, c.program, c.args...)
	cmd.Stderr, cmd.SysProcAttr = &complaints, ChildAttributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // a wrapper script's child too
	out, side, err := start(cmd)
	if err != nil {
		return "", c.cannotStart(ctx, err)
	}
	defer side.Close()

	stalled := recap.Errorf(recap.Unavailable, "%s made no progress for %s and was stopped", c.program, c.patience).
		Fix("check that the file plays and that its disk responds").Wrap(errStalled)
	watchdog := time.AfterFunc(c.patience, func() { stop(stalled) })
	defer watchdog.Stop()
	if err := read(watched{out, watchdog, c.patience}, watched{side, watchdog, c.patience}); err != nil {
		stop(err)
	}
	out.Close()
	watchdog.Reset(c.patience)
	err = cmd.Wait()
	return string(complaints), c.outcome(context.Cause(ctx), err, string(complaints))
}

func start(cmd *exec.Cmd) (out, side io.ReadCloser, err error) {
	side, childSide, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childSide.Close()
	cmd.ExtraFiles = []*os.File{childSide}
	if out, err = cmd.StdoutPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		side.Close()
		return nil, nil, err
	}
	widen(out)
	return out, side, nil
}

func (c child) cannotStart(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(cause, exec.ErrNotFound) {
		return recap.Errorf(recap.Unavailable, "%s is not installed, or not on the PATH", c.program).
			Fix("install ffmpeg 5.1 or later: apt install ffmpeg, or brew install ffmpeg")
	}
	return fmt.Errorf("starting %s: %w", c.program, cause)
}

// outcome tells a fault of the file from one of the machine, which must not be recorded as damage.
func (c child) outcome(stopped, waited error, complaints string) error {
	exit, exited := errors.AsType[*exec.ExitError](waited)
	switch {
	case stopped != nil:
		return stopped
	case !exited:
		return waited
	case exit.ExitCode() < 0 || exit.ExitCode() == 255: // ffmpeg's status after a signal that it caught
		return recap.Errorf(recap.Unavailable, "%s crashed or was killed", c.program).
			Fix("check that memory is not short, and try again").Wrap(waited)
	case strings.Contains(complaints, "Unrecognized option"), exit.ExitCode() == 127:
		return recap.Errorf(recap.Unavailable, "%s is too old or is not installed properly", c.program).
			Fix("install ffmpeg 5.1 or later").Wrap(&exitError{c.program, complaints})
	default:
		return &exitError{c.program, complaints}
	}
}

// watched runs the watchdog only during a read, so that a slow consumer is not taken for a stalled child.
type watched struct {
	io.Reader
	watchdog *time.Timer
	patience time.Duration
}

func (w watched) Read(p []byte) (int, error) {
	w.watchdog.Reset(w.patience)
	defer w.watchdog.Stop()
	return w.Reader.Read(p)
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (b *lastBytes) Write(p []byte) (int, error) {
	const keep = 8 << 10
	*b = append(*b, p...)
	*b = (*b)[max(0, len(*b)-keep):]
	return len(p), nil
}
