package score

import (
	"slices"

	"github.com/recap/recap"
)

// Input is files of predictions and references, paired by id.
type Input struct {
	Sets []Set // one for each level

	// The ids of references without a prediction, and of predictions without a reference. No set has them.
	Missing, Extra []string
}

// Read pairs the captions of files in the layouts of docs/evaluation.md. Some must have a partner.
func Read(predictionFiles, referenceFiles []string) (Input, error) {
	predictions, err := read(predictionFiles, true)
	if err != nil {
		return Input{}, err
	}
	references, err := read(referenceFiles, false)
	if err != nil {
		return Input{}, err
	}
	in, err := pair(predictions, references)
	if err == nil && len(in.Sets) == 0 {
		err = recap.Errorf(recap.Invalid, "no prediction has a reference: their ids are like %.80q and %.80q", in.Extra[0], in.Missing[0]).
			Fix("give files of the same captions, in the same layout")
	}
	return in, err
}

// pair keeps each row of references as a sample, as the paper does when two people described one span. Such rows share
// the span's one prediction, or take its predictions in turn.
func pair(predictions, references []entry) (in Input, err error) {
	predicted, rows, taken := map[key][]string{}, map[key]int{}, map[key]int{}
	for _, r := range references {
		rows[r.key]++
	}
	for _, p := range predictions {
		if predicted[p.key] = append(predicted[p.key], p.texts...); rows[p.key] == 0 {
			in.Extra = append(in.Extra, p.id)
		}
	}
	for _, r := range references {
		switch texts := predicted[r.key]; len(texts) {
		case 0:
			in.Missing = append(in.Missing, r.id)
		case 1, rows[r.key]:
			in.add(r.level, Sample{r.id, texts[taken[r.key]%len(texts)], r.texts})
			taken[r.key]++
		default:
			return in, recap.Errorf(recap.Invalid, "%.80q is predicted %d times, and the references have it %d times", r.id, len(texts), rows[r.key]).
				Fix("remove the repeats")
		}
	}
	return in, nil
}

func (in *Input) add(level recap.Level, sample Sample) {
	i := slices.IndexFunc(in.Sets, func(s Set) bool { return s.Level == level })
	if i < 0 {
		i, in.Sets = len(in.Sets), append(in.Sets, Set{Level: level})
	}
	in.Sets[i].Samples = append(in.Sets[i].Samples, sample)
}
