package onnx

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

// checkpoint reads tensors one at a time, so that building a graph needs little memory whatever the model's size.
type checkpoint struct {
	files   []*os.File
	tensors map[string]storedTensor
}

type storedTensor struct {
	*safetensors.TensorInfo
	data *io.SectionReader // of the whole file, after its header
}

func openCheckpoint(paths []string) (*checkpoint, error) {
	c := &checkpoint{tensors: map[string]storedTensor{}}
	for _, path := range paths {
		if err := c.add(path); err != nil {
			return nil, errors.Join(fmt.Errorf("reading %s: %w", path, err), c.close())
		}
	}
	return c, nil
}

func (c *checkpoint) add(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	c.files = append(c.files, file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var length int64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return err
	}
	var header safetensors.Metadata
	if err := json.NewDecoder(io.LimitReader(file, length)).Decode(&header); err != nil {
		return err
	}
	data := io.NewSectionReader(file, 8+length, info.Size()-8-length)
	for name, tensor := range header.Tensors() {
		if tensor.DataOffsets[0] > tensor.DataOffsets[1] || tensor.DataOffsets[1] > uint64(max(data.Size(), 0)) {
			return fmt.Errorf("the file ends before tensor %s", name)
		}
		c.tensors[name] = storedTensor{tensor, data}
	}
	return nil
}

func (c *checkpoint) has(name string) bool {
	_, ok := c.tensors[name]
	return ok
}

func (c *checkpoint) read(name string) ([]float32, []int, error) {
	tensor, ok := c.tensors[name]
	if !ok {
		return nil, nil, fmt.Errorf("the weights have no tensor %s", name)
	}
	count, shape := int((tensor.DataOffsets[1]-tensor.DataOffsets[0])/tensor.DType.Size()), make([]int, len(tensor.Shape))
	product := 1
	for i, n := range tensor.Shape {
		shape[i] = int(n)
		product *= int(n)
	}
	if product != count || count == 0 || len(shape) == 0 {
		return nil, nil, fmt.Errorf("tensor %s has %d values for the shape %v", name, count, shape)
	}
	values, start := make([]float32, count), int64(tensor.DataOffsets[0])
	var widen func(uint16) float32
	switch tensor.DType {
	case safetensors.F32:
		_, err := tensor.data.ReadAt(asBytes(values), start)
		return values, shape, err
	case safetensors.F16:
		widen = func(bits uint16) float32 { return float16.Frombits(bits).Float32() }
	case safetensors.BF16:
		widen = func(bits uint16) float32 { return math.Float32frombits(uint32(bits) << 16) }
	default:
		return nil, nil, fmt.Errorf("tensor %s is %s, not floating-point", name, tensor.DType)
	}
	narrow := make([]uint16, count)
	_, err := tensor.data.ReadAt(asBytes(narrow), start)
	for i, bits := range narrow {
		values[i] = widen(bits)
	}
	return values, shape, err
}

func (c *checkpoint) close() error {
	var errs []error
	for _, file := range c.files {
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}
