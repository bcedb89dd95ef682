package pickle_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/nlpodyssey/gopickle/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/internal/pickle"
)

// protocols is one value as Python's pickle.dumps writes it under protocols 0 to 5.
func protocols() []string {
	return []string{
		"(dp0\x0aVv\x0ap1\x0a(lp2\x0a(Va.b\x0ap3\x0aI300\x0aI70000\x0aL1099511627776L\x0aF1.5\x0aNI01\x0atp4\x0aas.",
		"}q\x00X\x01\x00\x00\x00vq\x01]q\x02(X\x03\x00\x00\x00a.bq\x03M,\x01Jp\x11\x01\x00L1099511627776L\x0aG?\xf8\x00\x00\x00\x00\x00\x00NI01\x0atq\x04as.",
		"\x80\x02}q\x00X\x01\x00\x00\x00vq\x01]q\x02(X\x03\x00\x00\x00a.bq\x03M,\x01Jp\x11\x01\x00\x8a\x06\x00\x00\x00\x00\x00\x01G?\xf8\x00\x00\x00\x00\x00\x00N\x88tq\x04as.",
		"\x80\x03}q\x00X\x01\x00\x00\x00vq\x01]q\x02(X\x03\x00\x00\x00a.bq\x03M,\x01Jp\x11\x01\x00\x8a\x06\x00\x00\x00\x00\x00\x01G?\xf8\x00\x00\x00\x00\x00\x00N\x88tq\x04as.",
		"\x80\x04\x95/\x00\x00\x00\x00\x00\x00\x00}\x94\x8c\x01v\x94]\x94(\x8c\x03a.b\x94M,\x01Jp\x11\x01\x00\x8a\x06\x00\x00\x00\x00\x00\x01G?\xf8\x00\x00\x00\x00\x00\x00N\x88t\x94as.",
		"\x80\x05\x95/\x00\x00\x00\x00\x00\x00\x00}\x94\x8c\x01v\x94]\x94(\x8c\x03a.b\x94M,\x01Jp\x11\x01\x00\x8a\x06\x00\x00\x00\x00\x00\x01G?\xf8\x00\x00\x00\x00\x00\x00N\x88t\x94as.",
	}
}

func refuse(string, string) (any, error) { return nil, errors.ErrUnsupported }

func TestEveryProtocolIsReadOnlyWhole(t *testing.T) {
	want := &types.Dict{{Key: "v", Value: &types.List{&types.Tuple{"a.b", 300, 70000, 1 << 40, 1.5, nil, true}}}}
	for protocol, data := range protocols() {
		value, err := pickle.Load([]byte(data), refuse)
		require.NoError(t, err, protocol)
		assert.Equal(t, want, value, protocol)
		for length := range len(data) {
			_, err := pickle.Load([]byte(data[:length]), refuse)
			require.ErrorContains(t, err, "cut off", "%q", data[:length])
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	const terabyte = "\x00\x00\x00\x00\x00\x01\x00\x00"
	for data, want := range map[string]string{
		"B\xff\xff\xff\xff.":    "byte 0 is longer than the file",
		"T\xff\xff\xff\x7f.":    "byte 0 is longer than the file",
		"]X\xff\xff\xff\xff.":   "byte 1 is longer than the file",
		"\x8d" + terabyte + ".": "byte 0 is longer than the file",
		"\x8e" + terabyte + ".": "byte 0 is longer than the file",
		"\x95" + terabyte + ".": "byte 0 is longer than the file",
		"\x96" + terabyte + ".": "byte 0 is longer than the file",
		"\x95\x0a\x00\x00\x00\x00\x00\x00\x00\x8e" + terabyte + ".": "byte 9 is longer than the file",
		"\x8b\xff\xff\xff\x7f.": "more than 255 bytes",
		"a.":                    "malformed",
		"\x8f(C\x01a\x90.":      "malformed",
	} {
		_, err := pickle.Load([]byte(data), refuse)
		assert.ErrorContains(t, err, want, "%q", data)
	}
	_, err := pickle.Load([]byte("cdatetime\ndate\n."), refuse)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func FuzzMemoryFollowsSize(f *testing.F) {
	for _, data := range protocols() {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _ = pickle.Load(data, refuse)
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20+1000*len(data)))
	})
}
