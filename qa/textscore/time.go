package textscore

import (
	"math"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/qa/intent"
)

const (
	partWidth = 0.25 // how far a named part reaches, as a share of the video
	elsewhere = 0.02 // what a caption far from it still counts
)

// relevance weighs each caption by its nearness to the part of the video that a question names, if it names just one.
func relevance(question string, captions []recap.Caption) []float64 {
	weights := slices.Repeat([]float64{1}, len(captions))
	var length float64
	for _, caption := range captions {
		length = max(length, caption.End)
	}
	place, named := intent.Place(question)
	if !named || length == 0 {
		return weights
	}
	for i, caption := range captions {
		distance := (caption.Middle()/length - place) / partWidth
		weights[i] = elsewhere + math.Exp(-distance*distance)
	}
	return weights
}
