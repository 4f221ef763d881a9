package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
)

// Outcome is what a command has made of one member.
type Outcome[T any] struct {
	*Member

	// Value is what the command gives for one cluster. It is nil if the member has failed before it had any.
	Value *T
}

// MarshalJSON puts the fields of the Value beside the member's own.
func (o Outcome[T]) MarshalJSON() ([]byte, error) {
	own := struct {
		Name     string   `json:"name"`
		Context  string   `json:"context,omitempty"`
		Error    string   `json:"error,omitempty"`
		Warnings []string `json:"warnings,omitempty"`
	}{Name: o.Name, Context: o.Context, Warnings: o.Warnings}

	if o.Err != nil {
		own.Error = o.Err.Error()
	}

	head, err := json.Marshal(own)
	if err != nil || o.Value == nil {
		return head, err
	}

	rest, err := json.Marshal(o.Value)
	if err != nil || string(rest) == "{}" {
		return head, err
	}

	return slices.Concat(head[:len(head)-1], []byte(","), rest[1:]), nil
}

// Report is the output of a command on a fleet.
type Report[T any] struct {
	Clusters []Outcome[T] `json:"clusters"`
	// Checks are the findings across clusters.
	Checks []*doctor.Finding `json:"checks,omitempty"`
}

// Failed returns the members that have an error.
func (r Report[T]) Failed() []*Member {
	var failed []*Member

	for _, o := range r.Clusters {
		if o.Err != nil {
			failed = append(failed, o.Member)
		}
	}

	return failed
}

// Any reports whether the value of some member matches.
func (r Report[T]) Any(matches func(*T) bool) bool {
	return slices.ContainsFunc(r.Clusters, func(o Outcome[T]) bool { return o.Value != nil && matches(o.Value) })
}

// results keeps the values that the members' work gives.
type results[T any] struct {
	mu     sync.Mutex
	values map[*Member]*T
}

// keeping returns the work in the form that a loop takes.
func (r *results[T]) keeping(work func(context.Context, *Member) (*T, error)) func(context.Context, *Member) error {
	return func(ctx context.Context, m *Member) error {
		value, err := work(ctx, m)

		r.mu.Lock()
		defer r.mu.Unlock()

		if r.values == nil {
			r.values = map[*Member]*T{}
		}

		r.values[m] = value

		return err
	}
}

// take returns a member's value, and frees its memory.
func (r *results[T]) take(m *Member) *T {
	r.mu.Lock()
	defer r.mu.Unlock()

	value := r.values[m]
	delete(r.values, m)

	return value
}

func (r *results[T]) report(members []*Member) Report[T] {
	var report Report[T]
	for _, m := range members {
		report.Clusters = append(report.Clusters, Outcome[T]{Member: m, Value: r.values[m]})
	}

	return report
}

// Convert returns a report that has another form of each value. A member whose value has none fails.
func Convert[T, U any](report Report[T], convert func(*Member, *T) (*U, error)) Report[U] {
	converted := Report[U]{Checks: report.Checks}

	for _, o := range report.Clusters {
		outcome := Outcome[U]{Member: o.Member}

		if o.Value != nil {
			var err error

			outcome.Value, err = convert(o.Member, o.Value)
			o.Err = cmp.Or(o.Err, err)
		}

		converted.Clusters = append(converted.Clusters, outcome)
	}

	return converted
}
