package ingest_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/ingest"
	"github.com/recap/recap/media/mediatest"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/modelstest"
	"github.com/recap/recap/models/videorecap"
	"github.com/recap/recap/models/videorecap/videorecaptest"
)

// withNetwork runs model folders, and fakes the other models.
type withNetwork struct {
	*fake
	set *models.Set
}

func (w withNetwork) Resolve(ctx context.Context, name string) (hub.Ref, error) {
	if filepath.IsAbs(name) {
		return w.set.Resolve(ctx, name)
	}
	return w.fake.Resolve(ctx, name)
}

func (w withNetwork) VideoReCap(ctx context.Context, ref hub.Ref) (*videorecap.Model, error) {
	return w.set.VideoReCap(ctx, ref)
}

// networkRig returns a rig, and the settings that choose a tiny network without some levels.
func networkRig(t *testing.T, without ...recap.Level) (*rig, recap.Settings) {
	r, running, config := newRig(t), modelstest.Config(), videorecaptest.Tiny()
	running.Hub.Dir = t.TempDir()
	r.close()
	r.models = withNetwork{r.fake, models.New(running)}
	r.open()
	for _, level := range without {
		delete(config.Levels, level)
	}
	return r, recap.Settings{Captioner: recap.Endpoint{Model: videorecaptest.Folder(t, config, videorecaptest.Shapes(config, 4))}}
}

func (r *rig) blobsEnding(suffix string) []string {
	return slices.DeleteFunc(r.blobs(), func(name string) bool { return !strings.HasSuffix(name, suffix) })
}

func (r *rig) removeBlobs(names []string) {
	for _, name := range names {
		require.NoError(r.t, os.Remove(filepath.Join(r.dir, "blobs", name)))
	}
}

func TestTheNetworkEncodesEachClipOnce(t *testing.T) {
	r, settings := networkRig(t)
	path := mediatest.FFmpeg(t, "moving.mkv", "-f", "lavfi", "-i", "testsrc=s=64x48:r=4:d=188", "-c:v", "mpeg4")
	id := r.add(path, settings).ID
	assert.NotContains(t, r.work(), "clip")
	stills, err := r.catalog.Stills(t.Context(), id, recap.Span{End: 4})
	require.NoError(t, err)
	require.Len(t, stills, 4)
	for i, still := range stills {
		assert.InDelta(t, float64(i)+0.5, still.Time, 0.01)
	}
	written := r.captions(id, recap.Segment, recap.Summary)
	require.Len(t, written, 3)
	require.Len(t, r.blobsEnding(".cls"), 47)

	r.removeBlobs(r.blobsEnding(".cls")[:5])
	r.redo(id, catalog.Segment)
	assert.Equal(t, written, r.captions(id, recap.Segment, recap.Summary), "lost rows are made again")

	r.removeBlobs(r.blobsEnding(".jpg")) // so that the encoder cannot run
	r.close()
	r.open()
	require.NoError(t, r.Start(t.Context()))
	r.redo(id, catalog.Segment)
	assert.Equal(t, written, r.captions(id, recap.Segment, recap.Summary))
}

func TestANetworkOfClipsAloneAndBack(t *testing.T) {
	r, settings := networkRig(t, recap.Segment, recap.Summary)
	path := colours(t, "12")
	id := r.add(path, recap.Settings{}).ID
	usual := r.captions(id)

	r.add(path, settings)
	require.Len(t, r.captions(id, recap.Clip), 3)
	assert.Regexp(t, "^(At the start|From start to end), ", r.captions(id, recap.Summary)[0].Text)

	r.add(path, recap.Settings{Captioner: recap.Endpoint{Model: models.DefaultCaptioner}})
	assert.Equal(t, usual, r.captions(id))
	r.requireTidy(0)
}

func TestANetworkWithoutClipsIsRefusedAtOnce(t *testing.T) {
	r, settings := networkRig(t, recap.Clip)
	_, err := r.Add(t.Context(), plain(t), ingest.Request{Settings: settings})
	assert.ErrorContains(t, err, "no clip level")
}

func TestTheNetworkFollowsAStream(t *testing.T) {
	t.Parallel()
	r, settings := networkRig(t)
	camera := mediatest.NewCamera(t)
	camera.Play("door", broadcast(t, mediatest.Scene{Color: "red"}))
	id := r.follow(camera.URL("door"), settings)
	r.awaitCaption(id, recap.Clip, 5)
	r.stop(id)
	assert.NotEmpty(t, r.blobsEnding(".cls"))
	assert.Len(t, r.captions(id, recap.Segment, recap.Summary), 2)
	assert.NotContains(t, r.work(), "summary")
}
