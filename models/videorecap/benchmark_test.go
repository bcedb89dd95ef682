package videorecap_test

import (
	"bytes"
	"context"
	"flag"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
	"github.com/recap/recap/models/modelstest"
	"github.com/recap/recap/models/onnx"
	"github.com/recap/recap/models/videorecap"
	"github.com/recap/recap/models/videorecap/videorecaptest"
)

var (
	folder    = flag.String("model", "", "the folder to time, in place of a -U of the paper's size with random weights")
	precision = flag.String("precision", string(onnx.Int8), "the arithmetic to time")
)

func fullSize(b *testing.B) *videorecap.Model {
	if *folder != "" {
		config := modelstest.Config()
		config.Precision = onnx.Precision(*precision)
		set := modelstest.Open(b, config)
		model, err := set.VideoReCap(b.Context(), modelstest.Resolve(b, set, *folder))
		require.NoError(b, err)
		return model
	}
	c, base := videorecaptest.Tiny(), videorecap.Stack{Width: 768, Layers: 12, Heads: 12}
	c.Encoder.Stack, c.Mapper.Stack, c.Decoder.Stack = base, base, base
	c.Encoder.ImageSize, c.Decoder.Vocabulary, c.Decoder.CrossEvery = 224, 50257, 1
	for name, level := range c.Levels {
		level.Weights = "unified"
		c.Levels[name] = level
	}
	return open(b, videorecaptest.Folder(b, c, videorecaptest.Shapes(c, 256)), onnx.Precision(*precision))
}

// BenchmarkLevels writes on every core at once, as ingestion does: clips from their JPEGs in batches of 12, and the
// other levels one at a time. Captions are cut at lengths that are usual for their level.
func BenchmarkLevels(b *testing.B) {
	model := fullSize(b)
	for _, job := range []struct {
		level               recap.Level
		batch, tokens, rows int
	}{{recap.Clip, 12, 10, 0}, {recap.Segment, 1, 20, 45}, {recap.Summary, 1, 30, 450}} {
		level := model.Levels[job.level]
		level.MaxTokens = job.tokens + 2
		model.Levels[job.level] = level
		input := videorecap.Input{Video: noise(len(level.Pick(job.rows)) * model.Encoder.Width), Text: make([]int32, level.TextTokens)}
		b.Run(string(job.level), func(b *testing.B) {
			frames, cores := slices.Repeat([][]byte{frame(b)}, model.Encoder.Frames), runtime.GOMAXPROCS(0)
			write := func(ctx context.Context, batch int) (err error) {
				inputs := slices.Repeat([]videorecap.Input{input}, batch)
				for i := 0; i < batch && job.level == recap.Clip && err == nil; i++ {
					inputs[i].Video, err = model.See(ctx, frames)
				}
				if err == nil {
					_, err = model.Write(ctx, job.level, inputs)
				}
				return err
			}
			require.NoError(b, write(b.Context(), 1)) // builds and loads the graphs
			start := processorTime(b)
			for b.Loop() {
				group, ctx := errgroup.WithContext(b.Context())
				for range cores {
					group.Go(func() error { return write(ctx, job.batch) })
				}
				require.NoError(b, group.Wait())
			}
			captions := float64(b.N * cores * job.batch)
			b.ReportMetric(b.Elapsed().Seconds()/captions, "s/caption")
			b.ReportMetric((processorTime(b)-start).Seconds()/captions, "cpu-s/caption")
		})
	}
}

func noise(count int) []float32 {
	values, random := make([]float32, count), rand.New(rand.NewPCG(1, 1))
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func frame(b *testing.B) []byte {
	picture := image.NewRGBA(image.Rect(0, 0, 512, 288))
	for i, value := range noise(len(picture.Pix)) {
		picture.Pix[i] = byte(100 + 10*value)
	}
	var encoded bytes.Buffer
	require.NoError(b, jpeg.Encode(&encoded, picture, nil))
	return encoded.Bytes()
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
