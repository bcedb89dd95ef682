package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/recap/recap/internal/sample"
)

// pieceSeconds is the length of what a long video repeats. It is no multiple of a clip, so clips differ.
const pieceSeconds = 37.1

type maker func(ctx context.Context, path string) error

// cached returns the path of an input, which it makes unless that was done before.
func (s *suite) cached(ctx context.Context, name string, write maker) (string, error) {
	path, partial := filepath.Join(s.Dir, name), filepath.Join(s.Dir, "partial-"+name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := errors.Join(os.RemoveAll(partial), write(ctx, partial)); err != nil {
		return "", fmt.Errorf("making %s: %w", name, err)
	}
	return path, os.Rename(partial, path)
}

func (s *suite) footage(ctx context.Context) (string, error) {
	if s.Footage != "" {
		return s.Footage, nil
	}
	return s.cached(ctx, "trip.mp4", func(ctx context.Context, path string) error { return sample.Write(ctx, path, sample.Trip()...) })
}

// ffmpeg repeats an input for some seconds.
func ffmpeg(ctx context.Context, input string, seconds float64, options, output string) error {
	args := append([]string{"-nostdin", "-v", "error", "-stream_loop", "-1", "-i", input, "-t", fmt.Sprint(seconds)}, strings.Fields(options)...)
	return quietly(exec.CommandContext(ctx, "ffmpeg", append(args, output)...))
}

// quietly runs a command, and shows its output only if it fails.
func quietly(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", command, err, output)
	}
	return nil
}

func (s *suite) encode(ctx context.Context, seconds float64, options, path string) error {
	footage, err := s.footage(ctx)
	if err != nil {
		return err
	}
	return ffmpeg(ctx, footage, seconds, options+" -c:v libx264 -preset veryfast -pix_fmt yuv420p", path)
}

func (s *suite) clip(ctx context.Context, _ float64) (string, error) {
	return s.cached(ctx, "clip-5s.mp4", func(ctx context.Context, path string) error { return s.encode(ctx, 5, "", path) })
}

// hdPiece pans over the footage.
func (s *suite) hdPiece(ctx context.Context, path string) error {
	return s.encode(ctx, pieceSeconds, "-vf fps=30,scale=2400:1350:flags=fast_bilinear,crop=1920:1080:240+240*sin(t/2):135+135*cos(t/3)", path)
}

// cameraPiece holds the footage's first frame, with a sensor's noise, and moves a shape across it for four seconds.
func (s *suite) cameraPiece(ctx context.Context, path string) error {
	return s.encode(ctx, pieceSeconds, "-an -vf trim=end_frame=1,scale=1280:720,loop=-1:1,setpts=N/10/TB,fps=10,"+
		"split[view][shape];[shape]crop=160:400,drawbox=c=navy:t=fill[navy];"+
		"[view][navy]overlay=400+(t-20)*100:250:enable='between(t,20,24)',noise=alls=4:allf=t", path)
}

// talkPiece is slides with speech throughout.
func talkPiece(ctx context.Context, path string) error {
	var slides []sample.Scene
	for i, scene := range sample.Trip() {
		slide := sample.Slide()
		slide.Seconds, slide.Speech, slide.Lines = 7+i%2*3, scene.Speech, append([]string{fmt.Sprint("Part ", i+1)}, slide.Lines[:i]...)
		slides = append(slides, slide)
	}
	return sample.Write(ctx, path, slides...)
}

// looped makes a long video by copying a piece's packets.
func (s *suite) looped(name string, piece maker) func(context.Context, float64) (string, error) {
	return func(ctx context.Context, share float64) (string, error) {
		seconds := math.Ceil(3600*s.Size*share - 1e-6)
		return s.cached(ctx, fmt.Sprintf("%s-%.0fs.mp4", name, seconds), func(ctx context.Context, path string) error {
			short, err := s.cached(ctx, name+"-piece.mp4", piece)
			if err != nil {
				return err
			}
			return ffmpeg(ctx, short, seconds, "-c copy", path)
		})
	}
}

// shortFiles makes a folder of silent two-second videos, whose colours keep turning so that no two are the same.
func (s *suite) shortFiles(ctx context.Context, share float64) (string, error) {
	count := math.Ceil(1000*s.Size*share - 1e-6)
	return s.cached(ctx, fmt.Sprintf("files-%.0f", count), func(ctx context.Context, path string) error {
		const options = "-an -vf fps=5,scale=640:360,hue=h=t*7.3 -g 10 -sc_threshold 0 -bf 0 -f segment -segment_time 2 -reset_timestamps 1"
		return errors.Join(os.Mkdir(path, 0o700), s.encode(ctx, 2*count, options, filepath.Join(path, "%04d.mp4")))
	})
}
