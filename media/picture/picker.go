// Package picture decides which frames of a video to keep, for search and for captions, and stores them as JPEG.
// The same frames always give the same choice, and no more than three clips are in memory at once.
package picture

import (
	"math"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/media"
)

// Clip is what is kept of one clip. Without Kept it looks like the clip before, unless it is Missing.
type Clip struct {
	Index   int
	Kept    []Kept // in order of time; if there are any, at least one is ForCaption
	Missing bool   // the video has no picture here
}

// Kept is a frame worth keeping.
type Kept struct {
	Time       float64 // inside the clip
	From       float64 // the start of the range that it stands for, which lasts until the next one's
	JPEG       []byte  // at most 512 pixels on the longer side; that of an earlier frame, if a scene has returned unchanged
	ForCaption bool    // the others only serve search
}

// Paper is the quality that Video ReCap's own network needs: four frames of every clip, each from the middle of a quarter.
const Paper recap.Quality = "paper"

// Picker turns frames into clips, divided as by recap.ClipSpan.
type Picker struct {
	quality   recap.Quality
	everyClip bool
	emit      func(Clip) error

	next    int     // the first clip not yet emitted
	pending []*look // the frames of that clip and later ones
	last    *look   // the last frame of earlier clips
	kept    *look   // the last frame kept; nil after a missing clip
	motion  motion
	album   album
	scenery scenery
}

// NewPicker makes a Picker that calls emit for every clip, in order. With everyClip, an unchanged clip also
// keeps a frame.
func NewPicker(quality recap.Quality, everyClip bool, emit func(Clip) error) *Picker {
	return &Picker{quality: quality, everyClip: everyClip, emit: emit, album: newAlbum(quality)}
}

// Sampling says which frames to Add. They are large enough to read on-screen text from.
func (p *Picker) Sampling() media.Sampling {
	s := media.Sampling{Interval: 1, Exact: p.quality == recap.Thorough, MaxSide: 1280}
	switch p.quality {
	case recap.Fast:
		s.Interval = 2
	case Paper:
		s.Interval, s.Exact = recap.ClipSeconds/(2.0*paperPerClip), true
	}
	return s
}

// Add takes the next frame. A clip is emitted once the one after it is complete.
func (p *Picker) Add(frame media.Frame) error {
	for frame.Time >= float64(p.next+2)*recap.ClipSeconds {
		if err := p.close(recap.ClipSpan(p.next, frame.Time)); err != nil {
			return err
		}
	}
	// Of frames in quick succession only the last counts, which bounds memory.
	slot := func(time float64) float64 { return math.Floor(time * 4) }
	if n := len(p.pending); n > 0 && slot(p.pending[n-1].time) == slot(frame.Time) {
		p.pending = p.pending[:n-1]
	}
	p.pending = append(p.pending, newLook(frame))
	return nil
}

// Close emits the remaining clips of a video that lasts until end.
func (p *Picker) Close(end float64) error {
	if n := len(p.pending); n > 0 {
		end = max(end, math.Nextafter(p.pending[n-1].time, math.Inf(1)))
	}
	for p.next < recap.ClipCount(end) {
		if err := p.close(recap.ClipSpan(p.next, end)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Picker) close(span recap.Span) error {
	looks := p.take(span)
	clip := Clip{Index: p.next, Missing: len(looks) == 0}
	p.next++
	if clip.Missing {
		p.kept, p.scenery = nil, scenery{}
		return p.emit(clip)
	}
	p.album.turnPage()
	choices := p.choose(span, looks)
	if len(choices) == 0 {
		p.scenery.stood()
	}
	for _, c := range choices {
		jpeg, err := p.scenery.encode(c, &p.album)
		if err != nil {
			return err
		}
		clip.Kept = append(clip.Kept, Kept{Time: c.time, From: c.from, JPEG: jpeg, ForCaption: c.forCaption})
		p.kept = c.look
	}
	for _, l := range looks {
		p.motion.add(l)
	}
	return p.emit(clip)
}

// take removes a clip's frames from pending. A clip that falls between two samples gets the earlier one.
func (p *Picker) take(span recap.Span) []*look {
	n := slices.IndexFunc(p.pending, func(l *look) bool { return l.time >= span.End })
	if n < 0 {
		n = len(p.pending)
	}
	looks := slices.Clone(p.pending[:n])
	p.pending = slices.Delete(p.pending, 0, n)
	if n > 0 {
		p.last = looks[n-1]
	} else if p.last != nil && span.End-p.last.time <= p.Sampling().Reach() {
		held := *p.last
		held.time = span.Start
		looks = []*look{&held}
	}
	return looks
}
