package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/recap/recap"
	"github.com/recap/recap/api"
	"github.com/recap/recap/internal/wait"
	"github.com/recap/recap/media/subtitle"
)

// A busy server is asked again, up to remoteAttempts in all.
const (
	remoteAttempts = 5
	remotePause    = 2 * time.Second
)

// Remote returns a Client of the server at a URL. The key may be empty. The server cannot read this machine's files,
// so Add uploads them.
func Remote(server, key string) (*Client, error) {
	base, err := url.Parse(server)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User != nil || base.RawQuery != "" {
		return nil, recap.Errorf(recap.Invalid, "that is not a server's URL").Fix("write it like http://host:8080, and put its key in RECAP_KEY")
	}
	if key = strings.TrimSpace(key); strings.ContainsFunc(key, unicode.IsControl) {
		return nil, recap.Errorf(recap.Invalid, "the key has more than one line").Fix("put only what recap key create printed in RECAP_KEY")
	}
	base.Fragment = ""
	return &Client{base: strings.TrimRight(base.String(), "/"), key: key, remote: true, http: &http.Client{
		CheckRedirect: func(to *http.Request, _ []*http.Request) error { // following it would turn a POST into a GET
			return recap.Errorf(recap.Unavailable, "the server redirects to %s://%s", to.URL.Scheme, to.URL.Host).Fix("give --server its final URL")
		},
	}}, nil
}

// Session returns what the client's key may do.
func (c *Client) Session(ctx context.Context) (api.Session, error) {
	return call[api.Session](ctx, c, http.MethodGet, "/api/v1/session", nil)
}

// askRemote makes an exchange, again only if the server put it off. One that was cut off may have had its effect.
func (c *Client) askRemote(ctx context.Context, exchange func() error) error {
	for attempt := 1; ; attempt++ {
		err := exchange()
		refused, isRefused := errors.AsType[*recap.Error](err)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !isRefused:
			return recap.Errorf(recap.Unavailable, "there is no answer from %s", c.base).Fix("check --server, and that recap serve runs there").Wrap(err)
		case refused.Code != recap.Busy && refused.Code != recap.TooMany || attempt == remoteAttempts:
			return refused
		}
		if err := wait.For(ctx, remotePause); err != nil {
			return err
		}
	}
}

// upload sends a file with its subtitles: those that are named, or else any beside it.
func (c *Client) upload(ctx context.Context, add api.AddRequest) (video recap.Video, _ error) {
	path, subtitles := string(add.Path), string(add.Subtitles)
	if subtitles == "" {
		subtitles, _ = c.subtitles.Beside(path, add.Settings.Language)
	}
	file, size, err := openFile(path)
	if err != nil {
		return video, err
	}
	defer file.Close()
	head, tail, contentType, err := formAround(filepath.Base(path), subtitles)
	if err != nil {
		return video, err
	}
	err = c.askRemote(ctx, func() error {
		body := io.MultiReader(bytes.NewReader(head), io.NewSectionReader(file, 0, size), bytes.NewReader(tail))
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+addTarget(add), body)
		if err != nil {
			return err
		}
		request.ContentLength = int64(len(head)+len(tail)) + size
		request.Header.Set("Content-Type", contentType)
		request.Header.Set("Expect", "100-continue") // so that a refusal comes before the file is sent
		return c.exchange(request, func(reply io.Reader) error { return json.NewDecoder(reply).Decode(&video) })
	})
	if err != nil {
		return video, err
	}
	return c.setEveryClip(ctx, video, add.Settings)
}

func (c *Client) sendLink(ctx context.Context, add api.AddRequest) (recap.Video, error) {
	if len(add.Subtitles) > 0 {
		return recap.Video{}, recap.Errorf(recap.Invalid, "a server takes subtitles only with a file").Fix("download the video, and add the file")
	}
	video, err := call[recap.Video](ctx, c, http.MethodPost, addTarget(add), api.LinkRequest{URL: string(add.Path)})
	if err != nil {
		return video, err
	}
	return c.setEveryClip(ctx, video, add.Settings)
}

// setEveryClip applies the one setting that a server takes only for a video that it has.
func (c *Client) setEveryClip(ctx context.Context, video recap.Video, settings recap.Settings) (recap.Video, error) {
	if settings.EveryClip == nil {
		return video, nil
	}
	return c.Redo(ctx, video.Collection, video.ID, api.RedoRequest{Settings: settings})
}

// Poll is Get for a caller who is waiting. A server's jobs always run; an owner's may have to be started.
func (c *Client) Poll(ctx context.Context, video recap.Video) (recap.Video, error) {
	if c.remote {
		return c.Get(ctx, video.Collection, video.ID)
	}
	return call[recap.Video](ctx, c, http.MethodPost, videoTarget(privateVideos, video.Collection, video.ID, "/await"), nil)
}

func addTarget(add api.AddRequest) string {
	query := url.Values{"collection": {add.Collection}, "quality": {string(add.Settings.Quality)}, "language": {add.Settings.Language}}
	return publicVideos + "?" + query.Encode()
}

// formAround returns what comes before and after a video's bytes in a multipart form.
func formAround(name, subtitles string) (head, tail []byte, contentType string, err error) {
	var encoded bytes.Buffer
	form := multipart.NewWriter(&encoded)
	if subtitles != "" {
		if err := attachSubtitles(form, subtitles); err != nil {
			return nil, nil, "", err
		}
	}
	_, err = form.CreateFormFile("file", name)
	split := encoded.Len()
	err = cmp.Or(err, form.Close())
	return encoded.Bytes()[:split], encoded.Bytes()[split:], form.FormDataContentType(), err
}

// attachSubtitles sends one byte past the limit, by which the server knows to refuse the file.
func attachSubtitles(form *multipart.Writer, path string) error {
	file, _, err := openFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	part, err := form.CreateFormFile("subtitles", filepath.Base(path))
	if err == nil {
		_, err = io.Copy(part, io.LimitReader(file, subtitle.MaxBytes+1))
	}
	return err
}

func openFile(path string) (_ *os.File, size int64, _ error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, 0, recap.Errorf(recap.NotFound, "there is no file %s", path).Fix("check the path")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, recap.Errorf(recap.Unreadable, "cannot open %s", path).Wrap(err)
	}
	return file, info.Size(), nil
}
