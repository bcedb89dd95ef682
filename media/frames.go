package media

import (
	"cmp"
	"context"
	"errors"
	"image"
	"strconv"

	"github.com/recap/recap"
)

// Sampling says which frames are wanted.
type Sampling struct {
	Interval float64 // about one frame in this many seconds; 0 is 1
	Exact    bool    // never settle for key frames, which may be as far apart as Reach
	MaxSide  int     // the longer side, at most; 0 is no limit
	GPU      bool    // decode large pictures on an NVIDIA GPU, for as long as ffmpeg can
}

// Reach is the longest time from one frame to the next, except where the picture is missing.
func (s Sampling) Reach() float64 { return max(2.2*s.Interval, s.Interval+shortestPause) }

// Frame is a picture and when it is shown. A file's frames all have one size.
type Frame struct {
	Time float64
	// Image is 4:2:0 in JPEG's colours, upright and with square pixels. It is valid only during the call that
	// yields it, and must not be changed.
	Image *image.YCbCr
}

// Frames yields frames in order of time, and stops at yield's first error. A picture that a variable-rate
// file holds is yielded again at each interval. A file without a picture yields nothing.
func (f File) Frames(ctx context.Context, sampling Sampling, yield func(Frame) error) (Report, error) {
	if f.picture == nil {
		return Report{}, nil
	}
	packets, err := f.survey(ctx)
	if err != nil {
		return Report{}, err
	}
	sampling.Interval = cmp.Or(sampling.Interval, 1)
	view := f.newView(sampling.MaxSide)
	s := newSampler(packets, sampling, view, func(frame Frame) error { return cmp.Or(ctx.Err(), yield(frame)) })
	filters := s.selection(f.zero) + "," + view.filters

	err = f.sample(ctx, s, filters)
	if err != nil {
		return Report{}, err
	}
	return trackReport("picture", recap.Span{Start: packets.picture.Start, End: s.end}, s.gaps), nil
}

// sample tries each way of decoding until one gives enough frames. Each carries on where the last gave out.
func (f File) sample(ctx context.Context, s *sampler, filters string) (err error) {
	var gaveUp error
	gpu := s.GPU && f.picture.pixels() >= gpuPixels
	for _, skip := range s.plans(f.picture.Reordered > 0) {
		if skip == skipBFrames {
			spare, err := f.spareBFrames(ctx)
			if err != nil {
				return err
			}
			if !spare {
				continue
			}
		}
		if gpu {
			if err = f.sampleOnGPU(ctx, s, f.rawFrames(skip, filters)); !errors.Is(err, errSparse) {
				return err
			}
			gpu = false
		}
		s.begin(skip == skipAllButKeys || skip == skipBFrames)
		if gaveUp, err = f.decode(ctx, f.rawFrames(skip, filters), s.buffer, s.got); err == nil {
			err = s.finish()
		}
		if !errors.Is(err, errSparse) {
			return err
		}
	}
	return f.unreadable("has a video track, but no frame of it can be decoded").Fix(convertIt).Wrap(gaveUp)
}

// rawFrames is the child that writes the picture's frames which pass filters, with their stamps.
func (f File) rawFrames(skip, filters string) child {
	return f.ffmpeg(f.picture, []string{"-noautorotate", "-skip_frame", skip, "-threads", strconv.Itoa(f.picture.threads())},
		"-vf", filters+","+stamps("")+",setpts=N/TB", "-fps_mode", "passthrough", "-threads", "1", "-f", "rawvideo", "-flush_packets", "1")
}
