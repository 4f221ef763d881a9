package rollout

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// verdict is what the observations so far come to.
type verdict int

const (
	pending verdict = iota
	works
	timedOut
)

// tracker follows a rollout from one observation to the next. It reads no clock.
type tracker struct {
	Options

	phase        waitPhase
	lastProgress time.Time
	// Progress is counted for each subject, since a total would fall with every node that is removed. mostMet is the
	// most of it that has been met at once.
	mostMet map[subject]int
	// everAwaited are the subjects that have been waited for, and waitEnded those of them for which that has ended
	// once.
	everAwaited, waitEnded sets.Set[subject]

	// upSince is zero while something is waited for.
	upSince  time.Time
	restarts map[types.UID]int32
}

func newTracker(options Options) *tracker {
	return &tracker{
		Options:     options,
		mostMet:     map[subject]int{},
		everAwaited: sets.New[subject](),
		waitEnded:   sets.New[subject](),
	}
}

// update takes the next observations.
func (t *tracker) update(observations []*observation, now time.Time) (*Status, verdict) {
	isFirst := t.lastProgress.IsZero()
	if isFirst {
		t.lastProgress = now
	}

	status := t.Baseline.judge(observations, t.phase)
	t.noteProgress(status, now)

	if len(status.Waiting) > 0 && now.Sub(t.lastProgress) > t.Timeout {
		t.phase = afterTimeout

		status = t.Baseline.judge(observations, t.phase)
		if len(status.Waiting) > 0 {
			return status, timedOut
		}

		// Only faults that are not the run's doing were left. The rest still has to settle.
		t.lastProgress = now
	}

	t.noteStability(status, now)

	wasUpAlready := isFirst && t.Unchanged && now.Sub(status.lastRestart) > t.Settle
	hasSettled := wasUpAlready || status.Done == 0 || now.Sub(t.upSince) >= t.Settle

	switch {
	case len(status.Waiting) == 0 && hasSettled:
		return status, works
	case now.Sub(t.lastProgress) > t.Timeout+2*t.Settle:
		// Nothing is waited for, but containers restart too often to settle.
		return status, timedOut
	default:
		return status, pending
	}
}

func (t *tracker) noteProgress(status *Status, now time.Time) {
	for s, count := range status.met {
		if count > t.mostMet[s] {
			t.mostMet[s] = count
			t.lastProgress = now
		}
	}

	// A wait also ends when its node goes, which may be before we have seen its pod ready.
	for s := range t.everAwaited {
		if !status.awaited.Has(s) && !t.waitEnded.Has(s) {
			t.waitEnded.Insert(s)
			t.lastProgress = now
		}
	}

	t.everAwaited = t.everAwaited.Union(status.awaited)
}

func (t *tracker) noteStability(status *Status, now time.Time) {
	hasRestarted := false

	for pod, count := range status.restarts {
		if count > t.restarts[pod] {
			hasRestarted = true
		}
	}

	t.restarts = status.restarts

	switch {
	case len(status.Waiting) > 0:
		t.upSince = time.Time{}
	case t.upSince.IsZero(), hasRestarted:
		t.upSince = now
	}
}
