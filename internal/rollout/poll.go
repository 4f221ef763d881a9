package rollout

import (
	"context"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/sleep"
)

const (
	shortestPause = 25 * time.Millisecond
	longestPause  = 2 * time.Second
)

// poll calls check at least once, and then until that is done or the time is up. Running out of time is no error.
func poll(ctx context.Context, limit time.Duration, check func() (done bool, err error)) error {
	start := time.Now()

	for {
		done, err := check()
		if done || err != nil || time.Since(start) >= limit {
			return err
		}

		if err := pause(ctx, start); err != nil {
			return err
		}
	}
}

// pause waits before the next attempt of a wait that began at start.
func pause(ctx context.Context, start time.Time) error {
	return sleep.For(ctx, pauseAfter(time.Since(start)))
}

// pauseAfter grows with the time that has been waited, so that a short wait ends promptly and a long one asks seldom.
func pauseAfter(waited time.Duration) time.Duration {
	return min(max(waited/10, shortestPause), longestPause)
}
