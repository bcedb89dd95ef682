package media

import (
	"io"
	"syscall"
)

// ChildAttributes keep Ctrl-C from reaching a child before its parent, and end the child if its parent is killed.
// The goroutine that runs the child must be locked to its thread.
func ChildAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// widen lets a pipe hold most of a frame, so that its two ends take far fewer turns. Failing costs only time.
func widen(pipe io.Reader) {
	const setPipeSize = 1031 // F_SETPIPE_SZ
	if file, ok := pipe.(syscall.Conn); ok {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _, _ = syscall.Syscall(syscall.SYS_FCNTL, fd, setPipeSize, 1<<20) })
		}
	}
}
