package smolvlm

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/recap/recap/models/onnx"
)

// Generate replies to a batch of prompts, greedily. The same batch always gets the same replies.
func (m *Model) Generate(ctx context.Context, prompts []Prompt) ([]string, error) {
	embedded, err := m.embedPrompts(ctx, prompts)
	if err != nil || len(prompts) == 0 {
		return nil, err
	}
	replies := make([]reply, len(prompts))
	longest, steps := 0, 0
	for i, p := range prompts {
		replies[i].Prompt = p
		longest, steps = max(longest, len(embedded[i])/m.config.Text.Width), max(steps, p.MaxTokens)
	}
	err = m.reader.Hold(ctx, func(ctx context.Context) error {
		vocabulary := m.config.Text.Vocabulary
		cache, logits := m.decoder.NewCache(len(prompts), longest+steps), make([]float32, len(prompts)*vocabulary)
		defer cache.Close()
		for i, prompt := range embedded { // each alone, so that none is padded
			if err := m.read(ctx, cache, i, 1, prompt, logits[i*vocabulary:]); err != nil {
				return err
			}
		}
		return m.decode(ctx, cache, logits, replies)
	})
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(replies))
	for i, r := range replies {
		texts[i] = m.text(r)
	}
	return texts, nil
}

type reply struct {
	Prompt
	tokens []int32
	done   bool
}

func (m *Model) text(r reply) string { return strings.TrimSpace(m.tokenizer.Decode(r.tokens)) }

// decode extends replies from the logits of their first tokens, all together: a step is bound by reading the weights
// from memory, and costs little more for a batch than for one.
func (m *Model) decode(ctx context.Context, cache *onnx.Cache, logits []float32, replies []reply) error {
	vocabulary, next := m.config.Text.Vocabulary, make([]int32, len(replies))
	for {
		first, last := len(replies), -1 // finished replies at either end of the batch are dropped
		for i := range replies {
			if r := &replies[i]; !r.done {
				next[i] = m.extend(r, logits[i*vocabulary:(i+1)*vocabulary])
				if !r.done {
					first, last = min(first, i), i
				}
			}
		}
		if last < 0 {
			return nil
		}
		words, err := m.embed(ctx, next[first:last+1])
		if err != nil {
			return err
		}
		if err := m.read(ctx, cache, first, last+1-first, words, logits[first*vocabulary:]); err != nil {
			return err
		}
	}
}

// sentenceEnd matches a full stop after a word, but not after an initial, a title or a number.
var sentenceEnd = regexp.MustCompile(`(\p{L}{2}\p{Ll}|\s\p{Ll}{2}|["”)])[.!?]["”]?$|\S\s*\n`)

// extend adds the likeliest token that the prompt allows to r, and returns it.
func (m *Model) extend(r *reply, logits []float32) int32 {
	if n := r.NoRepeat - 1; n > 0 {
		for i := 0; i+n < len(r.tokens); i++ {
			if slices.Equal(r.tokens[i:i+n], r.tokens[len(r.tokens)-n:]) {
				logits[r.tokens[i+n]] = float32(math.Inf(-1))
			}
		}
	}
	token := onnx.Likeliest(logits)
	if token != m.special.end {
		r.tokens = append(r.tokens, token)
	}
	r.done = token == m.special.end || len(r.tokens) >= r.MaxTokens || r.OneSentence && sentenceEnd.MatchString(m.tokenizer.Decode(r.tokens))
	return token
}
