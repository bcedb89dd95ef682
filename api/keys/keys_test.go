package keys_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/api/keys"
	"github.com/recap/recap/library"
)

func TestCopyToKeepsAServerOpenOrClosed(t *testing.T) {
	from := keys.In(t.TempDir())
	copyIsInUse := func() bool {
		to := keys.In(t.TempDir())
		require.NoError(t, from.CopyTo(to))
		used, err := to.InUse()
		require.NoError(t, err)
		return used
	}
	assert.False(t, copyIsInUse())

	key, _, err := from.Create("", library.Rights{})
	require.NoError(t, err)
	_, err = from.Revoke(key.ID)
	require.NoError(t, err)
	assert.True(t, copyIsInUse())
}
