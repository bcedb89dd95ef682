package media_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/media"
	"github.com/recap/recap/media/mediatest"
)

func cut(t *testing.T, path string, from, to float64) string {
	t.Helper()
	f, err := media.Probe(t.Context(), path)
	require.NoError(t, err)
	var clip bytes.Buffer
	require.NoError(t, f.Cut(t.Context(), recap.Span{Start: from, End: to}, &clip))
	return mediatest.File(t, "clip.mp4", clip.Bytes())
}

func TestACutStartsAtItsTime(t *testing.T) {
	stream := timed(t, "a.ts", "-g 100 -sc_threshold 0 -output_ts_offset 3600")
	for name, c := range map[string]struct {
		path   string
		offset float64
	}{
		"indexed":                        {timed(t, "a.mp4", ""), 0},
		"without time stamps":            {timed(t, "a.avi", "-c:v mpeg4 -q:v 2 -c:a mp2"), 0},
		"without an index":               {stream, 0},
		"with a clock that starts again": {joinFiles(t, "joined.ts", stream, stream), 10.1},
	} {
		t.Run(name, func(t *testing.T) {
			r := read(t, cut(t, c.path, c.offset+5.5, c.offset+8.5))
			assert.InDelta(t, 3, r.Duration, 0.15)
			assert.InDelta(t, 1.5, r.beepAt(0), 0.2)
			require.Len(t, r.frames, 3)
			for _, frame := range r.frames {
				assert.InDelta(t, 5.5+frame.Time, shows(frame), 0.25)
			}
		})
	}
}

func TestACutFillsInWhatATrackLacks(t *testing.T) {
	path := timed(t, "a.mkv", "-vf select='lt(t,1)+between(t,5,6)' -fps_mode vfr -af atrim=start=4")
	held := read(t, cut(t, path, 3, 8))
	assert.InDelta(t, 1, shows(held.frames[0]), 0.25)
	assert.InDelta(t, 4, held.beepAt(0), 0.2)
	assert.InDelta(t, 6, shows(read(t, cut(t, path, 8, 9)).frames[0]), 0.25, "the picture has ended")

	sound := read(t, cut(t, file(t, "a.flac", beep), 6, 9))
	assert.Empty(t, sound.frames)
	assert.InDelta(t, 1, sound.beepAt(0), 0.1)
}

func TestACutGoesOnWhereTheFormatChanges(t *testing.T) {
	sources := clock + " " + beep + " " + h264 + " -c:a aac -bf 0 "
	path := joinFiles(t, "broadcast.ts", file(t, "a.ts", sources+"-t 5"), file(t, "b.ts", sources+"-ss 5 -s 128x72 -ac 2 -output_ts_offset 5.1"))
	r := read(t, cut(t, path, 3, 9))
	assert.InDelta(t, 6, r.Duration, 0.15)
	assert.InDelta(t, 4, r.beepAt(0), 0.25)
	for _, frame := range r.frames {
		assert.InDelta(t, 3+frame.Time, shows(frame), 0.25)
	}
}

func TestACutLooksLikeTheOriginal(t *testing.T) {
	turned := contents(t, file(t, "a.mp4", card+" "+h264+" -vf transpose=cclock,scale=64:64,setsar=1/2 -metadata location=+48.8+002.3/"))
	header := turned[bytes.LastIndex(turned, []byte("tkhd"))+44:]
	for at, factor := range map[int]int32{0: 0, 4: 1, 12: -1, 16: 0} {
		binary.BigEndian.PutUint32(header[at:], uint32(factor<<16))
	}
	odd := filepath.Join(t.TempDir(), `it's a:b,[c];\d`)
	require.NoError(t, os.Mkdir(odd, 0o700))
	for name, path := range map[string]string{
		"turned": mediatest.File(t, "turned.mp4", turned),
		"bt709":  file(t, "a.mp4", card+" "+h264+" -vf scale=out_color_matrix=bt709 -colorspace bt709"),
		"hdr":    file(t, "a.mp4", card+" -c:v libx264 -vf format=yuv420p10le,geq=lum=425:cb=404:cr=606,setparams=colorspace=bt2020nc:color_trc=arib-std-b67"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", odd)
			clip := cut(t, path, 0, 1)
			assert.NotContains(t, string(contents(t, clip)), "loci", "where it was shot")
			want, got := read(t, path).frames[0].Image, read(t, clip).frames[0].Image
			for _, at := range []image.Point{{1, 1}, {3, 1}, {1, 3}} {
				colour := func(img *image.YCbCr) []uint8 {
					c := img.YCbCrAt(img.Rect.Dx()*at.X/4, img.Rect.Dy()*at.Y/4)
					return []uint8{c.Y, c.Cb, c.Cr}
				}
				assert.InDeltaSlice(t, colour(want), colour(got), 5, "at %v", at)
			}
			assert.Equal(t, 2*got.Rect.Dy(), got.Rect.Dx())
			left, _ := filepath.Glob(filepath.Join(filepath.Dir(odd), "*", "recap-scratch-*"))
			assert.Empty(t, left)
		})
	}
}

func TestACutEndsWhenItsReaderLeaves(t *testing.T) {
	f, err := media.Probe(t.Context(), file(t, "a.wav", beep))
	require.NoError(t, err)
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, f.Cut(t.Context(), recap.Span{End: 1e9}, writer), io.ErrClosedPipe)
}

func TestContentTypeIsNeverOneThatRuns(t *testing.T) {
	for start, want := range map[string]string{
		"\x00\x00\x00\x14ftypqt  ":    "video/mp4",
		"\x1a\x45\xdf\xa3":            "video/webm",
		"ID3<script>":                 "audio/mpeg",
		"<html><script>":              "application/octet-stream",
		`<?xml version="1.0"?><svg/>`: "application/octet-stream",
		"%PDF-":                       "application/octet-stream",
		"":                            "application/octet-stream",
	} {
		assert.Equal(t, want, media.ContentType(strings.NewReader(start)), start)
	}
}
