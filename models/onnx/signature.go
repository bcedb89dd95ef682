package onnx

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

const (
	// signatureFile is written last, so a folder without it is unfinished. Its time is when the folder was last checked.
	signatureFile = "signature.json"
	// checkEvery bounds how long damage goes unseen that leaves a file's size and time as they were. Reading every
	// weight at every start would slow each search.
	checkEvery = 24 * time.Hour
	// keepUnused is how long a graph outlives its last use.
	keepUnused = 30 * 24 * time.Hour
)

var errDamaged = errors.New("the graph's files have changed")

// signature describes a cached graph.
type signature struct {
	Inputs, Outputs []string
	Graph, Weights  digest
}

type digest struct {
	Size int64
	CRC  uint32
}

func digestOf(path string) (digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer file.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(sum, file)
	return digest{size, sum.Sum32()}, err
}

// sign finishes a graph's folder.
func sign(dir string, inputs, outputs []string) error {
	graph, graphErr := digestOf(filepath.Join(dir, graphFile))
	weights, weightsErr := digestOf(filepath.Join(dir, weightsFile))
	data, err := json.Marshal(signature{inputs, outputs, graph, weights})
	if err := errors.Join(graphErr, weightsErr, err); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, signatureFile), data, 0o644)
}

// verify returns the signature of a folder whose files are as they were written.
func verify(dir string) (s signature, err error) {
	path := filepath.Join(dir, signatureFile)
	data, err := os.ReadFile(path)
	signed, statErr := os.Stat(path)
	if err := errors.Join(err, statErr, json.Unmarshal(data, &s)); err != nil {
		return s, err
	}
	due := time.Since(signed.ModTime()).Abs() > checkEvery
	files := map[string]digest{filepath.Join(dir, graphFile): s.Graph, filepath.Join(dir, weightsFile): s.Weights}
	for file, want := range files {
		info, err := os.Stat(file)
		due = due || err != nil || info.Size() != want.Size || !info.ModTime().Before(signed.ModTime())
	}
	if !due {
		return s, nil
	}
	for file, want := range files {
		if got, err := digestOf(file); err != nil || got != want {
			return s, errors.Join(errDamaged, err)
		}
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // a cache that cannot be written is checked each time
	return s, nil
}

// prune removes the graphs that have not been used for long, such as those of other versions. Any can be built again.
func prune(graphs string) {
	entries, _ := os.ReadDir(graphs) // what cannot be removed only takes room
	for _, entry := range entries {
		dir := filepath.Join(graphs, entry.Name())
		info, err := os.Stat(filepath.Join(dir, signatureFile))
		if err != nil {
			info, err = entry.Info()
		}
		if err != nil || time.Since(info.ModTime()) < keepUnused {
			continue
		}
		lock := flock.New(filepath.Join(dir, lockFile))
		if free, _ := lock.TryLock(); free {
			_ = errors.Join(os.RemoveAll(dir), lock.Close())
		}
	}
}
