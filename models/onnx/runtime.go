package onnx

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/recap/recap"
)

// Precision is the arithmetic of a graph's matrix products.
type Precision string

// The precisions.
const (
	Int8    Precision = "int8"
	Float16 Precision = "fp16"
	Float32 Precision = "fp32"
)

// Runtime builds, caches and runs graphs.
type Runtime struct {
	Library   string // the shared library; empty looks beside the program, then asks the system loader
	Precision Precision
	Scheduler *Scheduler
	CUDA      bool // run on the first GPU, which needs Float16

	heap   Lazy[*heap]
	mu     sync.Mutex
	loaded []*ort.DynamicAdvancedSession
}

// Close frees every graph that was loaded. No run may be in progress, or start afterwards.
func (r *Runtime) Close() error {
	if r.heap.made {
		r.heap.value.close()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var errs []error
	for _, native := range r.loaded {
		errs = append(errs, native.Destroy())
	}
	r.loaded = nil
	return errors.Join(errs...)
}

// environment guards the native environment, of which a process has one, and which it never unloads.
var environment sync.Mutex

// Start loads the shared library, unless the process has done so already.
func (r *Runtime) Start() error {
	environment.Lock()
	defer environment.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	// Microsoft's builds upload usage data unless this is set before they load.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	library := r.library()
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return recap.Errorf(recap.Unavailable, "ONNX Runtime could not be loaded from %s", library).
			Fix("run `make build`, which puts it beside the program, or name the library with --onnxruntime").Wrap(err)
	}
	return shareArena()
}

func (r *Runtime) library() string {
	if r.Library != "" {
		return r.Library
	}
	name := "libonnxruntime.so"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime.dylib"
	}
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program) // macOS gives the link by which it was started
	}
	if err == nil {
		beside := filepath.Join(filepath.Dir(program), name)
		if _, err := os.Stat(beside); err == nil {
			return beside
		}
	}
	return name
}

// shareArena gives all sessions one pool of scratch memory, so that it grows with the cores and not with the models.
func shareArena() error {
	const runtimeDefault = -1
	config, err := ort.NewArenaCfg(0, runtimeDefault, runtimeDefault, runtimeDefault)
	if err != nil {
		return err
	}
	defer config.Destroy()
	memory, err := ort.GetMemoryInfo()
	if err != nil {
		return err
	}
	return ort.CreateAndRegisterAllocator(memory, config)
}
