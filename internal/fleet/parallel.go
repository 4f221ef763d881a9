package fleet

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// loop does one step of work for many members at once.
type loop struct {
	// workers is how many members it works on at a time.
	workers int
	// progress, if set, is called as each member is started or passed over. The calls never overlap.
	progress func(started, total int)
}

// run stores the error of each member's work in that member, so that one failure stops no other. It passes over the
// members that have failed before, starts none once ctx has ended, and returns when all that it started are done.
func (l loop) run(ctx context.Context, members []*Member, work func(context.Context, *Member) error) {
	var group errgroup.Group
	group.SetLimit(l.workers)

	for i, m := range members {
		if m.Err == nil && ctx.Err() == nil {
			group.Go(func() error {
				m.Err = work(ctx, m)

				return nil
			})
		}

		if l.progress != nil {
			l.progress(i+1, len(members))
		}
	}

	_ = group.Wait() // The group has no error, since each member keeps its own.
}
