package hcap

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
)

func TestSetPutsEachClipUnderItsSegment(t *testing.T) {
	caption := func(level recap.Level, start, end float64, text string) recap.Caption {
		return recap.Caption{Level: level, Span: recap.Span{Start: start, End: end}, Text: text}
	}
	var set Set
	set.Add("u", []recap.Caption{caption(recap.Clip, 0, 4, "alone")})
	set.Add("v", []recap.Caption{
		caption(recap.Summary, 0, 182, "all"), caption(recap.Segment, 0, 180, "first"), caption(recap.Clip, 176, 180, "a"),
		caption(recap.Segment, 180, 182, "second"), caption(recap.Clip, 180, 182, "b"),
	})
	dir := t.TempDir()
	require.NoError(t, set.Write(dir))
	const a, b = `["v", 176, 180, "a"]`, `["v", 180, 182, "b"]`
	for name, want := range map[string]string{
		"clips_train.json": `[["u", 0, 4, "alone"], ` + a + `, ` + b + `]`,
		"segments_train.json": `[
			{"vid": "v", "sid": "v_0", "start_sec": 0, "end_sec": 180, "segment_description": "first", "captions_gt": [` + a + `], "captions_pred": [` + a + `]},
			{"vid": "v", "sid": "v_1", "start_sec": 180, "end_sec": 182, "segment_description": "second", "captions_gt": [` + b + `], "captions_pred": [` + b + `]}]`,
		"videos_train.json": `[{"vid": "v", "sids": ["v_0", "v_1"], "start_sec": 0, "end_sec": 182, "video_summary": "all",
			"segment_descriptions": ["first", "second"], "segment_descriptions_pred": ["first", "second"]}]`,
	} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(text))
	}
}

func TestVideoPath(t *testing.T) {
	for name, want := range map[string]string{"My Trip.MOV": "set/videos/v.mov", "upload": "set/videos/v.mp4", "v1.2 final": "set/videos/v.mp4"} {
		path, err := VideoPath("set", recap.Video{ID: "v", Name: name})
		require.NoError(t, err)
		assert.Equal(t, want, path)
	}
	_, err := VideoPath("set", recap.Video{ID: "../v"})
	assert.Error(t, err)
}
