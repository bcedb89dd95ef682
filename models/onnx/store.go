package onnx

import (
	"context"
	"errors"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// store holds keys or values from one run to the next, in the shape [parts, sequences, size]. Its first run decides
// where: in Float16 it is the device's own memory, so that a GPU copies none of it at each token.
type store struct {
	parts, sequences, size int

	place  sync.Once
	floats []float32
	block  *block
	err    error // sticks, and fails every later run
}

func newStore(parts, sequences, size int) *store {
	return &store{parts: parts, sequences: sequences, size: size}
}

func (s *store) allocate(r *Runtime) {
	if r.Precision != Float16 {
		s.floats = make([]float32, s.parts*s.sequences*s.size)
		return
	}
	heap, err := r.heap.Get(context.Background(), r.newHeap)
	if err == nil {
		s.block, err = heap.allocate(s.parts, s.sequences*s.size)
	}
	if s.err = err; err == nil {
		runtime.AddCleanup(s, (*block).free, s.block)
	}
}

func (s *store) offset(part, sequence int) int { return (part*s.sequences + sequence) * s.size }

// view shapes one part of the sequences from first on.
func (s *store) view(part, first int, shape ...int) Tensor {
	return func(r *Runtime) (ort.Value, error) {
		s.place.Do(func() { s.allocate(r) })
		switch {
		case s.err != nil:
			return nil, s.err
		case s.block != nil:
			return s.block.view(s.offset(part, first), shape...)(r)
		}
		return View(s.floats[s.offset(part, first):], shape...)(r)
	}
}

// move overwrites one sequence with another.
func (s *store) move(to, from int) {
	if s.block == nil {
		moveSequence(s.floats, s.parts, s.sequences, to, from)
		return
	}
	for part := 0; part < s.parts && s.err == nil && to != from; part++ {
		s.err = s.block.fill(s.offset(part, to), s.size, s.block.view(s.offset(part, from), s.size))
	}
	runtime.KeepAlive(s)
}

func (s *store) close() {
	if s.block != nil {
		s.block.free()
	}
	s.floats, s.block, s.err = nil, nil, errors.New("a cache was used after it was closed")
}
