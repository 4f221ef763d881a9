package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestLoop(t *testing.T) {
	failure := errors.New("it failed")

	// The work on each of four members takes one second of a fake clock.
	for name, tc := range map[string]struct {
		workers int
		// failedBefore, failing and cancelling each name a member.
		failedBefore, failing, cancelling string

		wantWorked, wantFailed []string
		wantTime               time.Duration
	}{
		"one at a time": {
			workers:    1,
			wantWorked: []string{"a", "b", "c", "d"},
			wantTime:   4 * time.Second,
		},
		"two at a time": {
			workers:    2,
			wantWorked: []string{"a", "b", "c", "d"},
			wantTime:   2 * time.Second,
		},
		"a failure stops no other": {
			workers:    1,
			failing:    "a",
			wantWorked: []string{"a", "b", "c", "d"},
			wantFailed: []string{"a"},
			wantTime:   4 * time.Second,
		},
		"an earlier failure is kept and passed over": {
			workers:      4,
			failedBefore: "b",
			wantWorked:   []string{"a", "c", "d"},
			wantFailed:   []string{"b"},
			wantTime:     time.Second,
		},
		"after a cancellation only the member that waits for a worker starts": {
			workers:    1,
			cancelling: "a",
			wantWorked: []string{"a", "b"},
			wantTime:   2 * time.Second,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()

				members := []*Member{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}}
				for _, m := range members {
					if m.Name == tc.failedBefore {
						m.Err = failure
					}
				}

				work := func(_ context.Context, m *Member) error {
					time.Sleep(time.Second)
					m.Warnings = append(m.Warnings, "worked on")

					switch m.Name {
					case tc.failing:
						return failure
					case tc.cancelling:
						cancel()
					}

					return nil
				}

				start := time.Now()
				loop{workers: tc.workers}.run(ctx, members, work)
				took := time.Since(start)

				worked := namesWhere(members, func(m *Member) bool { return len(m.Warnings) == 1 })
				failed := namesWhere(members, func(m *Member) bool { return errors.Is(m.Err, failure) })

				if !slices.Equal(worked, tc.wantWorked) || !slices.Equal(failed, tc.wantFailed) || took != tc.wantTime {
					t.Errorf("it worked on %v and failed %v in %s; want %v and %v in %s",
						worked, failed, took, tc.wantWorked, tc.wantFailed, tc.wantTime)
				}
			})
		})
	}
}

func TestProgressCountsEveryMember(t *testing.T) {
	var calls []string

	record := func(started, total int) { calls = append(calls, fmt.Sprintf("%d/%d", started, total)) }
	members := []*Member{{}, {Err: errors.New("it failed")}, {}}

	loop{workers: 2, progress: record}.run(t.Context(), members, func(context.Context, *Member) error { return nil })

	want := []string{"1/3", "2/3", "3/3"}
	if !slices.Equal(calls, want) {
		t.Errorf("got %v, want %v", calls, want)
	}
}

func namesWhere(members []*Member, matches func(*Member) bool) []string {
	var names []string

	for _, m := range members {
		if matches(m) {
			names = append(names, m.Name)
		}
	}

	return names
}
