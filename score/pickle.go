package score

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/nlpodyssey/gopickle/types"
	"github.com/tidwall/gjson"

	"github.com/recap/recap/internal/datafile"
	"github.com/recap/recap/internal/pickle"
)

// maxDepth is far more than the paper's files have. It ends a list that holds itself.
const maxDepth = 16

// readPickle gives a pickle of plain data as JSON. Nothing in the file is run.
func readPickle(path string) (gjson.Result, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > datafile.Limit {
		return gjson.Result{}, datafile.TooLarge(path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return gjson.Result{}, datafile.CannotRead(path, err)
	}
	var text jsonWriter
	value, err := pickle.Load(data, findClass)
	if err == nil {
		err = text.value(value, 0)
	}
	if err != nil {
		return gjson.Result{}, datafile.Bad(path, "it is no whole pickle of lists, dicts, text and numbers").Wrap(err).Fix("save the captions as JSON")
	}
	return gjson.Parse(text.String()), nil
}

type jsonWriter struct{ strings.Builder }

func (w *jsonWriter) value(value any, depth int) error {
	if depth > maxDepth || w.Len() > datafile.Limit {
		return errors.New("it is nested too deeply, or unpacks to more than 1 GiB")
	}
	switch value := value.(type) {
	case *types.List:
		return w.list(*value, depth)
	case *types.Tuple:
		return w.list(*value, depth)
	case *types.Dict:
		return w.dict(*value, depth)
	case nil, bool, int, int32, int64, float32, float64, string:
		text, err := json.Marshal(value)
		w.Write(text)
		return err
	}
	return fmt.Errorf("it holds a %T", value)
}

func (w *jsonWriter) list(values []any, depth int) error {
	return w.each("[]", len(values), func(i int) error { return w.value(values[i], depth+1) })
}

func (w *jsonWriter) dict(entries []types.DictEntry, depth int) error {
	return w.each("{}", len(entries), func(i int) error {
		name := entries[i].Key
		if number, ok := name.(int); ok {
			name = fmt.Sprint(number)
		}
		if _, ok := name.(string); !ok {
			return fmt.Errorf("it has a key of type %T", name)
		}
		err := w.value(name, depth)
		w.WriteByte(':')
		return errors.Join(err, w.value(entries[i].Value, depth+1))
	})
}

func (w *jsonWriter) each(brackets string, count int, write func(i int) error) error {
	w.WriteByte(brackets[0])
	for i := range count {
		if i > 0 {
			w.WriteByte(',')
		}
		if err := write(i); err != nil {
			return err
		}
	}
	return w.WriteByte(brackets[1])
}

// findClass knows NumPy's numbers, which times often are, and refuses all else.
func findClass(module, name string) (any, error) {
	if strings.HasPrefix(module, "numpy") && (name == "dtype" || name == "scalar") {
		return numpy(name), nil
	}
	return nil, fmt.Errorf("it asks for %.60s.%.60s", module, name)
}

// numpy is one of NumPy's two functions, or the type that dtype made, such as f8.
type numpy string

func (numpy) PySetState(any) error { return nil }

func (n numpy) Call(args ...any) (any, error) {
	if n == "dtype" {
		return numpy(args[0].(string)), nil
	}
	data, _ := args[1].([]byte)
	switch args[0] {
	case numpy("f8"):
		return math.Float64frombits(binary.LittleEndian.Uint64(data)), nil
	case numpy("f4"):
		return math.Float32frombits(binary.LittleEndian.Uint32(data)), nil
	case numpy("i8"):
		return int64(binary.LittleEndian.Uint64(data)), nil
	case numpy("i4"):
		return int32(binary.LittleEndian.Uint32(data)), nil
	}
	return nil, errors.New("it holds a NumPy value that is no number")
}
