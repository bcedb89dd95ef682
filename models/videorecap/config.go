package videorecap

import (
	"errors"
	"fmt"

	"github.com/recap/recap"
)

// Type is the model_type of a Video ReCap folder.
const Type = "videorecap"

// Config is a folder's config.json.
type Config struct {
	Type    string                `json:"model_type"`
	Encoder Encoder               `json:"encoder"`
	Mapper  Mapper                `json:"mapper"`
	Decoder Decoder               `json:"decoder"`
	Levels  map[recap.Level]Level `json:"levels"`
}

// Stack is the size of a transformer.
type Stack struct {
	Width  int `json:"width"`
	Layers int `json:"layers"`
	Heads  int `json:"heads"`
}

// Encoder is the size of the TimeSformer.
type Encoder struct {
	ImageSize int `json:"image_size"`
	PatchSize int `json:"patch_size"`
	Frames    int `json:"frames"`
	Stack
}

// Mapper is the size of the modules that compress video, or text, into a few queries.
type Mapper struct {
	Stack
	CrossEvery int `json:"cross_every"`
}

// Decoder is the size of the gated GPT-2.
type Decoder struct {
	Stack
	Positions  int   `json:"positions"`
	Vocabulary int   `json:"vocabulary"`
	CrossEvery int   `json:"cross_every"`
	EndToken   int32 `json:"end_token"`
}

// Sampling is what a level is shown of the video.
type Sampling string

// The samplings.
const (
	Tokens  Sampling = "tokens"  // all that the encoder gives for one clip
	Uniform Sampling = "uniform" // exactly Rows of the clips' CLS rows, evenly spaced
	Masked  Sampling = "masked"  // every CLS row or, past Rows, as Uniform
	None    Sampling = "none"
)

// Level says which weights write a level, and from what.
type Level struct {
	Weights    string   `json:"weights"` // the prefix of its tensors, without the dot
	Video      Sampling `json:"video"`
	Rows       int      `json:"rows,omitempty"`
	TextTokens int      `json:"text_tokens"` // the most that it reads of the level below
	MaxTokens  int      `json:"max_tokens"`  // counting the start and end tokens
}

// Pick returns which of so many clips' rows the level is shown. It computes in floats, as the authors do.
func (l Level) Pick(clips int) []int {
	count, step, first := l.Rows, float64(clips)/float64(l.Rows+1), 1
	switch {
	case l.Video == None || clips == 0:
		return nil
	case l.Video == Masked && clips <= l.Rows: // padding that is masked out need not be there
		count, step, first = clips, 1, 0
	}
	picked := make([]int, count)
	for i := range picked {
		picked[i] = int(float64(first+i) * step)
	}
	return picked
}

func (e Encoder) patches() int { return (e.ImageSize / e.PatchSize) * (e.ImageSize / e.PatchSize) }

func (e Encoder) tokens() int { return 1 + e.Frames*e.patches() }

// largest bounds each size, so that a wrong one is refused before memory is set aside for it.
const largest = 1 << 14

func possible(sizes ...int) bool {
	for _, size := range sizes {
		if size < 1 || size > largest {
			return false
		}
	}
	return true
}

func (s Stack) possible() bool {
	const mostLayers = 256
	return possible(s.Width, s.Layers, s.Heads) && s.Layers <= mostLayers && s.Width%s.Heads == 0
}

func (c Config) check() error {
	e, d := c.Encoder, c.Decoder
	_, sees := c.Levels[recap.Clip]
	switch {
	case len(c.Levels) == 0:
		return errors.New("its config.json lists no levels")
	case sees && (!e.possible() || !possible(e.ImageSize, e.PatchSize, e.Frames) || e.ImageSize%e.PatchSize != 0):
		return errors.New("its encoder has impossible sizes")
	case !c.Mapper.possible() || !possible(c.Mapper.CrossEvery):
		return errors.New("its mapper has impossible sizes")
	case !d.possible() || !possible(d.Positions, d.CrossEvery) || d.EndToken < 0 || int(d.EndToken) >= d.Vocabulary:
		return errors.New("its decoder has impossible sizes")
	case d.Width/d.Heads%8 != 0:
		return errors.New("the width of its decoder's heads is not a multiple of 8")
	}
	for name, level := range c.Levels {
		if err := level.check(name, d.Positions); err != nil {
			return fmt.Errorf("its level %q %w", name, err)
		}
	}
	return nil
}

func (l Level) check(name recap.Level, positions int) error {
	upper := name == recap.Segment || name == recap.Summary
	switch {
	case !upper && name != recap.Clip:
		return errors.New("is not clip, segment or summary")
	case l.MaxTokens < 3 || l.TextTokens < 0 || max(l.MaxTokens, l.TextTokens) > positions:
		return fmt.Errorf("needs max_tokens from 3 and text_tokens from 0, both up to the decoder's %d positions", positions)
	case !upper && (l.Video != Tokens || l.TextTokens != 0):
		return errors.New(`needs "video": "tokens" and no text`)
	case upper && l.Video == None && l.TextTokens == 0:
		return errors.New("reads neither video nor text")
	case upper && l.Video != None && (l.Video != Uniform && l.Video != Masked || !possible(l.Rows)):
		return errors.New(`needs "video" to be "none", or "uniform" or "masked" with a number of "rows"`)
	}
	return nil
}
