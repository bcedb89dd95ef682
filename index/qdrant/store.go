package qdrant

import (
	"context"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strconv"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
)

// The names of a point's vectors. A dense one's name ends in its size, as in text-384.
const frameVector, textVector, wordsVector = "frame", "text", "words"

// The fields of a payload.
const (
	collectionField = "collection"
	videoField      = "video"
	editionField    = "edition"
	levelField      = "level"
	modelField      = "model"
	startField      = "start" // for filters; see coarse
	endField        = "end"
	spanField       = "span" // the exact start and end, as text
	textField       = "text"
)

// sizes are those of the dense vectors. Qdrant fixes them when a collection is made, and models differ by video, so
// a vector is padded with zeros to the next size, which changes no cosine.
func sizes() []int { return []int{384, 768, 1024, 2048} }

// Store is one collection, which need not exist yet. Any number of processes may use it at once.
type Store struct {
	rpc  *pb.GrpcClient
	name string
}

var (
	_ index.Store   = Store{}
	_ index.Batcher = Store{}
)

// Store returns the collection with a name.
func (c *Client) Store(name string) Store { return Store{c.rpc, name} }

// Create makes the collection and its payload indexes, or what of them is not there.
func (s Store) Create(ctx context.Context) error {
	dense := map[string]*pb.VectorParams{}
	for _, size := range sizes() {
		for _, kind := range []string{frameVector, textVector} {
			dense[denseName(kind, size)] = &pb.VectorParams{ // float16 is what the catalog keeps
				Size: uint64(size), Distance: pb.Distance_Dot, Datatype: pb.Datatype_Float16.Enum(), OnDisk: new(true),
			}
		}
	}
	_, err := s.rpc.Collections().Create(ctx, &pb.CreateCollection{
		CollectionName: s.name, VectorsConfig: pb.NewVectorsConfigMap(dense), OnDiskPayload: new(true),
		SparseVectorsConfig: pb.NewSparseVectorsConfig(map[string]*pb.SparseVectorParams{wordsVector: {Modifier: pb.Modifier_Idf.Enum()}}),
	})
	if status.Code(err) == codes.AlreadyExists {
		err = nil
	}
	for _, field := range []string{collectionField, videoField, editionField, levelField, modelField, startField, endField} {
		kind := pb.FieldType_FieldTypeKeyword
		if field == startField || field == endField {
			kind = pb.FieldType_FieldTypeFloat
		}
		if err == nil {
			_, err = s.rpc.Points().CreateFieldIndex(ctx, &pb.CreateFieldIndexCollection{
				CollectionName: s.name, FieldName: field, FieldType: &kind, Wait: new(true),
			})
		}
	}
	return err
}

// Drop deletes the collection, if it is there.
func (s Store) Drop(ctx context.Context) error {
	_, err := s.rpc.Collections().Delete(ctx, &pb.DeleteCollection{CollectionName: s.name})
	return err
}

// coarse rounds a time to a microsecond. Qdrant keeps payloads as JSON, and may misread the last bit of a longer number.
func coarse(seconds float64) *float64 { return new(math.Round(min(seconds, 1e9)*1e6) / 1e6) }

func denseName(kind string, size int) string { return kind + "-" + strconv.Itoa(size) }

func kindOf(level recap.Level) string {
	if level == recap.Frame {
		return frameVector
	}
	return textVector
}

// pad returns a vector at the next of the sizes.
func pad(vector []float32) ([]float32, error) {
	for _, size := range sizes() {
		if len(vector) <= size {
			return slices.Concat(vector, make([]float32, size-len(vector))), nil
		}
	}
	return nil, recap.Errorf(recap.TooLarge, "the model's vectors have %d dimensions, and the index in Qdrant takes %d", len(vector), slices.Max(sizes())).
		Fix("choose a smaller model")
}

// sparse gives each distinct term a dimension, by its hash, and BM25's weight for how often it occurs. The server
// multiplies that by the term's rarity. The mean length of texts is not known here, so a caption's stands in.
func sparse(terms []string) (dimensions []uint32, weights []float32) {
	const k1, b, meanLength = 1.2, 0.75, 10
	counts := map[uint32]float32{}
	for _, term := range terms {
		hash := fnv.New32a()
		hash.Write([]byte(term))
		counts[hash.Sum32()]++
	}
	dimensions = slices.Sorted(maps.Keys(counts))
	for _, dimension := range dimensions {
		count := counts[dimension]
		weights = append(weights, count*(k1+1)/(count+k1*(1-b+b*float32(len(terms))/meanLength)))
	}
	return dimensions, weights
}
