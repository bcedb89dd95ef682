package archive

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

const (
	hour          = 3600
	stillsPerHour = 1000
	sceneStills   = 12  // on average
	themes        = 4   // real frames that a video's scenes start from
	topicLines    = 300 // neighbouring lines that a video's texts start from
	sameShot      = 0.8 // the cosine of two frames
)

// mixer makes the rows of videos.
type mixer struct {
	Seed
	*rand.Rand
	mean  []float32
	moves [][]float32 // between neighbouring real frames of one shot
	noise []float32   // a long stretch of standard normal numbers
}

func newMixer(seed Seed) *mixer {
	m := &mixer{Seed: seed, Rand: rand.New(rand.NewPCG(1, 1)), mean: make([]float32, len(seed.Frames[0])), noise: make([]float32, 1<<20)}
	m.moves = append(m.moves, slices.Clone(m.mean))
	for i, frame := range seed.Frames {
		add(m.mean, 1/float32(len(seed.Frames)), frame)
		if i > 0 && recap.Cosine(frame, seed.Frames[i-1]) > sameShot {
			m.moves = append(m.moves, add(slices.Clone(frame), -1, seed.Frames[i-1]))
		}
	}
	for i := range m.noise {
		m.noise[i] = float32(m.NormFloat64())
	}
	return m
}

func dense(v []float32) blas32.Vector { return blas32.Vector{N: len(v), Inc: 1, Data: v} }

func add(to []float32, weight float32, v []float32) []float32 {
	blas32.Axpy(weight, dense(v), dense(to))
	return to
}

func unit(v []float32) []float32 {
	blas32.Scal(1/blas32.Nrm2(dense(v)), dense(v))
	return v
}

func pick[T any](m *mixer, from []T) T { return from[m.IntN(len(from))] }

// blur moves v by about a tenth in a random direction, since a few real vectors span only a few directions.
func (m *mixer) blur(v []float32) []float32 {
	return unit(add(v, 0.1, unit(slices.Clone(m.noise[m.IntN(len(m.noise)-len(v)):][:len(v)]))))
}

// scene lies as far from the mean as real frames do, mostly towards theme.
func (m *mixer) scene(theme []float32) []float32 {
	scene := slices.Clone(m.mean)
	for i, weight := range []float32{0.8, 0.45, -0.4} {
		if i > 0 {
			theme = pick(m, m.Frames)
		}
		add(add(scene, weight, theme), -weight, m.mean)
	}
	return m.blur(scene)
}

// stills wander round scenes by real moves. A fixed camera has one scene, and moves less.
func (m *mixer) stills(fixed bool) []catalog.Still {
	var own [][]float32
	for range themes {
		own = append(own, pick(m, m.Frames))
	}
	pace := float32(0.6)
	if fixed {
		pace = 0.2
	}
	stills := make([]catalog.Still, stillsPerHour)
	var scene, drift []float32
	for i := range stills {
		if i == 0 || !fixed && m.IntN(sceneStills) == 0 {
			scene, drift = m.scene(pick(m, own)), make([]float32, len(m.mean))
		}
		blas32.Scal(0.7, dense(drift))
		add(drift, pace*float32(m.NormFloat64()), pick(m, m.moves))
		span := part(i, stillsPerHour)
		stills[i] = catalog.Still{
			Still: recap.Still{Time: span.Start, Span: span}, Clip: int(span.Start) / recap.ClipSeconds, ForCaption: true,
			Vector: m.blur(add(slices.Clone(scene), 1, drift)),
		}
	}
	return stills
}

func part(i, of int) recap.Span {
	return recap.Span{Start: float64(i*hour) / float64(of), End: float64((i+1)*hour) / float64(of)}
}

// captions each join a line of the video's topic to any other, with a vector between theirs. One in five repeats an
// earlier one exactly.
func (m *mixer) captions() []catalog.Caption {
	topic := m.Lines[m.IntN(max(1, len(m.Lines)-topicLines)):]
	topic = topic[:min(len(topic), topicLines)]
	var captions []catalog.Caption
	for _, level := range []struct {
		recap.Level
		count int
	}{{recap.Clip, 450}, {recap.Speech, 500}, {recap.Text, 30}, {recap.Segment, 20}, {recap.Summary, 1}} {
		for i := range level.count {
			var c catalog.Caption
			if i > 0 && m.IntN(5) == 0 {
				c = pick(m, captions[len(captions)-i:])
			} else {
				a, b := pick(m, topic), pick(m, m.Lines)
				c.Text, c.Vector = a.Text+", "+b.Text, m.blur(unit(add(slices.Clone(a.Vector), 0.7, b.Vector)))
			}
			c.Level, c.Span = level.Level, part(i, level.count)
			captions = append(captions, c)
		}
	}
	return captions
}
