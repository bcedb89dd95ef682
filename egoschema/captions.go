package egoschema

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/internal/datafile"
)

const (
	egoFrameRate = 30         // HCQA counts in Ego4D's frames
	maxSeconds   = 100 * 3600 // beyond it, times are surely in another unit
	layoutFix    = "docs/evaluation.md lists the layouts of captions"
)

// Captions holds each video's captions, in time order.
type Captions map[string][]recap.Caption

// ReadCaptions reads a JSON object of videos, or a folder or ZIP archive with a file for each. Captions that come
// without times share seconds equally or, if that is 0, take a second each.
func ReadCaptions(name string, seconds float64) (Captions, error) {
	r := captionReader{Captions{}, seconds}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		err = datafile.CannotRead(name, err)
	case info.IsDir():
		err = r.folder(name, os.DirFS(name))
	case strings.EqualFold(filepath.Ext(name), ".zip"):
		err = r.archive(name)
	default:
		err = r.file(name)
	}
	if err == nil && len(r.captions) == 0 {
		err = datafile.Bad(name, "it has no captions").Fix(layoutFix)
	}
	return r.captions, err
}

type captionReader struct {
	captions Captions
	seconds  float64
}

func (r captionReader) file(name string) error {
	root, err := datafile.ReadJSON(name)
	if err != nil {
		return err
	}
	if !root.IsObject() || root.Get("clips").Exists() || root.Get("0").Type == gjson.String {
		return r.add(name, videoOf(name), root)
	}
	for video, value := range root.ForEach {
		if err := r.add(name, video.Str, value); err != nil {
			return err
		}
	}
	return nil
}

func (r captionReader) archive(name string) error {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return datafile.CannotRead(name, err)
	}
	defer archive.Close()
	return r.folder(name, archive)
}

func (r captionReader) folder(root string, folder fs.FS) error {
	room := int64(datafile.Limit)
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		full, extension := filepath.Join(root, name), strings.ToLower(path.Ext(name))
		if err != nil {
			return datafile.CannotRead(full, err)
		}
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || extension != ".json" && extension != ".jsonl" {
			return nil
		}
		file, err := folder.Open(name)
		if err != nil {
			return datafile.CannotRead(full, err)
		}
		text, err := datafile.ReadText(full, file, room)
		if err != nil {
			return err
		}
		room -= int64(len(text))
		value, err := datafile.ParseJSON(full, text)
		if err != nil {
			return err
		}
		return r.add(full, videoOf(name), value)
	})
}

// videoOf gives the id of the video that a file is named after.
func videoOf(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), "_cap")
}

func (r captionReader) add(file, video string, value gjson.Result) error {
	if _, twice := r.captions[video]; twice {
		return datafile.Bad(file, "video %.60q has captions twice", video)
	}
	captions, err := r.parse(value)
	if err != nil {
		return datafile.Bad(file, "in video %.60q, %v", video, err).Fix(layoutFix)
	}
	captions = slices.DeleteFunc(captions, func(c recap.Caption) bool { return c.Text == "" })
	slices.SortStableFunc(captions, byStart)
	r.captions[video] = captions
	return nil
}

// parse reads one video's captions.
func (r captionReader) parse(value gjson.Result) ([]recap.Caption, error) {
	switch {
	case value.Get("text").Exists(): // JSON Lines of one line
		return r.list(gjson.Parse("["+value.Raw+"]"), recap.Clip)
	case !value.Get("clips").Exists():
		return r.list(value, recap.Clip)
	}
	captions, err := r.list(value.Get("clips"), recap.Clip)
	if segments := value.Get("segments"); err == nil && segments.Type != gjson.Null {
		var more []recap.Caption
		more, err = r.list(segments, recap.Segment)
		captions = append(captions, more...)
	}
	summary := recap.Caption{Level: recap.Summary, Span: recap.Span{End: duration(captions)}, Text: clean(value.Get("summary").Str)}
	return append(captions, summary), err
}

// list reads an array of captions, or an object of them by second.
func (r captionReader) list(rows gjson.Result, level recap.Level) ([]recap.Caption, error) {
	if !rows.IsArray() && !rows.IsObject() {
		return nil, errors.New("the captions are not a list")
	}
	step := 1.0
	if rows.IsArray() && r.seconds > 0 {
		step = r.seconds / max(1, rows.Get("#").Num)
	}
	var captions []recap.Caption
	for key, row := range rows.ForEach {
		start := number(key) * step
		caption, ok := parseCaption(row, recap.Caption{Level: level, Span: recap.Span{Start: start, End: start + step}})
		if !ok {
			return nil, fmt.Errorf("caption %.20s is not text with a start and an end: %.80s", key.String(), row.Raw)
		}
		captions = append(captions, caption)
	}
	return captions, nil
}

// parseCaption fills in c, which holds what the caption's place implies.
func parseCaption(row gjson.Result, c recap.Caption) (recap.Caption, bool) {
	text := row
	switch {
	case row.IsArray(): // Video ReCap's [video, start, end, text]
		c.Start, c.End, text = number(row.Get("1")), number(row.Get("2")), row.Get("3")
	case row.Get("Caption").Exists():
		c.Start, c.End, text = number(row.Get("Start Frame"))/egoFrameRate, number(row.Get("End Frame"))/egoFrameRate, row.Get("Caption")
	case row.IsObject():
		c.Start, c.End, text = number(row.Get("start")), number(row.Get("end")), row.Get("text")
		c.Level = cmp.Or(recap.Level(row.Get("level").Str), c.Level)
	}
	c.Text = clean(text.Str)
	return c, text.Type == gjson.String && c.Start >= 0 && c.End >= c.Start && c.End <= maxSeconds && slices.Contains(catalog.Levels(), c.Level)
}

// number is negative unless value is a number, or a time in quotes.
func number(value gjson.Result) float64 {
	if value.Type == gjson.Number {
		return value.Num
	}
	if seconds, err := recap.ParseClock(value.Str); err == nil {
		return seconds
	}
	return -1
}

func duration(captions []recap.Caption) (seconds float64) {
	for _, caption := range captions {
		seconds = max(seconds, caption.End)
	}
	return seconds
}
