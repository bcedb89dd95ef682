package qa

import (
	"context"

	"github.com/recap/recap/models"
	"github.com/recap/recap/models/smolvlm"
)

const builtinLookTokens = 64

// Vision answers a question about some frames, which are JPEGs in time order.
type Vision func(ctx context.Context, question string, frames [][]byte) (string, error)

// BuiltinVision looks with the built-in captioning model.
func BuiltinVision(set *models.Set) Vision { return BriefVision(set, builtinLookTokens) }

// BriefVision is BuiltinVision with replies of up to some tokens.
func BriefVision(set *models.Set, tokens int) Vision {
	return func(ctx context.Context, question string, frames [][]byte) (string, error) {
		ref, err := set.Resolve(ctx, models.DefaultCaptioner)
		if err != nil {
			return "", err
		}
		model, err := set.SmolVLM(ctx, ref)
		if err != nil {
			return "", err
		}
		replies, err := model.Generate(ctx, []smolvlm.Prompt{{Images: frames, Text: question, MaxTokens: tokens, OneSentence: true}})
		if err != nil {
			return "", err
		}
		return replies[0], nil
	}
}
