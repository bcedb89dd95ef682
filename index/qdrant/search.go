package qdrant

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
)

// Nearest implements index.Store.
func (s Store) Nearest(ctx context.Context, model string, vector []float32, filter index.Filter, limit int) ([]index.Match, error) {
	found, err := s.Batch(ctx, []index.Lookup{{Model: model, Vector: vector, Filter: filter, Limit: limit}})
	return slices.Concat(found...), err
}

// Containing implements index.Store. It ranks by BM25.
func (s Store) Containing(ctx context.Context, terms []string, filter index.Filter, limit int) ([]index.Match, error) {
	found, err := s.Batch(ctx, []index.Lookup{{Terms: terms, Filter: filter, Limit: limit}})
	return slices.Concat(found...), err
}

// Batch implements index.Batcher, in one request.
func (s Store) Batch(ctx context.Context, lookups []index.Lookup) ([][]index.Match, error) {
	request := &pb.QueryBatchPoints{CollectionName: s.name}
	var askedBy []int // each query's look-up
	for i, lookup := range lookups {
		queries, err := s.queries(lookup)
		if err != nil {
			return nil, err
		}
		request.QueryPoints, askedBy = append(request.QueryPoints, queries...), append(askedBy, slices.Repeat([]int{i}, len(queries))...)
	}
	found := make([][]index.Match, len(lookups))
	if len(askedBy) == 0 {
		return found, nil
	}
	reply, err := s.rpc.Points().QueryBatch(ctx, request)
	if err != nil {
		return nil, err
	}
	if len(reply.GetResult()) != len(askedBy) {
		return nil, recap.Errorf(recap.Internal, "Qdrant answered %d of %d queries", len(reply.GetResult()), len(askedBy))
	}
	for query, i := range askedBy {
		for _, point := range reply.GetResult()[query].GetResult() {
			found[i] = append(found[i], decode(point, lookups[i]))
		}
		slices.SortStableFunc(found[i], func(a, b index.Match) int { return cmp.Compare(b.Cosine, a.Cosine) })
		found[i] = found[i][:min(len(found[i]), lookups[i].Limit)]
	}
	return found, nil
}

// queries returns one query for each named vector that a look-up may match.
func (s Store) queries(l index.Lookup) (queries []*pb.QueryPoints, _ error) {
	if l.Limit <= 0 || (l.Videos != nil && len(l.Videos) == 0) || (l.Levels != nil && len(l.Levels) == 0) {
		return nil, nil
	}
	add := func(using string, query *pb.Query, more ...*pb.Condition) {
		queries = append(queries, &pb.QueryPoints{
			CollectionName: s.name, Using: &using, Query: query, Limit: new(uint64(l.Limit)),
			Filter:      &pb.Filter{Must: append(conditions(l.Filter), more...)},
			WithPayload: pb.NewWithPayloadInclude(videoField, levelField, spanField, textField),
		})
	}
	if l.Vector == nil {
		if dimensions, _ := sparse(l.Terms); len(dimensions) > 0 {
			add(wordsVector, pb.NewQuerySparse(dimensions, slices.Repeat([]float32{1}, len(dimensions))))
		}
		return queries, nil
	}
	dense, err := pad(l.Vector)
	for _, kind := range []string{frameVector, textVector} {
		if l.Levels == nil || slices.ContainsFunc(l.Levels, func(level recap.Level) bool { return kindOf(level) == kind }) {
			add(denseName(kind, len(dense)), pb.NewQueryDense(dense), is(modelField, l.Model))
		}
	}
	return queries, err
}

func conditions(f index.Filter) []*pb.Condition {
	all := []*pb.Condition{is(collectionField, f.Collection)}
	if f.Videos != nil {
		all = append(all, isAny(videoField, f.Videos))
	}
	if f.Levels != nil {
		all = append(all, isAny(levelField, f.Levels))
	}
	if f.From != 0 {
		all = append(all, pb.NewRange(endField, &pb.Range{Gt: coarse(f.From)}))
	}
	if f.To != 0 {
		all = append(all, pb.NewRange(startField, &pb.Range{Lt: coarse(f.To)}))
	}
	return all
}

func isAny[T ~string](field string, values []T) *pb.Condition {
	keywords := make([]string, len(values))
	for i, value := range values {
		keywords[i] = valid(string(value))
	}
	return pb.NewMatchKeywords(field, keywords...)
}

func decode(point *pb.ScoredPoint, l index.Lookup) index.Match {
	payload := point.GetPayload()
	match := index.Match{Video: payload[videoField].GetStringValue()}
	match.Level, match.Text = recap.Level(payload[levelField].GetStringValue()), payload[textField].GetStringValue()
	start, end, _ := strings.Cut(payload[spanField].GetStringValue(), " ")
	match.Start, _ = strconv.ParseFloat(start, 64)
	match.End, _ = strconv.ParseFloat(end, 64)
	if l.Vector != nil {
		match.Cosine = float64(point.GetScore())
	}
	return match
}
