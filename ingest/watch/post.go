package watch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/internal/wait"
)

const (
	tries      = 5
	firstPause = time.Second // doubled after each try
	patience   = 10 * time.Second
)

// post delivers an event in the background, and records how that went.
func (w *Watcher) post(ctx context.Context, watch catalog.Watch, event recap.Event) {
	record := func(failure string) {
		if failure != "" {
			w.Log.WarnContext(ctx, "cannot post an event", "watch", watch.ID, "error", failure)
		}
		ctx := context.WithoutCancel(ctx)
		if err := w.Catalog.Write(ctx, func(tx catalog.Tx) error { return tx.CountMatch(ctx, watch.ID, failure) }); err != nil {
			w.Log.WarnContext(ctx, "cannot count a match", "watch", watch.ID, "error", err)
		}
	}
	if !w.posts.TryGo(func() error { record(w.deliver(ctx, watch, event)); return nil }) {
		record("too many events were waiting to be posted")
	}
}

// deliver returns why an event could not be posted, or "".
func (w *Watcher) deliver(ctx context.Context, watch catalog.Watch, event recap.Event) string {
	body, _ := json.Marshal(event) // our own type, which always can be
	client := w.Policy(watch.Trusted).Client()
	client.Timeout = patience
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // it would become a GET
	for try := 1; ; try++ {
		failure, mayPass := send(ctx, client, watch.Webhook, body)
		if !mayPass || try == tries {
			return failure
		}
		if wait.For(ctx, firstPause<<(try-1)) != nil {
			return failure
		}
	}
}

// send never repeats an error of the client, which would quote the URL.
func send(ctx context.Context, client *http.Client, webhook string, body []byte) (failure string, mayPass bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(body))
	if err != nil {
		return "the webhook's URL cannot be read", false
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if refused, ok := errors.AsType[*recap.Error](err); ok {
		return refused.Error(), false
	}
	if err != nil {
		return "the webhook cannot be reached, or did not answer", true
	}
	defer response.Body.Close()
	status := response.StatusCode
	if status/100 == 2 {
		return "", false
	}
	return fmt.Sprintf("the webhook answered %d %s", status, http.StatusText(status)),
		status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}
