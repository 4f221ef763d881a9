package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// Observer follows a run.
type Observer interface {
	// Wrote is called after each change.
	Wrote(Change)
	// Begin is called before a step's first change.
	Begin(context.Context, *Step) error
	// AwaitController waits until the CSI controller's new pods run and its old ones are gone. It returns a
	// *Failure if the new ones do not come up.
	AwaitController(context.Context, *Step) error
	// Verify waits until a step's driver runs, and returns a *Failure if it does not.
	Verify(context.Context, *Step) error
}

// Execute writes the run. The caller holds the Lock if the run is Needed.
//
// The order makes every prefix safe to repeat: both revisions are recorded as pending before any object
// changes, and are marked as deployed only when nothing else is left to do.
func (r *Run) Execute(ctx context.Context, observer Observer) error {
	for _, c := range r.namespaces {
		if err := r.api.write(ctx, c); err != nil {
			return err
		}
		observer.Wrote(c)
	}
	if err := r.begin(ctx); err != nil {
		return err
	}
	stages := slices.Chunk(r.Steps, 1)
	if r.credentialsOnly { // a driver that is unwell must not leave the other with a dead password
		stages = slices.Chunk(r.Steps, len(r.Steps))
	}
	for steps := range stages {
		if err := r.bringUp(ctx, steps, observer); err != nil {
			return err
		}
	}
	for _, step := range r.Steps {
		if err := r.commit(ctx, step, observer); err != nil {
			return err
		}
	}
	return r.finishAdoption(ctx, observer)
}

// bringUp applies all of the steps, and then verifies each. It records a Failure.
func (r *Run) bringUp(ctx context.Context, steps []*Step, observer Observer) error {
	for _, do := range []func(context.Context, *Step, Observer) error{r.apply, r.verify} {
		for _, step := range steps {
			err := do(ctx, step, observer)
			if _, failed := errors.AsType[*Failure](err); failed {
				return r.fail(ctx, step, err, observer)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Run) apply(ctx context.Context, s *Step, observer Observer) error {
	s.started = true
	if err := observer.Begin(ctx, s); err != nil {
		return err
	}

	held := r.heldBack(s)
	isHeld := func(o ref) bool { return slices.Contains(held, o) }
	if err := r.applyWhere(ctx, s, observer, func(o ref) bool { return !isHeld(o) }); err != nil {
		return err
	}
	if len(held) == 0 {
		return nil
	}

	if err := observer.AwaitController(ctx, s); err != nil {
		return err
	}
	return r.applyWhere(ctx, s, observer, isHeld)
}

// heldBack lists the node plugins that must not change while an old controller may still run. A node pod asks the
// leading syncer for its topology once, as it starts, and an old syncer would answer from the old config. This also
// leaves the nodes alone if the new controller fails.
func (r *Run) heldBack(s *Step) (held []ref) {
	live := r.state.Drivers[s.Driver]
	controller := live.Workload(driver.RoleController)
	if controller == nil || !s.Renews(driver.RoleController) {
		return nil
	}

	for _, w := range slices.Concat(s.Workloads, live.Workloads) {
		changes := slices.ContainsFunc(s.Changes, func(c Change) bool { return c.ref == refOfWorkload(w) && c.Action != None })
		if changes && w.Role.IsNodePlugin() {
			held = append(held, refOfWorkload(w))
		}
	}
	return held
}

func (r *Run) applyWhere(ctx context.Context, s *Step, observer Observer, selected func(ref) bool) error {
	for _, c := range s.Changes {
		if c.Action == None || c.Action == Delete || !selected(c.ref) {
			continue
		}
		first, err := r.makeRoom(ctx, c)
		if err == nil {
			err = r.api.write(ctx, first)
		}
		if err != nil {
			return err
		}
		if first.want != c.want {
			s.again = append(s.again, c)
		}
		observer.Wrote(c)
	}
	// An old workload goes now, because it holds the host ports. Other deletions wait for success.
	return r.deleteWhere(ctx, s, observer, func(o ref) bool { return isWorkload(o) && selected(o) })
}

func (r *Run) verify(ctx context.Context, s *Step, observer Observer) error {
	if err := observer.Verify(ctx, s); err != nil {
		return err
	}
	for _, c := range s.again {
		if err := r.api.write(ctx, c); err != nil {
			return err
		}
	}
	s.works = true
	return nil
}

// makeRoom lets one old pod go first where the old pods forbid a successor on their nodes, as
// upstream's do. Our own strategy would then wait forever.
func (r *Run) makeRoom(ctx context.Context, c Change) (Change, error) {
	live := r.state.Drivers[driver.RoleController.Driver()].Workload(driver.RoleController)
	if c.Action != Update || live == nil || refOfWorkload(live) != c.ref {
		return c, nil
	}
	pods, err := r.api.Pods(ctx, live)
	if !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return driver.RepelsPeers(pod.Spec) }) {
		return c, err
	}
	c.want = copyOf(c.want)
	return c, unstructured.SetNestedMap(c.want.Object, map[string]any{"maxUnavailable": int64(1), "maxSurge": int64(0)}, "spec", "strategy", "rollingUpdate")
}

func isWorkload(r ref) bool {
	return r.Kind == "Deployment" || r.Kind == "DaemonSet" || r.Kind == "StatefulSet"
}

func (r *Run) deleteWhere(ctx context.Context, s *Step, observer Observer, selected func(ref) bool) error {
	for _, c := range s.Changes {
		if c.Action == Delete && selected(c.ref) {
			if err := r.api.remove(ctx, c.ref); err != nil {
				return err
			}
			observer.Wrote(c)
		}
	}
	return nil
}

func (r *Run) commit(ctx context.Context, s *Step, observer Observer) error {
	if err := r.deleteWhere(ctx, s, observer, func(o ref) bool { return !isWorkload(o) && !r.adoption.retires(o) }); err != nil {
		return err
	}
	if s.revision.Release == nil {
		return nil
	}
	older := slices.DeleteFunc(s.history.ours(), func(old Revision) bool { return old.Version == s.revision.Version })
	previous, _ := older.Last(Revision.Succeeded)
	for i, old := range older {
		var err error
		if i < len(older)+1-maxHistory && old != previous {
			err = r.api.remove(ctx, old.record())
		} else if old.Info.Status == release.StatusDeployed {
			err = r.api.setStatus(ctx, old, release.StatusSuperseded, "")
		}
		if err != nil {
			return err
		}
	}
	description := fmt.Sprintf("Run %d complete", r.ID)
	if r.rollbackTo != 0 {
		description = fmt.Sprintf("Run %d: rollback to run %d", r.ID, r.rollbackTo)
	}
	return r.api.setStatus(ctx, s.revision, release.StatusDeployed, description)
}
