package importer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// write fills a folder. Like any model's it may be read by other users, such as a server's.
func (m *model) write(ctx context.Context, dir string, vocabulary []byte) error {
	config, err := json.MarshalIndent(m.Config, "", "  ")
	if err != nil {
		return err
	}
	weights, err := os.Create(filepath.Join(dir, "model.safetensors"))
	if err != nil {
		return err
	}
	return cmp.Or(
		m.writeWeights(ctx, weights),
		weights.Close(),
		os.WriteFile(filepath.Join(dir, "config.json"), append(config, '\n'), 0o644),
		os.WriteFile(filepath.Join(dir, "tokenizer.json"), vocabulary, 0o644),
		os.Chmod(dir, 0o755),
	)
}

// writeWeights writes safetensors by hand, because the library needs each tensor in memory and cannot be told of a
// failure to read one.
func (m *model) writeWeights(ctx context.Context, file io.Writer) error {
	header, names, end := map[string]any{}, m.names(), int64(0)
	for _, name := range names {
		t := m.tensors[name]
		header[name] = map[string]any{"dtype": t.element, "shape": t.shape, "data_offsets": []int64{end, end + t.size}}
		end += t.size
	}
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	text = fmt.Appendf(text, "%*s", -len(text)&7, "") // aligns the data
	out := bufio.NewWriterSize(file, 1<<20)
	if _, err := out.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)); err != nil {
		return err
	}
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		t := m.tensors[name]
		err := t.copyTo(out)
		if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
			return err
		} else if err != nil {
			return unusable(t.from, fmt.Errorf("it is damaged at %s: %w", name, err))
		}
	}
	return out.Flush()
}
