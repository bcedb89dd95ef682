// Package qdranttest is a stand-in for a Qdrant server: the calls that package qdrant makes, in memory, with exact
// searches. It refuses what a real server in strict mode refuses, and what it does not know.
package qdranttest

import (
	"cmp"
	"context"
	"net"
	"os"
	"path"
	"slices"
	"sync"
	"testing"

	pb "github.com/qdrant/go-client/qdrant"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Options change how a Server behaves.
type Options struct {
	Key     string // required of each call, unless empty
	Version string // that it claims
	GRPC    []grpc.ServerOption
}

// Server is a stand-in that listens on loopback until its test ends. Several processes may use it.
type Server struct {
	URL     string
	options Options

	mu          sync.Mutex // held during each call
	down        bool
	calls       []string
	collections map[string]*collection
}

// Start returns the URL of a new stand-in.
func Start(t testing.TB) (url string) { return New(t, Options{}).URL }

// RealOrStart returns the URL in RECAP_TEST_QDRANT, or else that of a new stand-in.
func RealOrStart(t testing.TB) (url string) {
	if url := os.Getenv("RECAP_TEST_QDRANT"); url != "" {
		return url
	}
	return Start(t)
}

// New starts a stand-in.
func New(t testing.TB, options Options) *Server {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &Server{URL: "http://" + listener.Addr().String(), options: options, collections: map[string]*collection{}}
	server := grpc.NewServer(append(options.GRPC, grpc.ChainUnaryInterceptor(s.admit))...)
	pb.RegisterQdrantServer(server, health{version: cmp.Or(options.Version, "1.18.3")})
	pb.RegisterCollectionsServer(server, collections{s: s})
	pb.RegisterPointsServer(server, points{s: s})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return s
}

func (s *Server) admit(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, path.Base(info.FullMethod))
	switch {
	case s.down:
		return nil, status.Error(codes.Unavailable, "the stand-in is down")
	case s.options.Key != "" && !slices.Contains(metadata.ValueFromIncomingContext(ctx, "api-key"), s.options.Key):
		return nil, status.Error(codes.Unauthenticated, "wrong key")
	}
	return handle(ctx, request)
}

// SetDown begins or ends an outage.
func (s *Server) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

// Wipe deletes every collection.
func (s *Server) Wipe() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.collections)
}

// Points counts the points of each collection.
func (s *Server) Points() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts := map[string]int{}
	for name, c := range s.collections {
		counts[name] = len(c.points)
	}
	return counts
}

// Calls returns the methods that were called since it was last asked.
func (s *Server) Calls() (methods []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	methods, s.calls = s.calls, nil
	return methods
}

func (s *Server) find(name string) (*collection, error) {
	if c := s.collections[name]; c != nil {
		return c, nil
	}
	return nil, status.Errorf(codes.NotFound, "no collection %s", name)
}

func invalid(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

type health struct {
	pb.UnimplementedQdrantServer
	version string
}

func (h health) HealthCheck(context.Context, *pb.HealthCheckRequest) (*pb.HealthCheckReply, error) {
	return &pb.HealthCheckReply{Version: h.version}, nil
}

type collections struct {
	pb.UnimplementedCollectionsServer
	s *Server
}

func (c collections) Create(_ context.Context, r *pb.CreateCollection) (*pb.CollectionOperationResponse, error) {
	if c.s.collections[r.GetCollectionName()] != nil {
		return nil, status.Error(codes.AlreadyExists, "the collection exists")
	}
	c.s.collections[r.GetCollectionName()] = &collection{
		dense: r.GetVectorsConfig().GetParamsMap().GetMap(), sparse: r.GetSparseVectorsConfig().GetMap(),
		indexed: map[string]pb.FieldType{}, points: map[string]*pb.PointStruct{},
	}
	return &pb.CollectionOperationResponse{Result: true}, nil
}

func (c collections) Delete(_ context.Context, r *pb.DeleteCollection) (*pb.CollectionOperationResponse, error) {
	_, existed := c.s.collections[r.GetCollectionName()]
	delete(c.s.collections, r.GetCollectionName())
	return &pb.CollectionOperationResponse{Result: existed}, nil
}

func (c collections) List(context.Context, *pb.ListCollectionsRequest) (*pb.ListCollectionsResponse, error) {
	reply := &pb.ListCollectionsResponse{}
	for name := range c.s.collections {
		reply.Collections = append(reply.Collections, &pb.CollectionDescription{Name: name})
	}
	return reply, nil
}
