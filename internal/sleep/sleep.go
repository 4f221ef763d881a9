// Package sleep is a time.Sleep that Ctrl-C can end.
package sleep

import (
	"context"
	"time"
)

// For waits for a duration. If ctx ends first, it returns the cause.
func For(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
