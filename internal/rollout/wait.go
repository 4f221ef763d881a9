package rollout

import (
	"context"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// longestOutage is how long the cluster may be out of reach before Wait gives up, unless the timeout is shorter.
const longestOutage = 30 * time.Second

// Options tune Wait.
type Options struct {
	// Timeout is how long to wait without progress. A rollout over many nodes takes as long as it needs.
	Timeout time.Duration
	// Settle is how long everything must stay up.
	Settle time.Duration
	// Unchanged means that nothing was applied, so that pods which are up and have not just restarted need not settle.
	Unchanged bool
	// Baseline tells the run's doing from what was wrong before.
	Baseline Baseline
	// Progress is called with each status that does not end the wait.
	Progress func(*Status)
}

// Wait returns once a driver works, or with a *TimeoutError.
func Wait(ctx context.Context, c *kube.Client, workloads []*driver.Workload, options Options) (*Status, error) {
	start := time.Now()
	lastReached := start
	rollout := newTracker(options)

	var scheduling requeuer

	for {
		_, observations, err := observeAll(ctx, c, workloads)
		now := time.Now()

		if err == nil {
			lastReached = now

			status, result := rollout.update(observations, now)

			switch result {
			case works:
				return status, nil
			case timedOut:
				return status, &TimeoutError{After: options.Timeout, Reasons: timeoutReasons(ctx, c, status, workloads)}
			case pending:
				options.Progress(status)
				scheduling.update(ctx, c, observations, now)
			}
		} else if ctx.Err() != nil || now.Sub(lastReached) > min(longestOutage, options.Timeout) {
			return nil, err
		}

		if err := pause(ctx, start); err != nil {
			return nil, err
		}
	}
}
