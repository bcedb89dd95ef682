package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/recap/recap/internal/wait"
)

const (
	maxAttempts = 3
	firstPause  = 250 * time.Millisecond
)

// authorizer adds the token to requests for the endpoint's own scheme, host and port. A header set on the request
// would also follow redirects to subdomains and other ports.
type authorizer struct{ endpoint, token string }

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	home, err := url.Parse(a.endpoint)
	if err == nil && a.token != "" && request.URL.Scheme == home.Scheme && request.URL.Host == home.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// get asks for the bytes from offset on. The request, and later its body, fail once the server falls silent.
func (c *Client) get(ctx context.Context, address string, offset int64) (*http.Response, error) {
	if c.config.Offline {
		return nil, errOffline
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errNotAHub
	}
	request.Header.Set("User-Agent", "recap")
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	stall := c.config.Stall
	timer := time.AfterFunc(stall, func() { cancel(fmt.Errorf("nothing arrived for %s", stall)) })
	response, err := c.http.Do(request.WithContext(ctx))
	timer.Stop()
	if err != nil {
		cancel(nil)
		return nil, networkError{errors.Unwrap(err)} // without the address, which may be signed
	}
	response.Body = &watchedBody{ReadCloser: response.Body, timer: timer, stall: stall, cancel: cancel}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		defer response.Body.Close()
		return nil, refusal(response)
	}
	return response, nil
}

// watchedBody runs the stall timer during each read.
type watchedBody struct {
	io.ReadCloser
	timer  *time.Timer
	stall  time.Duration
	cancel context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.stall)
	defer b.timer.Stop()
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = networkError{err}
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

// retry repeats attempt after a network failure or a wrong digest. An attempt that advanced is not counted.
func retry(ctx context.Context, attempt func() (advanced bool, err error)) error {
	for failures := 0; ; {
		advanced, err := attempt()
		if _, network := errors.AsType[networkError](err); !network && !errors.Is(err, errCorrupt) {
			return err
		}
		if advanced {
			failures = 0
			continue
		}
		if failures++; failures == maxAttempts {
			return err
		}
		if err := wait.For(ctx, firstPause<<(failures-1)); err != nil {
			return err
		}
	}
}
