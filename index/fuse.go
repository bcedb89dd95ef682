package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/recap/recap"
)

const (
	// MaxHitSeconds bounds a hit of any level but the segment and the summary.
	MaxHitSeconds = 30
	// reach is how far apart, in seconds, two clues of a level may lie and still be merged.
	reach = 1
	// nearTie is the share of a hit's strength that a neighbour needs to be merged into it.
	nearTie = 0.85
	// evenOdds is the strength that is reported as a score of 0.5.
	evenOdds = 4
)

// clue is a point that matches a query.
type clue struct {
	Match
	words float64 // the share of the query's terms in its text
	// strength is its own evidence, and that of the best clue of each other level at the same moment.
	strength float64
	focus    float64 // the time at which those clues agree
}

// evidence puts levels on one scale, on which an unrelated point is 0 and a clear match about 4.
// Cosines of pictures to text are small: in SigLIP 0.11 means an even chance.
func (c clue) evidence() float64 {
	meaning := max(c.Cosine-0.2, 0)
	switch c.Level {
	case recap.Frame:
		if c.Cosine < 0.02 {
			return 0
		}
		return 300 * c.Cosine * c.Cosine
	case recap.Speech, recap.Text:
		return 7*meaning + 4*c.words
	default: // written by a model, and less often right
		return 3*meaning + 1.5*c.words
	}
}

func (c clue) near(video string, span recap.Span) bool {
	return c.Video == video && c.Overlaps(recap.Span{Start: span.Start - reach, End: span.End + reach})
}

// fuse turns clues into at most limit hits, best first.
func fuse(clues []clue, filter Filter, limit int) []recap.Hit {
	bounds := recap.Span{Start: filter.From, End: cmp.Or(filter.To, math.Inf(1))}
	clues = slices.DeleteFunc(clues, func(c clue) bool { return c.evidence() == 0 })
	slices.SortFunc(clues, func(a, b clue) int {
		return cmp.Or(cmp.Compare(b.evidence(), a.evidence()), cmp.Compare(a.Video, b.Video),
			cmp.Compare(a.Start, b.Start), cmp.Compare(a.Level, b.Level), cmp.Compare(a.Text, b.Text))
	})
	for i := range clues {
		clues[i].gather(clues)
	}
	slices.SortStableFunc(clues, func(a, b clue) int { return cmp.Compare(b.strength, a.strength) })
	hits := []recap.Hit{}
	for _, c := range clues {
		if len(hits) == limit {
			break
		}
		hit := recap.Hit{Video: c.Video, Caption: c.Caption, Score: c.strength / (c.strength + evenOdds)}
		if !c.Level.Broad() {
			hit.Span = c.extent(clues, bounds)
		}
		if !slices.ContainsFunc(hits, func(h recap.Hit) bool { return c.repeats(h, hit.Span) }) {
			hits = append(hits, hit)
		}
	}
	return hits
}

// repeats reports whether a hit on span would show the same as an earlier one.
func (c clue) repeats(earlier recap.Hit, span recap.Span) bool {
	return earlier.Video == c.Video && earlier.Overlaps(span) && (c.Level.Broad() || !earlier.Level.Broad())
}

// gather adds the support of other levels, from clues in order of evidence. Support counts for less than a clue's
// own evidence, so that the best clue of a moment is the one that is shown. They add as squares, so that several
// vague matches do not outweigh a clear one.
func (c *clue) gather(clues []clue) {
	const support = 0.8
	c.strength = c.evidence()
	agreed, levels := c.Span, []recap.Level{c.Level}
	for i := range clues {
		other := &clues[i]
		if !other.Overlaps(agreed) || other.Video != c.Video || c.Level.Broad() || other.Level.Broad() || slices.Contains(levels, other.Level) {
			continue
		}
		levels = append(levels, other.Level)
		c.strength, agreed = math.Hypot(c.strength, support*other.evidence()), agreed.Within(other.Span)
	}
	c.focus = agreed.Middle()
}

// extent is c's span inside bounds, cut to MaxHitSeconds, or widened by neighbours of its level that match nearly as well.
func (c clue) extent(clues []clue, bounds recap.Span) recap.Span {
	span := c.Within(bounds)
	if span.Length() > MaxHitSeconds {
		start := max(min(c.focus-MaxHitSeconds/2, span.End-MaxHitSeconds), span.Start)
		return recap.Span{Start: start, End: start + MaxHitSeconds}
	}
	for grown := true; grown; {
		grown = false
		for _, other := range clues {
			if other.strength < nearTie*c.strength {
				break
			}
			wider := span.Union(other.Span).Within(bounds)
			if other.Level == c.Level && other.near(c.Video, span) && wider != span && wider.Length() <= MaxHitSeconds {
				span, grown = wider, true
			}
		}
	}
	return span
}
