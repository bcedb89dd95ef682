package media

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/scratch"
)

// cutSide is the longer side of a cut's picture, at most.
const cutSide = 1280

// Cut writes a range, as it is encoded, as fragmented MP4 with H.264 and AAC. The range's start is its time 0. The
// picture is upright and SDR, and none of the file's metadata is passed on.
func (f File) Cut(ctx context.Context, span recap.Span, w io.Writer) error {
	input, start, err := f.seek(ctx, span.Start)
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"-nostdin", "-max_error_rate", "1", "-filter_threads", "1"}, input, f.input())
	if f.picture != nil {
		view := f.uprightView()
		colour, release, err := view.toSDR()
		if err != nil {
			return err
		}
		defer release()
		args = append(args, f.cutPicture(view, colour, start, span.End)...)
	}
	if f.sound != nil {
		args = append(args, f.cutSound(start)...)
	}
	args = append(args, "-t", decimal(span.Length()), "-map_metadata", "-1", "-map_chapters", "-1", "-flush_packets", "1",
		"-movflags", "empty_moov+delay_moov+default_base_moof", "-frag_duration", "1000000", "-f", "mp4", "pipe:1")
	_, err = child{"ffmpeg", args, patience}.run(ctx, func(out, _ io.Reader) error {
		_, err := io.Copy(w, out)
		return err
	})
	if failure, ok := errors.AsType[*exitError](err); ok {
		return recap.Errorf(recap.Unreadable, "the range %s cannot be decoded", span).Fix("play the original instead").Wrap(failure)
	}
	return err
}

// seek returns the input options that begin decoding at or before a time, and the time stamp that it then has.
func (f File) seek(ctx context.Context, time float64) (options []string, stamp float64, _ error) {
	early := time
	if f.format == "mpegts" || f.format == "mpeg" {
		packets, err := f.survey(ctx)
		if err != nil {
			return nil, 0, err
		}
		if len(packets.picture.runs) > 1 || len(packets.sound.runs) > 1 {
			// A clock that jumps cannot be sought by. Reading from the start, ffmpeg joins the runs as the survey does.
			return []string{"-dts_delta_threshold", strconv.Itoa(leap)}, time, nil
		}
		early -= packets.picture.keyStep // without an index, a seek need not land on a key frame
	}
	options = []string{"-copyts"}
	if early--; early > 0 { // a second lets the sound's decoder settle
		options = append(options, "-seek_timestamp", "1", "-noaccurate_seek", "-ss", decimal(f.zero+early))
	}
	return options, f.zero + time, nil
}

// uprightView is the view of frames that ffmpeg has turned itself. Were they turned by the view, it would copy the
// display matrix to its output, and players would turn them again.
func (f File) uprightView() view {
	turned := *f.picture
	if a, b, _, _ := turned.orientation(); math.Abs(b) > math.Abs(a) {
		across, down, _ := strings.Cut(turned.PixelShape, ":")
		turned.Width, turned.Height, turned.PixelShape = turned.Height, turned.Width, down+":"+across
	}
	turned.SideData, f.picture = nil, &turned
	return f.newView(cutSide)
}

// cutPicture gives a steady rate, holding the nearest picture where the track has none. The track may end up to
// longest seconds before the cut does.
func (f File) cutPicture(v view, colour string, start, longest float64) []string {
	matrix := "smpte170m"
	if v.bt709 || v.hdr != nil {
		matrix = "bt709"
	}
	filters := []string{
		"setpts=PTS-(" + decimal(start) + ")/TB", v.filters, "tpad=stop_mode=clone:stop_duration=" + decimal(longest),
		"fps='if(between(source_fps,5,60),source_fps,30)':start_time=0", colour, "format=yuv420p", "setsar=1",
	}
	return []string{
		"-map", "0:" + strconv.Itoa(f.picture.Index), "-vf", strings.Join(filters, ","),
		"-c:v", "libx264", "-preset", "superfast", "-bf", "0", "-g", "60", "-threads", "2",
		"-color_range", "tv", "-colorspace", matrix, "-color_primaries", "bt709", "-color_trc", "bt709",
	}
}

// cutSound gives stereo, with silence where the track has none.
func (f File) cutSound(start float64) []string {
	filters := "asetpts=PTS-(" + decimal(start) + ")/TB,atrim=start=0,aresample=48000:async=1:first_pts=0,apad"
	if f.sound.Channels > 8 { // ffmpeg knows no way to mix so many
		filters = "pan=stereo|c0=c0|c1=c1," + filters
	}
	return []string{"-map", "0:" + strconv.Itoa(f.sound.Index), "-af", filters, "-ac", "2", "-c:a", "aac", "-aac_coder", "fast"}
}

// toSDR returns the filters that bring the view's frames to limited-range SDR. They work until release is called.
func (v view) toSDR() (filters string, release func(), _ error) {
	if v.hdr == nil {
		return "scale=in_range=pc:out_range=tv", func() {}, nil
	}
	dir, release, err := scratch.Dir()
	if err != nil {
		return "", nil, err
	}
	table := filepath.Join(dir, "tones.cube")
	if err := os.WriteFile(table, v.hdr.cube(), 0o600); err != nil {
		release()
		return "", nil, err
	}
	return "scale=in_color_matrix=bt2020:in_range=tv,format=gbrp10le,lut3d=" + filterValue(table) +
		",scale=out_color_matrix=bt709:out_range=tv", release, nil
}

// cube writes the tone map as a table for ffmpeg's lut3d, so that a cut looks like the video's stills.
func (t *toneMap) cube() []byte {
	const size = 33
	signal := func(step int) int32 { return int32(step % size * 1023 / (size - 1)) }
	table := fmt.Appendf(nil, "LUT_3D_SIZE %d\n", size)
	for i := range size * size * size {
		r, g, b := t.pixel(signal(i), signal(i/size), signal(i/size/size))
		table = fmt.Appendf(table, "%.3f %.3f %.3f\n", float64(r)/255, float64(g)/255, float64(b)/255)
	}
	return table
}

// filterValue quotes text twice: as the value of a filter's option, and as part of a filter graph.
func filterValue(text string) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	return quote(quote(text))
}

func decimal(seconds float64) string { return strconv.FormatFloat(seconds, 'f', 6, 64) }
