package onnx

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
)

// Trial runs a tiny network on the Runtime, and reports whether it gives what the CPU does in Float32. It uses each
// thing that a device can lack or get wrong: products, a reduction, both kinds of attention, and a cache that is kept and copied.
func (r *Runtime) Trial(ctx context.Context) error {
	const tolerance = 0.02
	reference := &Runtime{Library: r.Library, Precision: Float32, Scheduler: NewScheduler(1)}
	want, err := reference.trial(ctx)
	if err := errors.Join(err, reference.Close()); err != nil {
		return err
	}
	got, err := r.trial(ctx)
	if err != nil {
		return err
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) < tolerance) {
			return fmt.Errorf("a trial run gave %.3g where the CPU gives %.3g", got[i], want[i])
		}
	}
	return nil
}

const trialWidth, trialLength = 64, 4

func trialNoise(seed uint64, count int, size float32) []float32 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]float32, count)
	for i := range values {
		values[i] = (2*random.Float32() - 1) * size
	}
	return values
}

func trialGraph(g *Graph, d Decoder) {
	x := g.Transpose(g.Input(Float), 0, 2, 1)
	x = g.Transpose(g.Convolve(x, trialNoise(1, 3*trialWidth*trialWidth, 0.1), []int{trialWidth, trialWidth, 3}, nil, 1, 1), 0, 2, 1)
	x = g.Op("Div", x, g.Op("ReduceMax", g.Op("Abs", x)))
	x = g.Op("Add", x, g.Attend(x, x, x, d.Block))
	packed := g.Concat(2, x, x, g.Dense(x, trialNoise(2, trialWidth*trialWidth, 0.2), trialWidth, nil))
	g.Output(g.extend(d)(packed))
}

// trial reads a prompt, copies it to a second sequence, and returns the output for one more position of each.
func (r *Runtime) trial(ctx context.Context) ([]float32, error) {
	d := Decoder{Block: Block{Heads: 1}, Layers: 1, KeyHeads: 1, HeadSize: trialWidth, Positions: trialLength + 1, Theta: 1e4}
	session := &Session{runtime: r, load: func(ctx context.Context) (*ort.DynamicAdvancedSession, error) {
		return r.inline(ctx, func(g *Graph) { trialGraph(g, d) })
	}}
	cache := d.NewCache(2, d.Positions)
	defer cache.Close()
	read := func(count, positions int) ([]float32, error) {
		x := trialNoise(uint64(count), count*positions*trialWidth, 1)
		y := slices.Clone(x)
		inputs, outputs := cache.Extend(0, count, positions)
		return y, session.Run(ctx, slices.Insert(inputs, 0, View(x, count, positions, trialWidth)), append(outputs, View(y, count, positions, trialWidth)))
	}
	if _, err := read(1, trialLength); err != nil {
		return nil, err
	}
	cache.Fork()
	return read(2, 1)
}
