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

	// Progress is counted for each subject, since a total would fall with every node that is removed. best is the
	// most of it that has been met at once, and over says, for each that was waited for, whether that has ended.
	best       map[subject]int
	over       map[subject]bool
	progressed time.Time
	// upSince is zero while something is waited for.
	upSince  time.Time
	restarts map[types.UID]int32
	// excusing is true once the time is up for the faults that are not the run's.
	excusing bool
}

func newWatch(options Options) *watch {
	return &watch{Options: options, best: map[subject]int{}, over: map[subject]bool{}}
}

func (w *watch) see(looks []look, now time.Time) (*Status, verdict) {
	first := w.progressed.IsZero()
	if first {
		w.progressed = now
	}

	status := w.Baseline.judge(looks, w.excusing)
	w.noteProgress(status, now)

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

func (w *watch) noteProgress(status *Status, now time.Time) {
	for s, count := range status.met {
		if count > w.best[s] {
			w.best[s], w.progressed = count, now
		}
	}

	// A wait also ends when its node goes, which may be before we have seen its pod ready.
	for s, over := range w.over {
		if !over && !status.awaited[s] {
			w.over[s], w.progressed = true, now
		}
	}

	for s := range status.awaited {
		if _, known := w.over[s]; !known {
			w.over[s] = false
		}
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
