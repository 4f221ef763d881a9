package fleet

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// In these tours, a cluster whose name starts with "dead" takes 20 seconds of a fake clock to fail. Work takes one.
func TestWhenEachClusterIsDone(t *testing.T) {
	for name, tc := range map[string]struct {
		members string
		votes   bool
		// done is when the work on each live cluster has ended, in seconds.
		done float64
	}{
		"dead clusters take no worker":       {members: "dead1 dead2 dead3 a b", done: 1},
		"a vote that all cast costs no time": {members: "a b", votes: true, done: 1},
		"a dead voter is not waited for":     {members: "dead a b", votes: true, done: 1 + pollPatience.Seconds()},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var members []*Member
				for name := range strings.FieldsSeq(tc.members) {
					members = append(members, &Member{Name: name})
				}

				var (
					start  = time.Now()
					votes  atomic.Int64
					values results[float64]
				)

				visits := tour{
					workers: 2,
					reach:   reachUnlessDead,
					votes:   func(*Member) bool { return tc.votes },
					vote:    func(context.Context, *Member) { votes.Add(1) },
				}

				visits.run(t.Context(), members, values.keeping(func(_ context.Context, m *Member) (*float64, error) {
					if tc.votes && votes.Load() != 2 {
						t.Errorf("%s started after %d votes", m.Name, votes.Load())
					}

					time.Sleep(time.Second)

					return new(time.Since(start).Seconds()), nil
				}))

				for _, o := range values.report(members).Clusters {
					isDead := strings.HasPrefix(o.Name, "dead")
					if isDead != (o.Err != nil) || isDead != (o.Value == nil) {
						t.Fatalf("%s has %v and %v", o.Name, o.Value, o.Err)
					}

					if !isDead && *o.Value != tc.done {
						t.Errorf("%s was done after %v seconds, want %v", o.Name, *o.Value, tc.done)
					}
				}
			})
		})
	}
}

func reachUnlessDead(_ context.Context, m *Member) error {
	if !strings.HasPrefix(m.Name, "dead") {
		return nil
	}

	time.Sleep(20 * time.Second)

	return context.DeadlineExceeded
}
