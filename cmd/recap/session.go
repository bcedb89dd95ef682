package main

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/api/client"
	"github.com/recap/recap/api/keys"
	"github.com/recap/recap/api/owner"
	"github.com/recap/recap/ingest"
	"github.com/recap/recap/library"
)

const statusInterval = 250 * time.Millisecond

// session is what a command works with.
type session struct {
	*flags
	console *console
	log     *slog.Logger
	dir     string
	folder  *owner.Folder
	client  *client.Client
}

// openSession keeps a log only for a server or a worker. Other commands print the errors that concern them.
func openSession(cli *commands, command string, console *console) (*session, error) {
	f := &cli.flags
	dir, err := f.dataDir()
	if err != nil {
		return nil, err
	}
	log := slog.New(slog.DiscardHandler)
	role := ingest.Command
	switch command {
	case "serve":
		log, role = newLog(console, cli.Serve.LogLevel), ingest.Server
	case "worker":
		log, role = newLog(console, cli.Worker.LogLevel), ingest.Worker
	}
	endpoints := []recap.Endpoint{f.settings().Captioner, f.settings().Writer}
	folder := owner.New(library.Config{
		Dir: dir, Log: log, Endpoints: endpoints, Links: f.links(), Live: f.live(), Models: f.models(), Queue: int(cli.Serve.Queue),
		Index: f.index(), Cluster: f.cluster(), Role: role,
		Refilling: func() {
			console.note("Rebuilding the search index. For a thousand hours of video, this takes some minutes.")
		},
	})
	s := &session{flags: f, console: console, log: log, dir: dir, folder: folder, client: client.New(folder.Dial)}
	if f.Server != "" {
		return s, s.useServer(command)
	}
	return s, f.checkCluster(command)
}

// keys returns the library's API keys.
func (s *session) keys(ctx context.Context) (keys.Store, error) {
	if s.Database == "" {
		return keys.In(s.dir), nil
	}
	lib, err := s.own(ctx)
	if err != nil {
		return keys.Store{}, err
	}
	return keys.Of(lib), nil
}

// own opens the library in this process.
func (s *session) own(ctx context.Context) (*library.Library, error) {
	return s.folder.Own(ctx, func() { s.console.note("Waiting for another recap command to finish with the library.") })
}

// useServer points the session at --server. The flags that choose models are dropped, so that no endpoint's key is sent.
func (s *session) useServer(command string) (err error) {
	if slices.Contains([]string{"serve", "worker", "key", "backup", "reindex", "move", "eval"}, command) {
		return recap.Errorf(recap.Invalid, "recap %s works only on a library on this machine", command).Fix("leave out --server, and unset RECAP_SERVER")
	}
	if s.modelFlags != (modelFlags{}) || s.answerFlags != (answerFlags{}) || s.Precision != nil {
		s.console.warn("the server uses its own models and endpoints, so those chosen here are ignored")
	}
	s.modelFlags, s.answerFlags, s.Precision = modelFlags{}, answerFlags{}, nil
	s.client, err = client.Remote(s.Server, os.Getenv("RECAP_KEY"))
	return err
}

// watchOwner shows the model downloads of the library's owner until the returned function is called.
func (s *session) watchOwner(ctx context.Context) (stop func()) {
	if s.Server != "" {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	observer := client.New(s.folder.Observe)
	var watching sync.WaitGroup
	watching.Go(func() {
		for tick := time.Tick(statusInterval); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-tick:
				status, _ := observer.Status(ctx) // without an owner there is nothing to show
				s.console.showDownloads(status.Downloads)
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
		s.console.showDownloads(nil)
	}
}

// start runs a server's or a worker's jobs, and logs what they run on.
func (s *session) start(ctx context.Context, lib *library.Library) error {
	if _, err := lib.CheckIndex(ctx); err != nil { // it may yet come up, or be rebuilt
		s.log.WarnContext(ctx, "searches fail and ingestion waits", "error", err)
	}
	device, err := lib.Device()
	if err != nil {
		return err
	}
	s.log.InfoContext(ctx, "models", "device", device.String())
	return lib.Start(ctx)
}

// checkPrecision refuses to ingest with another arithmetic than the one asked for.
func (s *session) checkPrecision(ctx context.Context) error {
	if s.Precision == nil {
		return nil
	}
	status, err := s.client.Status(ctx)
	if err == nil && status.Precision != *s.Precision {
		return recap.Errorf(recap.Unavailable, "another recap has this library open, and runs the models in %s", status.Precision).
			Fix("stop it, or leave out --precision")
	}
	return err
}

// scope turns --video arguments and filters into a scope.
func (s *session) scope(ctx context.Context, args []string, f filters) (recap.Scope, error) {
	scope := f.scope(s.Collection)
	for _, arg := range args {
		video, err := s.video(ctx, arg)
		if err != nil {
			return scope, err
		}
		scope.Videos = append(scope.Videos, video.ID)
	}
	return scope, nil
}

// video finds the video that an argument names. A file is added if it is new, and waited for.
func (s *session) video(ctx context.Context, arg string) (recap.Video, error) {
	info, err := os.Stat(arg)
	isFile := err == nil && !info.IsDir()
	if !isFile && !strings.Contains(arg, "/") {
		return s.named(ctx, arg)
	}
	video, err := s.queue(ctx, arg, "")
	if err != nil {
		return video, err
	}
	return s.waitAlone(ctx, video)
}

// named finds a video by its id or name.
func (s *session) named(ctx context.Context, arg string) (recap.Video, error) {
	if arg == "" || strings.Contains(arg, "/") {
		return recap.Video{}, recap.Errorf(recap.NotFound, "%q is not a video's id or name", arg).Fix("recap list shows them")
	}
	return s.client.Get(ctx, s.Collection, arg)
}

// waitAlone waits for one video, with a progress bar.
func (s *session) waitAlone(ctx context.Context, video recap.Video) (recap.Video, error) {
	progress := newBatch(s.console, 1, 1)
	defer progress.close()
	return s.wait(ctx, video, progress.part(1))
}

// wait returns a video once it is settled, with an error if its work failed.
func (s *session) wait(ctx context.Context, video recap.Video, progress *part) (recap.Video, error) {
	defer progress.finish()
	if video.State == recap.Live {
		return video, nil
	}
	video, err := s.client.Wait(ctx, video, progress.report)
	if err == nil && video.Error != "" {
		err = recap.Errorf(recap.Unreadable, "%s: %s", video.Name, video.Error)
	}
	return video, err
}
