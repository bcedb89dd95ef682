// Package backup copies a data folder that may be in use. The copy is a data folder as a crash would have left it.
//
// It only reads, so it needs nothing from the folder's owner and never holds it up. It relies on two rules of the
// catalog: a file is stored before the row that names it, and is not changed afterwards. So a snapshot of the rows is
// whole once all its files are copied, and if one has been deleted meanwhile, a later snapshot no longer names it.
package backup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/sqlite"
	"github.com/recap/recap/internal/datafile"
)

// The parts of a data folder that cannot be made again.
const (
	catalogFile = "catalog.db"
	blobFolder  = "blobs"
	keyFolder   = "keys"
)

// maxSnapshots bounds the tries. Each copies only what is new, so the second or third is the last.
const maxSnapshots = 100

// Report describes a backup.
type Report struct {
	Videos int      `json:"videos"`
	Local  int      `json:"local"`          // videos whose originals lie outside the library, and so outside the backup
	Lost   []string `json:"lost,omitempty"` // files that the library itself lacks
}

// Write copies the data folder from to the new folder to, and calls progress with the share of files that are done.
func Write(ctx context.Context, from, to string, progress func(float64)) (report Report, err error) {
	path := filepath.Join(from, catalogFile)
	if _, err := os.Stat(path); err != nil {
		return report, recap.Errorf(recap.NotFound, "there is no library in %s", from).Fix("name its folder with --data").Wrap(err)
	}
	db, err := sqlite.Open(ctx, path)
	if err != nil {
		return report, explain(from, to, err)
	}
	defer db.Close()
	err = datafile.WriteFolder(ctx, to, func(partial string) error {
		c := copier{from: from, to: partial, progress: progress, copied: map[string]bool{}}
		report, err = c.run(ctx, db)
		return explain(from, to, err)
	})
	return report, err
}

func explain(from, to string, err error) error {
	switch err = sqlite.Explain(err); {
	case sqlite.Damaged(err) || errors.Is(err, errDamaged):
		return recap.Errorf(recap.Unavailable, "the catalog in %s is damaged, so it was not backed up", from).Fix("keep your earlier backups").Wrap(err)
	case err != nil && recap.AsError(err).Code == recap.Internal:
		return recap.Errorf(recap.Unavailable, "cannot copy %s to %s", from, to).Wrap(err)
	}
	return err
}

// copier copies files, which it names by their paths within a data folder.
type copier struct {
	from, to string
	progress func(float64)
	copied   map[string]bool
	gone     map[string]bool // what the last snapshot named in vain
}

func (c *copier) run(ctx context.Context, db *sqlite.DB) (Report, error) {
	for range maxSnapshots {
		s, err := takeSnapshot(ctx, db)
		if err != nil {
			return Report{}, err
		}
		whole, err := c.copyNamed(ctx, s.files)
		if whole {
			report, err := c.finish(ctx, s)
			return report, errors.Join(err, s.Close())
		}
		if err := errors.Join(err, s.Close()); err != nil {
			return Report{}, err
		}
	}
	return Report{}, recap.Errorf(recap.Busy, "the library's files keep being deleted before they can be copied").Fix("try again when it is less busy")
}

// copyNamed reports whether the files are all there, but for any that the snapshot before missed as well: those are lost.
func (c *copier) copyNamed(ctx context.Context, files []string) (whole bool, _ error) {
	gone, whole := map[string]bool{}, true
	for i, name := range files {
		c.progress(float64(i) / float64(len(files)))
		if err := c.copy(ctx, name); err != nil {
			return false, err
		}
		if !c.copied[name] {
			gone[name], whole = true, whole && c.gone[name]
		}
	}
	c.gone = gone
	return whole, nil
}

// finish adds whatever else the videos and keys have, and last the catalog, without which a folder is no library.
func (c *copier) finish(ctx context.Context, s *snapshot) (Report, error) {
	if err := c.dropRemoved(s.videos); err != nil {
		return Report{}, err
	}
	for _, video := range s.videos {
		if err := c.copyFolder(ctx, filepath.Join(blobFolder, video)); err != nil {
			return Report{}, err
		}
	}
	if err := c.copyFolder(ctx, keyFolder); err != nil {
		return Report{}, err
	}
	lost := slices.DeleteFunc(s.files, func(name string) bool { return c.copied[name] })
	return Report{len(s.videos), s.local, lost}, s.save(ctx, filepath.Join(c.to, catalogFile))
}

// dropRemoved deletes the files of videos that only an earlier snapshot had. Videos is sorted.
func (c *copier) dropRemoved(videos []string) error {
	folders, err := os.ReadDir(filepath.Join(c.to, blobFolder))
	err = unlessGone(err)
	for _, folder := range folders {
		if _, kept := slices.BinarySearch(videos, folder.Name()); !kept {
			err = errors.Join(err, os.RemoveAll(filepath.Join(c.to, blobFolder, folder.Name())))
		}
	}
	return err
}

// copyFolder copies what is there now. An empty folder counts: that of the keys means that a server needs one.
func (c *copier) copyFolder(ctx context.Context, folder string) error {
	return fs.WalkDir(os.DirFS(c.from), folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return unlessGone(err)
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(c.to, name), 0o700)
		case filepath.Ext(name) == ".part":
			return nil
		}
		return c.copy(ctx, name)
	})
}

// copy passes over a file that is not there.
func (c *copier) copy(ctx context.Context, name string) error {
	if c.copied[name] {
		return nil
	}
	file, err := os.Open(filepath.Join(c.from, name))
	if err != nil {
		return unlessGone(err)
	}
	defer file.Close()
	err = datafile.Store(ctx, filepath.Join(c.to, name), file)
	c.copied[name] = err == nil
	return err
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
