package picture

import (
	"bytes"
	"image"
	"image/jpeg"

	"github.com/recap/recap"
	"github.com/recap/recap/media"
)

// LargestSide is that of the frames which the captioner sees. No kept frame is larger.
const LargestSide = 512

const (
	searchSide = 384 // the frame model sees only 224

	bytesPerClip = 37_000 // 33 MB an hour
	mostSaved    = 15 * bytesPerClip
)

// album encodes frames within a budget. Quiet clips save bytes for busy ones, and quality falls only when a
// long busy stretch has spent them.
type album struct {
	saved     int
	unlimited bool
}

func newAlbum(quality recap.Quality) album {
	return album{saved: mostSaved, unlimited: quality == recap.Thorough || quality == Paper}
}

func (a *album) turnPage() { a.saved = min(a.saved+bytesPerClip, mostSaved) }

// inDebt reports whether even the frames for captions have outrun the budget.
func (a *album) inDebt() bool { return a.saved < 0 }

// hasRoom reports whether a frame that is not essential can be afforded.
func (a *album) hasRoom() bool { return a.saved > bytesPerClip }

func (a *album) encode(img *image.YCbCr, forCaption bool) ([]byte, error) {
	const highest, broke, lowest = 85, 35, 5 // with savings, with none, and deep in debt
	quality, side := highest, LargestSide
	if !a.unlimited {
		quality = min(max(broke+2*(highest-broke)*a.saved/mostSaved, lowest), highest)
	}
	if !forCaption {
		quality, side = quality-15, searchSide
	}
	var out bytes.Buffer
	err := jpeg.Encode(&out, media.Shrink(img, side), &jpeg.Options{Quality: quality})
	a.spend(out.Bytes())
	return out.Bytes(), err
}

func (a *album) spend(jpeg []byte) { a.saved = max(a.saved-len(jpeg), -mostSaved) }
