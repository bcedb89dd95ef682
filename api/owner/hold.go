package owner

import (
	"os"
	"path/filepath"

	"github.com/recap/recap"
	"github.com/recap/recap/library"
)

// Hold keeps every other process from opening the library in a data folder, which must exist, until release.
func Hold(dir string) (release func() error, err error) {
	if _, err := os.Stat(filepath.Join(dir, "catalog.db")); err != nil {
		return nil, recap.Errorf(recap.NotFound, "there is no library in %s", dir).Fix("name its folder with --data").Wrap(err)
	}
	f := New(library.Config{Dir: dir})
	held, err := f.tryLock(f.lock)
	if err == nil && !held {
		err = recap.Errorf(recap.Unavailable, "another recap has the library in %s open", dir).Fix("stop it first")
	}
	return f.Close, err
}
