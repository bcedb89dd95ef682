package picture_test

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"math/rand"
	"slices"
	"testing"
	"testing/quick"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/media"
	"github.com/recap/recap/media/picture"
)

func paint(img *image.YCbCr, area image.Rectangle, luma func(x, y int) int) *image.YCbCr {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			img.Y[img.YOffset(x, y)] = byte(min(max(luma(x, y), 0), 255))
		}
	}
	return img
}

func flat(luma int) func(x, y int) int { return func(int, int) int { return luma } }

func grey(luma func(x, y int) int) *image.YCbCr {
	img := image.NewYCbCr(image.Rect(0, 0, 640, 360), image.YCbCrSubsampleRatio420)
	for i := range img.Cb {
		img.Cb[i], img.Cr[i] = 128, 128
	}
	return paint(img, img.Rect, luma)
}

// shot is a chequered scene around one brightness, seen from a position.
func shot(luma, position int) *image.YCbCr {
	return grey(func(x, y int) int { return luma - 20 + 40*(((x+position)/80+y/60)%2) })
}

// film shows one picture a second, or none where there is nil.
func film(t *testing.T, quality recap.Quality, everyClip bool, end float64, at func(second int) *image.YCbCr) (clips []picture.Clip) {
	t.Helper()
	p := picture.NewPicker(quality, everyClip, func(c picture.Clip) error {
		require.Equal(t, len(clips), c.Index)
		clips = append(clips, c)
		return nil
	})
	for second := 0; float64(second) < end; second++ {
		if img := at(second); img != nil {
			require.NoError(t, p.Add(media.Frame{Time: float64(second), Image: img}))
			clear(img.Y) // a frame is valid only during the call
		}
	}
	require.NoError(t, p.Close(end))
	return clips
}

func times(clips []picture.Clip) (kept []float64) {
	for _, c := range clips {
		for _, k := range c.Kept {
			kept = append(kept, k.Time)
		}
	}
	return kept
}

func TestWhatIsKept(t *testing.T) {
	noise := rand.New(rand.NewSource(1))
	when := func(condition bool, img *image.YCbCr, area image.Rectangle, luma func(x, y int) int) *image.YCbCr {
		if condition {
			paint(img, area, luma)
		}
		return img
	}
	writing := func(x, _ int) int { return 240 - 220*(x%4/3) }
	for name, c := range map[string]struct {
		at   func(second int) *image.YCbCr
		want []float64
	}{
		"sensor noise and flicker": {func(s int) *image.YCbCr {
			return grey(func(x, _ int) int { return 60 + x/8 + 16*(s%2) + int(noise.NormFloat64()*12) })
		}, []float64{2}},
		"a small figure passes": {func(s int) *image.YCbCr {
			return when(s == 8 || s == 9, shot(150, 0), image.Rect(300, 200, 316, 240), flat(40))
		}, []float64{2, 9, 14}},
		"a new line on a slide": {func(s int) *image.YCbCr {
			return when(s >= 8, grey(flat(240)), image.Rect(60, 100, 200, 109), writing)
		}, []float64{2, 10}},
		"a speaker in the corner": {func(s int) *image.YCbCr {
			return paint(shot(150, 0), image.Rect(10, 10, 70, 70), flat(120+60*(s%2)))
		}, []float64{2}},
		"a shot of one second": {func(s int) *image.YCbCr {
			return shot(map[bool]int{true: 200, false: 60}[s == 0], 0)
		}, []float64{0, 2}},
		"a cut late in a clip": {func(s int) *image.YCbCr {
			return shot(map[bool]int{true: 200, false: 60}[s >= 3], 0)
		}, []float64{2, 6}},
		"black in the middle": {func(s int) *image.YCbCr {
			return when(s == 2, shot(100, 0), image.Rect(0, 0, 640, 360), flat(4))
		}, []float64{1}},
		"blur in the middle": {func(s int) *image.YCbCr {
			return grey(func(x, _ int) int { return 100 + map[bool]int{true: 20, false: 40 * (x % 2)}[s == 1 || s == 2] })
		}, []float64{3}},
	} {
		assert.Equal(t, c.want, times(film(t, recap.Standard, false, 16, c.at)), name)
	}
}

func TestMuchChangeKeepsASecondFrameForSearch(t *testing.T) {
	pan := func(s int) *image.YCbCr { return shot(120, 30*s) }
	kept := film(t, recap.Standard, false, 4, pan)[0].Kept
	require.Len(t, kept, 2)
	assert.NotEqual(t, kept[0].ForCaption, kept[1].ForCaption)
	assert.Len(t, film(t, recap.Fast, false, 4, pan)[0].Kept, 1)
}

func TestAFrameStandsForItsOwnShot(t *testing.T) {
	clips := film(t, recap.Standard, false, 8, func(s int) *image.YCbCr { return shot(60+140*(s/7), 0) })
	assert.Equal(t, 6.5, clips[1].Kept[0].From)
}

func TestStillPictureByQuality(t *testing.T) {
	still := func(int) *image.YCbCr { return shot(100, 0) }
	assert.Equal(t, []float64{2, 6}, times(film(t, recap.Standard, true, 8.2, still)))
	assert.Equal(t, []float64{0, 1, 2, 3, 4, 5, 6, 7}, times(film(t, recap.Thorough, false, 8.2, still)))

	clips := film(t, recap.Standard, false, 0.04, still)
	require.Equal(t, []float64{0}, times(clips))
	img, err := jpeg.Decode(bytes.NewReader(clips[0].Kept[0].JPEG))
	require.NoError(t, err)
	assert.Equal(t, image.Pt(512, 288), img.Bounds().Size())
}

func TestClipsWithoutPicture(t *testing.T) {
	clips := film(t, recap.Standard, false, 12.6, func(s int) *image.YCbCr {
		return map[bool]*image.YCbCr{true: shot(100, 0)}[s < 4 || s >= 8 && s < 12]
	})
	require.Len(t, clips, 4)
	assert.True(t, clips[1].Missing)
	assert.False(t, clips[3].Missing, "it only falls between samples")
	assert.Equal(t, []float64{2, 10}, times(clips))
}

func TestBusyFootageStaysWithinItsBudget(t *testing.T) {
	// The worst case: square, grainy, and another shot every second.
	random := rand.New(rand.NewSource(1))
	clips := film(t, recap.Standard, false, 200, func(s int) *image.YCbCr {
		img := image.NewYCbCr(image.Rect(0, 0, 512, 512), image.YCbCrSubsampleRatio420)
		return paint(img, img.Rect, func(int, int) int { return s%5*40 + random.Intn(100) })
	})
	total := 0
	for _, c := range clips[20:] { // once the savings are spent
		require.NotEmpty(t, c.Kept)
		for _, k := range c.Kept {
			total += len(k.JPEG)
		}
	}
	assert.Less(t, total*30, 35_000_000, "bytes in an hour")
}

func TestEmitErrorStopsThePicker(t *testing.T) {
	full := errors.New("full")
	p := picture.NewPicker(recap.Standard, false, func(picture.Clip) error { return full })
	assert.ErrorIs(t, p.Add(media.Frame{Time: 9, Image: shot(100, 0)}), full)
}

func TestAnyFilmKeepsTheContract(t *testing.T) {
	assert.NoError(t, quick.Check(func(seconds [14]uint8, tenths uint8, everyClip bool) bool {
		end, quality := 0.1+float64(tenths%139)/10, []recap.Quality{recap.Fast, recap.Standard}[tenths%2]
		at := func(s int) *image.YCbCr {
			return map[bool]*image.YCbCr{true: shot(int(seconds[s]), 0)}[seconds[s]%3 > 0]
		}
		clips := film(t, quality, everyClip, end, at)
		require.Len(t, clips, recap.ClipCount(end))
		for _, c := range clips {
			span := recap.ClipSpan(c.Index, end)
			require.LessOrEqual(t, len(c.Kept), 3)
			captioned := slices.ContainsFunc(c.Kept, func(k picture.Kept) bool { return k.ForCaption })
			require.Equal(t, len(c.Kept) > 0 || everyClip && !c.Missing, captioned)
			for _, k := range c.Kept {
				require.True(t, span.Start <= k.From && k.From <= k.Time && k.Time < span.End)
				span.Start = k.Time
			}
		}
		return assert.Equal(t, clips, film(t, quality, everyClip, end, at))
	}, &quick.Config{Rand: rand.New(rand.NewSource(1)), MaxCount: 30}))
}

func TestASceneThatReturnsUnchangedHasItsPictureAgain(t *testing.T) {
	noise := rand.New(rand.NewSource(1))
	clips := film(t, recap.Standard, false, 32, func(second int) *image.YCbCr {
		img := grey(func(x, _ int) int { return 60 + x/8 + int(noise.NormFloat64()*3) })
		switch clip := second / 4; {
		case clip == 2 || clip == 5:
			paint(img, image.Rect(300, 100, 380, 300), flat(220))
		case clip > 5: // a stroke of a small letter
			paint(img, image.Rect(101, 100, 102, 108), flat(10))
		}
		return img
	})
	require.Equal(t, []float64{2, 10, 14, 22, 26}, times(clips))
	jpegOf := func(clip int) []byte { return clips[clip].Kept[0].JPEG }
	assert.True(t, bytes.Equal(jpegOf(0), jpegOf(3)), "the empty view")
	assert.False(t, bytes.Equal(jpegOf(0), jpegOf(6)), "the view with a mark")
	assert.False(t, bytes.Equal(jpegOf(2), jpegOf(5)), "what only passed")
}
