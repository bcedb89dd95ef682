package captioner

import "context"

// Extractor returns a Captioner that has no model. Its descriptions string together the captions and the lines of
// speech that best stand for each third.
func Extractor(embed Embed) *Captioner { return New(mute{}, embed) }

type mute struct{}

func (mute) Notes() int { return 1 }

func (mute) Reads(string) bool { return false }

func (mute) Write(_ context.Context, prompts []Prompt) ([]string, error) {
	return make([]string, len(prompts)), nil
}
