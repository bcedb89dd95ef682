package importer

import (
	"errors"
	"fmt"
	"strings"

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
