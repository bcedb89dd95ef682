package onnx_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/models/onnx"
)

func TestTrial_PassesInHalfPrecisionOnTheCPU(t *testing.T) {
	runtime := &onnx.Runtime{Library: os.Getenv("RECAP_ONNXRUNTIME"), Precision: onnx.Float16, Scheduler: onnx.NewScheduler(1)}
	assert.NoError(t, runtime.Trial(t.Context()))
	require.NoError(t, runtime.Close())
}
