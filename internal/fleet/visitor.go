package fleet

import (
	"context"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

// visitor is one command's way through a fleet's clusters, with the vCenter sessions that they share. Close it.
type visitor struct {
	*collect.Pool

	members    []*Member
	installers map[*Member]*ops.Installer
	tour       tour
}

// visitor returns one for a command that logs in to no vCenter, or only with the passwords of the members' files.
func (f Fleet) visitor(ctx context.Context, members []*Member) *visitor {
	v := &visitor{
		Pool:       collect.NewPool(ctx, f.Access.Timeout),
		members:    members,
		installers: map[*Member]*ops.Installer{},
		tour:       tour{workers: clustersAtOnce, progress: f.Progress},
	}

	for _, m := range healthy(members) {
		v.installers[m] = f.installer(m, v.Pool)
		v.Count(m.ballot)
	}

	v.tour.reach = func(ctx context.Context, m *Member) error {
		if m.isOffline() {
			return nil
		}

		return v.installers[m].Systems.Reach(ctx)
	}

	return v
}

// countLiveLogins lets the passwords count that are only in the clusters.
func (v *visitor) countLiveLogins() {
	v.tour.votes = (*Member).hasOwnLogins
	v.tour.vote = func(ctx context.Context, m *Member) {
		v.Count(v.installers[m].Systems.LiveBallot(ctx, m.config))
	}
}

// visit does some work in each cluster.
func visit[T any](
	ctx context.Context, v *visitor, work func(context.Context, *Member, *ops.Installer) (*T, error),
) Report[T] {
	var values results[T]

	v.tour.run(ctx, v.members, values.keeping(func(ctx context.Context, m *Member) (*T, error) {
		defer v.installers[m].Systems.Disconnect()

		return work(ctx, m, v.installers[m])
	}))

	return values.report(v.members)
}
