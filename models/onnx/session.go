package onnx

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
)

// Tensor lends memory to the runtime for the length of a run.
type Tensor func(*Runtime) (ort.Value, error)

// View shapes the start of data as a Tensor, without copying it.
func View[T float32 | int32 | int64 | uint8 | int8](data []T, shape ...int) Tensor {
	return func(*Runtime) (ort.Value, error) { return ort.NewTensor(wide(shape), data) }
}

func wide(values []int) []int64 {
	wide := make([]int64, len(values))
	for i, n := range values {
		wide[i] = int64(n)
	}
	return wide
}

// Session is a graph that is loaded, and if need be built, when it first runs. It is safe for concurrent use.
type Session struct {
	load    func(context.Context) (*ort.DynamicAdvancedSession, error)
	native  Lazy[*ort.DynamicAdvancedSession]
	runtime *Runtime
}

// open loads a graph on the device, until the Runtime is closed.
func (r *Runtime) open(create func(*ort.SessionOptions) (*ort.DynamicAdvancedSession, error)) (*ort.DynamicAdvancedSession, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer options.Destroy() //nolint:errcheck // frees memory; cannot fail
	if err := errors.Join(
		options.SetIntraOpNumThreads(1),
		options.SetInterOpNumThreads(1),
		// The graphs are fused as written. The runtime's own rewrites slow loading, and some kernels that they pick are slower.
		options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelDisableAll),
		options.SetMemPattern(false), // it would keep a plan for every input shape ever seen
		options.AddSessionConfigEntry("session.use_env_allocators", "1"),
		options.AddSessionConfigEntry("session.use_device_allocator_for_initializers", "1"),
		r.useDevice(options),
	); err != nil {
		return nil, err
	}
	native, err := create(options)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.loaded = append(r.loaded, native)
	return native, nil
}

// inline loads a graph of the Runtime's own, which has no checkpoint.
func (r *Runtime) inline(ctx context.Context, write func(*Graph)) (*ort.DynamicAdvancedSession, error) {
	g := newGraph(ctx, &checkpoint{}, r.Precision, nil)
	write(g)
	if err := errors.Join(g.err, r.Start()); err != nil {
		return nil, err
	}
	return r.open(func(options *ort.SessionOptions) (*ort.DynamicAdvancedSession, error) {
		return ort.NewDynamicAdvancedSessionWithONNXData(modelProto(g.body), g.inputs, g.outputs, options)
	})
}

// Load makes the session ready to run.
func (s *Session) Load(ctx context.Context) error {
	_, err := s.native.Get(ctx, s.load)
	return err
}

// Run fills outputs from inputs, both in the order that the graph declared them, once a core is free.
// A cancelled context stops it within an operator.
func (s *Session) Run(ctx context.Context, inputs, outputs []Tensor) error {
	native, err := s.native.Get(ctx, s.load)
	if err != nil {
		return err
	}
	return s.runtime.Scheduler.Run(ctx, func(ctx context.Context) error { return s.runtime.call(ctx, native, inputs, outputs) })
}

// call runs a graph at once.
func (r *Runtime) call(ctx context.Context, native *ort.DynamicAdvancedSession, inputs, outputs []Tensor) error {
	values := make([]ort.Value, 0, len(inputs)+len(outputs))
	defer func() {
		runtime.KeepAlive(inputs) // they hold the stores whose memory is in use
		runtime.KeepAlive(outputs)
		for _, value := range values {
			_ = value.Destroy() // frees the header alone; cannot fail
		}
	}()
	for _, tensor := range slices.Concat(inputs, outputs) {
		value, err := tensor(r)
		if err != nil {
			return err
		}
		values = append(values, value)
	}
	return run(ctx, native, values[:len(inputs)], values[len(inputs):])
}

// nicenessStep is how far each priority gives way to the one before it, and to the user's other programs.
const nicenessStep = 8

func run(ctx context.Context, native *ort.DynamicAdvancedSession, inputs, outputs []ort.Value) error {
	options, err := ort.NewRunOptions()
	if err != nil {
		return err
	}
	defer options.Destroy() //nolint:errcheck // frees memory; cannot fail
	terminated := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { terminated <- options.Terminate() })
	work := func() error { return native.RunWithOptions(inputs, outputs, options) }
	if claim, _ := ctx.Value(claimKey{}).(claim); claim.priority != Question {
		err = yielding(nicenessStep*int(claim.priority), work)
	} else {
		err = work()
	}
	if !stop() {
		return errors.Join(ctx.Err(), <-terminated)
	}
	if err != nil {
		return fmt.Errorf("running a model: %w", err)
	}
	return nil
}

// Hold keeps one core for all the runs that work makes, so that a chain of short runs is not interrupted by long ones.
func (s *Session) Hold(ctx context.Context, work func(context.Context) error) error {
	if err := s.Load(ctx); err != nil {
		return err
	}
	return s.runtime.Scheduler.Run(ctx, work)
}
