package whisper

import (
	"math"

	"github.com/recap/recap/models/onnx"
)

const (
	melSpan = 400 // samples in a column of the spectrogram
	melHop  = 160
	melBins = melSpan/2 + 1
)

// logMel turns samples, of the shape [1, 1, count], into Whisper's spectrogram. At this size the Fourier transform
// is faster as a convolution than as an FFT.
func logMel(g *onnx.Graph, samples onnx.Value, bands int) onnx.Value {
	x := g.OpWith("Pad", onnx.Attributes{"mode": "reflect"}, samples, g.Ints(0, 0, melSpan/2, 0, 0, melSpan/2-1))
	x = g.Convolve(x, fourierBasis(), []int{2 * melBins, 1, melSpan}, nil, melHop, 0)
	x = g.Op("Mul", x, x)
	x = g.Op("Add", g.Slice(x, 1, 0, melBins), g.Slice(x, 1, melBins, 2*melBins))
	x = g.Op("MatMul", g.Floats(melFilters(bands), bands, melBins), x)
	x = g.Op("Div", g.Op("Log", g.Op("Max", x, g.Scalar(1e-10))), g.Scalar(math.Ln10))
	x = g.Op("Max", x, g.Op("Sub", g.Op("ReduceMax", x), g.Scalar(8)))
	return g.Op("Div", g.Op("Add", x, g.Scalar(4)), g.Scalar(4))
}

// fourierBasis is a row for each bin's cosine, then for each bin's sine, under a periodic Hann window.
func fourierBasis() []float32 {
	basis := make([]float32, 2*melBins*melSpan)
	for i := range melBins * melSpan {
		angle := 2 * math.Pi * float64(i%melSpan) / melSpan
		hann := (1 - math.Cos(angle)) / 2
		sin, cos := math.Sincos(angle * float64(i/melSpan))
		basis[i], basis[melBins*melSpan+i] = float32(hann*cos), float32(hann*sin)
	}
	return basis
}

// melFilters is a row for each triangle of unit area on Slaney's scale, which is linear up to 1 kHz and logarithmic above.
func melFilters(bands int) []float32 {
	const knee, kneeMel = 1000.0, 15.0
	step := math.Log(6.4) / 27
	edge := func(i int) float64 {
		mel := float64(i) / float64(bands+1) * (kneeMel + math.Log(sampleRate/2/knee)/step)
		if mel < kneeMel {
			return mel / kneeMel * knee
		}
		return knee * math.Exp((mel-kneeMel)*step)
	}
	filters := make([]float32, 0, bands*melBins)
	for band := range bands {
		low, middle, high := edge(band), edge(band+1), edge(band+2)
		for bin := range melBins {
			hertz := float64(bin) * sampleRate / melSpan
			filters = append(filters, float32(max(0, min((hertz-low)/(middle-low), (high-hertz)/(high-middle)))*2/(high-low)))
		}
	}
	return filters
}
