package onnx

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	ort "github.com/yalue/onnxruntime_go"
)

// graphVersion names the cached graphs. Raise it with any change to what a network's code writes.
const graphVersion = 2

const (
	graphFile = "model.onnx"
	lockFile  = "lock"
)

// Graph returns the session for the network that write describes. The name tells the model's graphs apart.
// Only a graph that is not in the cache needs the model's weights.
func (r Repository) Graph(name string, write func(*Graph)) *Session {
	key := sha256.Sum256(fmt.Append(nil, r.Ref, graphVersion, weightLimit()))
	name = fmt.Sprintf("%s-%s-%s-%x", filepath.Base(r.Ref.Name), name, r.Runtime.Precision, key[:6])
	return &Session{runtime: r.Runtime, load: func(ctx context.Context) (*ort.DynamicAdvancedSession, error) {
		cache, err := r.Hub.Dir()
		if err := errors.Join(err, r.Runtime.Start()); err != nil {
			return nil, err
		}
		dir := filepath.Join(cache, "graphs", name)
		if native, err := r.Runtime.load(dir); err == nil {
			return native, nil
		}
		return r.rebuild(ctx, dir, write)
	}}
}

func (r *Runtime) load(dir string) (*ort.DynamicAdvancedSession, error) {
	s, err := verify(dir)
	if err != nil {
		return nil, err
	}
	return r.open(func(options *ort.SessionOptions) (*ort.DynamicAdvancedSession, error) {
		return ort.NewDynamicAdvancedSession(filepath.Join(dir, graphFile), s.Inputs, s.Outputs, options)
	})
}

// rebuild replaces a graph that is missing or damaged, unless another process does so first.
func (r Repository) rebuild(ctx context.Context, dir string, write func(*Graph)) (*ort.DynamicAdvancedSession, error) {
	paths, err := r.weights(ctx)
	if err != nil {
		return nil, err
	}
	prune(filepath.Dir(dir))
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	if native, err := r.Runtime.load(dir); err == nil {
		return native, nil
	}
	for _, file := range []string{signatureFile, weightsFile} { // removed, not truncated: another process may have it mapped
		if err := os.Remove(filepath.Join(dir, file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if err := r.build(ctx, dir, paths, write); err != nil {
		return nil, err
	}
	native, err := r.Runtime.load(dir)
	if err != nil {
		return nil, r.Unusable("%v", err)
	}
	return native, nil
}

func (r Repository) build(ctx context.Context, dir string, paths []string, write func(*Graph)) error {
	source, err := openCheckpoint(paths)
	if err != nil {
		return r.Unusable("%v", err)
	}
	defer source.close()
	weights, err := os.Create(filepath.Join(dir, weightsFile))
	if err != nil {
		return err
	}
	g := newGraph(ctx, source, r.Runtime.Precision, weights)
	write(g)
	if _, onDisk := errors.AsType[*fs.PathError](g.err); g.err != nil && !onDisk && ctx.Err() == nil {
		g.err = r.Unusable("%v", g.err)
	}
	if err := errors.Join(g.err, weights.Sync(), weights.Close()); err != nil {
		return errors.Join(err, os.Remove(weights.Name()))
	}
	if err := renameio.WriteFile(filepath.Join(dir, graphFile), modelProto(g.body), 0o644); err != nil {
		return err
	}
	return sign(dir, g.inputs, g.outputs)
}
