package embedded

import (
	"cmp"
	"container/heap"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/sqlite"
	"github.com/recap/recap/index"
)

// candidate is an entry of a block, with its score in a search.
type candidate struct {
	block *block
	*entry
	score float64
}

func (c candidate) id() int64 { return c.block.id + int64(c.offset) }

// better puts the higher score first. Equal captions score the same, so ties are common, and go to the earlier.
func better(a, b candidate) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	x, y := a.block.shelf, b.block.shelf
	if x.video != y.video {
		return cmp.Compare(x.video, y.video)
	}
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(x.level, y.level), cmp.Compare(a.id(), b.id()))
}

// best keeps the best candidates that lie in a range of time, as a heap with the worst on top.
type best struct {
	kept   []candidate
	limit  int
	within recap.Span
	floor  float64 // a lower score is not worth offering
}

func newBest(limit int, filter index.Filter) *best {
	return &best{limit: limit, within: recap.Span{Start: filter.From, End: cmp.Or(filter.To, math.Inf(1))}, floor: math.Inf(-1)}
}

func (b *best) admits(e *entry) bool { return e.End > b.within.Start && e.Start < b.within.End }

func (b *best) offer(c candidate) {
	switch {
	case c.score < b.floor || !b.admits(c.entry):
	case len(b.kept) < b.limit:
		heap.Push(b, c)
	case better(c, b.kept[0]) < 0:
		b.kept[0] = c
		heap.Fix(b, 0)
		b.floor = b.kept[0].score
	}
}

func (b *best) Len() int           { return len(b.kept) }
func (b *best) Less(i, j int) bool { return better(b.kept[i], b.kept[j]) > 0 }
func (b *best) Swap(i, j int)      { b.kept[i], b.kept[j] = b.kept[j], b.kept[i] }
func (b *best) Push(c any)         { b.kept = append(b.kept, c.(candidate)) }

func (b *best) Pop() any {
	last := b.kept[len(b.kept)-1]
	b.kept = b.kept[:len(b.kept)-1]
	return last
}

// among is the condition that an id is in the list $1.
const among = ` IN (SELECT value FROM json_each($1))`

func list(ids []int64) string {
	text, _ := json.Marshal(ids)
	return string(text)
}

// fetch calls visit with a column of each candidate's point, unless that has just been deleted.
func (s *Store) fetch(ctx context.Context, candidates []candidate, column string, visit func(candidate, []byte) error) error {
	ids, byID := make([]int64, len(candidates)), make(map[int64]candidate, len(candidates))
	for i, c := range candidates {
		ids[i], byID[c.id()] = c.id(), c
	}
	var id int64
	var value sql.RawBytes
	return sqlite.Each(ctx, s.db.Reader, func(rows *sql.Rows) error {
		if err := rows.Scan(&id, &value); err != nil {
			return err
		}
		return visit(byID[id], value)
	}, `SELECT id, `+column+` FROM points WHERE id`+among, list(ids))
}

// matches reads what top holds, best first, with each score as its Cosine.
func (s *Store) matches(ctx context.Context, top *best) ([]index.Match, error) {
	texts := map[int64]string{}
	err := s.fetch(ctx, top.kept, "text", func(c candidate, text []byte) error {
		texts[c.id()] = string(text)
		return nil
	})
	var matches []index.Match
	for _, c := range slices.SortedFunc(slices.Values(top.kept), better) {
		if text, ok := texts[c.id()]; ok {
			caption := recap.Caption{Level: c.block.shelf.level, Span: c.Span, Text: text}
			matches = append(matches, index.Match{Video: c.block.shelf.video, Caption: caption, Cosine: c.score})
		}
	}
	return matches, s.explain(err)
}
