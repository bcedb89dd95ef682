package blob

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/recap/recap"
)

// Disk is a Store in a local folder, which no key can leave. Only its owner can read the files.
type Disk struct{ root *os.Root }

var _ Store = (*Disk)(nil)

// OpenDisk opens or creates the folder dir.
func OpenDisk(dir string) (*Disk, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Disk{root}, nil
}

// Close releases the folder.
func (d *Disk) Close() error { return d.root.Close() }

// Put implements Store. A full disk is recap.DiskFull.
func (d *Disk) Put(_ context.Context, key string, content io.Reader) error {
	partial := key + ".part" // a fixed name, so that what a crash leaves is overwritten by the next try
	err := d.write(partial, content)
	if err == nil {
		err = d.root.Rename(partial, key)
	}
	if err == nil {
		return d.sync(path.Dir(key))
	}
	_ = d.root.Remove(partial)
	if known := recap.AsError(err); known.Code == recap.NoSpace {
		return known
	}
	return err
}

func (d *Disk) write(key string, content io.Reader) error {
	if err := d.root.MkdirAll(path.Dir(key), 0o700); err != nil {
		return err
	}
	file, err := d.root.OpenFile(key, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (d *Disk) sync(folder string) error {
	dir, err := d.root.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Get implements Store.
func (d *Disk) Get(_ context.Context, key string) ([]byte, error) { return d.root.ReadFile(key) }

// Open implements Store.
func (d *Disk) Open(_ context.Context, key string) (File, error) {
	file, err := d.root.Open(key)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Path implements Store.
func (d *Disk) Path(_ context.Context, key string) (string, error) {
	if _, err := d.root.Stat(key); err != nil {
		return "", err
	}
	return filepath.Join(d.root.Name(), key), nil
}

// List implements Store.
func (d *Disk) List(_ context.Context, folder string) ([]string, error) {
	entries, err := fs.ReadDir(d.root.FS(), folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	keys := make([]string, len(entries))
	for i, entry := range entries {
		keys[i] = path.Join(folder, entry.Name())
	}
	return keys, err
}

// Delete implements Store.
func (d *Disk) Delete(_ context.Context, key string) error { return d.root.RemoveAll(key) }

// Free implements Store.
func (d *Disk) Free(context.Context) (uint64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(d.root.Name(), &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}
