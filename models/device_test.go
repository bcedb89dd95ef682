package models_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/models"
	"github.com/recap/recap/models/modelstest"
	"github.com/recap/recap/models/onnx"
)

func TestDevice_IsTheCPUWithoutLoadingAnything(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "libonnxruntime.so")
	for reason, config := range map[string]models.Config{
		"not a build for CUDA": {Device: models.Auto},
		"asked for":            {Device: models.CPU},
		"only it runs int8":    {Precision: onnx.Int8},
	} {
		config.Runtime = absent
		set := modelstest.Open(t, config)
		device, err := set.Device()
		require.NoError(t, err)
		assert.Regexp(t, "^cpu, .*"+reason, device)
		assert.Equal(t, "int8", set.Precision())
		assert.Equal(t, models.DefaultCaptioner, device.Captioner())
	}
}

func TestDevice_ThatWasAskedForIsNeverSwapped(t *testing.T) {
	config := modelstest.Config()
	config.Device = models.CUDA
	set := modelstest.Open(t, config)
	if device, _ := set.Device(); device.IsGPU() {
		t.Skip("the tests are running on a GPU")
	}
	assert.ErrorContains(t, set.Check(), "the GPU cannot be used")
	_, err := set.EmbedTexts(t.Context(), modelstest.Resolve(t, set, models.DefaultTextModel), []string{"a word"})
	assert.ErrorContains(t, err, "the GPU cannot be used")

	config.Precision = onnx.Int8
	assert.ErrorContains(t, config.Check(), "fp16 only")
}

func TestDevice_TakesTheLargerCaptionerFromEightGigabytes(t *testing.T) {
	assert.Equal(t, models.DefaultCaptioner, models.Device{GPU: onnx.GPU{Memory: 6 << 30}}.Captioner())
	assert.Equal(t, models.LargerCaptioner, models.Device{GPU: onnx.GPU{Memory: 7800 << 20}}.Captioner())
}
