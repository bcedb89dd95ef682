package score

import "math"

const (
	ciderSigma = 6 // of the penalty for a difference in length
	ciderScale = 10
)

// cider is CIDEr-D (Vedantam et al., 2015): the clipped cosine of TF-IDF vectors, averaged over lengths and references.
func (c *corpus) cider(s sample) float64 {
	var sum float64
	for n, predicted := range s.prediction.grams {
		norm := c.norm(predicted)
		for _, reference := range s.references {
			var dot float64
			for i, j := range shared(predicted, reference.grams[n]) {
				g := reference.grams[n][j]
				dot += float64(min(predicted[i].count, g.count)) * float64(g.count) * c.rarity[g.id] * c.rarity[g.id]
			}
			if dot > 0 {
				gap := float64(len(s.prediction.words) - len(reference.words))
				sum += dot / (norm * c.norm(reference.grams[n])) * math.Exp(-gap*gap/(2*ciderSigma*ciderSigma))
			}
		}
	}
	return ciderScale * sum / float64(order*len(s.references))
}

func (c *corpus) norm(grams []gram) float64 {
	var squares float64
	for _, g := range grams {
		weight := float64(g.count) * c.rarity[g.id]
		squares += weight * weight
	}
	return math.Sqrt(squares)
}
