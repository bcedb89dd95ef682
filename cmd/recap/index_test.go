package main_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/api"
	"github.com/recap/recap/index/qdrant/qdranttest"
	"github.com/recap/recap/internal/testprogram"
	"github.com/recap/recap/library"
	"github.com/recap/recap/llm/llmtest"
)

func TestIndexMovesAndOutlastsAnOutage(t *testing.T) {
	qdrant := qdranttest.New(t, qdranttest.Options{Key: "index-secret"})
	u, captioner := newUser(t).with("RECAP_QDRANT_KEY=index-secret").withCaptioner(llmtest.Say(scriptedCaption))
	moved := u.with("RECAP_QDRANT=" + qdrant.URL)
	s := u.serve()
	u.ok("add", house)
	before, captioned := objects[recap.Hit](u, "search", "lighthouse"), len(captioner.Requests())
	require.NotEmpty(t, before)

	assert.Contains(t, moved.with("RECAP_QDRANT_KEY=wrong").fails(1, "reindex"), "refuses the key")
	assert.Equal(t, 1, object[library.Reindexed](moved, "reindex").Videos)
	assert.Len(t, captioner.Requests(), captioned)
	after := objects[recap.Hit](u, "search", "lighthouse")
	require.Len(t, after, len(before))
	for i := range before {
		assert.Equal(t, before[i].Caption, after[i].Caption)
		assert.InDelta(t, before[i].Score, after[i].Score, 0.01)
	}

	qdrant.SetDown(true)
	adding := u.start("add", night)
	adding.until(func() bool { return strings.Contains(s.get(videos).body, "paused: cannot reach Qdrant") })
	refused := s.post("/api/v1/search", `{"query": "lighthouse"}`)
	assert.Equal(t, 503, refused.status)
	assert.Contains(t, refused.body, "cannot reach Qdrant")
	assert.Contains(t, u.fails(1, "rm", "house.mp4"), "the video is removed")
	qdrant.SetDown(false)
	adding.exits(0)
	for _, hit := range objects[recap.Hit](u, "search", "lighthouse") {
		assert.Equal(t, "night.mp4", hit.Name)
	}
	s.signal(syscall.SIGTERM).exits(0)

	qdrant.SetDown(true)
	assert.Contains(t, moved.ok("list"), "night.mp4")
	assert.Contains(t, moved.ok("show", "night.mp4"), scriptedCaption)
	qdrant.SetDown(false)
	assert.Contains(t, u.fails(1, "add", house), "give --qdrant")
	moved.ok("rm", "night.mp4")
	assert.Equal(t, []int{0}, slices.Collect(maps.Values(qdrant.Points())))
	assert.Contains(t, u.start("reindex").exits(0).stderr.String(), "embedded")
}

// serveSmallLLM returns the URL of llama.cpp's server. Without that program the test is skipped, unless RECAP_TEST_ALL is set.
func serveSmallLLM(t *testing.T) string {
	path := testprogram.Find(t, "llama-server")
	address, err := url.Parse(closedURL(t))
	require.NoError(t, err)
	p := &process{t: t, exited: make(chan struct{}), cmd: exec.CommandContext(t.Context(), path, "--model", writeSmallLLM(t),
		"--host", address.Hostname(), "--port", address.Port(), "--offline", "--no-warmup", "--threads", "1", "--ctx-size", "4096", "--seed", "1")}
	p.cmd.Stdout, p.cmd.Stderr = &p.stderr, &p.stderr
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() { <-p.exited })
	p.says(`listening on`)
	return address.String()
}

// overhear passes requests on to an endpoint. It returns its own URL for that, and a function that gives their bodies.
func overhear(t *testing.T, endpoint string) (string, func() string) {
	target, err := url.Parse(endpoint)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var mu sync.Mutex
	var sent []byte
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		mu.Lock()
		sent = append(sent, body...)
		mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1", func() string {
		mu.Lock()
		defer mu.Unlock()
		return string(sent)
	}
}

// TestUploadToAnswerThroughQdrant scripts nothing. So small a model cannot use tools, and is given one turn. Whether it
// is right changes from run to run, so the test checks what it is told and that its reply arrives.
func TestUploadToAnswerThroughQdrant(t *testing.T) {
	endpoint, sent := overhear(t, serveSmallLLM(t))
	u := newUser(t).with("RECAP_LLM_URL="+endpoint, "RECAP_LLM_CONTEXT=2048", "RECAP_LLM_STEPS=1", "RECAP_LLM_NO_FRAMES=true",
		"RECAP_LLM_TIMEOUT="+patience.String(), "RECAP_QDRANT="+qdranttest.RealOrStart(t), "RECAP_QDRANT_KEY="+os.Getenv("RECAP_QDRANT_KEY"))
	s := u.serve()
	video := s.settled(decode[recap.Video](s.upload("", part{"subtitles", "words.srt", subtitles}, part{"file", "house.mp4", read(t, house)}), 202))
	require.Equal(t, recap.Ready, video.State, video.Error)
	assert.NotEmpty(t, decode[api.Captions](s.get(videos+"/"+video.ID+"/captions?level=clip"), 200).Captions)
	hits := decode[api.Hits](s.post("/api/v1/search", `{"query": "chips"}`), 200).Hits
	require.NotEmpty(t, hits)
	assert.Equal(t, "Fish and chips", hits[0].Text)

	answer := decode[recap.Answer](s.post("/api/v1/ask", `{"question": "What food is named in the speech?"}`), 200)
	t.Log(answer.Text, answer.Usage, answer.Warnings)
	assert.Contains(t, sent(), "Fish and chips")
	assert.Contains(t, sent(), "What food is named in the speech?")
	assert.NotEmpty(t, answer.Text)
	assert.Positive(t, answer.Usage.Requests)
	assert.NoFileExists(t, u.data+"/index.db")
	u.ok("rm", video.ID)
}

func TestARebuildOfTheIndexIsAnnounced(t *testing.T) {
	const notice = "Rebuilding the search index"
	u := quickUser(t)
	assert.NotContains(t, u.start("add", house).exits(0).stderr.String(), notice)
	require.NoError(t, os.Remove(u.data+"/index.db"))
	assert.Contains(t, u.start("list").exits(0).stderr.String(), notice)
	assert.NotContains(t, u.start("list").exits(0).stderr.String(), notice)
}
