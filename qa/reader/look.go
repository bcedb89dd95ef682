package reader

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/floats"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/smolvlm"
	"github.com/recap/recap/qa"
	"github.com/recap/recap/qa/intent"
)

const (
	guessCount     = 12
	checkedGuesses = 8
	guessTokens    = 10
	captionTokens  = 32
)

// view returns the vision model and the scene's best frame.
func (q *inquiry) view(ctx context.Context, s scene) (*smolvlm.Model, [][]byte, error) {
	picture, err := q.source.Picture(ctx, s.Video, s.frames[0].Time)
	if err != nil {
		return nil, nil, err
	}
	model, err := use(ctx, q.set, models.DefaultCaptioner, q.set.SmolVLM)
	return model, [][]byte{picture}, err
}

// look asks the vision model for a few short answers, and takes the one that the frames and captions bear out best.
func (q *inquiry) look(ctx context.Context, s scene) (recap.Answer, error) {
	model, pictures, err := q.view(ctx, s)
	if err != nil {
		return recap.Answer{}, err
	}
	guesses, err := model.Guesses(ctx, smolvlm.Prompt{
		Images: pictures, Text: intent.ToViewer(q.Question) + "\nAnswer the question using a single word or phrase.", MaxTokens: guessTokens, OneSentence: true,
	}, guessCount)
	if err != nil {
		return recap.Answer{}, err
	}
	texts, odds := distinct(guesses)
	if len(texts) == 0 {
		return q.describe(ctx, s)
	}
	texts, odds = texts[:min(len(texts), checkedGuesses)], odds[:min(len(odds), checkedGuesses)]
	seen, err := q.byPictures(ctx, s, texts)
	if err != nil {
		return recap.Answer{}, err
	}
	floats.Add(odds, seen)
	asked := index.Terms(q.Text)
	for i, text := range texts {
		news := slices.DeleteFunc(index.Terms(text), func(term string) bool { return slices.Contains(asked, term) })
		if len(news) == 0 && len(index.Terms(text)) > 0 { // it only repeats the question
			odds[i] -= 3
		}
		odds[i] += index.Share(news, recap.Texts(s.captions)...)
	}
	best := floats.MaxIdx(odds)
	likelihood := math.Exp(odds[best] - floats.LogSumExp(odds))
	text := fmt.Sprintf("%s, as seen at %s.", texts[best], recap.Clock(s.frames[0].Time))
	if likelihood < 0.5 {
		text = texts[best] + ", perhaps. " + s.told()
	}
	return found(text, s.sure()*(0.15+0.6*likelihood), s.citation()), nil
}

// byPictures gives log-odds for each answer, from the frame that is most like the picture in which it is right.
func (q *inquiry) byPictures(ctx context.Context, s scene, answers []string) ([]float64, error) {
	const weight = 55 // of a cosine
	odds := slices.Repeat([]float64{-weight}, len(answers))
	return odds, each(ctx, len(answers), func(ctx context.Context, i int) error {
		vector, err := q.set.EmbedFrameQuery(ctx, s.frames[0].Model, intent.Claim(q.Text, answers[i]))
		if err != nil {
			return err
		}
		for _, frame := range s.frames {
			odds[i] = max(odds[i], weight*recap.Cosine(frame.Vector, vector))
		}
		return nil
	})
}

// distinct pools the guesses that differ only in case and punctuation.
func distinct(guesses []smolvlm.Guess) (texts []string, odds []float64) {
	for _, guess := range guesses {
		text := strings.TrimSuffix(sentence(guess.Text), ".")
		if at := slices.IndexFunc(texts, func(other string) bool { return strings.EqualFold(other, text) }); at >= 0 {
			odds[at] = floats.LogSumExp([]float64{odds[at], guess.Odds})
		} else if text != "" {
			texts, odds = append(texts, text), append(odds, guess.Odds)
		}
	}
	return texts, odds
}

// describe answers with the scene's time and what is seen then.
func (q *inquiry) describe(ctx context.Context, s scene) (recap.Answer, error) {
	if s.seen != "" || len(s.frames) == 0 {
		return found(s.told(), s.sure(), s.citation()), nil
	}
	picture, err := q.source.Picture(ctx, s.Video, s.frames[0].Time)
	if err == nil {
		s.seen, err = qa.BriefVision(q.set, captionTokens)(ctx, "Caption the image in one sentence.", [][]byte{picture})
	}
	return found(s.told(), s.sure(), s.citation()), err
}

func (s scene) told() string {
	if cited := s.citation(); cited.Text != "" {
		return fmt.Sprintf("At %s: %s", recap.Clock(cited.Start), recap.Printable(cited.Text))
	}
	return fmt.Sprintf("See %s.", s.Span)
}

// citation is the scene's range, with what is seen in it.
func (s scene) citation() recap.Hit {
	if len(s.frames) > 0 {
		s.Level, s.Text = recap.Frame, s.seen
	} else if s.Text == "" && len(s.captions) > 0 {
		s.Level, s.Text = s.captions[0].Level, s.captions[0].Text
	}
	return s.Hit
}

// sentence gives words a capital and a full stop.
func sentence(words string) string {
	runes := []rune(strings.Trim(recap.Printable(words), " .,;:!?\"“”"))
	if len(runes) == 0 {
		return ""
	}
	return string(unicode.ToUpper(runes[0])) + string(runes[1:]) + "."
}
