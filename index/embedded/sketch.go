package embedded

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/blas/blas32"
)

// A sketch is a rotated vector with two or three bits a number, as in RaBitQ (Gao and Long, 2024). Each number
// becomes the nearest odd multiple of a step: ±2 ±1 for a point, and ±4 ±2 ±1 for a query. The signs of each term
// form a plane of bits, so a product of two sketches is a few counts of differing bits. Rotated numbers are close to
// normally distributed, from which the constants follow.
const (
	pointStep = 0.996 // the steps that lose least, in standard deviations
	queryStep = 0.586
	// These make up for using only the first plane of both sketches, and only the first of a point's.
	roughGain, coarseGain = 2.77, 2.21
	// Added to those two estimates and to the full one, these make each too high about 98 times in 100.
	roughDoubt, coarseDoubt, fineDoubt = 6, 3.5, 1.5
)

// sketch fills planes, the largest term's first. Its product with any vector, times scale, estimates the vector's own.
func sketch(planes []uint64, vector []float32, step float32) (scale float32) {
	words, all := len(vector)/64, blas32.Vector{N: len(vector), Inc: 1, Data: vector}
	count, squares := len(planes)/words, blas32.Dot(all, all)
	if squares < 1e-20 {
		return 0
	}
	top, perStep := 1<<count-1, float32(math.Sqrt(float64(len(vector))/float64(squares)))/step
	middle := float32(top+1) / 2
	var product float32
	for at := 0; at < len(vector); at += 16 {
		var lanes uint64 // 16 bits of each plane
		for i, x := range vector[at : at+16] {
			level := min(max(int(x*perStep+middle), 0), top)
			lanes |= uint64(level) * (1 | 1<<15 | 1<<30) & (1 | 1<<16 | 1<<32) << (i & 15)
			product += x * float32(2*level-top)
		}
		for plane := range count {
			planes[(count-1-plane)*words+at/64] |= lanes >> (16 * plane) & 0xffff << (at % 64)
		}
	}
	return squares / product
}

// sieve is a query's sketch, with the three planes of each word together.
type sieve struct {
	words [][3]uint64
	signs []uint64 // the first plane again
	scale float32
}

func newSieve(turned []float32) sieve {
	n := len(turned) / 64
	planes := make([]uint64, 3*n)
	s := sieve{make([][3]uint64, n), planes[:n], sketch(planes, turned, queryStep)}
	for i := range s.words {
		s.words[i] = [3]uint64{planes[i], planes[n+i], planes[2*n+i]}
	}
	return s
}

// passing has a bit set for each of some first planes whose rough estimate, in units of its scale, may reach least.
func (s *sieve) passing(planes []uint64, least float64) (passed uint64) {
	size, signs := float64(64*len(s.signs)), s.signs
	most := int((size - min((least-roughDoubt)/roughGain*math.Sqrt(size), size+2)) / 2) // bits that may differ
	for bit := uint64(1); len(planes) >= len(signs); planes, bit = planes[len(signs):], bit<<1 {
		differing := 0
		for i, word := range planes[:len(signs)] {
			differing += bits.OnesCount64(word ^ signs[i])
		}
		if differing <= most {
			passed |= bit
		}
	}
	return passed
}

// times is the query's product with one plane of a point.
func (s *sieve) times(plane []uint64) float32 {
	differing, words := 0, s.words[:len(plane)]
	for i, signs := range plane {
		q := &words[i]
		differing += 4*bits.OnesCount64(q[0]^signs) + 2*bits.OnesCount64(q[1]^signs) + bits.OnesCount64(q[2]^signs)
	}
	return s.scale * float32(7*64*len(plane)-2*differing)
}
