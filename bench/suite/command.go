package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// command runs recap on a library. Its input, which only chat reads, is a question.
func (s *suite) command(ctx context.Context, library string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.Recap, append([]string{"--data", library}, args...)...)
	command.Env, command.Stdin = append(os.Environ(), "RECAP_ONNXRUNTIME="+s.Runtime), strings.NewReader(s.fill("$question\n", ""))
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, time.Minute
	return command
}

// fill puts in a video's name, and a search or a question that has not been used yet.
func (s *suite) fill(template, video string) string {
	s.asked++
	return strings.NewReplacer("$video", video, "$search", phrase(s.asked), "$question", "What is beside "+phrase(s.asked)+"?").Replace(template)
}

func (s *suite) timeCommand(ctx context.Context, feature string, most int, library string, args ...string) error {
	var command *exec.Cmd
	err := s.measure(feature, min(2, most), most, func(int) error {
		filled := make([]string, len(args))
		for i, arg := range args {
			filled[i] = s.fill(arg, "")
		}
		command = s.command(ctx, library, filled...)
		return quietly(command)
	})
	if err == nil {
		s.notePeak(command)
	}
	return err
}

func (s *suite) notePeak(ended *exec.Cmd) {
	if used, ok := ended.ProcessState.SysUsage().(*syscall.Rusage); ok {
		s.last().PeakMB = peakMB(used)
	}
}

// added times adding an input to an empty library, and then uses that.
func (s *suite) added(ctx context.Context, input string, use func(library string) error) error {
	library := filepath.Join(s.Dir, "scratch")
	if err := errors.Join(os.RemoveAll(library), s.timeCommand(ctx, "cli: add", 1, library, "add", input)); err != nil {
		return err
	}
	return errors.Join(s.timeCommand(ctx, "cli: add again", 3, library, "add", input), use(library), os.RemoveAll(library))
}

func (s *suite) timeAdding(ctx context.Context, input string) error {
	return s.added(ctx, input, func(library string) error {
		return s.timeCommand(ctx, "cli: search", 2, library, "search", "$search")
	})
}

func (s *suite) timeClip(ctx context.Context, input string) error {
	return s.added(ctx, input, func(library string) error { return s.timeFeatures(ctx, library) })
}

// timeFeatures goes through every interface: first commands that open the library themselves, then a server.
func (s *suite) timeFeatures(ctx context.Context, library string) error {
	video, err := s.firstVideo(ctx, library)
	if err != nil {
		return err
	}
	for _, args := range [][]string{{"list"}, {"show", video}, {"search", "$search"}, {"ask", "$question"}, {"chat"}} {
		if err := s.timeCommand(ctx, "cli: "+args[0], 3, library, args...); err != nil {
			return err
		}
	}
	server, err := s.serve(ctx, library, video)
	if err != nil {
		return err
	}
	for _, time := range []func(context.Context) error{server.timeREST, server.timeMCP, server.timeChanges, server.timePage} {
		if err == nil {
			err = time(ctx)
		}
	}
	if err == nil {
		err = s.timeCommand(ctx, "cli: search beside a server", mostRuns, library, "search", "$search")
	}
	return errors.Join(err, server.stop())
}

func (s *suite) firstVideo(ctx context.Context, library string) (string, error) {
	list, err := s.command(ctx, library, "list", "--json").Output()
	return gjson.GetBytes(list, "id").String(), err
}
