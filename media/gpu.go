package media

import (
	"context"
	"slices"
)

// gpuPixels is the smallest picture that is decoded on a GPU. Smaller ones are cheap beside starting it.
const gpuPixels = 1280 * 720

// sampleOnGPU returns errSparse for any trouble that is not the caller's own, so that only the CPU's decoder ever
// calls a file damaged. ffmpeg itself decodes in software what the GPU has no decoder for.
func (f File) sampleOnGPU(ctx context.Context, s *sampler, c child) error {
	c.args = slices.Concat([]string{"-hwaccel", "cuda"}, c.args)
	s.begin(true)
	var refused error
	gaveUp, err := f.decode(ctx, c, s.buffer, func(clock float64) error {
		refused = s.got(clock)
		return refused
	})
	switch {
	case refused != nil || ctx.Err() != nil:
		return err
	case gaveUp != nil || err != nil:
		return errSparse
	}
	return s.finish()
}
