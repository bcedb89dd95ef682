package picture

import (
	"image"
	"slices"

	"github.com/recap/recap/media"
)

const (
	// mostScenes covers a camera's empty view and what stopped in it, or a slide and its speaker.
	mostScenes = 2
	// Scenes are compared at half of what the captioner sees, so that one digit on a slide tells them apart.
	sceneSide = LargestSide / 2
	// sceneNoise is the largest step in any pixel that leaves two scenes the same.
	sceneNoise = 12
)

// scenery remembers the last scenes that stood still for a clip. One that returns gets the JPEG that it had, and
// models, which remember pictures by their bytes, need not look at it again.
type scenery struct {
	shown  scene   // the last frame kept, if it was for a caption
	scenes []scene // the latest first
}

type scene struct {
	small *image.YCbCr
	jpeg  []byte
}

// stood notes that the last frame kept also serves for the next clip.
func (s *scenery) stood() {
	if s.shown.small == nil {
		return
	}
	others := slices.DeleteFunc(s.scenes, func(old scene) bool { return old.small == s.shown.small })
	s.scenes = append([]scene{s.shown}, others[:min(len(others), mostScenes-1)]...)
}

// encode returns the JPEG of the scene that a frame shows, or else a new one from the album.
func (s *scenery) encode(c choice, a *album) ([]byte, error) {
	small := media.Shrink(c.image, sceneSide)
	if i := slices.IndexFunc(s.scenes, func(old scene) bool { return alike(old.small, small) }); i >= 0 {
		s.shown = s.scenes[i]
		a.spend(s.shown.jpeg)
		return s.shown.jpeg, nil
	}
	jpeg, err := a.encode(c.image, c.forCaption)
	if s.shown = (scene{}); c.forCaption {
		s.shown = scene{small, jpeg}
	}
	return jpeg, err
}

func alike(a, b *image.YCbCr) bool {
	near := func(x, y byte) bool { return max(x, y)-min(x, y) <= sceneNoise }
	return a.Rect == b.Rect && slices.EqualFunc(a.Y, b.Y, near) && slices.EqualFunc(a.Cb, b.Cb, near) && slices.EqualFunc(a.Cr, b.Cr, near)
}
