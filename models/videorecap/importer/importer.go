// Package importer turns the checkpoints of Video ReCap's authors into a model folder. It runs none of their pickled
// code, and streams the tensors that the network uses from one file to the other.
package importer

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/tokenizer"
	"github.com/recap/recap/models/videorecap"
)

// Request names what to import.
type Request struct {
	Checkpoints []string // -U's, or the clips' with any of the other two levels
	Tokenizer   string   // a model on the hub, or a folder, that has a tokenizer.json
	Dir         string   // the folder to make; it may exist if it is empty
}

// Import writes a model folder, whole or not at all, and returns its configuration.
func Import(ctx context.Context, source *hub.Client, request Request) (videorecap.Config, error) {
	m := &model{tensors: map[string]stored{}}
	err := datafile.WriteFolder(ctx, request.Dir, func(dir string) error { return m.convert(ctx, source, request, dir) })
	return m.Config, err
}

func (m *model) convert(ctx context.Context, source *hub.Client, request Request, dir string) error {
	for _, name := range request.Checkpoints {
		file, err := os.Open(name)
		if err != nil {
			return datafile.CannotRead(name, err)
		}
		defer file.Close()
		if err := m.addFile(file); err != nil {
			return err
		}
	}
	if _, ok := m.Levels[recap.Clip]; !ok {
		return recap.Errorf(recap.Invalid, "none of the checkpoints captions clips, which the other levels are written from").
			Fix("add videorecap_clip.pt, or import videorecap_unified.pt alone")
	}
	vocabulary, err := m.fetchTokenizer(ctx, source, request.Tokenizer)
	if err != nil {
		return err
	}
	err = m.write(ctx, dir, vocabulary)
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return datafile.CannotWrite(request.Dir, err)
	}
	return err
}

// model is a folder that is yet to be written.
type model struct {
	videorecap.Config
	tensors map[string]stored
}

type stored struct {
	tensor
	from string // the checkpoint's name
}

func unusable(name string, cause error) error {
	fix := "give the authors' videorecap_clip.pt, _segment.pt and _video.pt, or videorecap_unified.pt, downloaded whole"
	if errors.Is(cause, errCode) {
		fix = "nothing was run, but do not load this file in Python"
	}
	return recap.Errorf(recap.Unreadable, "%s cannot be imported: %v", name, cause).Fix("%s", fix)
}

func (m *model) addFile(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	c, err := readCheckpoint(file.Name(), file, info.Size())
	if err != nil {
		return unusable(file.Name(), err)
	}
	return m.add(c)
}

func (m *model) add(c *checkpoint) error {
	config, weights, err := c.config()
	if err == nil {
		err = m.addTensors(c, config, weights)
	}
	if err != nil {
		return unusable(c.name, err)
	}
	if m.Levels == nil {
		m.Config = config
		return nil
	}
	for name, level := range config.Levels {
		if _, twice := m.Levels[name]; twice {
			return recap.Errorf(recap.Invalid, "%s is a second checkpoint for the %s level", c.name, name).Fix("import it into a folder of its own")
		}
		m.Levels[name] = level
	}
	if config.Mapper != m.Mapper || config.Decoder != m.Decoder || config.Encoder.Width != m.Encoder.Width {
		return recap.Errorf(recap.Invalid, "%s has other sizes than the checkpoints before it", c.name).Fix("give checkpoints of one model")
	}
	if _, ok := config.Levels[recap.Clip]; ok {
		m.Encoder = config.Encoder
	}
	return nil
}

// addTensors takes the tensors that the checkpoint's levels use, under their names in the folder.
func (m *model) addTensors(c *checkpoint, config videorecap.Config, weights string) error {
	all, shapes, faults := map[string]tensor{}, map[string][]int{}, map[string]error{}
	for name := range c.state {
		t, err := c.tensor(name)
		if !strings.HasPrefix(name, videorecap.EncoderPrefix) {
			name = weights + "." + name
		}
		if faults[name] = err; err == nil {
			all[name], shapes[name] = t, t.shape
		}
	}
	if head := weights + ".text_decoder.lm_head.weight"; all[head].same(all[weights+".text_decoder.transformer.wte.weight"]) {
		delete(shapes, head)
	}
	used, err := config.Tensors(shapes)
	if missing, ok := errors.AsType[videorecap.MissingTensor](err); ok && faults[string(missing)] != nil {
		return faults[string(missing)]
	} else if err != nil {
		return err
	}
	room := 2 * uint64(c.size) // mappers may share their weights
	for _, name := range used {
		size := all[name].storage.UncompressedSize64
		if size > room {
			return errors.New("its tensors are far larger than the file")
		}
		room, m.tensors[name] = room-size, stored{all[name], c.name}
	}
	return nil
}

func (t tensor) same(other tensor) bool {
	return t.storage == other.storage && t.offset == other.offset
}

func (m *model) names() []string { return slices.Sorted(maps.Keys(m.tensors)) }

// fetchTokenizer returns the contents of tokenizer.json, and notes its end token.
func (m *model) fetchTokenizer(ctx context.Context, source *hub.Client, name string) ([]byte, error) {
	ref, err := source.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	path, err := source.File(ctx, ref, "tokenizer.json")
	if err != nil {
		return nil, err
	}
	words, err := tokenizer.Load(path)
	if err != nil {
		return nil, err
	}
	end, ok := words.ID("<|endoftext|>")
	if m.Decoder.EndToken = end; !ok || int(end) != m.Decoder.Vocabulary-1 {
		return nil, recap.Errorf(recap.Invalid, "the tokenizer of %s is not that of the checkpoints, which have %d tokens", name, m.Decoder.Vocabulary).
			Fix("name the model that they were trained from with --tokenizer")
	}
	return os.ReadFile(path)
}
