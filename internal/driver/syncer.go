package driver

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

const (
	// EMSRefusal is part of the error with which a syncer refuses TLS without Extended Master Secret.
	EMSRefusal = "requires the use of Extended Master Secret"
	// newSession is part of the line that a syncer logs after a login.
	newSession = "New session ID for"

	// steadyAfter is how long a restarted syncer must stay up for its earlier run to be history. Only the leader
	// connects, so this is well above the time for which a syncer waits for the Lease.
	steadyAfter = 5 * time.Minute
)

// SyncerVersion returns the version of a CSI controller's syncer, or "". It may be called on nil.
func (w *Workload) SyncerVersion() string {
	if w == nil {
		return ""
	}

	syncer, _ := w.Container("syncer")

	return cmp.Or(version.OfImage(syncer.Image), w.Version())
}

// SyncerRun is the syncer of one controller pod.
type SyncerRun struct {
	Status corev1.ContainerStatus
	// Log holds the end of the previous run, if that was read, and then of the current one.
	Log []string
}

// SyncerRuns returns the syncers of a controller's pods, without logs, by pod name. It leaves out the pods that
// are being deleted, and those that a rollout has yet to move to the controller's version.
func SyncerRuns(controller *Workload, pods []corev1.Pod) map[string]SyncerRun {
	runs := map[string]SyncerRun{}

	syncer, found := controller.Container("syncer")
	if !found {
		return runs
	}

	for _, pod := range pods {
		isCurrent := slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
			return c.Name == syncer.Name && version.OfImage(c.Image) == version.OfImage(syncer.Image)
		})
		if !isCurrent || pod.DeletionTimestamp != nil {
			continue
		}

		for _, status := range pod.Status.ContainerStatuses {
			if status.Name == syncer.Name {
				runs[pod.Name] = SyncerRun{Status: status}
			}
		}
	}

	return runs
}

// JudgeSyncers tells whether a controller's syncers refuse vCenter's TLS.
//
// A ready pod proves nothing: the syncer has no probe, and is up while it waits for the Lease. Nor does a restart,
// which may have any cause. Only the error itself counts, and only until a syncer has logged in after it.
func JudgeSyncers(runs map[string]SyncerRun, now time.Time) profiles.SyncerState {
	var loggedIn, refused, restarting bool

	for _, run := range runs {
		steady := isSteady(run.Status, now)
		restarting = restarting || !steady

		switch lastAttempt(run.Log) {
		case newSession:
			loggedIn = loggedIn || run.Status.State.Running != nil
		case EMSRefusal:
			isHistory := steady && run.Status.RestartCount > 0
			refused = refused || !isHistory
		}
	}

	switch {
	case loggedIn:
		return profiles.SyncerRunning
	case refused:
		return profiles.SyncerRefused
	case restarting, len(runs) == 0:
		return profiles.SyncerUnknown
	default:
		return profiles.SyncerRunning
	}
}

// isSteady reports whether a container runs, and has not restarted lately.
func isSteady(status corev1.ContainerStatus, now time.Time) bool {
	running := status.State.Running
	if running == nil {
		return false
	}

	return status.RestartCount == 0 || now.Sub(running.StartedAt.Time) > steadyAfter
}

// lastAttempt returns whichever of newSession and EMSRefusal a log has last, or "".
func lastAttempt(log []string) string {
	for _, line := range slices.Backward(log) {
		for _, outcome := range []string{newSession, EMSRefusal} {
			if strings.Contains(line, outcome) {
				return outcome
			}
		}
	}

	return ""
}
