// Package hcap writes captions in the layout of Ego4D-HCap, the data set on which Video ReCap is trained.
package hcap

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
)

// Clip is a row of vid, start, end and caption.
type Clip [4]any

type span struct {
	Video string  `json:"vid"`
	Start float64 `json:"start_sec"`
	End   float64 `json:"end_sec"`
}

// Segment is a description with the clips below it. A library has one caption of each, which serves as both kinds.
type Segment struct {
	span
	ID          string `json:"sid"`
	Predicted   []Clip `json:"captions_pred"`
	Truth       []Clip `json:"captions_gt"`
	Description string `json:"segment_description"`
}

// Summary is a video's summary with the segments below it.
type Summary struct {
	span
	Segments  []string `json:"sids"`
	Predicted []string `json:"segment_descriptions_pred"`
	Truth     []string `json:"segment_descriptions"`
	Text      string   `json:"video_summary"`
}

// Set is the annotations of some videos.
type Set struct {
	Clips     []Clip
	Segments  []Segment
	Summaries []Summary
}

// Add adds a video's captions, which are in time order.
func (s *Set) Add(video string, captions []recap.Caption) {
	levels := map[recap.Level][]recap.Caption{}
	for _, caption := range captions {
		levels[caption.Level] = append(levels[caption.Level], caption)
	}
	clips, segments, first := levels[recap.Clip], levels[recap.Segment], len(s.Clips)
	for _, clip := range clips {
		s.Clips = append(s.Clips, Clip{video, clip.Start, clip.End, clip.Text})
	}
	ids, next := []string{}, 0
	for i, segment := range segments {
		below := []Clip{}
		for ; next < len(clips) && clips[next].Start < segment.End; next++ {
			if clips[next].Start >= segment.Start {
				below = append(below, s.Clips[first+next])
			}
		}
		ids = append(ids, fmt.Sprintf("%s_%d", video, i))
		s.Segments = append(s.Segments, Segment{span{video, segment.Start, segment.End}, ids[i], below, below, segment.Text})
	}
	for _, summary := range levels[recap.Summary] {
		texts := recap.Texts(segments)
		s.Summaries = append(s.Summaries, Summary{span{video, summary.Start, summary.End}, ids, texts, texts, summary.Text})
	}
}

// Write writes the three annotation files.
func (s *Set) Write(dir string) error {
	return cmp.Or(write(dir, "clips", s.Clips), write(dir, "segments", s.Segments), write(dir, "videos", s.Summaries))
}

func write[T any](dir, level string, rows []T) error {
	if rows == nil {
		rows = []T{}
	}
	return datafile.WriteJSON(filepath.Join(dir, level+"_train.json"), rows)
}

var (
	plainID        = regexp.MustCompile(`^[\w-]+$`)
	plainExtension = regexp.MustCompile(`\.[a-z0-9]{1,5}$`)
)

// VideoPath is where a video's file belongs. Decoders go by content, so one without an extension is called MP4.
func VideoPath(dir string, video recap.Video) (string, error) {
	if !plainID.MatchString(video.ID) { // it may come from a server
		return "", recap.Errorf(recap.Invalid, "the id %.60q cannot name a file", video.ID)
	}
	return filepath.Join(dir, "videos", video.ID+cmp.Or(plainExtension.FindString(strings.ToLower(video.Name)), ".mp4")), nil
}
