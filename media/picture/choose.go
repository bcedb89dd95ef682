package picture

import (
	"cmp"
	"math"
	"slices"

	"github.com/recap/recap"
)

// How unlike every kept frame around it a frame must be, to be kept too.
const (
	muchChange = 0.2 // share of the picture
	otherShot  = 0.3 // share of the tones
)

const (
	mostPerClip   = 3
	paperPerClip  = 4
	enoughSharp   = 0.7 // of the clip's sharpest frame
	costPerSecond = 0.1 // of being away from the clip's middle, in sharpness
)

type choice struct {
	*look
	from       float64
	forCaption bool
}

func (p *Picker) choose(span recap.Span, looks []*look) []choice {
	switch p.quality {
	case recap.Thorough:
		return spread(span, looks)
	case Paper:
		return middles(span, looks)
	}
	usable := withoutBlack(looks)
	changed := slices.DeleteFunc(slices.Clone(usable), func(l *look) bool { return p.kept != nil && !p.motion.changed(p.kept, l) })
	if len(changed) == 0 {
		if p.everyClip {
			return []choice{{best(span.Middle(), usable), span.Start, true}}
		}
		return nil
	}
	main := best(span.Middle(), changed)
	picked := []*look{main}
	if p.quality != recap.Fast && !p.album.inDebt() {
		picked = p.addOthers(picked, changed, span)
	}
	slices.SortFunc(picked, func(a, b *look) int { return cmp.Compare(a.time, b.time) })

	choices := make([]choice, len(picked))
	for i, l := range picked {
		choices[i] = choice{l, span.Start, l == main}
		if i > 0 {
			choices[i].from = border(looks, picked[i-1], l)
		} else if first := slices.Index(looks, changed[0]); first > 0 && p.kept != nil {
			choices[i].from = between(looks[first-1], looks[first])
		}
	}
	return choices
}

// addOthers adds frames that no kept frame resembles, counting the one that the next clip is likely to keep:
// shots that would have none, or else one for a clip in which much changes.
func (p *Picker) addOthers(picked, candidates []*look, span recap.Span) []*look {
	var around []*look
	if p.kept != nil {
		around = append(around, p.kept)
	}
	if len(p.pending) > 0 {
		around = append(around, best(span.End+recap.ClipSeconds/2, withoutBlack(p.pending)))
	}
	for len(picked) < mostPerClip {
		l, distance := farthest(candidates, slices.Concat(around, picked), shotDistance)
		if distance < otherShot {
			break
		}
		picked = append(picked, l)
	}
	if len(picked) == 1 && p.album.hasRoom() {
		sharp := slices.DeleteFunc(slices.Clone(candidates), func(l *look) bool { return l.sharpness < enoughSharp*picked[0].sharpness })
		if l, distance := farthest(sharp, slices.Concat(around, picked), difference); distance >= muchChange {
			picked = append(picked, l)
		}
	}
	return picked
}

// farthest is the candidate whose nearest neighbour among others is farthest from it.
func farthest(candidates, others []*look, distance func(a, b *look) float64) (found *look, most float64) {
	for _, l := range candidates {
		nearest := math.Inf(1)
		for _, other := range others {
			nearest = min(nearest, distance(l, other))
		}
		if nearest > most {
			found, most = l, nearest
		}
	}
	return found, most
}

// best is the frame nearest to a time, unless it is blurred or faded and another is not.
func best(time float64, looks []*look) *look {
	sharpest := 1e-9
	for _, l := range looks {
		sharpest = max(sharpest, l.sharpness)
	}
	merit := func(l *look) float64 {
		return min(enoughSharp, l.sharpness/sharpest) - costPerSecond*math.Abs(l.time-time)
	}
	return slices.MaxFunc(looks, func(a, b *look) int { return cmp.Compare(merit(a), merit(b)) })
}

// withoutBlack leaves black frames out, unless there are no others.
func withoutBlack(looks []*look) []*look {
	if lit := slices.DeleteFunc(slices.Clone(looks), (*look).black); len(lit) > 0 {
		return lit
	}
	return looks
}

// border is when the picture changes most on the way from a to b.
func border(looks []*look, a, b *look) (time float64) {
	most := -1.0
	for i := slices.Index(looks, a); looks[i] != b; i++ {
		if step := difference(looks[i], looks[i+1]); step > most {
			time, most = between(looks[i], looks[i+1]), step
		}
	}
	return time
}

func between(a, b *look) float64 { return (a.time + b.time) / 2 }

// spread takes the paper's four frames at even steps, or all if there are fewer.
func spread(span recap.Span, looks []*look) []choice {
	choices := make([]choice, min(paperPerClip, len(looks)))
	for i := range choices {
		l := looks[i*len(looks)/len(choices)]
		choices[i] = choice{l, l.time, true}
	}
	choices[0].from = span.Start
	return choices
}

// middles takes the frame nearest to the middle of each quarter, once.
func middles(span recap.Span, looks []*look) (choices []choice) {
	for i := range paperPerClip {
		middle := span.Start + span.Length()*(float64(i)+0.5)/paperPerClip
		l := slices.MinFunc(looks, func(a, b *look) int { return cmp.Compare(math.Abs(a.time-middle), math.Abs(b.time-middle)) })
		if i == 0 {
			choices = append(choices, choice{l, span.Start, true})
		} else if last := choices[len(choices)-1].look; l != last {
			choices = append(choices, choice{l, between(last, l), true})
		}
	}
	return choices
}
