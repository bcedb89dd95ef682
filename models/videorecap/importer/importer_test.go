package importer_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/videorecap"
	"github.com/recap/recap/models/videorecap/importer"
	"github.com/recap/recap/models/videorecap/videorecaptest"
)

func tinyShapes() map[string][]int { return videorecaptest.Shapes(videorecaptest.Tiny(), 4) }

func clip() *saved { return newSaved(tinyShapes(), "clip", map[string]any{"dataset": "clip_caption"}) }

func upper(shapes map[string][]int, weights string, args map[string]any) *saved {
	s := newSaved(shapes, weights, map[string]any{
		"dataset": "video_summary", "num_video_feat": 512, "video_feature_type": "cls", "text_feature_type": "token", "text_mapper_type": "qformer",
	})
	maps.Copy(s.args, args)
	return s
}

// run imports files into an empty folder, and checks that a failure leaves nothing there.
func run(t *testing.T, files ...[]byte) (videorecap.Config, string, error) {
	t.Helper()
	in, out := t.TempDir(), t.TempDir()
	request := importer.Request{Tokenizer: videorecaptest.Folder(t, videorecaptest.Tiny(), nil), Dir: filepath.Join(out, "model")}
	for i, data := range files {
		request.Checkpoints = append(request.Checkpoints, filepath.Join(in, fmt.Sprint(i, ".pt")))
		require.NoError(t, os.WriteFile(request.Checkpoints[i], data, 0o600))
	}
	config, err := importer.Import(t.Context(), hub.New(hub.Config{Offline: true}), request)
	if err != nil {
		left, _ := os.ReadDir(out)
		require.Empty(t, left)
		require.NotEqual(t, recap.Internal, recap.AsError(err).Code, err)
	}
	return config, request.Dir, err
}

func TestImportJoinsTheLevelsInAnyOrder(t *testing.T) {
	shapes := tinyShapes()
	segment := upper(shapes, "segment", map[string]any{"dataset": "segment_description", "num_video_feat": 40, "video_sampling_type": "random"})
	config, dir, err := run(t, upper(shapes, "summary", nil).bytes(t), clip().bytes(t), segment.bytes(t))
	require.NoError(t, err)
	assert.Equal(t, videorecaptest.Tiny(), config)

	data, err := os.ReadFile(filepath.Join(dir, "model.safetensors"))
	require.NoError(t, err)
	tensors, err := safetensors.Deserialize(data)
	require.NoError(t, err)
	require.Equal(t, len(shapes), tensors.Len())
	for name, shape := range shapes {
		tensor, ok := tensors.Tensor(name)
		require.True(t, ok && bytes.Equal(videorecaptest.Values(name, shape), tensor.Data()), name)
	}
	_, err = importer.Import(t.Context(), nil, importer.Request{Dir: dir})
	assert.ErrorContains(t, err, "not an empty folder")
}

func TestImportOfTheUnifiedModel(t *testing.T) {
	want := videorecaptest.Tiny()
	want.Levels = map[recap.Level]videorecap.Level{
		recap.Clip:    {Weights: "unified", Video: videorecap.Tokens, MaxTokens: 77},
		recap.Segment: {Weights: "unified", Video: videorecap.Masked, Rows: 512, TextTokens: 512, MaxTokens: 77},
		recap.Summary: {Weights: "unified", Video: videorecap.Masked, Rows: 512, TextTokens: 512, MaxTokens: 100},
	}
	config, _, err := run(t, upper(videorecaptest.Shapes(want, 4), "unified", map[string]any{"unify_type": "clip+segment+video"}).bytes(t))
	require.NoError(t, err)
	assert.Equal(t, want, config)
}

func TestImportNamesWhatIsWrong(t *testing.T) {
	whole := clip().bytes(t)
	with := func(change func(*saved)) [][]byte {
		s := clip()
		change(s)
		return [][]byte{s.bytes(t)}
	}
	pickle := func(text string) [][]byte { return [][]byte{new(saved).archive(t, []byte(text))} }
	flipped := bytes.Clone(whole)
	flipped[bytes.Index(whole, clip().storages["clip.video_queries"])]++
	for message, files := range map[string][][]byte{
		"cut off":                               {whole[:len(whole)/2]},
		"not a checkpoint":                      {[]byte("<!DOCTYPE html>Virus scan warning")},
		"damaged at clip.video_queries":         {flipped},
		"second checkpoint for the clip":        {whole, whole},
		"none of the checkpoints captions clip": {upper(tinyShapes(), "summary", nil).bytes(t)},
		`run code: "posix.getpid"`:              pickle("cposix\ngetpid\n)R."),
		"lacks the state_dict":                  pickle("}."),
		"longer than the file":                  pickle("X\xff\xff\xff\x7f"),
		"byte 0 is longer":                      pickle("\x8e\x00\x00\x00\x00\x00\x01\x00\x00"),
		"malformed":                             pickle("ccollections\nOrderedDict\n)RC\x01aNs."),
		"where its args say 32":                 with(func(s *saved) { s.args["num_video_queries"] = 32 }),
		`is "perciever"`:                        with(func(s *saved) { s.args["video_mapper_type"] = "perciever" }),
		`dataset "youcook2"`:                    with(func(s *saved) { s.args["dataset"] = "youcook2" }),
		"no tensor vision_model.cls_token":      with(func(s *saved) { delete(s.state, "module.vision_model.cls_token") }),
		"vision_model.cls_token is missing":     with(func(s *saved) { s.storages["vision_model.cls_token"] = nil }),
	} {
		_, _, err := run(t, files...)
		assert.ErrorContains(t, err, message)
	}
}

func FuzzPickle(f *testing.F) {
	s := clip()
	f.Add(s.pickle())
	s.storages = map[string][]byte{"0": make([]byte, 16)}
	f.Add([]byte("\x80\x02" + pickled(map[string]any{"state_dict": map[string]any{"video_queries": pickledTensor("0", []int{2, 2})}}) + "."))
	f.Fuzz(func(t *testing.T, pickle []byte) {
		if err := importer.Plan(s.archive(t, pickle)); err != nil {
			require.Less(t, len(err.Error()), 1000)
		}
	})
}
