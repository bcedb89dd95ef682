package qdranttest

import (
	"cmp"
	"maps"
	"math"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"
)

type collection struct {
	dense   map[string]*pb.VectorParams
	sparse  map[string]*pb.SparseVectorParams
	indexed map[string]pb.FieldType
	points  map[string]*pb.PointStruct // by UUID
}

func (c *collection) checkVector(name string, dense *pb.DenseVector, sparse *pb.SparseVector) error {
	distinct := len(slices.Compact(slices.Sorted(slices.Values(sparse.GetIndices()))))
	switch {
	case dense != nil && c.dense[name].GetDistance() == pb.Distance_Dot && c.dense[name].GetSize() == uint64(len(dense.GetData())):
	case sparse != nil && c.sparse[name] != nil && distinct == len(sparse.GetIndices()) && distinct == len(sparse.GetValues()):
	default:
		return invalid("the vector does not fit the name %q", name)
	}
	return nil
}

// passing returns the points that pass a filter, in order of id.
func (c *collection) passing(filter *pb.Filter) (found []*pb.PointStruct, _ error) {
	if filter == nil || filter.GetShould() != nil || filter.GetMinShould() != nil {
		return nil, invalid("the stand-in needs a filter of must and must_not")
	}
	for _, condition := range slices.Concat(filter.GetMust(), filter.GetMustNot()) {
		field, needed := condition.GetField(), pb.FieldType_FieldTypeKeyword
		if field.GetRange() != nil {
			needed = pb.FieldType_FieldTypeFloat
		}
		if kind, ok := c.indexed[field.GetKey()]; !ok || kind != needed {
			return nil, invalid("%q has no index of the type %s", field.GetKey(), needed)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.points)) {
		holds := func(condition *pb.Condition) bool { return meets(c.points[id], condition.GetField()) }
		fails := func(condition *pb.Condition) bool { return !holds(condition) }
		if !slices.ContainsFunc(filter.GetMust(), fails) && !slices.ContainsFunc(filter.GetMustNot(), holds) {
			found = append(found, c.points[id])
		}
	}
	return found, nil
}

func meets(point *pb.PointStruct, field *pb.FieldCondition) bool {
	switch value := point.GetPayload()[field.GetKey()].GetKind().(type) {
	case *pb.Value_DoubleValue:
		r, x := field.GetRange(), value.DoubleValue
		return r != nil && (r.Lt == nil || x < *r.Lt) && (r.Lte == nil || x <= *r.Lte) && (r.Gt == nil || x > *r.Gt) && (r.Gte == nil || x >= *r.Gte)
	case *pb.Value_StringValue:
		if one, ok := field.GetMatch().GetMatchValue().(*pb.Match_Keyword); ok {
			return one.Keyword == value.StringValue
		}
		return slices.Contains(field.GetMatch().GetKeywords().GetStrings(), value.StringValue)
	}
	return false
}

// rank scores the points that have the query's vector and, if that is sparse, share a dimension with it.
func (c *collection) rank(points []*pb.PointStruct, query *pb.QueryPoints) (scored []*pb.ScoredPoint, _ error) {
	input, name := query.GetQuery().GetNearest(), query.GetUsing()
	if err := c.checkVector(name, input.GetDense(), input.GetSparse()); err != nil {
		return nil, err
	}
	if query.GetPrefetch() != nil || (query.Limit != nil && query.GetLimit() == 0) {
		return nil, invalid("the limit is 0, or the query has a prefetch, which the stand-in does not know")
	}
	weights := c.weigh(name, input.GetSparse())
	for _, point := range points {
		vector := vectorOf(point, name)
		score, matched := float32(0), vector.GetDense() != nil
		for i, x := range vector.GetDense().GetData() {
			score += x * input.GetDense().GetData()[i]
		}
		for i, dimension := range vector.GetSparse().GetIndices() {
			if weight, ok := weights[dimension]; ok {
				score, matched = score+weight*vector.GetSparse().GetValues()[i], true
			}
		}
		if matched {
			scored = append(scored, &pb.ScoredPoint{Id: point.GetId(), Score: score, Payload: selected(point, query.GetWithPayload())})
		}
	}
	slices.SortStableFunc(scored, func(a, b *pb.ScoredPoint) int { return cmp.Compare(b.GetScore(), a.GetScore()) })
	return scored[:min(uint64(len(scored)), cmp.Or(query.GetLimit(), defaultLimit))], nil
}

// weigh returns a sparse query's values by dimension, times their IDF if the collection asks for that.
func (c *collection) weigh(name string, query *pb.SparseVector) map[uint32]float32 {
	weights := map[uint32]float32{}
	for i, dimension := range query.GetIndices() {
		var all, holders float64
		for _, point := range c.points {
			if vector := vectorOf(point, name); vector != nil {
				all++
				if slices.Contains(vector.GetSparse().GetIndices(), dimension) {
					holders++
				}
			}
		}
		if weights[dimension] = query.GetValues()[i]; c.sparse[name].GetModifier() == pb.Modifier_Idf {
			weights[dimension] *= float32(math.Log(1 + (all-holders+0.5)/(holders+0.5)))
		}
	}
	return weights
}

func vectorOf(point *pb.PointStruct, name string) *pb.Vector {
	return point.GetVectors().GetVectors().GetVectors()[name]
}
