package release

import (
	"context"
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v3/pkg/release"
)

// commit deletes what a step that works has made obsolete, and marks its revision as deployed.
func (r *Run) commit(ctx context.Context, s *Step, observer Observer) error {
	// The old workloads are gone already, and finishAdoption deletes the leftovers of an old install.
	isDue := func(o ref) bool { return !o.isWorkload() && !r.adoption.hasLeftover(o) }

	if err := r.deleteWhere(ctx, s.Changes, isDue, observer); err != nil {
		return err
	}

	if !s.revision.exists() {
		return nil
	}

	if err := r.retireOlderRevisions(ctx, s); err != nil {
		return err
	}

	description := fmt.Sprintf("Run %d complete", r.ID)
	if r.rollbackTo != 0 {
		description = fmt.Sprintf("Run %d: rollback to run %d", r.ID, r.rollbackTo)
	}

	return r.api.setStatus(ctx, s.revision, helmrelease.StatusDeployed, description)
}

// retireOlderRevisions deletes our oldest revisions, and marks the one that was deployed as superseded.
func (r *Run) retireOlderRevisions(ctx context.Context, s *Step) error {
	older := slices.DeleteFunc(s.history.ours(), func(old Revision) bool { return old.Version == s.revision.Version })
	expired := older.expired()

	for _, old := range older {
		var err error

		switch {
		case slices.Contains(expired, old):
			err = r.api.remove(ctx, old.record())
		case old.Info.Status == helmrelease.StatusDeployed:
			err = r.api.setStatus(ctx, old, helmrelease.StatusSuperseded, old.Info.Description)
		}

		if err != nil {
			return err
		}
	}

	return nil
}
