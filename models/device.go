package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/recap/recap"
	"github.com/recap/recap/models/onnx"
)

// The devices that a Config can ask for. Auto is the GPU if one passes a trial, and otherwise the CPU.
const (
	Auto = "auto"
	CPU  = "cpu"
	CUDA = "cuda"
)

const (
	// gpuRuns is how many runs share a GPU. A few keep it fed, and each holds a cache there.
	gpuRuns = 4
	// A GPU's memory, as its driver reports it: a little under what the box says.
	leastGPUMemory, roomyGPUMemory = 3.5 * (1 << 30), 7.5 * (1 << 30)
)

// Device is what the models run on.
type Device struct {
	GPU    onnx.GPU // zero on the CPU
	Reason string   // why it was chosen
}

// IsGPU reports whether the models run on a GPU.
func (d Device) IsGPU() bool { return d.GPU != onnx.GPU{} }

// Captioner names the default captioner: a larger one where there is room.
func (d Device) Captioner() string {
	if d.GPU.Memory >= roomyGPUMemory {
		return LargerCaptioner
	}
	return DefaultCaptioner
}

func (d Device) String() string {
	if d.IsGPU() {
		return fmt.Sprintf("cuda (%s, %s), as %s", d.GPU.Name, humanize.IBytes(d.GPU.Memory), d.Reason)
	}
	return "cpu, as " + d.Reason
}

// Check reports a device and a precision that do not go together.
func (c Config) Check() error {
	if c.Device == CUDA && cmp.Or(c.Precision, onnx.Float16) != onnx.Float16 {
		return recap.Errorf(recap.Invalid, "a GPU runs the models in fp16 only").Fix("leave out --precision, or use --device cpu")
	}
	return nil
}

// choice is the outcome of looking for a device.
type choice struct {
	device  Device
	runtime *onnx.Runtime
	err     error // the GPU that was asked for cannot be used
}

func choose(config Config, cores *onnx.Scheduler) choice {
	cpu := &onnx.Runtime{Library: config.Runtime, Precision: cmp.Or(config.Precision, onnx.Int8), Scheduler: cores}
	switch {
	case config.Device == CPU:
		return choice{device: Device{Reason: "it was asked for"}, runtime: cpu}
	case cmp.Or(config.Precision, onnx.Float16) != onnx.Float16:
		return choice{Device{Reason: "only it runs " + string(config.Precision)}, cpu, config.Check()}
	}
	cuda := &onnx.Runtime{Library: config.Runtime, Precision: onnx.Float16, Scheduler: onnx.NewScheduler(gpuRuns), CUDA: true}
	gpu, err := try(cuda, config.Device == CUDA)
	if err == nil {
		return choice{device: Device{gpu, "it passed a trial run"}, runtime: cuda}
	}
	reason, _, _ := strings.Cut(err.Error(), "\n")
	chosen := choice{device: Device{Reason: reason}, runtime: cpu}
	if config.Device == CUDA {
		chosen.err = recap.Errorf(recap.Unavailable, "the GPU cannot be used: %s", chosen.device.Reason).
			Fix("see docs/gpu.md for what CUDA needs, or leave out --device")
	}
	return chosen
}

func try(cuda *onnx.Runtime, anySize bool) (onnx.GPU, error) {
	gpu, err := cuda.FindGPU()
	if err != nil {
		return gpu, err
	}
	if gpu.Memory < leastGPUMemory && !anySize {
		return gpu, fmt.Errorf("the %s has only %s of memory", gpu.Name, humanize.IBytes(gpu.Memory))
	}
	if err := cuda.Trial(context.Background()); err != nil {
		return gpu, fmt.Errorf("the %s failed: %w", gpu.Name, errors.Join(err, cuda.Close()))
	}
	return gpu, nil
}
