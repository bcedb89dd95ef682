package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

// shared names the one folder of JPEGs that all videos link to.
const shared = "shared"

// Name is that of the video with a number, from 0.
func Name(number int) string { return fmt.Sprintf("hour-%04d.mp4", number) }

// Write fills the empty library in dir with ready videos of an hour each, of which every tenth is a fixed camera.
// They have no originals, and the library has no index yet.
func Write(ctx context.Context, dir string, to *catalog.Catalog, seed Seed, hours int) error {
	blobs, m := filepath.Join(dir, "blobs"), newMixer(seed)
	if err := writePictures(blobs, seed.Picture); err != nil {
		return err
	}
	for number := range hours {
		id, at := fmt.Sprintf("%016x", m.Uint64()), time.Date(2025, 1, 1, number, 0, 0, 0, time.UTC)
		record := catalog.Record{
			ID: id, Collection: recap.DefaultCollection, Name: Name(number), Recorded: at, Added: at, Serving: id,
			Original: catalog.Original{Path: fmt.Sprintf("/archive/%d/%s", number%10, Name(number)), Hash: id},
		}
		track := catalog.Track{Present: true, Duration: hour}
		edition := catalog.Edition{
			ID: id, Video: id, State: recap.Ready, Recipes: seed.Recipes, Frames: shared, Progress: 1,
			Findings: catalog.Findings{Duration: hour, Picture: track, Sound: track, Captioned: 0.5},
		}
		err := to.Write(ctx, func(tx catalog.Tx) error {
			return errors.Join(tx.PutRecord(ctx, record), tx.PutEdition(ctx, edition),
				tx.AddStills(ctx, id, m.stills(number%10 == 9)), tx.AddCaptions(ctx, id, m.captions()))
		})
		if err := errors.Join(err, os.Symlink(shared, filepath.Join(blobs, id))); err != nil {
			return err
		}
	}
	return nil
}

// writePictures ends each JPEG with its number, so that no cache takes two for the same.
func writePictures(blobs string, picture []byte) error {
	edition := catalog.Edition{Video: shared, Frames: shared}
	err := os.MkdirAll(filepath.Join(blobs, edition.FramesKey()), 0o700)
	for i := 0; i < stillsPerHour && err == nil; i++ {
		err = os.WriteFile(filepath.Join(blobs, edition.StillKey(part(i, stillsPerHour).Start)), fmt.Append(picture, i), 0o600)
	}
	return err
}
