package importer

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/recap/recap"
)

func checkVacant(dir string) error {
	if files, err := os.ReadDir(dir); len(files) > 0 || errors.Is(err, syscall.ENOTDIR) {
		return recap.Errorf(recap.Invalid, "%s exists, and is not an empty folder", dir).Fix("name a new folder, or remove that one")
	}
	return nil
}

// write fills a folder beside dir, and then gives it that name.
func (m *model) write(ctx context.Context, dir string, vocabulary []byte) error {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = m.writeBeside(ctx, dir, vocabulary)
	}
	if err != nil && ctx.Err() == nil && recap.AsError(err).Code == recap.Internal {
		return recap.Errorf(recap.Unavailable, "cannot write %s", dir).Fix("choose a folder of your own").Wrap(err)
	}
	return err
}

func (m *model) writeBeside(ctx context.Context, dir string, vocabulary []byte) error {
	config, err := json.MarshalIndent(m.Config, "", "  ")
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(dir), 0o755)); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "."+filepath.Base(dir)+".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	weights, err := os.Create(filepath.Join(draft, "model.safetensors"))
	if err != nil {
		return err
	}
	defer weights.Close()
	if err := m.writeWeights(ctx, weights); err != nil {
		return err
	}
	if err := errors.Join(
		weights.Sync(),
		renameio.WriteFile(filepath.Join(draft, "config.json"), append(config, '\n'), 0o644),
		renameio.WriteFile(filepath.Join(draft, "tokenizer.json"), vocabulary, 0o644),
		os.Chmod(draft, 0o755),
	); err != nil {
		return err
	}
	return syscall.Rename(draft, dir) // unlike os.Rename, it replaces an empty folder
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
