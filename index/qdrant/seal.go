package qdrant

import (
	"context"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/recap/recap/index"
)

// sealLevel marks a point without vectors, which says that the collection holds all of an edition. Searches never
// find it, and it is deleted with its edition.
const sealLevel = "seal"

// Count returns the number of an edition's points.
func (s Store) Count(ctx context.Context, edition string) (int, error) {
	reply, err := s.rpc.Points().Count(ctx, &pb.CountPoints{
		CollectionName: s.name, Exact: new(true),
		Filter: &pb.Filter{Must: []*pb.Condition{is(editionField, edition)}, MustNot: []*pb.Condition{is(levelField, sealLevel)}},
	})
	return int(reply.GetResult().GetCount()), err
}

// Seal records that the collection holds all the points of a video's edition.
func (s Store) Seal(ctx context.Context, video, edition string) error {
	return s.put(ctx, &pb.PointStruct{
		Id: idOf(index.Point{Video: video}), Vectors: pb.NewVectorsMap(nil),
		Payload: map[string]*pb.Value{videoField: text(video), editionField: text(edition), levelField: text(sealLevel)},
	})
}

// Seals returns the sealed edition of each video that has one.
func (s Store) Seals(ctx context.Context) (map[string]string, error) {
	const page = 1000
	seals := map[string]string{}
	request := &pb.ScrollPoints{
		CollectionName: s.name, Filter: &pb.Filter{Must: []*pb.Condition{is(levelField, sealLevel)}},
		Limit: new(uint32(page)), WithPayload: pb.NewWithPayload(true),
	}
	for {
		reply, err := s.rpc.Points().Scroll(ctx, request)
		for _, point := range reply.GetResult() {
			seals[point.GetPayload()[videoField].GetStringValue()] = point.GetPayload()[editionField].GetStringValue()
		}
		if request.Offset = reply.GetNextPageOffset(); request.Offset == nil {
			return seals, err
		}
	}
}
