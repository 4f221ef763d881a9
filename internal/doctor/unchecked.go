package doctor

import (
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Unchecked is a check that could not look, and whose failure would have stopped an install.
type Unchecked struct {
	ID, Why  string
	Obstacle evidence.GapKind
}

// Unchecked lists them. It leaves out the checks that have looked and cannot tell, since no other attempt would do
// better. A VM that is unavailable holds up only provider-id, since the CPI may take it for a deleted one.
func (r Report) Unchecked() []Unchecked {
	var all []Unchecked

	for _, f := range r.Checks {
		if f.gap == nil {
			continue
		}

		hidesVM := f.ID == ProviderIDCheck && f.gap.Kind == evidence.VMUnavailable
		hidesBlocker := f.couldNotLook() && f.wouldBlock()

		if hidesVM || hidesBlocker {
			all = append(all, Unchecked{ID: f.ID, Why: f.Message, Obstacle: obstacleOf(f.gap)})
		}
	}

	return all
}

// obstacleOf takes a part that was never collected for a failed read, which is the strictest.
func obstacleOf(gap *evidence.Gap) evidence.GapKind {
	if gap.Kind == evidence.NotCollected {
		return evidence.ReadFailed
	}

	return gap.Kind
}

func (f *Finding) couldNotLook() bool {
	return f.gap != nil && f.gap.Kind != evidence.CannotTell && f.gap.Kind != evidence.VMUnavailable
}
