package backup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	driver "modernc.org/sqlite"

	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/sqlite"
)

var errDamaged = errors.New("SQLite's check failed")

// snapshot is the catalog at one instant. It reads only columns that every format has, so nothing is migrated.
type snapshot struct {
	conn   *sql.Conn // in a transaction
	videos []string  // sorted ids
	local  int
	files  []string // that its rows name, the shortest-lived first
}

func takeSnapshot(ctx context.Context, db *sqlite.DB) (*snapshot, error) {
	conn, err := db.Reader.Conn(ctx)
	if err != nil {
		return nil, err
	}
	s := &snapshot{conn: conn}
	if _, err := conn.ExecContext(ctx, `BEGIN`); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	for _, list := range []func(context.Context) error{s.checkFormat, s.listBatches, s.listStreams, s.listVideos, s.listStills} {
		if err := list(ctx); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (s *snapshot) Close() error {
	_, err := s.conn.ExecContext(context.Background(), `ROLLBACK`)
	return errors.Join(err, s.conn.Close())
}

func (s *snapshot) checkFormat(ctx context.Context) error { return catalog.CheckFormat(ctx, s.conn) }

func (s *snapshot) name(key string) { s.files = append(s.files, filepath.Join(blobFolder, key)) }

// each scans every row of a query into the columns, and then calls visit.
func (s *snapshot) each(ctx context.Context, query string, visit func(), columns ...any) error {
	return sqlite.Each(ctx, s.conn, func(rows *sql.Rows) error {
		err := rows.Scan(columns...)
		visit()
		return err
	}, query)
}

// listBatches names the sound and the pictures of text that wait for a model.
func (s *snapshot) listBatches(ctx context.Context) error {
	var e catalog.Edition
	var batch string
	return s.each(ctx, `SELECT video, id, kind || '-' || number FROM tasks JOIN editions ON id = edition WHERE kind IN ('speech', 'text')`,
		func() { s.name(e.WorkKey() + "/" + batch) }, &e.Video, &e.ID, &batch)
}

func (s *snapshot) listStreams(ctx context.Context) error {
	var video string
	return s.each(ctx, `SELECT video FROM editions WHERE state = 'live'`, func() { s.name(catalog.AddressKey(video)) }, &video)
}

func (s *snapshot) listVideos(ctx context.Context) error {
	var r catalog.Record
	return s.each(ctx, `SELECT id, path, hash FROM videos ORDER BY id`, func() {
		switch s.videos = append(s.videos, r.ID); {
		case r.IsStream():
		case r.Path == "":
			s.name(catalog.UploadKey(r.ID))
		default:
			s.local++
		}
	}, &r.ID, &r.Path, &r.Hash)
}

func (s *snapshot) listStills(ctx context.Context) error {
	var e catalog.Edition
	var shown float64
	return s.each(ctx, `SELECT video, frames, shown FROM stills JOIN editions ON id = edition`,
		func() { s.name(e.StillKey(shown)) }, &e.Video, &e.Frames, &shown)
}

// save writes the snapshot to a new file, and checks that.
func (s *snapshot) save(ctx context.Context, path string) error {
	path, err := filepath.Abs(path)
	if err == nil {
		err = os.WriteFile(path, nil, 0o600) // SQLite would make it readable by all
	}
	if err == nil {
		err = s.conn.Raw(func(conn any) error { return copyPages(ctx, conn.(pageSource), path) })
	}
	if err != nil {
		return err
	}
	saved, err := sqlite.Open(ctx, path)
	if err != nil {
		return err
	}
	var verdict string
	if err = saved.Reader.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err == nil && verdict != "ok" {
		err = fmt.Errorf("%w: %s", errDamaged, verdict)
	}
	return errors.Join(err, saved.Close())
}

type pageSource interface {
	NewBackup(destination string) (*driver.Backup, error)
}

// copyPages uses SQLite's backup, which unlike VACUUM INTO runs within the connection's transaction.
func copyPages(ctx context.Context, source pageSource, path string) error {
	const pages = 1024
	backup, err := source.NewBackup((&url.URL{Scheme: "file", Path: path}).String())
	if err != nil {
		return err
	}
	for more := true; more && err == nil; err = errors.Join(err, ctx.Err()) {
		more, err = backup.Step(pages)
	}
	return errors.Join(err, backup.Finish())
}
