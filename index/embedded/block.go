package embedded

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
)

// blockSize is the most points in a block: one for each bit of a posting.
const blockSize = 64

func blockOf(point int64) int64 { return point &^ (blockSize - 1) }

// block is what a scan needs of some consecutive points of a shelf. It never changes once it is made.
type block struct {
	id      int64
	shelf   *shelf
	entries packed[entry]
	// Sketches are of differences from the centre. Neighbours in a video are alike, so these are short, and the
	// errors small. It also takes away what all pictures share, which is most of their length.
	centre   packed[byte]
	sketches packed[uint64]  // every point's first plane, then every second one, which a scan seldom reads
	postings packed[posting] // by term
	length   int             // of all its texts, in terms
	widest   float32         // of its entries' scales
}

type entry struct {
	recap.Span
	scale  float32 // of its sketch
	offset uint16  // of its id from the block's
	length uint16  // of its text, in terms
}

// posting has a bit set for each entry that holds a term. Its hash is long enough that no two meet by chance.
type posting struct{ term, entries uint64 }

// row is a stored point.
type row struct {
	id int64
	recap.Span
	vector rounded
	text   string
}

const rowFields = `id, starts, ends, vector, text`

func (r *row) columns() []any { return []any{&r.id, &r.Start, &r.End, &r.vector, &r.text} }

// newBlock sums up rows, of which there is at least one.
func newBlock(rows []row) (*block, error) {
	b, words := &block{id: blockOf(rows[0].id)}, len(rows[0].vector)/64
	holders := map[string]uint64{}
	for i, r := range rows {
		if !fits(r.vector, words) {
			return nil, errGarbled
		}
		terms := index.Terms(r.text)
		b.length += len(terms)
		for _, term := range terms {
			holders[term] |= 1 << i
		}
		b.entries = append(b.entries, entry{Span: r.Span, offset: uint16(r.id - b.id), length: uint16(min(len(terms), math.MaxUint16))})
	}
	for term, entries := range holders {
		b.postings = append(b.postings, posting{xxhash.Sum64String(term), entries})
	}
	slices.SortFunc(b.postings, func(a, b posting) int { return cmp.Compare(a.term, b.term) })
	if words > 0 {
		b.sketch(rows, words)
	}
	return b, nil
}

func (b *block) sketch(rows []row, words int) {
	vector, centre, planes := make([]float32, 64*words), make([]float32, 64*words), make([]uint64, 2*words)
	for _, r := range rows {
		addRounded(vector, 1/float32(len(rows)), r.vector)
	}
	b.centre = round(vector)
	addRounded(centre, -1, b.centre)
	var seconds []uint64
	for i, r := range rows {
		copy(vector, centre)
		addRounded(vector, 1, r.vector)
		clear(planes)
		b.entries[i].scale = sketch(planes, vector, pointStep)
		b.sketches, seconds = append(b.sketches, planes[:words]...), append(seconds, planes[words:]...)
	}
	b.sketches = append(b.sketches, seconds...)
}

const blockFields = `id, length, entries, centre, sketches, postings`

func (b *block) columns() []any {
	return []any{&b.id, &b.length, &b.entries, &b.centre, &b.sketches, &b.postings}
}

func (b *block) values() []any {
	return []any{b.id, b.length, b.entries.bytes(), b.centre.bytes(), b.sketches.bytes(), b.postings.bytes()}
}

// check finishes a block that was read, and reports whether it can be scanned.
func (b *block) check() bool {
	for _, e := range b.entries {
		b.widest = max(b.widest, e.scale)
	}
	words := wordsFor(b.shelf.size)
	return len(b.entries) <= blockSize && fits(b.centre, words) && len(b.sketches) == 2*words*len(b.entries)
}

// packed is stored as it lies in memory, so that reading it is one copy. T holds no pointer and no padding.
type packed[T any] []T

func (p packed[T]) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(p))), len(p)*p.width())
}

func (packed[T]) width() int { return int(unsafe.Sizeof(*new(T))) }

// Scan implements sql.Scanner.
func (p *packed[T]) Scan(column any) error {
	data, _ := column.([]byte)
	*p = make(packed[T], len(data)/p.width())
	copy(p.bytes(), data)
	return nil
}
