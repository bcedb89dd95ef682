package catalog

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/djherbis/times"

	"github.com/recap/recap/catalog/sqlite"
)

// Identity tells a catalog from its copies and restored backups, which have the same rows. It is the file's path, inode
// and time of birth, or in a cluster the server's and the database's ids, which a standby that takes over shares.
func (c *Catalog) Identity(ctx context.Context) (string, error) {
	if c.shared != nil {
		id, _, err := first(sqlite.All(ctx, c.q, sqlite.Column[string],
			`SELECT system_identifier || ' ' || oid FROM pg_control_system(), pg_database WHERE datname = current_database()`))
		return id, err
	}
	path, err := filepath.EvalSymlinks(filepath.Join(c.dir, "catalog.db"))
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	id := fmt.Sprint(path, " ", info.Sys().(*syscall.Stat_t).Ino)
	stamps, err := times.Stat(path)
	if err == nil && stamps.HasBirthTime() { // new disks give their first files the same inodes
		id += fmt.Sprint(" ", stamps.BirthTime().UnixNano())
	}
	return id, err
}
