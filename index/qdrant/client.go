// Package qdrant is an index.Store in a collection of a Qdrant server, over gRPC.
package qdrant

import (
	"context"
	"crypto/tls"
	"errors"
	"strings"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"golang.org/x/mod/semver"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/recap/recap"
)

const (
	// oldest is the first version that reads a point's vectors from where this client puts them.
	oldest = "1.16"

	connectPatience = 5 * time.Second
	callPatience    = time.Minute
	// maxReply replaces gRPC's 4 MiB, which a search among long texts can pass.
	maxReply = 256 << 20
)

// The kinds of failure that callers tell apart. All are within a recap.Unavailable.
var (
	ErrDown    = errors.New("down")    // it may pass by waiting
	ErrMissing = errors.New("missing") // there is no such collection
)

// kind is an error that also is one of the kinds.
type kind struct {
	error
	is error
}

func (k kind) Unwrap() []error { return []error{k.error, k.is} }

// Client is a connection to a server. It is safe for concurrent use, and connects again after an outage.
type Client struct {
	rpc      *pb.GrpcClient
	url, key string
}

// New returns a Client, which connects when it is first used.
func New(config Config) (*Client, error) {
	address, err := config.address()
	if err != nil {
		return nil, err
	}
	transport := insecure.NewCredentials()
	if address.Scheme == "https" {
		transport = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	retries := backoff.DefaultConfig
	retries.BaseDelay, retries.MaxDelay = 100*time.Millisecond, 2*time.Second
	c := &Client{url: address.String(), key: config.Key}
	conn, err := grpc.NewClient("passthrough:///"+address.Host,
		grpc.WithTransportCredentials(transport), grpc.WithUnaryInterceptor(c.call),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retries, MinConnectTimeout: connectPatience}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 2 * connectPatience, Timeout: connectPatience}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReply)))
	if err != nil {
		return nil, err
	}
	c.rpc = pb.NewGrpcClientFromConn(conn)
	return c, nil
}

// Close ends the connection.
func (c *Client) Close() error { return c.rpc.Close() }

// URL is the address that is called.
func (c *Client) URL() string { return c.url }

func (c *Client) call(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	limited, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	if c.key != "" {
		limited = metadata.AppendToOutgoingContext(limited, "api-key", c.key)
	}
	switch err := invoke(limited, method, request, reply, conn, options...); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return explain(err)
	}
}

// explain leaves the address to the cause, which a server's clients are not shown.
func explain(err error) error {
	failure := func(message string) *recap.Error { return recap.Errorf(recap.Unavailable, "%s", message).Wrap(err) }
	switch status.Code(err) {
	case codes.Unauthenticated, codes.PermissionDenied:
		return failure("Qdrant refuses the key").Fix("put a key that may create collections in RECAP_QDRANT_KEY")
	case codes.NotFound:
		return kind{failure("Qdrant does not have this library's index").Fix("check --qdrant, or build it again with recap reindex"), ErrMissing}
	case codes.Unimplemented:
		return failure("what answers at --qdrant is not Qdrant "+oldest+" or later").Fix("give the address of its gRPC port, usually %s", grpcPort)
	case codes.InvalidArgument, codes.AlreadyExists, codes.OutOfRange:
		return recap.Errorf(recap.Internal, "Qdrant refused a request").Wrap(err)
	case codes.Unavailable:
		return kind{failure("cannot reach Qdrant, which holds the search index").
			Fix("check that it runs, and that --qdrant has its gRPC port (usually %s), with https only if it uses TLS", grpcPort), ErrDown}
	default: // it is slow, short of disk or memory, or past a rate limit
		return kind{failure("Qdrant, which holds the search index, is failing").Fix("see its log"), ErrDown}
	}
}

// Version returns the server's version, or an error if that is too old.
func (c *Client) Version(ctx context.Context) (string, error) {
	reply, err := c.rpc.Qdrant().HealthCheck(ctx, &pb.HealthCheckRequest{})
	if err == nil && semver.Compare("v"+reply.GetVersion(), "v"+oldest) < 0 {
		err = recap.Errorf(recap.Unavailable, "Qdrant %s is too old", recap.Printable(reply.GetVersion())).Fix("upgrade it to %s or later", oldest)
	}
	return reply.GetVersion(), err
}

// Collections returns the names that begin with prefix.
func (c *Client) Collections(ctx context.Context, prefix string) (names []string, err error) {
	reply, err := c.rpc.Collections().List(ctx, &pb.ListCollectionsRequest{})
	for _, collection := range reply.GetCollections() {
		if strings.HasPrefix(collection.GetName(), prefix) {
			names = append(names, collection.GetName())
		}
	}
	return names, err
}
