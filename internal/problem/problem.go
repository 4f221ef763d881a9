// Package problem is the error that users read: where it is, what the cause is, and how to fix it.
//
// Code that needs one of those parts takes it from the Problem, and never from the error's text.
package problem

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Place is where a value was written. Line is 0 for a flag.
type Place struct {
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.Source
	}

	return fmt.Sprintf("%s:%d", p.Source, p.Line)
}

// Problem is one thing that is wrong. Only Cause is always set.
type Problem struct {
	Place Place `json:"place,omitzero"`
	// Key is the setting concerned, such as "vcenters[0].port".
	Key string `json:"key,omitempty"`
	// Cause and Fix are clauses, without a capital or a full stop.
	Cause string `json:"cause"`
	Fix   string `json:"fix,omitempty"`

	wrapped error
}

// New returns a problem with a cause. As with fmt.Errorf, %w wraps an error.
func New(format string, args ...any) *Problem {
	cause := fmt.Errorf(format, args...)

	return &Problem{Cause: cause.Error(), wrapped: cause}
}

// WithFix returns a copy that says what to do.
func (p *Problem) WithFix(format string, args ...any) *Problem {
	fixed := *p
	fixed.Fix = fmt.Sprintf(format, args...)

	return &fixed
}

// At returns a copy that says where the problem is.
func (p *Problem) At(place Place, key string) *Problem {
	placed := *p
	placed.Place, placed.Key = place, key

	return &placed
}

// Wrapping returns a copy that errors.Is and errors.As match with err. It is for an error whose own text must not be
// shown, such as one that may quote a password.
func (p *Problem) Wrapping(err error) *Problem {
	wrapping := *p
	wrapping.wrapped = err

	return &wrapping
}

// Where returns the place and the key, as far as they are known.
func (p *Problem) Where() string { return join(": ", p.Place.String(), p.Key) }

func (p *Problem) Error() string { return join("; ", join(": ", p.Where(), p.Cause), p.Fix) }

func (p *Problem) Unwrap() error { return p.wrapped }

// Of returns any error as a problem. If the error wraps one, it has that one's fix.
func Of(err error) *Problem {
	inner, found := errors.AsType[*Problem](err)
	if found && inner.Error() == err.Error() {
		return inner
	}

	outer := &Problem{Cause: err.Error(), wrapped: err}
	if !found {
		return outer
	}

	// The wrapping has put its context in front of the inner problem, whose fix is still at the end.
	cause, endsWithFix := strings.CutSuffix(outer.Cause, "; "+inner.Fix)
	if endsWithFix {
		outer.Cause, outer.Fix = cause, inner.Fix
	}

	return outer
}

// List is an error with one line for each problem.
type List []*Problem

// ListOf returns the problems that an error consists of. It is nil for a nil error.
func ListOf(err error) List {
	if err == nil {
		return nil
	}

	list, isList := errors.AsType[List](err)
	if isList {
		return list
	}

	return List{Of(err)}
}

// Err returns the list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}

	return l
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.Error()
	}

	return strings.Join(lines, "\n")
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
