package smolvlm

import (
	"context"
	"math"
	"slices"

	"github.com/recap/recap/models/onnx"
)

// Guess is one of several replies to a prompt.
type Guess struct {
	Text string
	Odds float64 // the log-odds of its first token against the likeliest: 0 or less
}

// Guesses returns the replies that begin with each of the count likeliest tokens and go on greedily, likeliest first.
func (m *Model) Guesses(ctx context.Context, prompt Prompt, count int) ([]Guess, error) {
	embedded, err := m.embedPrompts(ctx, []Prompt{prompt})
	if err != nil {
		return nil, err
	}
	guesses, replies := make([]Guess, count), slices.Repeat([]reply{{Prompt: prompt}}, count)
	err = m.reader.Hold(ctx, func(ctx context.Context) error {
		cache := m.decoder.NewCache(count, len(embedded[0])/m.config.Text.Width+prompt.MaxTokens)
		defer cache.Close()
		left := make([]float32, m.config.Text.Vocabulary)
		if err := m.read(ctx, cache, 0, 1, embedded[0], left); err != nil {
			return err
		}
		cache.Fork()
		var logits []float32
		best := slices.Max(left)
		for i := range guesses {
			logits = append(logits, left...)
			token := onnx.Likeliest(left)
			guesses[i].Odds, left[token] = float64(left[token]-best), float32(math.Inf(-1))
		}
		return m.decode(ctx, cache, logits, replies)
	})
	for i, r := range replies {
		guesses[i].Text = m.text(r)
	}
	return guesses, err
}

// Weigh gives, for each prompt, the probabilities that its reply starts with each of words, among those words alone.
// Each word is judged by its first token. What a prompt shares with the start of the one before it is read once.
func (m *Model) Weigh(ctx context.Context, prompts []Prompt, words []string) ([][]float64, error) {
	embedded, err := m.embedPrompts(ctx, prompts)
	if err != nil || len(prompts) == 0 {
		return nil, err
	}
	width, weights := m.config.Text.Width, make([][]float64, len(prompts))
	return weights, m.reader.Hold(ctx, func(ctx context.Context) error {
		longest := slices.MaxFunc(embedded, func(a, b []float32) int { return len(a) - len(b) })
		cache, logits := m.decoder.NewCache(1, len(longest)/width), make([]float32, m.config.Text.Vocabulary)
		defer cache.Close()
		var previous []float32
		for i, prompt := range embedded {
			shared := 0
			for shared < min(len(previous), len(prompt)-1) && previous[shared] == prompt[shared] {
				shared++
			}
			cache.Lengths[0], previous = shared/width, prompt
			if err := m.read(ctx, cache, 0, 1, prompt[shared/width*width:], logits); err != nil {
				return err
			}
			for _, word := range words {
				weights[i] = append(weights[i], float64(logits[m.tokenizer.Encode(" " + word)[0]]))
			}
			onnx.Softmax(weights[i])
		}
		return nil
	})
}
