package onnx

/*
#include <dlfcn.h>
#include <stddef.h>

// first_gpu asks NVIDIA's driver. It returns the driver's status, or -1 if there is no driver.
static int first_gpu(char *name, int room, size_t *memory) {
	void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
	if (!driver) return -1;
	int (*start)(unsigned) = dlsym(driver, "cuInit");
	int (*get)(int *, int) = dlsym(driver, "cuDeviceGet");
	int (*get_name)(char *, int, int) = dlsym(driver, "cuDeviceGetName");
	int (*get_memory)(size_t *, int) = dlsym(driver, "cuDeviceTotalMem_v2");
	if (!start || !get || !get_name || !get_memory) return -1;
	int device, status = start(0);
	if (!status) status = get(&device, 0);
	if (!status) status = get_name(name, room, device);
	return status ? status : get_memory(memory, device);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	ort "github.com/yalue/onnxruntime_go"
)

// GPU describes a graphics card.
type GPU struct {
	Name   string
	Memory uint64 // all of it, in bytes
}

// FindGPU returns the first GPU that CUDA shows, or says why the Runtime can use none. With a build of the library
// for the CPU, it costs one look at a folder.
func (r *Runtime) FindGPU() (GPU, error) {
	if dir, _ := filepath.Split(r.library()); dir != "" {
		if _, err := os.Stat(filepath.Join(dir, "libonnxruntime_providers_cuda.so")); err != nil {
			return GPU{}, errors.New("this ONNX Runtime is not a build for CUDA")
		}
	}
	const noDriver, noDevice = -1, 100
	var name [256]C.char
	var memory C.size_t
	switch status := C.first_gpu(&name[0], C.int(len(name)-1), &memory); status {
	case 0:
		return GPU{C.GoString(&name[0]), uint64(memory)}, nil
	case noDriver:
		return GPU{}, errors.New("NVIDIA's driver is not installed")
	case noDevice:
		return GPU{}, errors.New("NVIDIA's driver shows no GPU")
	default:
		return GPU{}, fmt.Errorf("NVIDIA's driver fails with CUDA error %d", int(status))
	}
}

func (r *Runtime) useDevice(session *ort.SessionOptions) error {
	if !r.CUDA {
		return nil
	}
	// This attention kernel fails on GPUs that the library was not built for, where flash attention works.
	if err := os.Setenv("ORT_ENABLE_XQA", "0"); err != nil {
		return err
	}
	options, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer options.Destroy() //nolint:errcheck // frees memory; cannot fail
	if err := options.Update(map[string]string{
		"use_tf32":              "0",                // what stays in 32 bits, such as a spectrogram, needs them all
		"arena_extend_strategy": "kSameAsRequested", // each graph has an arena, which would otherwise double
		"sdpa_kernel":           "19",               // flash, memory-efficient and plain attention; cuDNN's plans each length anew
	}); err != nil {
		return err
	}
	return session.AppendExecutionProviderCUDA(options)
}
