package qdrant

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"
	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
)

// batchBytes keeps a request within the 4 MiB that gRPC proxies allow.
const batchBytes = 3 << 20

// Upsert implements index.Store.
func (s Store) Upsert(ctx context.Context, points []index.Point) error {
	var batch []*pb.PointStruct
	size := 0
	for _, point := range points {
		encoded, err := encode(point)
		if err != nil {
			return err
		}
		own := proto.Size(encoded)
		if size += own; size > batchBytes {
			if err := s.put(ctx, batch...); err != nil {
				return err
			}
			batch, size = nil, own
		}
		batch = append(batch, encoded)
	}
	return s.put(ctx, batch...)
}

func (s Store) put(ctx context.Context, points ...*pb.PointStruct) error {
	if len(points) == 0 {
		return nil
	}
	return applied(s.rpc.Points().Upsert(ctx, &pb.UpsertPoints{CollectionName: s.name, Points: points, Wait: new(true)}))
}

// applied fails for a write that the server has only taken in, since it may yet drop that.
func applied(reply *pb.PointsOperationResponse, err error) error {
	if outcome := reply.GetResult().GetStatus(); err == nil && outcome != pb.UpdateStatus_Completed {
		return explain(status.Errorf(codes.Aborted, "a write ended as %s", outcome))
	}
	return err
}

func encode(p index.Point) (*pb.PointStruct, error) {
	dense, err := pad(p.Vector)
	if err != nil {
		return nil, err
	}
	vectors := map[string]*pb.Vector{denseName(kindOf(p.Level), len(dense)): pb.NewVectorDense(dense)}
	if terms := index.Terms(p.Text); len(terms) > 0 {
		vectors[wordsVector] = pb.NewVectorSparse(sparse(terms))
	}
	return &pb.PointStruct{
		Id: idOf(p), Vectors: pb.NewVectorsMap(vectors),
		Payload: map[string]*pb.Value{
			collectionField: text(p.Collection), videoField: text(p.Video), editionField: text(p.Edition),
			levelField: text(string(p.Level)), modelField: text(p.Model), textField: text(p.Text),
			startField: pb.NewValueDouble(*coarse(p.Start)), endField: pb.NewValueDouble(*coarse(p.End)),
			spanField: text(fmt.Sprint(p.Start, p.End)),
		},
	}, nil
}

// idOf is a UUIDv5 of a point's identity, so writing the point again replaces it.
func idOf(p index.Point) *pb.PointId {
	identity := fmt.Appendf(nil, "%q %q %q %v %v %s", p.Video, p.Edition, p.Level, p.Start, p.End, p.Text)
	return pb.NewIDUUID(uuid.NewSHA1(uuid.Nil, identity).String())
}

// valid mends what protobuf would refuse, such as a model's folder with a name that is not UTF-8.
func valid(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

func text(s string) *pb.Value { return pb.NewValueString(valid(s)) }

func is[T ~string](field string, value T) *pb.Condition {
	return pb.NewMatchKeyword(field, valid(string(value)))
}

// Delete implements index.Store.
func (s Store) Delete(ctx context.Context, video, keep string) error {
	return s.remove(ctx, &pb.Filter{Must: []*pb.Condition{is(videoField, video)}, MustNot: []*pb.Condition{is(editionField, keep)}})
}

// Expire implements index.Store.
func (s Store) Expire(ctx context.Context, video string, level recap.Level, within recap.Span) error {
	return s.remove(ctx, &pb.Filter{Must: []*pb.Condition{
		is(videoField, video), is(levelField, level),
		pb.NewRange(startField, &pb.Range{Gte: coarse(within.Start)}), pb.NewRange(endField, &pb.Range{Lte: coarse(within.End)}),
	}})
}

func (s Store) remove(ctx context.Context, filter *pb.Filter) error {
	return applied(s.rpc.Points().Delete(ctx, &pb.DeletePoints{CollectionName: s.name, Points: pb.NewPointsSelectorFilter(filter), Wait: new(true)}))
}
