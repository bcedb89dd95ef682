package videorecap

import (
	"context"

	"github.com/recap/recap"
	"github.com/recap/recap/models/onnx"
)

// Input is what one caption is written from. What its level does not read is ignored.
type Input struct {
	Video []float32 // a clip's tokens or, above that level, the CLS rows that Level.Pick chose
	Text  []int32   // of the level below; at most Level.TextTokens
}

// Generate writes a batch of captions of one level, greedily, and returns their tokens without the start and end.
// The same batch always gets the same captions.
func (m *Model) Generate(ctx context.Context, name recap.Level, inputs []Input) (captions [][]int32, err error) {
	level, err := m.level(name)
	if err != nil || len(inputs) == 0 {
		return nil, err
	}
	var b *batch
	for i, input := range inputs { // each alone, so that none is padded
		queries, err := m.Queries(ctx, name, input)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			b = m.newBatch(level, len(inputs), len(queries)/m.Mapper.Width)
			defer b.close()
		}
		if err := b.remember(ctx, i, queries); err != nil {
			return nil, err
		}
	}
	err = b.set.step.Hold(ctx, func(ctx context.Context) (err error) {
		captions, err = b.decode(ctx)
		return err
	})
	return captions, err
}

// Queries returns what the decoder attends to: the video's queries, then the text's.
func (m *Model) Queries(ctx context.Context, name recap.Level, input Input) ([]float32, error) {
	level, err := m.level(name)
	if err != nil {
		return nil, err
	}
	set := m.sets[level.Weights]
	var video, text []float32
	if level.Video != None {
		video, err = set.video.run(ctx, m.Mapper.Width, onnx.View(input.Video, 1, len(input.Video)/m.Encoder.Width, m.Encoder.Width))
	}
	if level.TextTokens > 0 && err == nil {
		tokens := input.Text
		if len(tokens) == 0 { // attention needs something to attend to
			tokens = []int32{m.Decoder.EndToken}
		}
		text, err = set.text.run(ctx, m.Mapper.Width, onnx.View(tokens, 1, len(tokens)), onnx.View(count(len(tokens)), 1, len(tokens)))
	}
	return append(video, text...), err
}

func (p mapping) run(ctx context.Context, width int, inputs ...onnx.Tensor) ([]float32, error) {
	queries := make([]float32, p.queries*width)
	return queries, p.Run(ctx, inputs, []onnx.Tensor{onnx.View(queries, 1, p.queries, width)})
}

// count returns 0 to n-1.
func count(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
