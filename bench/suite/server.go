package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// server is a running recap serve, and a video of its library.
type server struct {
	*suite
	process    *exec.Cmd
	url, video string
}

func (s *suite) serve(ctx context.Context, library, video string) (*server, error) {
	v := &server{suite: s, video: video, process: s.command(ctx, library, "serve", "--listen", "127.0.0.1:0", "--log-level", "error")}
	err := s.once("server: start", func() error {
		log, err := v.process.StderrPipe()
		if err := errors.Join(err, v.process.Start()); err != nil {
			return err
		}
		line, _ := bufio.NewReader(log).ReadString('\n')
		go func() { _, _ = io.Copy(os.Stderr, log) }()
		var ok bool
		if v.url, ok = strings.CutPrefix(strings.TrimSpace(line), "Listening on "); !ok {
			return errors.Join(errors.New(line), v.process.Cancel(), v.process.Wait())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.serverCPU = func() (seconds float64) {
		metrics, _ := v.request(ctx, "GET /metrics", "")
		_, value, _ := strings.Cut(metrics, "\nprocess_cpu_seconds_total ")
		_, _ = fmt.Sscan(value, &seconds)
		return seconds
	}
	return v, nil
}

func (v *server) stop() error {
	v.serverCPU = nil
	defer v.notePeak(v.process)
	err := v.once("server: stop", func() error { return errors.Join(v.process.Cancel(), v.process.Wait()) })
	if err == nil {
		v.last().CPU = 0 // a child's is counted, all at once, when it ends
	}
	return err
}

// request sends "METHOD PATH", and returns the body of a reply that is no error.
func (v *server) request(ctx context.Context, line, body string, contentType ...string) (string, error) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, v.url+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", append(contentType, "application/json")[0])
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %s", response.Status, reply)
	}
	return string(reply), err
}

func (v *server) timeRequests(ctx context.Context, video string, requests [][3]string) error {
	for _, r := range requests {
		err := v.repeat(r[0], func(int) error {
			_, err := v.request(ctx, v.fill(r[1], video), v.fill(r[2], video))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *server) timeREST(ctx context.Context) error {
	return v.timeRequests(ctx, v.video, [][3]string{
		{"rest: list", "GET /api/v1/videos"},
		{"rest: list 50", "GET /api/v1/videos?limit=50"},
		{"rest: video", "GET /api/v1/videos/$video"},
		{"rest: captions", "GET /api/v1/videos/$video/captions"},
		{"rest: subtitles", "GET /api/v1/videos/$video/captions?format=vtt"},
		{"rest: frame", "GET /api/v1/videos/$video/frame?t=2"},
		{"rest: metrics", "GET /metrics"},
		{"rest: search", "POST /api/v1/search", `{"query": "$search"}`},
		{"rest: search a video", "POST /api/v1/search", `{"query": "$search", "videos": ["$video"]}`},
		{"rest: search with filters", "POST /api/v1/search", `{"query": "$search", "since": "2000-01-01T00:00:00Z", "from": 1, "to": 60}`},
		{"rest: ask", "POST /api/v1/ask", `{"question": "$question"}`},
		{"rest: choose", "POST /api/v1/ask", `{"question": "$question", "options": ["a tree", "a cup", "a child"], "videos": ["$video"]}`},
		{"rest: summarise", "POST /api/v1/ask", `{"question": "What is this about?"}`},
		{"chat: models", "GET /v1/models"},
		{"chat: ask", "POST /v1/chat/completions", `{"model": "recap", "stream": true, "messages": [{"role": "user", "content": "$question"}]}`},
	})
}

// timeChanges uploads a video, uses its original and removes it.
func (v *server) timeChanges(ctx context.Context) error {
	path, err := v.cached(ctx, "upload-6s.mp4", func(ctx context.Context, path string) error { return v.encode(ctx, 6, "-vf hflip", path) })
	video, errRead := os.ReadFile(path)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", "upload.mp4") // writes to a buffer do not fail
	_, _ = file.Write(video)
	if err := errors.Join(err, errRead, form.Close()); err != nil {
		return err
	}
	var id string
	settle := func(reply string, err error) error {
		if err == nil {
			id = gjson.Get(reply, "id").String()
			_, err = v.request(ctx, "GET /api/v1/videos/"+id+"/events", "")
		}
		return err
	}
	err = v.once("rest: upload until ready", func() error {
		return settle(v.request(ctx, "POST /api/v1/videos", body.String(), form.FormDataContentType()))
	})
	if err != nil {
		return err
	}
	return errors.Join(
		v.timeRequests(ctx, id, [][3]string{{"rest: media", "GET /api/v1/videos/$video/media"}, {"rest: clip", "GET /api/v1/videos/$video/clip?from=1&to=4"}}),
		v.once("rest: redo embed", func() error {
			return settle(v.request(ctx, "POST /api/v1/videos/"+id+"/redo", `{"stages": ["embed"]}`))
		}),
		v.once("rest: delete", func() error { _, err := v.request(ctx, "DELETE /api/v1/videos/"+id, ""); return err }),
	)
}

func (v *server) timeMCP(ctx context.Context) error {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.StreamableClientTransport{Endpoint: v.url + "/mcp"}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	const moment = `{"video": "$video", "from": "1", "to": "5"}`
	for _, call := range [][2]string{
		{"list_videos", `{}`}, {"outline", `{"video": "$video"}`}, {"read", moment}, {"look", moment},
		{"search", `{"query": "$search"}`}, {"ask", `{"question": "$question"}`},
	} {
		err := v.repeat("mcp: "+call[0], func(int) error {
			reply, err := session.CallTool(ctx, &mcp.CallToolParams{Name: call[0], Arguments: json.RawMessage(v.fill(call[1], v.video))})
			if err == nil && reply.IsError {
				err = fmt.Errorf("%v", reply.Content[0])
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
