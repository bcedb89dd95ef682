package owner

import (
	"os"
	"path/filepath"
	"strings"
	"time"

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
		if mayBeStarting(dir) {
			continue
		}
		lock := flock.New(filepath.Join(dir, lockName))
		if free, _ := lock.TryLock(); free {
			_ = os.RemoveAll(dir)
		}
		_ = lock.Close()
	}
}

// mayBeStarting reports whether a folder's process may be just about to take its lock, after which it makes its copies' folder.
func mayBeStarting(dir string) bool {
	_, noCopies := os.Stat(filepath.Join(dir, "copies"))
	info, err := os.Stat(dir)
	return err != nil || noCopies != nil && time.Since(info.ModTime()) < time.Minute
}
