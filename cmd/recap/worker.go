package main

import (
	"context"
	"log/slog"
	"runtime"
)

type workerCommand struct {
	LogLevel slog.Level `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error. The default is ${default}."`
}

func (*workerCommand) Run(ctx context.Context, s *session) error {
	lib, err := s.own(ctx)
	if err != nil {
		return err
	}
	if err := s.start(ctx, lib); err != nil {
		return err
	}
	s.log.InfoContext(ctx, "working", "cores", runtime.GOMAXPROCS(0), "precision", lib.Precision())
	<-ctx.Done()
	return nil
}
