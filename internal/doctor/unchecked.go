package doctor

import (
	"errors"
	"slices"
)

// Obstacle is what has kept a check from looking.
type Obstacle int

// The obstacles.
const (
	// ReadFailed: the cluster or vCenter is there, but a request to it has failed.
	ReadFailed Obstacle = iota
	// LoginFailed: vCenter is there, but has given no session.
	LoginFailed
	// NoAccess: vCenter cannot be reached from here, or there is no password to try.
	NoAccess
	// VMUnavailable: a node's VM exists, but vCenter cannot tell where. Only provider-id is held up by that.
	VMUnavailable
)

// Unchecked is a check that could not look, and whose failure would have stopped an install.
type Unchecked struct {
	ID, Why  string
	Obstacle Obstacle
}

// Unchecked lists them, skipped or not. It leaves out the checks that have looked and cannot tell, since no other
// attempt would do better.
func (e *Evidence) Unchecked() (all []Unchecked) {
	for _, f := range Diagnose(e, nil).Checks {
		switch {
		case f.ID == ProviderIDCheck && errors.Is(f.cause, errVMUnavailable):
			all = append(all, Unchecked{ID: f.ID, Why: f.Message, Obstacle: VMUnavailable})
		case f.couldNotLook() && f.wouldBlock():
			all = append(all, Unchecked{ID: f.ID, Why: f.Message, Obstacle: e.obstacle(f.cause)})
		}
	}

	return all
}

func (f *Finding) couldNotLook() bool {
	_, cannotTell := errors.AsType[reason](f.cause)

	return f.Status == Unknown && !cannotTell
}

func (e *Evidence) obstacle(cause error) Obstacle {
	i := slices.IndexFunc(e.Logins, func(l *Login) bool { return errors.Is(cause, l.Err) })

	switch {
	case i < 0:
		return ReadFailed
	case e.Logins[i].tried:
		return LoginFailed
	default:
		return NoAccess
	}
}
