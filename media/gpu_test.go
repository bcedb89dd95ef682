package media_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/media"
)

func TestFrames_GoOnWithoutTheGPU(t *testing.T) {
	path := file(t, "hd.mp4", "-f lavfi -i color=s=64x36:r=2:d=8,geq=lum=26+20*T:cb=128:cr=128,scale=1280:720 "+h264)
	want := readWith(t, path, media.Sampling{MaxSide: 64})
	ffmpeg, err := exec.LookPath("ffmpeg")
	require.NoError(t, err)
	// Each script stands for ffmpeg when it is asked to use a GPU, and "$@" has the other arguments.
	for name, script := range map[string]string{
		"which works":          `exec "$ffmpeg" "$@"`,
		"which cannot be had":  `exec "$ffmpeg" -hwaccel cuda -hwaccel_device 99 "$@"`,
		"which stops half way": `"$ffmpeg" -t 4 "$@"; exit 1`,
		"which misses the end": `"$ffmpeg" -t 6.5 "$@"; exit 1`,
		"whose driver crashes": `kill -SEGV $$`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			wrapper := fmt.Sprintf(`#!/bin/bash
ffmpeg=%q; echo "$*" >>"$0.log"; all=("$@")
for i in "${!all[@]}"; do
	if [ "${all[i]}" = -hwaccel ]; then set -- "${all[@]:0:i}" "${all[@]:i+2}"; %s; fi
done
exec "$ffmpeg" "$@"`, ffmpeg, script)
			require.NoError(t, os.WriteFile(filepath.Join(dir, "ffmpeg"), []byte(wrapper), 0o700))
			t.Setenv("PATH", dir+":"+os.Getenv("PATH"))

			assert.Equal(t, want, readWith(t, path, media.Sampling{MaxSide: 64, GPU: true}))
			runs := string(contents(t, filepath.Join(dir, "ffmpeg.log")))
			assert.Equal(t, 1, strings.Count(runs, "-hwaccel cuda"))
			assert.Equal(t, name == "which works", strings.Count(runs, "rawvideo") == 1)
		})
	}
}
