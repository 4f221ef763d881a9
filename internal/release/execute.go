package release

import (
	"context"
	"slices"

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

// Execute writes the run. If the run is Needed, the caller holds the lock; see Locked.
//
// The order makes every prefix safe to repeat: all revisions are recorded as pending before any object changes, and are
// marked as deployed only when nothing else is left to do.
func (r *Run) Execute(ctx context.Context, observer Observer) error {
	for _, c := range r.namespaces {
		if err := r.api.write(ctx, c); err != nil {
			return err
		}

		observer.Wrote(c)
	}

	if err := r.writeCRDs(ctx, observer); err != nil {
		return err
	}

	if err := r.begin(ctx); err != nil {
		return err
	}

	for _, steps := range r.stages() {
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

// stages groups the steps that are applied together. Usually each driver must work before the next is touched. New
// credentials go to all at once, since a driver that is unwell must not leave another with a dead password.
func (r *Run) stages() [][]*Step {
	if r.credentialsOnly {
		return [][]*Step{r.Steps}
	}

	return slices.Collect(slices.Chunk(r.Steps, 1))
}

// bringUp applies all of the steps, and then verifies each.
func (r *Run) bringUp(ctx context.Context, steps []*Step, observer Observer) error {
	for _, step := range steps {
		if err := r.apply(ctx, step, observer); err != nil {
			return r.recordIfFailure(ctx, step, err, observer)
		}
	}

	for _, step := range steps {
		if err := r.verify(ctx, step, observer); err != nil {
			return r.recordIfFailure(ctx, step, err, observer)
		}
	}

	return nil
}

func (r *Run) apply(ctx context.Context, s *Step, observer Observer) error {
	s.started = true

	if err := observer.Begin(ctx, s); err != nil {
		return err
	}

	first, afterController := splitAtController(s, r.liveWorkloads(s.Driver))

	if err := r.applyChanges(ctx, s, first, observer); err != nil {
		return err
	}

	if len(afterController) == 0 {
		return nil
	}

	if err := observer.AwaitController(ctx, s); err != nil {
		return err
	}

	return r.applyChanges(ctx, s, afterController, observer)
}

// splitAtController holds back the changes of node plugins while an old controller may still run. A node pod asks the
// leading syncer for its topology once, as it starts, and an old syncer would answer from the old config. This also
// leaves the nodes alone if the new controller fails.
func splitAtController(s *Step, live []*driver.Workload) (first, afterController []Change) {
	replacesController := driver.WithRole(live, driver.RoleController) != nil && s.Renews(driver.RoleController)
	if !replacesController {
		return s.Changes, nil
	}

	nodePlugins := slices.DeleteFunc(slices.Concat(s.Workloads, live), func(w *driver.Workload) bool {
		return !w.Role.IsNodePlugin()
	})

	for _, c := range s.Changes {
		if c.Action != None && containsWorkload(nodePlugins, c.ref) {
			afterController = append(afterController, c)
		} else {
			first = append(first, c)
		}
	}

	return first, afterController
}

// applyChanges writes the objects, and then deletes the old workloads, which hold the host ports. Other deletions wait
// for commit.
func (r *Run) applyChanges(ctx context.Context, s *Step, changes []Change, observer Observer) error {
	for _, c := range changes {
		if c.Action == None || c.Action == Delete {
			continue
		}

		if err := r.applyChange(ctx, s, c); err != nil {
			return err
		}

		observer.Wrote(c)
	}

	return r.deleteWhere(ctx, changes, ref.isWorkload, observer)
}

func (r *Run) applyChange(ctx context.Context, s *Step, c Change) error {
	blocked, err := r.oldPodsBlockSurge(ctx, c)
	if err != nil {
		return err
	}

	if !blocked {
		return r.api.write(ctx, c)
	}

	temporary, err := withoutSurge(c)
	if err != nil {
		return err
	}

	s.rewrites = append(s.rewrites, c)

	return r.api.write(ctx, temporary)
}

// oldPodsBlockSurge reports whether a change updates a CSI controller whose pods forbid a successor on their nodes, as
// upstream's do. Our own strategy, which starts the new pod first, would then wait forever.
func (r *Run) oldPodsBlockSurge(ctx context.Context, c Change) (bool, error) {
	controller := driver.WithRole(r.liveWorkloads(driver.CSI), driver.RoleController)
	if c.Action != Update || controller == nil || refOfWorkload(controller) != c.ref {
		return false, nil
	}

	pods, err := r.api.Pods(ctx, controller)
	if err != nil {
		return false, err
	}

	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return driver.RepelsPeers(pod.Spec) }), nil
}

// withoutSurge returns the change of a Deployment with a strategy that lets one old pod go first.
func withoutSurge(c Change) (Change, error) {
	c.want = copyOf(c.want)

	oldPodFirst := map[string]any{"maxUnavailable": int64(1), "maxSurge": int64(0)}
	err := unstructured.SetNestedMap(c.want.Object, oldPodFirst, "spec", "strategy", "rollingUpdate")

	return c, err
}

func (r *Run) verify(ctx context.Context, s *Step, observer Observer) error {
	if err := observer.Verify(ctx, s); err != nil {
		return err
	}

	for _, c := range s.rewrites {
		if err := r.api.write(ctx, c); err != nil {
			return err
		}
	}

	s.verified = true

	return nil
}

// deleteWhere carries out those of the planned deletions that are due.
func (r *Run) deleteWhere(ctx context.Context, changes []Change, isDue func(ref) bool, observer Observer) error {
	for _, c := range changes {
		if c.Action != Delete || !isDue(c.ref) {
			continue
		}

		if err := r.api.remove(ctx, c.ref); err != nil {
			return err
		}

		observer.Wrote(c)
	}

	return nil
}
