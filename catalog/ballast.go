package catalog

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
)

// The ballast is a file that holds some room on the disk. Deleting rows takes room before it gives any.
const (
	ballastFile = "ballast"
	ballastSize = 1 << 20
)

// layBallast does what it can: a library works without.
func (c *Catalog) layBallast(ctx context.Context) {
	path := filepath.Join(c.dir, ballastFile)
	if _, err := os.Stat(path); err == nil {
		return
	}
	if free, _ := c.blobs.Free(ctx); free > 4*ballastSize {
		noise := make([]byte, ballastSize) // which no file system can compress
		_, _ = rand.Read(noise)
		_ = os.WriteFile(path, noise, 0o600)
	}
}

func dropBallast(dir string) bool { return os.Remove(filepath.Join(dir, ballastFile)) == nil }

// Delete runs do, a call of Write that deletes a video's rows, and drops the upgrade's copy of them. On a full disk it
// makes room by deleting the ballast and the video's files, and tries again.
func (c *Catalog) Delete(ctx context.Context, video string, do func() error) error {
	if err := c.DropSnapshot(); err != nil {
		return err
	}
	if err := do(); !isFull(err) || c.shared != nil {
		return err
	}
	dropBallast(c.dir)
	if err := c.blobs.Delete(ctx, video); err != nil {
		return err
	}
	return do()
}

// Scrub follows Delete, and deletes the rows' last copies in SQLite's files.
func (c *Catalog) Scrub(ctx context.Context) error {
	if c.shared != nil {
		return nil
	}
	return c.db.Scrub(ctx)
}
