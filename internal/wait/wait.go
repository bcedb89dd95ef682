// Package wait sleeps in a way that a context can end.
package wait

import (
	"context"
	"time"
)

// For returns nil after a duration, or the error of ctx if that ends first.
func For(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
