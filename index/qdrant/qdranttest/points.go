package qdranttest

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/google/uuid"
	pb "github.com/qdrant/go-client/qdrant"
)

// defaultLimit is that of a scroll or query which gives none.
const defaultLimit = 10

type points struct {
	pb.UnimplementedPointsServer
	s *Server
}

// written is the reply to a write. One that is not waited for is only acknowledged.
func written(waited bool) *pb.PointsOperationResponse {
	result := &pb.UpdateResult{Status: pb.UpdateStatus_Acknowledged}
	if waited {
		result.Status = pb.UpdateStatus_Completed
	}
	return &pb.PointsOperationResponse{Result: result}
}

func (p points) CreateFieldIndex(_ context.Context, r *pb.CreateFieldIndexCollection) (*pb.PointsOperationResponse, error) {
	c, err := p.s.find(r.GetCollectionName())
	if err != nil {
		return nil, err
	}
	c.indexed[r.GetFieldName()] = r.GetFieldType()
	return written(r.GetWait()), nil
}

func (p points) Upsert(_ context.Context, r *pb.UpsertPoints) (*pb.PointsOperationResponse, error) {
	c, err := p.s.find(r.GetCollectionName())
	if err != nil {
		return nil, err
	}
	if len(r.GetPoints()) == 0 {
		return nil, invalid("an update is empty")
	}
	for _, point := range r.GetPoints() {
		if uuid.Validate(point.GetId().GetUuid()) != nil || point.GetVectors().GetVectors() == nil {
			return nil, invalid("a point needs a UUID and named vectors")
		}
		for name, vector := range point.GetVectors().GetVectors().GetVectors() {
			if err := c.checkVector(name, vector.GetDense(), vector.GetSparse()); err != nil {
				return nil, err
			}
		}
	}
	for _, point := range r.GetPoints() {
		c.points[point.GetId().GetUuid()] = misread(point)
	}
	return written(r.GetWait()), nil
}

// misread moves each number of more than 15 digits by a bit, as the real server's JSON parser may.
func misread(point *pb.PointStruct) *pb.PointStruct {
	for field, value := range point.GetPayload() {
		x := value.GetDoubleValue()
		if short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 15, 64), 64); short != x {
			point.Payload[field] = pb.NewValueDouble(math.Nextafter(x, math.Inf(1)))
		}
	}
	return point
}

func (p points) passing(name string, filter *pb.Filter) (*collection, []*pb.PointStruct, error) {
	c, err := p.s.find(name)
	if err != nil {
		return nil, nil, err
	}
	found, err := c.passing(filter)
	return c, found, err
}

func (p points) Delete(_ context.Context, r *pb.DeletePoints) (*pb.PointsOperationResponse, error) {
	c, found, err := p.passing(r.GetCollectionName(), r.GetPoints().GetFilter())
	for _, point := range found {
		delete(c.points, point.GetId().GetUuid())
	}
	return written(r.GetWait()), err
}

func (p points) Count(_ context.Context, r *pb.CountPoints) (*pb.CountResponse, error) {
	_, found, err := p.passing(r.GetCollectionName(), r.GetFilter())
	return &pb.CountResponse{Result: &pb.CountResult{Count: uint64(len(found))}}, err
}

func (p points) Scroll(_ context.Context, r *pb.ScrollPoints) (*pb.ScrollResponse, error) {
	_, found, err := p.passing(r.GetCollectionName(), r.GetFilter())
	found = slices.DeleteFunc(found, func(point *pb.PointStruct) bool { return point.GetId().GetUuid() < r.GetOffset().GetUuid() })
	reply, limit := &pb.ScrollResponse{}, defaultLimit
	if r.Limit != nil {
		limit = int(r.GetLimit())
	}
	if len(found) > limit {
		found, reply.NextPageOffset = found[:limit], found[limit].GetId()
	}
	for _, point := range found {
		reply.Result = append(reply.Result, &pb.RetrievedPoint{Id: point.GetId(), Payload: selected(point, r.GetWithPayload())})
	}
	return reply, err
}

func (p points) QueryBatch(_ context.Context, r *pb.QueryBatchPoints) (*pb.QueryBatchResponse, error) {
	reply := &pb.QueryBatchResponse{}
	for _, query := range r.GetQueryPoints() {
		c, found, err := p.passing(r.GetCollectionName(), query.GetFilter())
		if err != nil {
			return nil, err
		}
		scored, err := c.rank(found, query)
		if err != nil {
			return nil, err
		}
		reply.Result = append(reply.Result, &pb.BatchResult{Result: scored})
	}
	return reply, nil
}

func selected(point *pb.PointStruct, selector *pb.WithPayloadSelector) map[string]*pb.Value {
	payload := map[string]*pb.Value{}
	for field, value := range point.GetPayload() {
		if selector.GetEnable() || slices.Contains(selector.GetInclude().GetFields(), field) {
			payload[field] = value
		}
	}
	return payload
}
