package reader

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
	"github.com/recap/recap/models/smolvlm"
	"github.com/recap/recap/qa/intent"
)

const (
	// rotations of the options are put to the vision model, which favours some letters.
	rotations = 5
	// maxLetterWords is the most in all options together that the vision model is asked to weigh.
	maxLetterWords = 60
)

// The weights that turn each witness's scores into log-odds.
const (
	letterWeight  = 0.8
	captionWeight = 0.2
	wordWeight    = 3
	extractWeight = 0.7
	// besideQuote is what is left of the frames' log-odds when speech or text answers.
	besideQuote = 0.4
)

// choose picks an option even when the videos do not hold the answer; Found then says so.
func (q *inquiry) choose(ctx context.Context) (recap.Answer, error) {
	if len(q.source.Videos()) == 1 {
		if pictured, err := q.pictured(ctx, q.videos[0]); err != nil {
			return recap.Answer{}, err
		} else if !pictured {
			return q.chooseByText(ctx)
		}
	}
	if q.Kind == intent.Earlier || q.Kind == intent.Later {
		q.Rivals = q.Options
		return q.compare(ctx)
	}
	s, err := q.locate(ctx)
	if err != nil {
		return recap.Answer{}, err
	}
	q.narrow(s.Hit)
	if len(strings.Fields(strings.Join(q.Options, " "))) > maxLetterWords || len(s.frames) == 0 {
		return q.chooseByText(ctx) // long options are about the whole, and too much for the vision model
	}
	var quote *quote
	var letters, pictures, captions []float64
	witnesses := []func(context.Context) error{
		func(ctx context.Context) (err error) { letters, err = q.byLetters(ctx, s); return err },
		func(ctx context.Context) (err error) { quote, err = q.quote(ctx, s); return err },
		func(ctx context.Context) (err error) { pictures, err = q.byPictures(ctx, s, q.Options); return err },
		func(ctx context.Context) (err error) {
			captions, _, err = q.scorer.Score(ctx, q.Text, q.Options, s.captions)
			return err
		},
	}
	if err := each(ctx, len(witnesses), func(ctx context.Context, i int) error { return witnesses[i](ctx) }); err != nil {
		return recap.Answer{}, err
	}
	odds, cited := make([]float64, len(q.Options)), s.citation()
	floats.AddScaled(odds, letterWeight, letters)
	floats.Add(odds, pictures)
	texts := recap.Texts(s.captions)
	if quote != nil {
		support, err := q.byQuote(ctx, *quote)
		if err != nil {
			return recap.Answer{}, err
		}
		floats.AddScaledTo(odds, support, besideQuote, odds)
		cited, texts = quote.citation(), append(texts, quote.text())
	}
	floats.AddScaled(odds, captionWeight, captions)
	if quote != nil || q.Written || q.Said {
		floats.AddScaled(odds, wordWeight, q.byWords(texts...))
	}
	answer := q.chosen(odds, cited)
	answer.Found = quote != nil || s.present()
	return answer, nil
}

// pictured reports whether a video has any still. Nearly all that do have one at their start.
func (q *inquiry) pictured(ctx context.Context, video recap.Video) (bool, error) {
	stills, err := q.source.Stills(ctx, video.ID, recap.Span{End: video.KeptFrom + recap.ClipSeconds})
	if err == nil && len(stills) == 0 {
		stills, err = q.source.Stills(ctx, video.ID, recap.Span{})
	}
	return len(stills) > 0, err
}

func (q *inquiry) chosen(odds []float64, citations ...recap.Hit) recap.Answer {
	choice := floats.MaxIdx(odds)
	answer := found(q.Options[choice], math.Exp(odds[choice]-floats.LogSumExp(odds)), citations...)
	answer.Choice = &choice
	return answer
}

// chooseByText picks the option that all the text of the first video supports best.
func (q *inquiry) chooseByText(ctx context.Context) (recap.Answer, error) {
	video, within := q.videos[0].ID, q.within
	if q.Range != nil && q.Range.Edge { // the scorer weighs the start and the end itself, more softly
		within = recap.Span{}
	}
	captions, err := q.source.Captions(ctx, video, within)
	if err != nil {
		return recap.Answer{}, err
	}
	odds, support, err := q.scorer.Score(ctx, q.asked, q.Options, captions)
	if err != nil {
		return recap.Answer{}, err
	}
	answer := q.chosen(odds)
	answer.Citations = []recap.Hit{}
	if cited := support[*answer.Choice]; cited.Text != "" {
		answer.Citations = append(answer.Citations, recap.Hit{Video: video, Caption: cited, Score: *answer.Confidence})
	}
	answer.Found = len(answer.Citations) > 0
	return answer, nil
}

// byLetters gives the mean log-probability of each option's letter, over the rotations.
func (q *inquiry) byLetters(ctx context.Context, s scene) ([]float64, error) {
	model, pictures, err := q.view(ctx, s)
	if err != nil {
		return nil, err
	}
	count := len(q.Options)
	letters := strings.Split("ABCDEFGHIJKLMNOPQRSTUVWXYZ"[:count], "")
	prompts := make([]smolvlm.Prompt, min(count, rotations))
	for turn := range prompts {
		lines := []string{"Question: " + intent.ToViewer(q.Question), "Choices:"}
		for i, letter := range letters {
			lines = append(lines, letter+". "+recap.Printable(q.Options[(i+turn)%count]))
		}
		prompts[turn] = smolvlm.Prompt{Images: pictures, Text: strings.Join(lines, "\n") + "\nAnswer with the letter.", Opening: "Answer:"}
	}
	weights, err := model.Weigh(ctx, prompts, letters)
	scores := make([]float64, count)
	for turn, row := range weights {
		for i, weight := range row {
			scores[(i+turn)%count] += math.Log(weight+1e-9) / float64(len(weights))
		}
	}
	return scores, err
}

// byQuote gives log-odds from the words that are quoted and, if the extract is trusted, from its meaning.
func (q *inquiry) byQuote(ctx context.Context, c quote) ([]float64, error) {
	odds := q.byWords(c.window())
	if floats.Scale(wordWeight, odds); c.Odds < 0 {
		return odds, nil
	}
	meaning, _, err := q.scorer.Score(ctx, q.Text, q.Options, []recap.Caption{{Text: c.extracted()}})
	if err == nil {
		floats.AddScaled(odds, extractWeight, meaning)
	}
	return odds, err
}

// byWords gives the share of each option's own words that the texts hold. Sentence vectors blur numbers and names.
func (q *inquiry) byWords(texts ...string) []float64 {
	holders := map[string]int{}
	for _, option := range q.Options {
		for _, term := range index.Terms(option) {
			holders[term]++
		}
	}
	scores := make([]float64, len(q.Options))
	for i, option := range q.Options {
		own := slices.DeleteFunc(index.Terms(option), func(term string) bool { return 2*holders[term] > len(q.Options)+1 })
		scores[i] = index.Share(own, texts...)
	}
	return scores
}
