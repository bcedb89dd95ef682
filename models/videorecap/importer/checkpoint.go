package importer

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/recap/recap/internal/pickle"
)

// largestPickle is about ten times that of the authors' largest checkpoint. Tensors lie outside it.
const largestPickle = 4 << 20

// checkpoint is what torch.save wrote: a zip archive of a pickle and a file for each storage. Storages are read only
// when they are copied, so the optimizer's never are.
type checkpoint struct {
	name     string
	size     int64
	args     map[string]any
	state    map[string]any // by name, without "module."
	storages map[string]*zip.File
}

func readCheckpoint(name string, file io.ReaderAt, size int64) (*checkpoint, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		start := make([]byte, 2)
		if _, err := file.ReadAt(start, 0); err == nil && string(start) == "PK" {
			return nil, errors.New("it is cut off or damaged")
		}
		return nil, errors.New("it is not a checkpoint of PyTorch 1.6 or later")
	}
	c := &checkpoint{name: name, size: size, state: map[string]any{}, storages: map[string]*zip.File{}}
	var contents any
	for _, entry := range archive.File {
		_, inside, _ := strings.Cut(entry.Name, "/")
		if folder, key := path.Split(inside); folder == "data/" {
			c.storages[key] = entry
		}
	}
	if at := slices.IndexFunc(archive.File, func(f *zip.File) bool { return path.Base(f.Name) == "data.pkl" }); at < 0 {
		return nil, errors.New("it is a zip archive, but not a checkpoint of PyTorch")
	} else if contents, err = readPickle(archive.File[at]); err != nil {
		return nil, err
	}
	return c, c.fill(contents)
}

func readPickle(entry *zip.File) (any, error) {
	if entry.UncompressedSize64 > largestPickle {
		return nil, fmt.Errorf("its pickle is larger than %d MB", largestPickle>>20)
	}
	file, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return pickle.Load(data, findGlobal)
}

func (c *checkpoint) fill(contents any) error {
	saved := entries(contents)
	for name, value := range entries(saved["state_dict"]) {
		c.state[strings.TrimPrefix(name, "module.")] = value
	}
	if namespace := as[*call](saved["args"]); namespace != nil {
		c.args = entries(namespace.state)
	}
	if len(c.state) == 0 || len(c.args) == 0 {
		return errors.New("it lacks the state_dict and args of a Video ReCap checkpoint")
	}
	return nil
}

// tensor is a run of bytes in a storage.
type tensor struct {
	storage      *zip.File
	element      safetensors.DType
	offset, size int64
	shape        []int
}

// tensor describes a tensor of the state, or fails if it is not floating-point numbers in order within a storage.
func (c *checkpoint) tensor(name string) (tensor, error) {
	const most = 1 << 40 // so that sizes cannot overflow
	made := as[*call](c.state[name])
	if made == nil || made.global != "torch._utils._rebuild_tensor_v2" || len(made.args) < 4 || len(tuple(made.args[0])) < 3 {
		return tensor{}, fmt.Errorf("it has no tensor %s", name)
	}
	id, offset, shape, strides := tuple(made.args[0]), int64(as[int](made.args[1])), tuple(made.args[2]), tuple(made.args[3])
	element, known := map[global]safetensors.DType{
		"torch.FloatStorage": safetensors.F32, "torch.HalfStorage": safetensors.F16, "torch.BFloat16Storage": safetensors.BF16,
	}[as[global](id[1])]
	if !known || len(shape) != len(strides) || len(shape) > 4 {
		return tensor{}, fmt.Errorf("its tensor %s is not of 16-bit or 32-bit floats in up to four dimensions", name)
	}
	t, count := tensor{storage: c.storages[as[string](id[2])], element: element, shape: make([]int, len(shape))}, 1
	for i, length := range slices.Backward(shape) {
		if t.shape[i] = as[int](length); t.shape[i] < 1 || t.shape[i] > most/count || t.shape[i] > 1 && as[int](strides[i]) != count {
			return tensor{}, fmt.Errorf("its tensor %s is empty or not contiguous", name)
		}
		count *= t.shape[i]
	}
	t.offset, t.size = offset*int64(element.Size()), int64(count)*int64(element.Size())
	if t.storage == nil || offset < 0 || offset > most || uint64(t.offset+t.size) > t.storage.UncompressedSize64 {
		return tensor{}, fmt.Errorf("the data of its tensor %s is missing", name)
	}
	return t, nil
}

// shape returns a tensor's shape, padded with zeros so that any dimension can be asked for.
func (c *checkpoint) shape(name string) (padded [4]int) {
	t, _ := c.tensor(name)
	copy(padded[:], t.shape)
	return padded
}

// copyTo reads the whole storage, since only that verifies its checksum.
func (t tensor) copyTo(out io.Writer) error {
	storage, err := t.storage.Open()
	if err != nil {
		return err
	}
	defer storage.Close()
	if _, err := io.CopyN(io.Discard, storage, t.offset); err != nil {
		return err
	}
	if _, err := io.CopyN(out, storage, t.size); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, storage)
	return err
}
