package rollout

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// verdict is what the looks so far come to.
type verdict int

const (
	pending verdict = iota
	works
	timedOut
)

// watch follows a rollout from one look to the next.
type watch struct {
	Options

	// best is the most of each expectation that has been met at once. A total would fall with every node that is
	// removed, and so hide the progress on the others.
	best map[subject]int
	// fewest is the least that has been waited for, and progressed is when it or best last improved.
	fewest     int
	progressed time.Time
	// upSince is zero while something is waited for.
	upSince  time.Time
	restarts map[types.UID]int32
	// looked is false until the first look has been seen.
	looked bool
	// excusing is true once the time is up for the faults that are not the run's.
	excusing bool
}

func newWatch(options Options) *watch { return &watch{Options: options, best: map[subject]int{}} }

func (w *watch) see(looks []look, now time.Time) (*Status, verdict) {
	first := !w.looked
	w.looked = true

	status := w.Baseline.judge(looks, w.excusing)
	w.noteProgress(status, now, first)

	if len(status.Waiting) > 0 && now.Sub(w.progressed) > w.Timeout {
		if status = w.Baseline.judge(looks, true); len(status.Waiting) > 0 {
			return status, timedOut
		}

		w.excusing, w.progressed = true, now
	}

	w.noteStability(status, now)

	calm := first && w.Unchanged && now.Sub(status.lastRestart) > w.Settle
	settled := calm || status.Done == 0 || now.Sub(w.upSince) >= w.Settle

	switch {
	case len(status.Waiting) == 0 && settled:
		return status, works
	case now.Sub(w.progressed) > w.Timeout+2*w.Settle:
		return status, timedOut
	default:
		return status, pending
	}
}

func (w *watch) noteProgress(status *Status, now time.Time, first bool) {
	for s, count := range status.met {
		if count > w.best[s] {
			w.best[s], w.progressed = count, now
		}
	}

	if first || len(status.Waiting) < w.fewest {
		w.fewest, w.progressed = len(status.Waiting), now
	}
}

func (w *watch) noteStability(status *Status, now time.Time) {
	restarted := false
	for pod, count := range status.restarts {
		restarted = restarted || count > w.restarts[pod]
	}

	w.restarts = status.restarts

	switch {
	case len(status.Waiting) > 0:
		w.upSince = time.Time{}
	case w.upSince.IsZero(), restarted:
		w.upSince = now
	}
}
