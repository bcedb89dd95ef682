package videorecap

import (
	"bytes"
	"fmt"
	"image"
	"math"

	"github.com/disintegration/imaging"
)

// Pixels decodes a clip's frames into the encoder's input: [frames, 3, size, size]. If there are more or fewer than
// the encoder takes, it takes the one in the middle of each equal part.
func (e Encoder) Pixels(frames [][]byte) ([]float32, error) {
	mean, deviation := [3]float32{108.3272985, 116.7460125, 104.09373615}, [3]float32{68.5005327, 66.6321579, 70.32316305}
	pixels := make([]float32, 0, e.Frames*3*e.ImageSize*e.ImageSize)
	for i := range e.Frames {
		frame, err := imaging.Decode(bytes.NewReader(frames[(2*i+1)*len(frames)/(2*e.Frames)]))
		if err != nil {
			return nil, fmt.Errorf("decoding a frame: %w", err)
		}
		square := crop(frame, e.ImageSize)
		for channel := range 3 {
			for at := channel; at < len(square.Pix); at += 4 {
				pixels = append(pixels, (float32(square.Pix[at])-mean[channel])/deviation[channel])
			}
		}
	}
	return pixels, nil
}

// crop scales the shorter side to size and keeps the middle, rounding as torchvision does.
func crop(frame image.Image, size int) *image.NRGBA {
	whole := frame.Bounds().Size()
	whole = whole.Mul(size).Div(min(whole.X, whole.Y))
	margin := func(side int) int { return int(math.RoundToEven(float64(side-size) / 2)) }
	middle := image.Rect(0, 0, size, size).Add(image.Pt(margin(whole.X), margin(whole.Y)))
	return imaging.Crop(imaging.Resize(frame, whole.X, whole.Y, imaging.Linear), middle)
}
