package onnx_test

import (
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/onnx"
)

func noise(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.IntN(129)-64) / 64 // exact in every stored type
	}
	return values
}

func stored(t *testing.T, kind safetensors.DType, values []float32, shape ...uint64) safetensors.TensorView {
	t.Helper()
	var data []byte
	for _, v := range values {
		switch kind {
		case safetensors.F16:
			data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(v).Bits())
		case safetensors.BF16:
			data = binary.LittleEndian.AppendUint16(data, uint16(math.Float32bits(v)>>16))
		default:
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
		}
	}
	view, err := safetensors.NewTensorView(kind, shape, data)
	require.NoError(t, err)
	return view
}

// repository saves each tensor as a shard of a model in a folder.
func repository(t *testing.T, precision onnx.Precision, weight, bias safetensors.TensorView) onnx.Repository {
	t.Helper()
	dir := t.TempDir()
	for name, tensor := range map[string]safetensors.TensorView{"weight": weight, "bias": bias} {
		data, err := safetensors.Serialize(map[string]safetensors.TensorView{"layer." + name: tensor}, nil)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name+".safetensors"), data, 0o600))
	}
	shards := `{"weight_map": {"layer.weight": "weight.safetensors", "layer.bias": "bias.safetensors"}}`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "model.safetensors.index.json"), []byte(shards), 0o600))
	client := hub.New(hub.Config{Dir: t.TempDir(), Offline: true})
	ref, err := client.Resolve(t.Context(), dir)
	require.NoError(t, err)
	runtime := &onnx.Runtime{Library: os.Getenv("RECAP_ONNXRUNTIME"), Precision: precision, Scheduler: onnx.NewScheduler(1)}
	t.Cleanup(func() { assert.NoError(t, runtime.Close()) })
	return onnx.Repository{Hub: client, Ref: ref, Runtime: runtime}
}

func square(t *testing.T, width int) onnx.Repository {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	return repository(t, onnx.Int8,
		stored(t, safetensors.F32, noise(random, width*width), uint64(width), uint64(width)),
		stored(t, safetensors.F32, noise(random, width), uint64(width)))
}

func oneLayer(g *onnx.Graph) { g.Output(g.Linear(g.Input(onnx.Float), "layer")) }

func TestLinear_MatchesThePlainProductDespiteOutliers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 24 {
		const rows = 5
		inputs, outputs := 8*(1+random.IntN(40)), 20+random.IntN(200)
		precision, tolerance := onnx.Float32, 1e-5
		if trial%2 == 1 {
			precision, tolerance = onnx.Int8, 0.03
		} else if trial%4 == 2 {
			precision, tolerance = onnx.Float16, 2e-3
		}
		weight, bias, x := noise(random, inputs*outputs), noise(random, outputs), noise(random, rows*inputs)
		for i := range inputs {
			x[i] *= 20000 // one position that dwarfs the rest
		}
		kind := []safetensors.DType{safetensors.F32, safetensors.F16, safetensors.BF16}[trial%3]
		repo := repository(t, precision, stored(t, kind, weight, uint64(outputs), uint64(inputs)), stored(t, kind, bias, uint64(outputs)))
		y := make([]float32, rows*outputs)
		require.NoError(t, repo.Graph("layer", func(g *onnx.Graph) { g.ScaleRows = true; oneLayer(g) }).
			Run(t.Context(), []onnx.Tensor{onnx.View(x, 1, rows, inputs)}, []onnx.Tensor{onnx.View(y, 1, rows, outputs)}))
		for row := range rows {
			var miss, size float64
			for o := range outputs {
				want := float64(bias[o])
				for i := range inputs {
					want += float64(x[row*inputs+i] * weight[o*inputs+i])
				}
				miss, size = math.Hypot(miss, want-float64(y[row*outputs+o])), math.Hypot(size, want)
			}
			assert.Less(t, miss/size, tolerance, "trial %d, row %d", trial, row)
		}
	}
}

// One channel in each group spreads evenly over it, so every rounded weight and activation is at its limit.
func TestLinear_DoesNotSaturate(t *testing.T) {
	const width, group = 256, 32
	for _, sign := range []float32{1, -1} {
		x := make([]float32, width)
		for i := 0; i < width; i += group {
			x[i] = sign
		}
		repo := repository(t, onnx.Int8, stored(t, safetensors.F32, x, 1, width), stored(t, safetensors.F32, []float32{0}, 1))
		y := []float32{0}
		require.NoError(t, repo.Graph("layer", oneLayer).Run(t.Context(), []onnx.Tensor{onnx.View(x, 1, 1, width)}, []onnx.Tensor{onnx.View(y, 1, 1, 1)}))
		assert.InEpsilon(t, width/group, y[0], 1e-4, "sign %v", sign)
	}
}

func TestGraph_IsBuiltOnceAndAgainWhenDamaged(t *testing.T) {
	repo, builds := square(t, 256), 0
	load := func() {
		require.NoError(t, repo.Graph("layer", func(g *onnx.Graph) { builds++; oneLayer(g) }).Load(t.Context()))
		require.NoError(t, repo.Runtime.Close())
	}
	load()
	load()
	assert.Equal(t, 1, builds)
	cache, err := repo.Hub.Dir()
	require.NoError(t, err)
	for i, name := range []string{"weights.bin", "model.onnx", "signature.json"} {
		files, err := filepath.Glob(filepath.Join(cache, "graphs", "*", name))
		require.NoError(t, err)
		require.NoError(t, os.Truncate(files[0], 10))
		load()
		assert.Equal(t, 2+i, builds, name)
	}
}

// cached loads a graph, and returns its folder.
func cached(t *testing.T, repo onnx.Repository, name string) string {
	t.Helper()
	require.NoError(t, repo.Graph(name, oneLayer).Load(t.Context()))
	require.NoError(t, repo.Runtime.Close())
	cache, err := repo.Hub.Dir()
	require.NoError(t, err)
	dirs, err := filepath.Glob(filepath.Join(cache, "graphs", "*-"+name+"-*"))
	require.NoError(t, err)
	require.Len(t, dirs, 1)
	return dirs[0]
}

func age(t *testing.T, days int, path ...string) {
	t.Helper()
	require.NoError(t, os.Chtimes(filepath.Join(path...), time.Time{}, time.Now().AddDate(0, 0, -days)))
}

func TestGraph_IsBuiltAgainWhenOneWeightChanges(t *testing.T) {
	for _, silently := range []bool{false, true} {
		repo := square(t, 256)
		dir := cached(t, repo, "layer")
		path := filepath.Join(dir, "weights.bin")
		want, err := os.ReadFile(path)
		require.NoError(t, err)
		age(t, 1, dir, "model.onnx")
		require.NoError(t, os.Chtimes(filepath.Join(dir, "signature.json"), time.Time{}, time.Now().Add(-time.Minute)))
		require.NoError(t, os.WriteFile(path, append([]byte{^want[0]}, want[1:]...), 0o600))
		if silently {
			age(t, 3, path)
			age(t, 3, dir, "model.onnx")
			age(t, 2, dir, "signature.json")
		}
		cached(t, repo, "layer")
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want[0], got[0], "silently: %t", silently)
	}
}

func TestGraph_IsRemovedAfterAMonthWithoutUse(t *testing.T) {
	repo := square(t, 8)
	unused, used := cached(t, repo, "unused"), cached(t, repo, "used")
	age(t, 40, unused, "signature.json")
	age(t, 40, used, "signature.json")
	cached(t, repo, "used")
	cached(t, repo, "new")
	assert.NoDirExists(t, unused)
	assert.DirExists(t, used)
}

func TestGraph_NamesAMissingTensor(t *testing.T) {
	err := square(t, 8).Graph("other", func(g *onnx.Graph) { g.Output(g.Linear(g.Input(onnx.Float), "absent")) }).Load(t.Context())
	assert.ErrorContains(t, err, "no tensor absent.weight")
}

func TestSession_StopsWhenCancelled(t *testing.T) {
	const width, rows = 64, 1 << 14
	session := square(t, width).Graph("long", func(g *onnx.Graph) {
		x := g.Input(onnx.Float)
		for range 500 { // minutes of work
			x = g.Attend(x, x, x, onnx.Block{Heads: 4})
		}
		g.Output(x)
	})
	require.NoError(t, session.Load(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	y := make([]float32, rows*width)
	y[0] = 7
	err := session.Run(ctx, []onnx.Tensor{onnx.View(make([]float32, rows*width), 8, rows/8, width)}, []onnx.Tensor{onnx.View(y, 8, rows/8, width)})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.InDelta(t, 7, y[0], 0, "the last operator never ran")
}
