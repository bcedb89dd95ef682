//go:build !linux

package media

import (
	"io"
	"syscall"
)

// ChildAttributes keep Ctrl-C from reaching a child before its parent. A child whose parent is killed ends at its
// next write.
func ChildAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// widen does nothing, since only Linux can resize a pipe.
func widen(io.Reader) {}
