package embedded

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
)

// BM25's usual constants.
const saturation, lengthWeight = 1.2, 0.75

// Containing implements index.Store. It ranks by BM25 among the filter's videos and levels, counting a term once in
// each text.
func (s *Store) Containing(ctx context.Context, terms []string, filter index.Filter, limit int) ([]index.Match, error) {
	if len(terms) == 0 || limit <= 0 {
		return nil, nil
	}
	blocks, err := s.blocks(ctx, filter, func(shelf *shelf) bool { return shelf.level != recap.Frame })
	if err != nil {
		return nil, s.explain(err)
	}
	hashes := make([]uint64, len(terms))
	for i, term := range terms {
		hashes[i] = xxhash.Sum64String(term)
	}
	top := newBest(limit, filter)
	tallyWords(blocks, slices.Compact(slices.Sorted(slices.Values(hashes)))).rank(top)
	matches, err := s.matches(ctx, top)
	for i := range matches {
		matches[i].Cosine = 0
	}
	return matches, err
}

// tally is where a query's terms occur.
type tally struct {
	blocks        []*block
	found         [][]posting // in each block; term is a place in holders
	holders       []int
	texts, length int
}

func tallyWords(blocks []*block, terms []uint64) *tally {
	t := &tally{blocks: blocks, found: make([][]posting, len(blocks)), holders: make([]int, len(terms))}
	var all []posting
	for i, b := range blocks {
		t.texts, t.length = t.texts+len(b.entries), t.length+b.length
		from := len(all)
		for place, term := range terms {
			if entries := b.holding(term); entries != 0 {
				all = append(all, posting{uint64(place), entries})
				t.holders[place] += bits.OnesCount64(entries)
			}
		}
		t.found[i] = all[from:]
	}
	return t
}

// holding has a bit set for each entry that holds a term. Hashes are spread evenly, so it starts where the term
// should be, which reads less memory than halving does.
func (b *block) holding(term uint64) uint64 {
	at, _ := bits.Mul64(term, uint64(len(b.postings)))
	for at > 0 && b.postings[at].term > term {
		at--
	}
	for int(at) < len(b.postings) && b.postings[at].term < term {
		at++
	}
	if int(at) == len(b.postings) || b.postings[at].term != term {
		return 0
	}
	return b.postings[at].entries & (1<<len(b.entries) - 1)
}

func (t *tally) rank(top *best) {
	rarity := make([]float64, len(t.holders))
	for i, n := range t.holders {
		rarity[i] = max(math.Log((float64(t.texts-n)+0.5)/(float64(n)+0.5)), 1e-6)
	}
	perTerm := saturation * lengthWeight * float64(t.texts) / float64(t.length)
	for i, b := range t.blocks {
		var sums [blockSize]float64
		var matched uint64
		for _, p := range t.found[i] {
			matched |= p.entries
			for rest := p.entries; rest != 0; rest &= rest - 1 {
				sums[bits.TrailingZeros64(rest)] += rarity[p.term]
			}
		}
		for ; matched != 0; matched &= matched - 1 {
			at := bits.TrailingZeros64(matched)
			e := &b.entries[at]
			top.offer(candidate{b, e, sums[at] / (1 + saturation*(1-lengthWeight) + perTerm*float64(e.length))})
		}
	}
}
