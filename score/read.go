package score

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
)

const (
	maxText   = 10_000 // bytes; comparing two texts costs the product of their lengths
	layoutFix = "docs/evaluation.md lists the layouts"
)

// key tells captions apart.
type key struct {
	level recap.Level
	id    string
}

// entry is a prediction, or the references of one sample.
type entry struct {
	key
	texts []string
}

// reader collects the entries of predictions, or of references.
type reader struct {
	predictions bool
	entries     []entry
	ids         map[string]bool // of the objects read, in which none may come twice
}

func read(paths []string, predictions bool) ([]entry, error) {
	r := reader{predictions: predictions, ids: map[string]bool{}}
	for _, path := range paths {
		load := datafile.ReadJSON
		if slices.Contains([]string{".pkl", ".pickle"}, strings.ToLower(filepath.Ext(path))) {
			load = readPickle
		}
		root, err := load(path)
		if err != nil {
			return nil, err
		}
		before := len(r.entries)
		if err := r.file(root); err != nil {
			return nil, datafile.Bad(path, "%v", err).Fix(layoutFix)
		}
		if len(r.entries) == before {
			return nil, datafile.Bad(path, "it has no captions").Fix(layoutFix)
		}
	}
	return r.entries, nil
}

func (r *reader) file(root gjson.Result) error {
	if root.IsArray() {
		return r.rows(root)
	}
	if !root.IsObject() {
		return nil
	}
	for id, value := range root.ForEach {
		if r.ids[id.Str] {
			return fmt.Errorf("id %.60q comes twice", id.Str)
		}
		r.ids[id.Str] = true
		var err error
		if value.IsArray() && value.Get("0").IsArray() { // all_captions.json
			err = r.rows(value)
		} else {
			err = r.add(key{id: id.Str}, value.Array()...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rows reads the paper's lists. Its outputs are its annotations with the prediction added.
func (r *reader) rows(rows gjson.Result) error {
	for i, row := range rows.ForEach {
		level, fields := recap.Clip, []string{"0", "1", "2", "3", "4"}
		switch {
		case row.Get("video_summary").Exists():
			level, fields = recap.Summary, []string{"vid", "start_sec", "end_sec", "video_summary", "generated_text"}
		case row.IsObject():
			level, fields = recap.Segment, []string{"vid", "start_sec", "end_sec", "segment_description", "generated_text"}
		}
		video, start, end, text := row.Get(fields[0]), row.Get(fields[1]), row.Get(fields[2]), row.Get(fields[3])
		if generated := row.Get(fields[4]); r.predictions && generated.Exists() {
			text = generated
		}
		timed := start.Type == gjson.Number && end.Type == gjson.Number
		if !video.Exists() || !text.Exists() || !timed && level != recap.Summary {
			return fmt.Errorf("row %d needs a video, a start and an end that are numbers, and a text: %.80s", i.Int()+1, row.Raw)
		}
		id := video.String()
		if timed {
			id = fmt.Sprintf("%s %.3f-%.3f", id, start.Num, end.Num)
		}
		if err := r.add(key{level, id}, text); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) add(k key, values ...gjson.Result) error {
	if len(values) == 0 {
		return fmt.Errorf("%.80q has no text", k.id)
	}
	if r.predictions && len(values) > 1 {
		return fmt.Errorf("%.80q has %d predictions, not one", k.id, len(values))
	}
	texts := make([]string, len(values))
	for i, value := range values {
		if value.Type != gjson.String {
			return fmt.Errorf("%.80q has %.40s in place of a text", k.id, value.Raw)
		}
		if texts[i] = value.Str; len(value.Str) > maxText {
			return fmt.Errorf("%.80q has a text past the limit of %d bytes", k.id, maxText)
		}
	}
	r.entries = append(r.entries, entry{k, texts})
	return nil
}
