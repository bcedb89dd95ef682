package importer_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recap/recap/models/videorecap/videorecaptest"
)

// raw is a pickled value.
type raw string

// pickled writes a value in protocol 2, without the memo.
func pickled(value any) raw {
	number := func(opcode string, n int) raw {
		return raw(binary.LittleEndian.AppendUint32([]byte(opcode), uint32(n)))
	}
	var items raw
	switch v := value.(type) {
	case raw:
		return v
	case int:
		return number("J", v)
	case string:
		return number("X", len(v)) + raw(v)
	case []any:
		for _, item := range v {
			items += pickled(item)
		}
		return "(" + items + "t"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items += pickled(key) + pickled(v[key])
		}
		return "}(" + items + "u"
	}
	return "N"
}

func pickledTensor(storage string, shape []int) raw {
	lengths, strides, count := make([]any, len(shape)), make([]any, len(shape)), 1
	for i, length := range slices.Backward(shape) {
		lengths[i], strides[i], count = length, count, count*length
	}
	id := pickled([]any{"storage", raw("ctorch\nFloatStorage\n"), storage, "cuda:0", count}) + "Q"
	return "ctorch._utils\n_rebuild_tensor_v2\n" + pickled([]any{id, 0, lengths, strides, raw("\x89"), raw("ccollections\nOrderedDict\n)R")}) + "R"
}

// saved is a checkpoint before torch.save.
type saved struct {
	args, state map[string]any
	storages    map[string][]byte
}

// newSaved has the tensors of one set of weights and, as every checkpoint does, some that are not used.
func newSaved(shapes map[string][]int, weights string, args map[string]any) *saved {
	s := &saved{args: map[string]any{
		"query_width": 64, "video_feature_width": 64, "cross_attn_freq": 2, "max_gen_tokens": 16, "num_video_queries": 4, "num_text_queries": 4,
		"video_mapper_type": "qformer", "text_mapper_type": nil, "video_sampling_type": "masking", "unify_type": nil,
	}, state: map[string]any{"module.unused": pickledTensor("absent", []int{3})}, storages: map[string][]byte{}}
	maps.Copy(s.args, args)
	for name, shape := range shapes {
		if own, ok := strings.CutPrefix(name, weights+"."); ok || strings.HasPrefix(name, "vision_model.") && weights != "segment" && weights != "summary" {
			s.state["module."+own], s.storages[name] = pickledTensor(name, shape), videorecaptest.Values(name, shape)
		}
	}
	s.state["module.text_decoder.lm_head.weight"] = s.state["module.text_decoder.transformer.wte.weight"]
	return s
}

func (s *saved) pickle() []byte {
	return []byte("\x80\x02" + pickled(map[string]any{
		"state_dict": s.state, "args": "cargparse\nNamespace\n)\x81" + pickled(s.args) + "b",
		"optimizer": map[string]any{"exp_avg": pickledTensor("absent", []int{1 << 30}), "lr": raw("cnumpy.core.multiarray\nscalar\n)R")},
	}) + ".")
}

func (s *saved) archive(tb testing.TB, pickle []byte) []byte {
	files := map[string][]byte{"checkpoint/data.pkl": pickle}
	for key, data := range s.storages {
		files["checkpoint/data/"+key] = data
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		require.NoError(tb, err)
		_, err = file.Write(files[name])
		require.NoError(tb, err)
	}
	require.NoError(tb, archive.Close())
	return out.Bytes()
}

func (s *saved) bytes(tb testing.TB) []byte { return s.archive(tb, s.pickle()) }
