package verify

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/rollout"
	"github.com/vsphere-install/vsphere-install/internal/sleep"
)

const (
	shortestPause = 100 * time.Millisecond
	longestPause  = 2 * time.Second
	// longestOutage is how long the cluster may fail to answer.
	longestOutage = 30 * time.Second
	// retryShare is the part of the timeout for which a driver that has reported an error may try again.
	retryShare = 5
)

// unmet is what a wait has not seen yet.
type unmet struct {
	// outcome is the step's, should the wait end now.
	*outcome

	// isDefinite is true if the driver has said no, and has not merely been slow.
	isDefinite bool
}

// patience decides when a wait is over.
type patience struct {
	timeout  time.Duration
	deadline time.Time
	// definiteSince is zero unless the last look was definite.
	definiteSince time.Time
}

func (p *patience) isOver(u *unmet, now time.Time) bool {
	switch {
	case !u.isDefinite:
		p.definiteSince = time.Time{}
	case p.definiteSince.IsZero():
		p.definiteSince = now
	case now.Sub(p.definiteSince) >= p.timeout/retryShare:
		return true
	}

	return !now.Before(p.deadline)
}

// await calls look until that returns nil, or until the last thing that it has missed becomes the error.
func (r *run) await(ctx context.Context, look func() (*unmet, error)) error {
	began := time.Now()
	lastAnswer := began
	limit := patience{timeout: r.timeout, deadline: began.Add(r.timeout + r.leaseAllowance(ctx))}

	for {
		missing, err := look()

		switch now := time.Now(); {
		case err != nil && now.Sub(lastAnswer) > min(longestOutage, r.timeout):
			return err
		case err != nil:
		case missing == nil:
			return nil
		case limit.isOver(missing, now):
			missing.message += " after " + now.Sub(began).Round(time.Second).String()

			return missing.outcome
		default:
			lastAnswer = now

			r.Observer.Working("Waiting: %s", missing.message)
		}

		if err := sleep.For(ctx, min(max(time.Since(began)/10, shortestPause), longestPause)); err != nil {
			return err
		}
	}
}

// leaseAllowance returns for how long a new CSI controller will do nothing, since the old one's Leases still run.
func (r *run) leaseAllowance(ctx context.Context) time.Duration {
	controller := r.Cluster.Driver(driver.CSI).Workload(driver.RoleController)
	if controller == nil {
		return 0
	}

	// Where the Leases cannot be read, the timeout alone has to do.
	vacancies, _ := rollout.Vacancies(ctx, r.Cluster.Client, controller)

	var longest time.Duration
	for _, vacancy := range vacancies {
		longest = max(longest, vacancy.Left)
	}

	if longest > 0 {
		r.leaseNote.Do(func() {
			r.Observer.Say("The CSI controller is new, and waits up to %s for its Leases. That time is allowed for.",
				longest.Round(time.Second))
		})
	}

	return longest
}

// isDriverBusy reports whether a message says that a call has timed out, or that the driver is still at the last one.
func isDriverBusy(message string) bool {
	return strings.Contains(message, "code = DeadlineExceeded") || strings.Contains(message, "code = Aborted")
}

// isDriversRefusal reports whether a message quotes any other error of the driver.
func isDriversRefusal(message string) bool {
	return strings.Contains(message, "rpc error:") && !isDriverBusy(message)
}

// explainedBy quotes the most telling of some warnings, which are oldest first. An event outlasts its cause, so a
// refusal is definite only once it has been repeated.
func explainedBy(o *outcome, warnings []corev1.Event) *unmet {
	const repeats = 3

	var refusals int32

	for _, event := range warnings {
		if isDriversRefusal(event.Message) {
			refusals += max(event.Count, 1)
		}
	}

	for _, event := range slices.Backward(warnings) {
		if refusals == 0 || isDriversRefusal(event.Message) {
			o.quoted = event.Reason + ": " + event.Message

			break
		}
	}

	return &unmet{outcome: o, isDefinite: refusals >= repeats}
}

// warningsAbout lists the warnings about an object, oldest first. Those about a PV are in the namespace "default".
func (r *run) warningsAbout(ctx context.Context, namespace, kind, name string) ([]corev1.Event, error) {
	return r.Cluster.Client.Events(ctx, namespace,
		"type=Warning,involvedObject.kind="+kind+",involvedObject.name="+name)
}
