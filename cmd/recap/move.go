package main

import (
	"context"
	"fmt"

	"github.com/recap/recap/api/keys"
	"github.com/recap/recap/api/owner"
	"github.com/recap/recap/ingest"
)

type moveCommand struct{}

func (*moveCommand) Run(ctx context.Context, s *session) error {
	release, err := owner.Hold(s.dir)
	if err != nil {
		return err
	}
	defer release() //nolint:errcheck // The lock ends with the process.
	lib, err := s.own(ctx)
	if err != nil {
		return err
	}
	// The keys go first, so that no server shows a video without asking for one.
	if err := keys.In(s.dir).CopyTo(keys.Of(lib)); err != nil {
		return err
	}
	counts := map[bool]int{}
	err = lib.Take(ctx, s.dir, func(video ingest.Transferred) error {
		if counts[video.Copied]++; video.Warning != "" {
			s.console.warn(video.Name + ": " + video.Warning)
		}
		if s.JSON {
			return printJSON(s.console, video)
		}
		if video.Copied {
			s.console.note("Copied " + video.Name)
		}
		return nil
	})
	if err == nil {
		s.console.note(fmt.Sprintf("Videos copied: %d. There already: %d. The library in %s is still whole.", counts[true], counts[false], s.dir))
	}
	return err
}
