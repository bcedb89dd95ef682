package onnx

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

// The runtime's C API is a table of functions that only ever grows. These are places in it, as of version 24.
typedef void *const *Api;
enum {
	GetErrorMessage = 2, CreateTensorWithDataAsOrtValue = 49, CreateMemoryInfo = 68, AllocatorAlloc = 75, AllocatorFree = 76,
	ReleaseStatus = 93, ReleaseMemoryInfo = 94, ReleaseValue = 96, CreateAllocator = 131, ReleaseAllocator = 132,
};
#define CALL(name, ...) ((void *(*)(__VA_ARGS__))api[name])

static Api find_api(const char *path) {
	void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	void *base = library ? dlsym(library, "OrtGetApiBase") : NULL;
	return base ? (*((Api (**(*)(void))(uint32_t))base)())(24) : NULL;
}

static void release(Api api, int kind, void *object) { ((void (*)(void *))api[kind])(object); }

static const char *error_message(Api api, void *status) { return CALL(GetErrorMessage, void *)(status); }

static void *create_allocator(Api api, void *session, _Bool cuda, void **place, void **allocator) {
	const int arena = 1, device = 0, default_memory = 0;
	void *status = CALL(CreateMemoryInfo, const char *, int, int, int, void **)(cuda ? "Cuda" : "Cpu", arena, device, default_memory, place);
	return status ? status : CALL(CreateAllocator, void *, void *, void **)(session, *place, allocator);
}

static void *allocate(Api api, void *allocator, size_t size, uintptr_t *address) {
	return CALL(AllocatorAlloc, void *, size_t, void **)(allocator, size, (void **)address);
}

static void *deallocate(Api api, void *allocator, uintptr_t address) {
	return CALL(AllocatorFree, void *, void *)(allocator, (void *)address);
}

static void *create_tensor(Api api, void *place, uintptr_t address, size_t size, int64_t *shape, size_t rank, int type, void **value) {
	return CALL(CreateTensorWithDataAsOrtValue, void *, void *, size_t, int64_t *, size_t, int, void **)(
		place, (void *)address, size, shape, rank, type, value);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	ort "github.com/yalue/onnxruntime_go"
)

// allocator is the part of the runtime's C API that the Go binding lacks: tensors in a device's own memory.
type allocator struct {
	api           C.Api
	place, native unsafe.Pointer // an OrtMemoryInfo and an OrtAllocator
}

// newAllocator draws on the arena of a session, which the library of that path has loaded.
func newAllocator(library string, session *ort.DynamicAdvancedSession, cuda bool) (*allocator, error) {
	path := C.CString(library)
	defer C.free(unsafe.Pointer(path))
	a := &allocator{api: C.find_api(path)}
	if a.api == nil {
		return nil, fmt.Errorf("%s is not the ONNX Runtime that is loaded", library)
	}
	native := reflect.ValueOf(session).Elem().FieldByName("s").Elem().FieldByName("ortSession").UnsafePointer()
	return a, a.check(C.create_allocator(a.api, native, C._Bool(cuda), &a.place, &a.native)) //nolint:gocritic // in what cgo generates
}

func (a *allocator) check(status unsafe.Pointer) error {
	if status == nil {
		return nil
	}
	defer C.release(a.api, C.ReleaseStatus, status)
	return errors.New(C.GoString(C.error_message(a.api, status)))
}

func (a *allocator) close() {
	C.release(a.api, C.ReleaseAllocator, a.native)
	C.release(a.api, C.ReleaseMemoryInfo, a.place)
}

func (a *allocator) allocate(bytes int) (uintptr, error) {
	var address C.uintptr_t
	err := a.check(C.allocate(a.api, a.native, C.size_t(bytes), &address))
	return uintptr(address), err
}

func (a *allocator) free(address uintptr) {
	_ = a.check(C.deallocate(a.api, a.native, C.uintptr_t(address))) // fails only for an address that it never gave
}

// tensor views the 16-bit numbers at an address.
func (a *allocator) tensor(address uintptr, shape ort.Shape) (ort.Value, error) {
	var native unsafe.Pointer
	bytes := C.size_t(shape.FlattenedSize() * halfBytes)
	//nolint:gocritic // in what cgo generates
	status := C.create_tensor(a.api, a.place, C.uintptr_t(address), bytes, (*C.int64_t)(&shape[0]), C.size_t(len(shape)), C.int(halves), &native)
	return &deviceValue{api: a.api, native: native}, a.check(status)
}

// deviceValue has the two methods of an ort.Value that a run calls.
type deviceValue struct {
	ort.Value
	api    C.Api
	native unsafe.Pointer // an OrtValue, which is all that the binding's ValueInternalData holds
}

func (v *deviceValue) GetInternals() *ort.ValueInternalData {
	return (*ort.ValueInternalData)(unsafe.Pointer(&v.native))
}

func (v *deviceValue) Destroy() error {
	C.release(v.api, C.ReleaseValue, v.native)
	return nil
}
