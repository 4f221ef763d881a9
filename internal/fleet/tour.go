package fleet

import (
	"context"
	"slices"
	"time"
)

const (
	// clustersAtOnce limits the memory, and the load on a vCenter that they share.
	clustersAtOnce = 16
	// pollPatience is how long the others wait for a cluster to say which password it has.
	pollPatience = 2 * time.Second
)

// tour does some work in every cluster that answers. All are asked for an answer at once, so that a dead one takes no
// worker from the others. Work that needs no network takes the plain loop instead.
type tour struct {
	workers  int
	progress func(done, total int)

	// reach returns nil if a member's cluster answers.
	reach func(context.Context, *Member) error
	// votes, if set, tells the members that must vote before any work starts.
	votes func(*Member) bool
	vote  func(context.Context, *Member)
}

// run stores the error of each member in that member, and passes over those that have failed before.
func (t tour) run(ctx context.Context, members []*Member, work func(context.Context, *Member) error) {
	members = healthy(members)

	voters := slices.DeleteFunc(slices.Clone(members), func(m *Member) bool { return t.votes == nil || !t.votes(m) })
	voting := newPoll(len(voters), pollPatience)
	workers := make(chan struct{}, t.workers)

	asWorker := func(do func()) {
		workers <- struct{}{}
		defer func() { <-workers }()

		if ctx.Err() == nil {
			do()
		}
	}

	visit := func(m *Member) {
		m.Err = t.reach(ctx, m)

		if slices.Contains(voters, m) {
			if m.Err == nil {
				asWorker(func() { t.vote(ctx, m) })
			}

			voting.heard()
		}

		if m.Err == nil {
			voting.await(ctx)
			asWorker(func() { m.Err = work(ctx, m) })
		}
	}

	done := make(chan struct{})

	for _, m := range members {
		go func() {
			visit(m)

			done <- struct{}{}
		}()
	}

	for i := range members {
		<-done

		if t.progress != nil {
			t.progress(i+1, len(members))
		}
	}
}
