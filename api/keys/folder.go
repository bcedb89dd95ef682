package keys

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// folder is a shelf on the disk.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// Used counts a folder that cannot be looked at, which must not open a server.
func (f folder) Used() (bool, error) {
	_, err := os.Lstat(string(f))
	return !errors.Is(err, fs.ErrNotExist), nil
}

func (f folder) Names() (names []string, err error) {
	entries, err := os.ReadDir(string(f))
	if used, _ := f.Used(); err != nil && used {
		return nil, err
	}
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == extension && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names, nil
}

func (f folder) Get(name string) ([]byte, error) { return os.ReadFile(f.path(name)) }

func (f folder) Put(name string, content []byte) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(f.path(name), content, 0o600, renameio.WithTempDir(string(f)))
}

func (f folder) Delete(name string) error { return os.Remove(f.path(name)) }
