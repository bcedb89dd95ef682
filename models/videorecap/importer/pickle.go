package importer

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
)

// global is a Python class or function that a pickle names. Calling it only records the call.
type global string

// call is what a pickle would have made by calling a global.
type call struct {
	global
	args  []any
	state any
}

func (g global) Call(args ...any) (any, error)  { return &call{global: g, args: args}, nil }
func (g global) PyNew(args ...any) (any, error) { return g.Call(args...) }
func (c *call) PySetState(state any) error      { c.state = state; return nil }

// errCode is for a pickle that names what no training run saves. Nothing would run here, but it would in Python.
var errCode = errors.New("it asks to run code")

func findGlobal(module, name string) (any, error) {
	switch root, _, _ := strings.Cut(module, "."); {
	case root == "torch", root == "numpy", module == "argparse", module == "pathlib", module == "_codecs",
		module == "__builtin__" && name == "set":
		return global(module + "." + name), nil
	}
	return nil, fmt.Errorf("%w: %.80q", errCode, module+"."+name)
}

// unpickle decodes data into gopickle's containers, plain values and calls. A persistent id stands for itself.
func unpickle(data []byte) (value any, err error) {
	defer func() { // gopickle panics on some malformed input, such as a key that cannot be hashed
		if recover() != nil {
			value, err = nil, errors.New("its pickle is malformed")
		}
	}()
	decoder := pickle.NewUnpickler(&lengthGuard{Reader: bytes.NewReader(data)})
	decoder.FindClass = findGlobal
	decoder.PersistentLoad = func(id any) (any, error) { return id, nil }
	if value, err = decoder.Load(); err != nil && !errors.Is(err, errCode) {
		err = fmt.Errorf("its pickle is malformed: %.100q", err.Error())
	}
	return value, err
}

// lengthGuard stops gopickle from setting aside whatever length a pickle declares. That reads an opcode as one byte,
// and then the length in one piece.
type lengthGuard struct {
	*bytes.Reader
	opcode byte
}

func (g *lengthGuard) ReadByte() (b byte, err error) {
	g.opcode, err = g.Reader.ReadByte()
	return g.opcode, err
}

func (g *lengthGuard) Read(into []byte) (int, error) {
	const counted, unused4, unused8 = "BTX", "\x8b", "\x8d\x8e\x95\x96" // bytes and strings; what protocol 2 lacks or torch does not write
	after := func(opcodes string, size int) bool {
		return len(into) == size && strings.IndexByte(opcodes, g.opcode) >= 0
	}
	defer func() { g.opcode = 0 }()
	n, err := g.Reader.Read(into)
	switch {
	case after(unused4, 4) || after(unused8, 8):
		return 0, errors.New("torch.save's default protocol is not used")
	case after(counted, 4) && int64(binary.LittleEndian.Uint32(into)) > int64(g.Len()):
		return 0, errors.New("a string is longer than the file")
	}
	return n, err
}

// entries returns what a dict, ordered or not, holds under strings. Anything else holds nothing.
func entries(value any) map[string]any {
	found := map[string]any{}
	add := func(key, value any) {
		if name, ok := key.(string); ok {
			found[name] = value
		}
	}
	switch dict := value.(type) {
	case *types.Dict:
		for _, entry := range *dict {
			add(entry.Key, entry.Value)
		}
	case *types.OrderedDict:
		for key, entry := range dict.Map {
			add(key, entry.Value)
		}
	}
	return found
}

func tuple(value any) []any {
	if items, ok := value.(*types.Tuple); ok {
		return *items
	}
	return nil
}

// as returns value if it is a T, and otherwise the zero T.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}
