package whisper

import (
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/recap/recap/models/onnx"
)

// batch is the state of the drafts that are decoded together. Those that are finished leave it.
type batch struct {
	*Model
	drafts []*draft
	memory *onnx.Memory
	cache  *onnx.Cache
	logits []float32
}

// decode fills in drafts, greedily. The first must be the longest. Each is encoded alone, on any free core.
func (m *Model) decode(ctx context.Context, drafts []*draft, languages *poll) error {
	rows, longest := len(drafts), drafts[0].remembered()
	b := &batch{
		Model: m, drafts: slices.Clone(drafts), logits: make([]float32, rows*m.config.Vocabulary),
		memory: m.decoder.NewMemory(m.precision, rows, longest), cache: m.decoder.NewCache(rows, drafts[0].budget()),
	}
	defer b.memory.Close()
	defer b.cache.Close()
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for row := range drafts {
		group.Go(func() error {
			return m.listener.Hold(groupCtx, func(ctx context.Context) error { return b.encode(ctx, row) })
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return b.writer.Hold(ctx, func(ctx context.Context) error {
		if err := b.step(ctx, slices.Repeat([]int32{b.special.start}, len(drafts))); err != nil {
			return err
		}
		b.begin(languages)
		for next := b.advance(); len(next) > 0; next = b.advance() {
			if err := b.step(ctx, next); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *batch) encode(ctx context.Context, row int) error {
	d := b.drafts[row]
	sound := make([]float32, d.positions()*frameSamples)
	for i := range d.frames {
		for j, sample := range &d.frames[i].samples {
			sound[i*frameSamples+j] = float32(sample) / -math.MinInt16
		}
	}
	inputs, outputs := b.memory.Write(row, d.remembered())
	return b.listener.Run(ctx, append([]onnx.Tensor{onnx.View(sound, 1, 1, len(sound)), onnx.View([]int32{int32(d.merged())}, 1)}, inputs...), outputs)
}

// step reads a token for each draft, and leaves the logits of the next.
func (b *batch) step(ctx context.Context, tokens []int32) error {
	rows := len(tokens)
	positions := make([]int32, rows)
	for row := range positions {
		positions[row] = int32(b.cache.Lengths[row])
	}
	memoryIn, memoryOut := b.memory.Read(rows)
	cacheIn, cacheOut := b.cache.Extend(0, rows, 1)
	layers := b.decoder.Layers
	return b.writer.Run(ctx,
		slices.Concat([]onnx.Tensor{onnx.View(tokens, rows, 1), onnx.View(positions, rows, 1)}, memoryIn[:2], cacheIn[:2], interleave(layers, cacheIn[2:], memoryIn[2:])),
		append(interleave(layers, cacheOut, memoryOut), onnx.View(b.logits, rows, 1, b.config.Vocabulary)))
}

// interleave orders tensors as the graph declares them: layer by layer, the cache's and then the memory's.
func interleave(layers int, cache, memory []onnx.Tensor) []onnx.Tensor {
	var all []onnx.Tensor
	for layer := range layers {
		for _, tensors := range [][]onnx.Tensor{cache, memory} {
			each := len(tensors) / layers
			all = append(all, tensors[layer*each:][:each]...)
		}
	}
	return all
}

func (b *batch) logitsOf(row int) []float32 {
	return b.logits[row*b.config.Vocabulary:][:b.config.Vocabulary]
}

// begin reads from the first step whether each window holds speech, and in which language.
func (b *batch) begin(languages *poll) {
	odds := make([][]float64, len(b.drafts))
	for row, d := range b.drafts {
		logits := b.logitsOf(row)
		_, mass := likeliest(logits)
		d.noSpeech = math.Exp(float64(logits[b.special.noSpeech]) - mass)
		odds[row] = languages.vote(logits, float64(countVoiced(d.frames))*(1-d.noSpeech))
	}
	for row, d := range b.drafts {
		d.language = languages.choose(odds[row], len(d.frames))
		d.foreign, d.prompt = d.language != languages.leader(), b.special.prompt(d.language)
		if d.language.code == "zh" { // read again from the start, after the example
			b.cache.Lengths[row], d.prompt = 0, slices.Concat(b.special.simplified, d.prompt)
		}
	}
}

// advance returns the next token of each draft that goes on. The last row takes the place of one that has ended.
func (b *batch) advance() []int32 {
	next := make([]int32, len(b.drafts))
	for row := range slices.Backward(next) {
		d := b.drafts[row]
		next[row] = d.extend(b.special, b.logitsOf(row))
		if next[row] != b.special.end && b.cache.Lengths[row] < d.budget() {
			continue
		}
		last := len(next) - 1
		if row < last {
			b.memory.Move(row, last)
			b.cache.Move(row, last)
			next[row], b.drafts[row] = next[last], b.drafts[last]
		}
		next, b.drafts = next[:last], b.drafts[:last]
	}
	return next
}
