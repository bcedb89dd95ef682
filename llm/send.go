package llm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/recap/recap/internal/wait"
)

const (
	maxReplyBytes = 16 << 20
	maxRetries    = 3 // unless the endpoint asks us to wait
	firstPause    = 250 * time.Millisecond
	longestPause  = 16 * time.Second
)

// sender is go-openai's HTTP client. It adds fields to the body, because go-openai omits a temperature of 0 and
// rejects max_tokens by the model's name, and it reads refusals, because go-openai drops Retry-After.
type sender struct {
	address address
	fields  map[string]any
	into    *reply // unless nil, it reads the reply in go-openai's place
}

// networkError is a request that got no whole reply.
type networkError struct{ error }

func (e networkError) Unwrap() error { return e.error }

func (s sender) Do(request *http.Request) (*http.Response, error) {
	if err := s.prepare(request); err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, networkError{errors.Unwrap(err)} // without the URL
	}
	defer response.Body.Close()
	body := []byte("{}")
	if s.into != nil {
		err = s.into.read(response)
	} else {
		body, err = readBody(response)
	}
	if err != nil {
		return nil, err
	}
	buffered := *response
	buffered.Body = io.NopCloser(bytes.NewReader(body))
	return &buffered, nil
}

// readBody returns a whole reply, or the refusal that it is.
func readBody(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, networkError{err}
	}
	// Some gateways report an error under status 200.
	if response.StatusCode != http.StatusOK || gjson.GetBytes(body, "error").Type != gjson.Null {
		return nil, newRefusal(response, body)
	}
	return body, nil
}

func (s sender) prepare(request *http.Request) error {
	request.URL.User, request.URL.RawQuery = s.address.user, s.address.query.Encode()
	if len(s.fields) == 0 {
		return nil
	}
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	for name, value := range s.fields {
		if body, err = sjson.SetBytes(body, name, value); err != nil {
			return err
		}
	}
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.ContentLength = int64(len(body))
	request.Body, err = request.GetBody()
	return err
}

// retry repeats attempt at once if its failure shows a new trait of the endpoint, and after a pause if it may pass.
func (c *Client) retry(ctx context.Context, attempt func(context.Context, dialect) error) error {
	d, waited := c.learn(0), time.Duration(0)
	for retries := 0; ; {
		err := c.timed(ctx, d, attempt)
		if _, ok := errors.AsType[brokenOff](err); ok {
			return err
		}
		trait := c.traitShownBy(err)
		if trait != 0 && !d.has(trait) {
			d |= trait
			continue
		}
		if err == nil {
			c.learn(d) // only what led to success
			return nil
		}
		pause, ok := pauseAfter(err, retries)
		deadline, bounded := ctx.Deadline()
		if !ok || pause > c.Patience-waited || bounded && pause > time.Until(deadline) {
			return err
		}
		retries, waited = retries+1, waited+pause
		if err := wait.For(ctx, pause); err != nil {
			return err
		}
	}
}

func (c *Client) timed(ctx context.Context, d dialect, attempt func(context.Context, dialect) error) error {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	err := attempt(ctx, d)
	if err != nil && ctx.Err() != nil {
		return errTimeout
	}
	return err
}

func (c *Client) traitShownBy(err error) dialect {
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case errors.Is(err, errOnlyThought):
		return thinks
	case !ok:
		return 0
	case refused.reason == badPath && !c.address.hasVersion():
		return unversioned
	default:
		return map[reason]dialect{
			badTokenField: needsCompletionTokens, badTemperature: fixedTemperature, badSystem: noSystem,
			badStream: noStream, badStreamOptions: noStreamOptions, badLogprobs: noLogprobs,
		}[refused.reason]
	}
}

// pauseAfter returns how long to wait before another attempt, and whether one is worth making.
func pauseAfter(err error, retries int) (time.Duration, bool) {
	pause := min(firstPause<<min(retries, 16), longestPause)
	if refused, ok := errors.AsType[*refusal](err); ok {
		asked := refused.status == http.StatusTooManyRequests || refused.retryAfter > 0
		return max(pause, refused.retryAfter), refused.reason == busy && (asked || retries < maxRetries)
	}
	failure, ok := errors.AsType[networkError](err)
	if op, isOp := errors.AsType[*net.OpError](failure.error); isOp && op.Op == "dial" {
		return 0, false // nothing listens there
	}
	return pause, ok && retries < maxRetries
}
