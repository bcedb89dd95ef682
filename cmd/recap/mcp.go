package main

import (
	"context"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/api"
	"github.com/recap/recap/api/mcp"
	"github.com/recap/recap/api/pagelink"
	"github.com/recap/recap/qa"
)

type mcpCommand struct {
	Idle time.Duration `default:"30s" placeholder:"TIME" help:"How long after its last call to let go of the library and the models. The default is ${default}."`
}

func (c *mcpCommand) Run(ctx context.Context, s *session) error {
	ctx, cancel := context.WithCancel(ctx)
	lib := &mcpLibrary{s: s, life: ctx, idle: c.Idle}
	defer lib.background.Wait()
	defer cancel()
	config := mcp.Config{Library: lib, Paths: true, Log: newLog(s.console, slog.LevelInfo)}
	if s.Server != "" {
		config.Page = pagelink.At(s.Server, s.Collection)
	}
	return mcp.ServeStdio(ctx, config)
}

// mcpLibrary calls the library as other commands do. Clients keep this one running for days, so it gives up the
// library when it is idle: recap serve could otherwise never start.
type mcpLibrary struct {
	s          *session
	life       context.Context
	idle       time.Duration
	busy       atomic.Int64
	background sync.WaitGroup
}

// hold keeps the library until some time after done is called.
func (m *mcpLibrary) hold() (done func()) {
	m.busy.Add(1)
	return func() {
		m.background.Go(func() {
			select {
			case <-m.life.Done():
			case <-time.After(m.idle):
			}
			// A call that begins just now is cut off, and repeated by the client.
			if m.busy.Add(-1) == 0 {
				if err := m.s.folder.Release(); err != nil {
					m.s.console.fail(err)
				}
			}
		})
	}
}

func (m *mcpLibrary) Consult(ctx context.Context, tool, arguments string) (qa.ToolResult, error) {
	defer m.hold()()
	return m.s.client.Consult(ctx, api.ToolRequest{Tool: tool, Arguments: arguments, Collection: m.s.Collection})
}

func (m *mcpLibrary) Ask(ctx context.Context, question recap.Question) (recap.Answer, error) {
	defer m.hold()()
	question.Collection = m.s.Collection
	return m.s.client.Ask(ctx, api.AskRequest{Question: question, LLM: m.s.answering()}, nil)
}

// Add sees a video through even if the client does not wait for it.
func (m *mcpLibrary) Add(ctx context.Context, source string) (video recap.Video, err error) {
	done := m.hold()
	if source = localPath(source); strings.Contains(source, "/") || fileSize(source) > 0 {
		video, err = m.s.queue(ctx, source, "")
	} else {
		video, err = m.s.named(ctx, source)
	}
	m.background.Go(func() {
		defer done()
		if err == nil && m.s.Server == "" {
			_, _ = m.s.client.Wait(m.life, video, func(recap.Video) {}) // Await reports what goes wrong
		}
	})
	return video, err
}

func (m *mcpLibrary) Await(ctx context.Context, video recap.Video, report func(recap.Video)) (recap.Video, error) {
	if video.State == recap.Live {
		return video, nil
	}
	return m.s.client.Wait(ctx, video, report)
}

// localPath resolves ~ and file: URLs, which models write and no shell has expanded.
func localPath(source string) string {
	if link, err := url.Parse(source); err == nil && link.Scheme == "file" && link.Host == "" {
		return link.Path
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(source, "~/") {
		return filepath.Join(home, source[2:])
	}
	return source
}
