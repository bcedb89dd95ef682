package embedded

import (
	"context"
	"math/bits"

	"github.com/recap/recap/index"
)

const (
	// exactUpTo is the number of vectors, some five hours' worth, up to which a search compares them all.
	exactUpTo = 5000
	// Among more, sketches choose this many vectors to compare for each match wanted, and no fewer than leastCompared.
	comparedPerMatch, leastCompared = 4, 400
)

// Nearest implements index.Store. Among many points it may miss a near one, but every cosine is the point's own.
func (s *Store) Nearest(ctx context.Context, model string, vector []float32, filter index.Filter, limit int) ([]index.Match, error) {
	if limit <= 0 || len(vector) == 0 {
		return nil, nil
	}
	blocks, err := s.blocks(ctx, filter, func(shelf *shelf) bool { return shelf.model == model && shelf.size == len(vector) })
	if err != nil {
		return nil, s.explain(err)
	}
	turned, top := rotate(vector), newBest(limit, filter)
	query, sieve, shortlist := newProbe(turned), newSieve(turned), newBest(toCompare(blocks, top), filter)
	for _, b := range blocks {
		b.sift(query, &sieve, shortlist)
	}
	err = s.fetch(ctx, shortlist.kept, "vector", func(c candidate, stored rounded) error {
		if !fits(stored, len(sieve.words)) {
			return errGarbled
		}
		c.score = query.cosine(stored)
		top.offer(c)
		return nil
	})
	if err != nil {
		return nil, s.explain(err)
	}
	return s.matches(ctx, top)
}

// toCompare is how many of the blocks' vectors a search reads.
func toCompare(blocks []*block, top *best) int {
	count := 0
	for _, b := range blocks {
		for i := range b.entries {
			if top.admits(&b.entries[i]) {
				count++
			}
		}
		if count > exactUpTo {
			return max(leastCompared, top.limit, comparedPerMatch*top.limit) // the product may overflow
		}
	}
	return exactUpTo
}

// sift offers each point at the most that its cosine is likely to be. Cheaper estimates rule most out first.
func (b *block) sift(query probe, sieve *sieve, shortlist *best) {
	base, words := query.cosine(b.centre), len(sieve.words)
	firsts, seconds := b.sketches[:len(b.sketches)/2], b.sketches[len(b.sketches)/2:]
	left := uint64(1)<<len(b.entries) - 1
	if base < shortlist.floor {
		left = sieve.passing(firsts, (shortlist.floor-base)/float64(b.widest))
	}
	for ; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left)
		e := &b.entries[i]
		coarse := sieve.times(firsts[i*words:][:words])
		if base+float64(e.scale*(coarseGain*coarse+coarseDoubt)) >= shortlist.floor {
			fine := 2*coarse + sieve.times(seconds[i*words:][:words])
			shortlist.offer(candidate{b, e, base + float64(e.scale*(fine+fineDoubt))})
		}
	}
}
