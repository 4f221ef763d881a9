package evidence

import (
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Part is something that was looked for. It was seen, the look has failed, or nobody has looked. The zero value is
// the last of these, so evidence that lacks a part never passes for evidence that has nothing in it.
type Part[T any] struct {
	Seen bool `json:"seen,omitempty"`
	// Value is the zero value unless the part was seen.
	Value   T    `json:"value,omitzero"`
	Failure *Gap `json:"failure,omitempty"`
}

// Saw returns a part that was seen.
func Saw[T any](value T) Part[T] { return Part[T]{Seen: true, Value: value} }

// Missed returns a part that could not be seen.
func Missed[T any](why *Gap) Part[T] { return Part[T]{Failure: why} }

// Read returns the outcome of a request as a part.
func Read[T any](value T, err error) Part[T] {
	if err != nil {
		return Missed[T](GapOf(ReadFailed, err))
	}

	return Saw(value)
}

// Map converts a part's value, if it has one.
func Map[From, To any](part Part[From], convert func(From) To) Part[To] {
	if !part.Seen {
		return Missed[To](part.Failure)
	}

	return Saw(convert(part.Value))
}

// Gap returns why the part was not seen, or nil if it was.
func (p Part[T]) Gap() *Gap {
	switch {
	case p.Seen:
		return nil
	case p.Failure != nil:
		return p.Failure
	default:
		return NewGap(NotCollected, "what this needs was not collected").WithFix("collect the evidence again")
	}
}

// GapKind tells what it would take to close a gap.
type GapKind string

// The kinds of gap.
const (
	// NotCollected means that nobody has looked.
	NotCollected GapKind = "notCollected"
	// ReadFailed means that the cluster or vCenter is there, but a request to it has failed.
	ReadFailed GapKind = "readFailed"
	// LoginFailed means that vCenter is there, but has given no session.
	LoginFailed GapKind = "loginFailed"
	// NoAccess means that vCenter cannot be reached from here, or that there is no password to try.
	NoAccess GapKind = "noAccess"
	// VMUnavailable means that a node's VM exists, but that vCenter tells nothing of it.
	VMUnavailable GapKind = "vmUnavailable"
	// CannotTell means that all there is has been seen, so that another attempt would do no better.
	CannotTell GapKind = "cannotTell"
)

// Gap is why something is not known.
type Gap struct {
	Kind GapKind `json:"kind"`
	// Cause and Fix are clauses, as in a problem.Problem.
	Cause string `json:"cause"`
	Fix   string `json:"fix,omitempty"`
}

// NewGap returns a gap with a cause.
func NewGap(kind GapKind, format string, args ...any) *Gap {
	return &Gap{Kind: kind, Cause: fmt.Sprintf(format, args...)}
}

// GapOf keeps the cause and the fix of an error. It is nil for a nil error.
func GapOf(kind GapKind, err error) *Gap {
	if err == nil {
		return nil
	}

	first := problem.ListOf(err)[0]
	if where := first.Where(); where != "" {
		return &Gap{Kind: kind, Cause: where + ": " + first.Cause, Fix: first.Fix}
	}

	return &Gap{Kind: kind, Cause: first.Cause, Fix: first.Fix}
}

// WithFix returns a copy that says what to do.
func (g *Gap) WithFix(format string, args ...any) *Gap {
	return &Gap{Kind: g.Kind, Cause: g.Cause, Fix: fmt.Sprintf(format, args...)}
}

// Err is for a command that cannot go on with the gap. It is nil for a nil gap.
func (g *Gap) Err() error {
	if g == nil {
		return nil
	}

	return &problem.Problem{Cause: g.Cause, Fix: g.Fix}
}
