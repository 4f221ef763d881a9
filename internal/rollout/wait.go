package rollout

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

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
	Progress func(*Status)
}

// TimeoutError says what was still stuck.
type TimeoutError struct {
	After   time.Duration
	Reasons []string
}

func (e *TimeoutError) Error() string {
	const most = 8
	reasons := e.Reasons
	if len(reasons) > most {
		reasons = append(reasons[:most:most], fmt.Sprintf("and %d more", len(reasons)-most))
	}
	return fmt.Sprintf("no progress for %s:\n  %s", e.After, strings.Join(reasons, "\n  "))
}

// patience is how long the cluster may be out of reach before the wait gives up.
const patience = 30 * time.Second

// Wait returns once a driver works, or with a *TimeoutError.
func Wait(ctx context.Context, c *kube.Client, workloads []*driver.Workload, options Options) (*Status, error) {
	start := time.Now()
	w := newWatch(options)

	for reached := start; ; {
		_, looks, err := lookAt(ctx, c, workloads)
		now := time.Now()

		if err != nil && (ctx.Err() != nil || now.Sub(reached) > min(patience, options.Timeout)) {
			return nil, err
		}

		if err == nil {
			reached = now

			status, verdict := w.see(looks, now)
			switch verdict {
			case works:
				return status, nil
			case timedOut:
				return status, &TimeoutError{options.Timeout, explain(ctx, c, status, workloads)}
			case pending:
				options.Progress(status)
			}
		}

		if err := pause(ctx, start); err != nil {
			return nil, err
		}
	}
}

// pause waits before the next look, and the longer the further back the first one is.
func pause(ctx context.Context, start time.Time) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(min(max(time.Since(start)/10, 25*time.Millisecond), 2*time.Second)):
		return nil
	}
}

// poll looks at least once, and then until it is done or the time is up. Running out of time is no error.
func poll(ctx context.Context, limit time.Duration, look func() (done bool, err error)) error {
	for start := time.Now(); ; {
		done, err := look()
		if done || err != nil || time.Since(start) >= limit {
			return err
		}
		if err := pause(ctx, start); err != nil {
			return err
		}
	}
}

// explain adds the last warning about each stuck pod and each workload: a missing Secret or a refused
// pod shows nowhere else.
func explain(ctx context.Context, c *kube.Client, status *Status, workloads []*driver.Workload) []string {
	if len(status.Waiting) == 0 {
		return []string{"containers keep restarting"}
	}
	var reasons []string
	add := func(namespace, name string) {
		// Without events, the reasons are merely shorter.
		if events, _ := c.Events(ctx, namespace, "type=Warning,involvedObject.name="+name); len(events) > 0 {
			last := events[len(events)-1]
			reasons = append(reasons, fmt.Sprintf("%s/%s: %s: %s", namespace, name, last.Reason, c.Filter.Line(last.Message)))
		}
	}
	for _, pod := range status.stuck[:min(len(status.stuck), 2)] {
		add(pod.Namespace, pod.Name)
	}
	for _, w := range workloads {
		add(w.Namespace, w.Name)
	}
	// Pods come first: the outcomes that follow them are their consequences.
	pods := min(len(status.Waiting), 3)
	return append(append(status.Waiting[:pods:pods], reasons...), status.Waiting[pods:]...)
}
