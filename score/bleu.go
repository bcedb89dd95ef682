package score

import "math"

// bleuCounts is what BLEU (Papineni et al., 2002) sums over a corpus.
type bleuCounts struct {
	predicted, matched [order]int
	referenceLength    int // of the reference nearest in length, the shorter of two
}

func countBLEU(s sample) bleuCounts {
	length := len(s.prediction.words)
	counts := bleuCounts{referenceLength: len(s.references[0].words)}
	for _, reference := range s.references {
		gap, least := len(reference.words)-length, counts.referenceLength-length
		if gap*gap < least*least || gap == -least && gap < 0 {
			counts.referenceLength = len(reference.words)
		}
	}
	for n, predicted := range s.prediction.grams {
		most := make([]int32, len(predicted))
		for _, reference := range s.references {
			for i, j := range shared(predicted, reference.grams[n]) {
				most[i] = max(most[i], reference.grams[n][j].count)
			}
		}
		for i, g := range predicted {
			counts.predicted[n] += int(g.count)
			counts.matched[n] += int(min(g.count, most[i]))
		}
	}
	return counts
}

func (c *bleuCounts) add(more bleuCounts) {
	c.referenceLength += more.referenceLength
	for n := range order {
		c.predicted[n] += more.predicted[n]
		c.matched[n] += more.matched[n]
	}
}

func (c *bleuCounts) score() (bleu [order]float64) {
	// COCO's guards against zeros, which show in its results for short texts.
	ratio := func(a, b int) float64 { return (float64(a) + 1e-15) / (float64(b) + 1e-9) }
	brevity := math.Exp(min(0, 1-1/ratio(c.predicted[0], c.referenceLength)))
	product := 1.0
	for n := range order {
		product *= ratio(c.matched[n], c.predicted[n])
		bleu[n] = brevity * math.Pow(product, 1/float64(n+1))
	}
	return bleu
}
