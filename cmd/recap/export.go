package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
	"github.com/recap/recap/internal/hcap"
)

type exportCommand struct {
	Dir   string   `arg:"" help:"A new folder."`
	Video []string `sep:"none" placeholder:"VIDEO" help:"Export this id or name only. Repeat it for more."`
	Copy  bool     `help:"Copy local originals too, instead of linking to them."`
	filters
}

type exportReport struct {
	Dir      string `json:"dir"`
	Videos   int    `json:"videos"`
	Segments int    `json:"segments"`
	Clips    int    `json:"clips"`
	Skipped  int    `json:"skipped"`
}

func (c *exportCommand) Run(ctx context.Context, s *session) error {
	videos, err := c.chosen(ctx, s)
	if err != nil {
		return err
	}
	report := exportReport{Dir: absolute(c.Dir)}
	err = datafile.WriteFolder(ctx, c.Dir, func(dir string) error { return c.write(ctx, s, dir, videos, &report) })
	if err != nil {
		return err
	}
	if s.JSON {
		return printJSON(s.console, report)
	}
	return s.console.print(table([]string{"Training set", report.Dir},
		[]string{"Videos", fmt.Sprintf("%d of %d", report.Videos, len(videos))},
		[]string{"Segments", fmt.Sprint(report.Segments)}, []string{"Clips", fmt.Sprint(report.Clips)}))
}

func (c *exportCommand) chosen(ctx context.Context, s *session) ([]recap.Video, error) {
	named := map[string]bool{}
	for _, arg := range c.Video {
		video, err := s.named(ctx, arg)
		if err != nil {
			return nil, err
		}
		named[video.ID] = true
	}
	videos, err := s.client.List(ctx, c.scope(s.Collection))
	return slices.DeleteFunc(videos, func(video recap.Video) bool { return len(named) > 0 && !named[video.ID] }), err
}

func (c *exportCommand) write(ctx context.Context, s *session, dir string, videos []recap.Video, report *exportReport) error {
	var set hcap.Set
	var pace estimator
	defer s.console.showWork("")
	for i, video := range videos {
		s.console.showWork(s.console.statusLine(float64(i)/float64(len(videos)), &pace, fmt.Sprintf("%d of %d videos", i, len(videos))))
		captions, err := trainable(ctx, s, video)
		if err == nil {
			err = c.place(ctx, s, dir, video)
		}
		switch {
		case err == nil:
			set.Add(video.ID, captions)
			report.Videos++
		case len(c.Video) == 0 && slices.Contains([]recap.Code{recap.NotReady, recap.NotFound}, recap.AsError(err).Code):
			s.console.warn("left out: " + err.Error())
			report.Skipped++
		default:
			return err
		}
	}
	if report.Videos == 0 {
		return recap.Errorf(recap.NotFound, "there is no video to export").Fix("recap list shows which are ready")
	}
	report.Segments, report.Clips = len(set.Segments), len(set.Clips)
	return set.Write(dir)
}

// trainable returns the captions of a video that is whole and has a picture.
func trainable(ctx context.Context, s *session, video recap.Video) ([]recap.Caption, error) {
	if video.State != recap.Ready {
		return nil, recap.Errorf(recap.NotReady, "%q is %s, not ready", video.Name, video.State)
	}
	captions, err := s.client.Captions(ctx, s.Collection, video.ID, "clip,segment,summary")
	if err == nil && !slices.ContainsFunc(captions, func(c recap.Caption) bool { return c.Level == recap.Clip }) {
		err = recap.Errorf(recap.NotFound, "%q has no captioned picture", video.Name)
	}
	return captions, err
}

// place links or copies a video's original. It is asked for in either case, which shows that it has not changed.
func (c *exportCommand) place(ctx context.Context, s *session, dir string, video recap.Video) error {
	path, err := hcap.VideoPath(dir, video)
	if err != nil {
		return err
	}
	local := filepath.Join(video.Folder, video.Name)
	return s.client.Original(ctx, s.Collection, video.ID, func(content io.Reader) error {
		if !c.Copy && s.Server == "" && s.Database == "" && video.Folder != "" {
			if _, err := os.Stat(local); err == nil { // a name that is not UTF-8 does not lead to its file
				return datafile.CannotWrite(c.Dir, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(local, path)))
			}
		}
		err := datafile.Store(ctx, path, content)
		if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
			return datafile.CannotWrite(c.Dir, err)
		}
		return err
	})
}
