package captioner

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/recap/recap/models"
	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/smolvlm"
)

type local struct {
	set    *models.Set
	ref    hub.Ref
	recent *lru.Cache[[sha256.Size]byte, []string] // replies, by batch
}

// Local is a SmolVLM2 model that runs in this process. It does not write again for a batch that it has just had,
// as when a short video's only segment and its summary ask the same.
func Local(set *models.Set, ref hub.Ref) Model {
	recent, _ := lru.New[[sha256.Size]byte, []string](256) // only a size below 1 fails
	return local{set, ref, recent}
}

// Notes is small because, given more, the built-in model copies the first.
func (local) Notes() int { return 3 }

// Reads is true of the Latin script alone: for Chinese, the built-in model invents a topic.
func (local) Reads(text string) bool {
	lead := 0
	for _, r := range text {
		if unicode.Is(unicode.Latin, r) {
			lead++
		} else if unicode.IsLetter(r) {
			lead--
		}
	}
	return lead > 0
}

func (l local) Write(ctx context.Context, prompts []Prompt) ([]string, error) {
	asked, _ := json.Marshal(prompts) // bytes, strings and numbers do not fail
	key := sha256.Sum256(asked)
	if replies, ok := l.recent.Get(key); ok {
		return slices.Clone(replies), nil
	}
	replies, err := l.generate(ctx, prompts)
	if err == nil {
		l.recent.Add(key, slices.Clone(replies))
	}
	return replies, err
}

func (l local) generate(ctx context.Context, prompts []Prompt) ([]string, error) {
	model, err := l.set.SmolVLM(ctx, l.ref)
	if err != nil {
		return nil, err
	}
	batch := make([]smolvlm.Prompt, len(prompts))
	for i, p := range prompts {
		batch[i] = smolvlm.Prompt{Images: p.Frames, Text: p.Text, Opening: p.Opening, MaxTokens: p.MaxTokens, OneSentence: true, NoRepeat: 5}
	}
	return model.Generate(ctx, batch)
}
