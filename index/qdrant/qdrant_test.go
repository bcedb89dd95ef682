package qdrant_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
	"github.com/recap/recap/index/indextest"
	"github.com/recap/recap/index/qdrant"
	"github.com/recap/recap/index/qdrant/qdranttest"
)

func connect(t *testing.T, config qdrant.Config) *qdrant.Client {
	client, err := qdrant.New(config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client
}

// unmade returns a collection that does not exist yet, on the real server if there is one.
func unmade(t *testing.T) qdrant.Store {
	client := connect(t, qdrant.Config{URL: qdranttest.RealOrStart(t), Key: os.Getenv("RECAP_QDRANT_KEY")})
	store := client.Store("recap-test-" + rand.Text())
	t.Cleanup(func() { assert.NoError(t, store.Drop(context.Background())) })
	return store
}

func made(t *testing.T) qdrant.Store {
	store := unmade(t)
	require.NoError(t, store.Create(t.Context()))
	return store
}

func point(video, text string) index.Point {
	return index.Point{Video: video, Edition: video + "1", Vector: []float32{1}, Caption: recap.Caption{Level: recap.Speech, Span: recap.Span{End: 4}, Text: text}}
}

func TestContract(t *testing.T) {
	indextest.Run(t, func(t *testing.T) index.Store { return made(t) })
}

func TestSeveralCreateOneCollection(t *testing.T) {
	store := unmade(t)
	_, err := store.Seals(t.Context())
	require.ErrorIs(t, err, qdrant.ErrMissing)
	require.ErrorIs(t, store.Upsert(t.Context(), []index.Point{point("v", "cat")}), qdrant.ErrMissing)

	var group errgroup.Group
	for range 3 {
		group.Go(func() error { return store.Create(t.Context()) })
	}
	require.NoError(t, group.Wait())
	require.NoError(t, store.Upsert(t.Context(), []index.Point{point("v", "cat")}))
}

func TestMessagesPastFourMiB(t *testing.T) {
	store := made(t)
	var points []index.Point
	for i := range 50 {
		points = append(points, point("v", fmt.Sprint("cat ", i, strings.Repeat(".", 100_000))))
	}
	require.NoError(t, store.Upsert(t.Context(), points))
	found, err := store.Containing(t.Context(), []string{"cat"}, index.Filter{}, 100)
	require.NoError(t, err)
	assert.Len(t, found, len(points))
}

func TestOddPoints(t *testing.T) {
	store, odd := made(t), point("v", "caf\xe9 cat")
	odd.Model = "/models/caf\xe9"
	require.NoError(t, store.Upsert(t.Context(), []index.Point{odd}))
	found, err := store.Nearest(t.Context(), odd.Model, odd.Vector, index.Filter{}, 5)
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Equal(t, "caf\uFFFD cat", found[0].Text)

	odd.Vector = make([]float32, 4096)
	assert.ErrorContains(t, store.Upsert(t.Context(), []index.Point{odd}), "4096 dimensions")
}

func TestSeals(t *testing.T) {
	store, ctx := made(t), t.Context()
	require.NoError(t, store.Upsert(ctx, []index.Point{point("v", "cat"), point("v", "dog"), point("w", "cat")}))
	require.NoError(t, store.Seal(ctx, "v", "v1"))
	require.NoError(t, store.Seal(ctx, "w", "w1"))
	require.NoError(t, store.Delete(ctx, "v", "v1"))
	require.NoError(t, store.Delete(ctx, "w", ""))

	seals, err := store.Seals(ctx)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"v": "v1"}, seals)
	count, err := store.Count(ctx, "v1")
	require.NoError(t, err)
	assert.Equal(t, 2, count)
}

func TestSealsOfManyPages(t *testing.T) {
	store := connect(t, qdrant.Config{URL: qdranttest.Start(t)}).Store("many")
	require.NoError(t, store.Create(t.Context()))
	for i := range 1001 {
		require.NoError(t, store.Seal(t.Context(), fmt.Sprint(i), "1"))
	}
	seals, err := store.Seals(t.Context())
	require.NoError(t, err)
	assert.Len(t, seals, 1001)
}

// New calls nothing, so these addresses are only parsed.
func TestAddresses(t *testing.T) {
	check := func(config qdrant.Config) error {
		client, err := qdrant.New(config)
		if err != nil {
			return err
		}
		return client.Close()
	}
	for given, want := range map[string]string{
		"http://localhost:6333/": "http://localhost:6334", "localhost": "http://localhost:6334", "127.0.0.1:7000": "http://127.0.0.1:7000",
		"HTTPS://db.invalid": "https://db.invalid:6334", "https://db.invalid:443": "https://db.invalid:443", "http://[::1]:6333": "http://[::1]:6334",
	} {
		assert.Equal(t, want, connect(t, qdrant.Config{URL: given, Key: "secret"}).URL())
	}
	for _, given := range []string{"", "ftp://a", "http://", "https://me:secret@a", "https://a/dashboard", "https://a?key=secret", "https://a:99999", "a:b"} {
		err := check(qdrant.Config{URL: given})
		require.ErrorContains(t, err, "is not an address", given)
		assert.NotContains(t, err.Error(), "secret")
	}
	require.ErrorContains(t, check(qdrant.Config{URL: "localhost", Key: "two\nlines"}), "cannot be sent")
	require.ErrorContains(t, check(qdrant.Config{URL: "db.invalid", Key: "secret"}), "unencrypted")
	require.NoError(t, check(qdrant.Config{URL: "db.invalid", Key: "secret", Cleartext: true}))
	require.NoError(t, check(qdrant.Config{URL: "db.invalid"}))
}

func TestFailuresNameTheirCause(t *testing.T) {
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	secure := httptest.NewTLSServer(nil)
	secure.Close()
	untrusted := qdranttest.New(t, qdranttest.Options{GRPC: []grpc.ServerOption{grpc.Creds(credentials.NewServerTLSFromCert(&secure.TLS.Certificates[0]))}})
	locked := qdranttest.New(t, qdranttest.Options{Key: "right"}).URL
	for want, config := range map[string]qdrant.Config{
		"upgrade it to 1.16": {URL: qdranttest.New(t, qdranttest.Options{Version: "1.15.5"}).URL},
		"refuses the key":    {URL: locked, Key: "wrong"},
		"gRPC port":          {URL: web.URL},
		"certificate":        {URL: strings.Replace(untrusted.URL, "http", "https", 1)},
	} {
		_, err := connect(t, config).Version(t.Context())
		require.ErrorContains(t, err, want)
		assert.Equal(t, recap.Unavailable, recap.AsError(err).Code)
	}
	_, err := connect(t, qdrant.Config{URL: locked, Key: "right"}).Version(t.Context())
	require.NoError(t, err)
}
