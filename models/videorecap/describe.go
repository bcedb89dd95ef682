package videorecap

import (
	"context"
	"strings"

	"github.com/recap/recap"
)

// Part is a text of the level below, as the model wrote it, and the clips that it covers.
type Part struct {
	Text  string
	Clips []Row
}

// Row fetches a clip's CLS row. Only those that a level is shown are fetched.
type Row func(context.Context) ([]float32, error)

// Write is Generate with text for tokens.
func (m *Model) Write(ctx context.Context, name recap.Level, inputs []Input) ([]string, error) {
	captions, err := m.Generate(ctx, name, inputs)
	texts := make([]string, len(captions))
	for i, tokens := range captions {
		texts[i] = strings.TrimSpace(m.Tokenizer.Decode(tokens))
	}
	return texts, err
}

// Describe writes a segment's description or the summary from parts that cover at least one clip each.
//
// Where the authors cut off a text that is too long, it recurses: it describes runs of parts that fit, and then those
// descriptions.
func (m *Model) Describe(ctx context.Context, name recap.Level, parts []Part) (string, error) {
	level, err := m.level(name)
	if err != nil || len(parts) == 0 {
		return "", err
	}
	if length := len(m.join(name, parts)); level.TextTokens > 0 && length > level.TextTokens && len(parts) > 2 {
		runs := make([]Part, min((length-1)/level.TextTokens+1, (len(parts)+1)/2))
		for i := range runs {
			run := parts[i*len(parts)/len(runs) : (i+1)*len(parts)/len(runs)]
			runs[i].Clips = clipsOf(run)
			if runs[i].Text, err = m.Describe(ctx, name, run); err != nil {
				return "", err
			}
		}
		return m.Describe(ctx, name, runs)
	}
	input, err := m.Gather(ctx, name, parts)
	if err != nil {
		return "", err
	}
	texts, err := m.Write(ctx, name, []Input{input})
	return strings.Join(texts, ""), err
}

// Gather makes a level's input of parts. Texts that do not fit together each keep an equal share.
func (m *Model) Gather(ctx context.Context, name recap.Level, parts []Part) (Input, error) {
	level, clips := m.Levels[name], clipsOf(parts)
	input := Input{Text: m.join(name, parts)}
	if len(input.Text) > level.TextTokens {
		input.Text = nil
		for i := range parts {
			tokens := m.join(name, parts[i:i+1])
			input.Text = append(input.Text, tokens[:min(len(tokens), level.TextTokens/len(parts))]...)
		}
	}
	for _, clip := range level.Pick(len(clips)) {
		row, err := clips[clip](ctx)
		if err != nil {
			return Input{}, err
		}
		input.Video = append(input.Video, row...)
	}
	return input, nil
}

func clipsOf(parts []Part) (clips []Row) {
	for _, part := range parts {
		clips = append(clips, part.Clips...)
	}
	return clips
}

// join follows the training data: clip captions have nothing between them, and descriptions one full stop and a space.
func (m *Model) join(name recap.Level, parts []Part) []int32 {
	var text strings.Builder
	for _, part := range parts {
		if name == recap.Summary {
			part.Text = strings.TrimSpace(strings.Trim(part.Text, ".")) + ". "
		}
		text.WriteString(part.Text)
	}
	return m.Tokenizer.Encode(strings.TrimSpace(text.String()))
}
