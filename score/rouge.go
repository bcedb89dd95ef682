package score

import (
	"slices"
	"strings"
)

// cocoBeta is how much COCO's ROUGE-L favours recall.
const cocoBeta = 1.2

// rougeL is COCO's: it joins the best precision and the best recall, which may come from different references.
// As there, each single space ends a word, so two in a row hold an empty one.
func rougeL(s sample) float64 {
	if len(s.prediction.words) == 0 {
		return 0
	}
	predicted := strings.Split(s.prediction.whole, " ")
	var precision, recall float64
	for _, reference := range s.references {
		words := strings.Split(reference.whole, " ")
		common := float64(len(subsequence(words, predicted)))
		precision, recall = max(precision, common/float64(len(predicted))), max(recall, common/float64(len(words)))
	}
	return fMeasure(precision, recall, cocoBeta*cocoBeta)
}

// rougeLsum is the rouge-score package's summary-level F1 (Lin, 2004) without stemming, against the best reference.
func rougeLsum(s sample) (best float64) {
	predicted, predictedLength := sentences(s.prediction.whole)
	for _, reference := range s.references {
		wanted, wantedLength := sentences(reference.whole)
		hits := float64(unionHits(wanted, predicted))
		best = max(best, fMeasure(hits/float64(predictedLength), hits/float64(wantedLength), 1))
	}
	return best
}

// sentences splits text as rouge-score does: a sentence is a line, and a word is a run of a-z and 0-9.
func sentences(text string) (lines [][]string, words int) {
	for line := range strings.Lines(strings.ToLower(text)) {
		lines = append(lines, strings.FieldsFunc(line, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }))
		words += len(lines[len(lines)-1])
	}
	return lines, words
}

// unionHits counts the reference's words that are in a sentence's longest common subsequence with any predicted
// sentence. A word counts no more often than it was predicted.
func unionHits(reference, predicted [][]string) (hits int) {
	left := map[string]int{}
	for _, word := range slices.Concat(predicted...) {
		left[word]++
	}
	for _, sentence := range reference {
		var union []int
		for _, other := range predicted {
			union = append(union, subsequence(sentence, other)...)
		}
		slices.Sort(union)
		for _, i := range slices.Compact(union) {
			if left[sentence[i]] > 0 {
				left[sentence[i]]--
				hits++
			}
		}
	}
	return hits
}

// subsequence gives the positions in a of a longest common subsequence, last first. Ties go as in rouge-score.
func subsequence(a, b []string) (positions []int) {
	width := len(b) + 1
	lengths := make([]uint16, (len(a)+1)*width) // maxText keeps them in range
	for i, word := range a {
		above, row := lengths[i*width:], lengths[(i+1)*width:]
		for j, other := range b {
			if word == other {
				row[j+1] = above[j] + 1
			} else {
				row[j+1] = max(row[j], above[j+1])
			}
		}
	}
	for i, j := len(a), len(b); i > 0 && j > 0; {
		switch {
		case a[i-1] == b[j-1]:
			i, j = i-1, j-1
			positions = append(positions, i)
		case lengths[i*width+j-1] > lengths[(i-1)*width+j]:
			j--
		default:
			i--
		}
	}
	return positions
}
