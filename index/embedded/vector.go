package embedded

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// wordsFor is how many 64-bit words hold a bit for each of size numbers.
func wordsFor(size int) int { return (size + 63) / 64 }

// rotate pads a vector to whole words and turns it by fixed random signs and a Hadamard transform. Cosines stay as
// they are, and the few large numbers that models give are spread over all, so that rounding loses less.
func rotate(vector []float32) []float32 {
	turned := make([]float32, 64*wordsFor(len(vector)))
	run := len(turned) & -len(turned) // the largest power of two that divides it
	scale, random := float32(1/math.Sqrt(float64(run))), rand.NewPCG(1, 2)
	var signs uint64
	for i, x := range vector {
		if i%64 == 0 {
			signs = random.Uint64()
		}
		turned[i] = math.Float32frombits(math.Float32bits(x*scale) ^ uint32(signs)<<31)
		signs >>= 1
	}
	for half := 1; half < run; half *= 2 {
		for i := 0; i < len(turned); i = (i + half + 1) &^ half {
			turned[i], turned[i+half] = turned[i]+turned[i+half], turned[i]-turned[i+half]
		}
	}
	return turned
}

// rounded is a vector as a float32 scale and a signed byte for each number. For rotated unit vectors this moves a
// cosine by about 0.0003.
type rounded = []byte

func round(vector []float32) rounded {
	if len(vector) == 0 {
		return nil
	}
	const signBit = 1 << 31
	largest := math.Float32bits(1e-30) // the bits of positive floats are in the same order, and compare faster
	for _, x := range vector {
		largest = max(largest, math.Float32bits(x)&^signBit)
	}
	scale, data := math.Float32frombits(largest)/math.MaxInt8, make(rounded, 4+len(vector))
	binary.LittleEndian.PutUint32(data, math.Float32bits(scale))
	for i, x := range vector {
		data[4+i] = byte(int(x/scale+128.5) - 128)
	}
	return data
}

// fits reports whether a stored vector has as many numbers as some words have bits.
func fits(stored rounded, words int) bool { return len(stored) == min(words, 1)*4+64*words }

func scaleOf(stored rounded) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(stored)) }

// addRounded adds a multiple of a stored vector to sum.
func addRounded(sum []float32, times float32, stored rounded) {
	times *= scaleOf(stored)
	for i, step := range stored[4:][:len(sum)] {
		sum[i] += times * float32(int8(step))
	}
}

// probe is a query's rotated vector in whole numbers, which multiply with bytes faster than floats do.
type probe []int64

const probeScale = 1 << 24

func newProbe(turned []float32) probe {
	p := make(probe, len(turned))
	for i, x := range turned {
		p[i] = int64(x * probeScale)
	}
	return p
}

func (p probe) cosine(stored rounded) float64 {
	var sum int64
	for a, b := p, stored[4:]; len(a) >= 8 && len(b) >= 8; a, b = a[8:], b[8:] {
		sum += a[0]*int64(int8(b[0])) + a[1]*int64(int8(b[1])) + a[2]*int64(int8(b[2])) + a[3]*int64(int8(b[3])) +
			a[4]*int64(int8(b[4])) + a[5]*int64(int8(b[5])) + a[6]*int64(int8(b[6])) + a[7]*int64(int8(b[7]))
	}
	return float64(sum) * float64(scaleOf(stored)) / probeScale
}
