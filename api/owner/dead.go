package owner

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// processPrefix starts the name of the folder that one process of a cluster has to itself.
const processPrefix = "process-"

// removeDead deletes the folders, with their copies of videos, of a cluster's processes that were killed. What it
// cannot delete is left for the next.
func removeDead(data string) {
	run := filepath.Join(data, "run")
	entries, _ := os.ReadDir(run)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), processPrefix) {
			continue
		}
		dir := filepath.Join(run, entry.Name())
		if _, err := os.Stat(filepath.Join(dir, socketName)); err != nil { // it may be just about to take its lock
			continue
		}
		lock := flock.New(filepath.Join(dir, lockName))
		if free, _ := lock.TryLock(); free {
			_ = os.RemoveAll(dir)
		}
		_ = lock.Close()
	}
}
