package onnx

import (
	"context"
	"fmt"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

const halfBytes = 2

// heap hands out a device's memory, in 16-bit numbers. Only a graph writes to it, so one code serves every device.
type heap struct {
	runtime *Runtime
	expand  *ort.DynamicAdvancedSession // copies a tensor or repeats a number. The allocator is its arena

	mu        sync.Mutex
	allocator *allocator // nil once closed
}

func (r *Runtime) newHeap(ctx context.Context) (*heap, error) {
	expand, err := r.inline(ctx, func(g *Graph) { g.output(halves, g.Op("Expand", g.Input(halves), g.Input(int64s))) })
	if err != nil {
		return nil, err
	}
	allocator, err := newAllocator(r.library(), expand, r.CUDA)
	return &heap{runtime: r, expand: expand, allocator: allocator}, err
}

func (h *heap) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.allocator != nil {
		h.allocator.close()
		h.allocator = nil
	}
}

// block is memory of a heap. Its address may be a GPU's, which Go must never read.
type block struct {
	*heap
	address uintptr
}

// allocate returns so many parts of so many zeros. A kernel may read past a sequence's end, and a NaN there would survive its mask.
func (h *heap) allocate(parts, size int) (*block, error) {
	address, err := h.allocator.allocate(parts * size * halfBytes)
	if err != nil {
		return nil, fmt.Errorf("making room for a model's cache: %w", err)
	}
	b := &block{h, address}
	zero := func(*Runtime) (ort.Value, error) {
		return ort.NewCustomDataTensor(ort.Shape{1}, make([]byte, halfBytes), ort.TensorElementDataTypeFloat16)
	}
	for part := range parts { // CUDA's kernels count elements in 32 bits
		if err := b.fill(part*size, size, zero); err != nil {
			b.free()
			return nil, err
		}
	}
	return b, nil
}

// free may be called again, and after the heap is closed.
func (b *block) free() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.allocator != nil && b.address != 0 {
		b.allocator.free(b.address)
	}
	b.address = 0
}

func (b *block) view(offset int, shape ...int) Tensor {
	return func(*Runtime) (ort.Value, error) {
		return b.allocator.tensor(b.address+uintptr(offset*halfBytes), wide(shape))
	}
}

// fill overwrites count numbers with source, which has that many or one.
func (b *block) fill(offset, count int, source Tensor) error {
	return b.runtime.call(context.Background(), b.expand, []Tensor{source, View([]int64{int64(count)}, 1)}, []Tensor{b.view(offset, count)})
}
