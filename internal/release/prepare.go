package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/release"

	"github.com/vsphere-install/vsphere-install/internal/cluster"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/render"
)

// Target is what one driver is to become.
type Target struct {
	Driver config.Driver
	// Settings is the configuration that Release was rendered from. Its passwords are not recorded.
	Settings *config.Config
	// Release holds the objects, the credential Secret among them.
	Release render.Release
}

// Request describes a run.
type Request struct {
	Namespaces render.Objects
	Targets    []Target
	// Adopt allows taking over what someone else has installed.
	Adopt bool
	// RollbackTo is the run whose settings the targets have, or 0.
	RollbackTo int
	// CredentialsOnly leaves alone what renders as it did in the last revision that worked, drift included.
	CredentialsOnly bool
}

// Run is a request that has been compared with the cluster. Nothing has been written yet.
type Run struct {
	ID    int
	Steps []*Step

	api             *api
	state           *cluster.State
	namespaces      []Change
	rollbackTo      int
	credentialsOnly bool
	adoption        *adoption
	// othersLock is true if another run holds the lock, or has died with it.
	othersLock bool
}

// Step is one driver's part of a run.
type Step struct {
	Target
	// Changes has an entry for every object, changed or not.
	Changes   []Change
	Workloads []*cluster.Workload
	// Found describes the install that the step takes over. It is empty if there is none.
	Found []string
	// Notes tell of what is left in place, and of side effects.
	Notes []string
	// Warnings tell of what the new pods may not be able to reach.
	Warnings []string
	// Stranded names the nodes that lose the node plugin while volumes are attached to them.
	Stranded []string

	history  History
	earlier  render.Objects
	manifest string
	// revision is the record that this run writes, if it needs one. isNew is false if an earlier attempt made it.
	revision Revision
	isNew    bool
	// started and works say how far Execute has come, and again holds what it writes once more when the driver works.
	started, works bool
	again          []Change
}

// Prepare compares a request with the cluster, and refuses what cannot be done safely. It writes nothing.
func Prepare(ctx context.Context, client *cluster.Client, state *cluster.State, req Request) (*Run, error) {
	histories, err := LoadHistories(state)
	if err != nil {
		return nil, err
	}
	r := &Run{api: newAPI(client), state: state, rollbackTo: req.RollbackTo, credentialsOnly: req.CredentialsOnly}
	for _, target := range req.Targets {
		step, err := newStep(target, state)
		if err != nil {
			return nil, err
		}
		r.Steps = append(r.Steps, step)
	}
	r.ID = r.chooseID(histories)

	// This comes first, because a Terminating namespace is the cause of every other refusal there.
	if err := r.compareNamespaces(ctx, req.Namespaces); err != nil {
		return nil, err
	}

	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	group.Go(func() (err error) { r.adoption, err = r.api.loadAdoption(groupCtx); return err })
	group.Go(func() (err error) { r.othersLock, err = r.api.locked(groupCtx); return err })
	group.Go(func() error { return r.refuseHelmCharts(groupCtx) })
	for _, step := range r.Steps {
		for i := range step.Changes {
			group.Go(func() error { return explainKind(r.api.compare(groupCtx, &step.Changes[i])) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, step := range r.Steps {
		if err := r.findObsolete(ctx, step); err != nil {
			return nil, err
		}
	}
	if err := r.findForeign(ctx, req.Adopt); err != nil {
		return nil, err
	}
	if req.CredentialsOnly {
		for _, step := range r.Steps {
			step.ignoreDrift()
		}
	}
	for _, step := range r.Steps {
		if err := r.completeStep(ctx, step); err != nil {
			return nil, err
		}
	}
	if !r.Needed() {
		return r, nil
	}
	if err := r.checkRights(ctx); err != nil {
		return nil, err
	}
	return r, r.tryRecords(ctx)
}

// completeStep adds what follows from a step's changes, and refuses those that would do harm.
func (r *Run) completeStep(ctx context.Context, s *Step) error {
	if err := r.planRestart(ctx, s); err != nil {
		return err
	}
	if err := r.refuseUndeletable(s); err != nil {
		return err
	}

	s.noteDroppedAnnotations()

	return r.checkSuccessions(ctx, s)
}

func explainKind(err error) error {
	if errors.Is(err, errNoKind) {
		return fmt.Errorf("%w; install its CRD first, or turn off the setting that asks for it", err)
	}
	return err
}

func newStep(target Target, state *cluster.State) (step *Step, err error) {
	rel := target.Release
	step = &Step{Target: target}
	if step.history, err = decode(state.Records, rel.Namespace, rel.Name); err != nil {
		return nil, err
	}
	if step.earlier, err = step.history.ours().applied(); err != nil {
		return nil, err
	}
	if step.Workloads, err = cluster.WorkloadsIn(rel.Objects); err != nil {
		return nil, err
	}
	_, recorded := rel.Objects.Split("Secret")
	manifest, err := recorded.YAML()
	step.manifest = string(manifest)
	for _, o := range rel.Objects {
		step.Changes = append(step.Changes, Change{ref: refOf(o), want: owned(o, rel.Name, rel.Namespace), dropped: droppedKeys(step.earlier, refOf(o))})
	}
	return step, err
}

// Workload returns the planned workload that has a role, or nil.
func (s *Step) Workload(role cluster.Role) *cluster.Workload {
	return (&cluster.Installed{Workloads: s.Workloads}).Workload(role)
}

func (s *Step) ownSecret() bool { return s.Settings.Section(s.Driver).ExistingSecret == "" }

// recorded reports whether the newest revision has this step's manifest.
func (s *Step) recorded() (Revision, bool) {
	last, ok := s.history.Newest()
	return last, ok && last.Ours() && last.Manifest == s.manifest && last.ownSecret() == s.ownSecret()
}

func (s *Step) needsRevision() bool {
	last, same := s.recorded()
	return !same || last.Info.Status != release.StatusDeployed
}

// chooseID gives a run that finishes an interrupted or failed one the same ID.
func (r *Run) chooseID(histories Histories) int {
	newest := 0
	if runs := histories.Runs(); len(runs) > 0 {
		newest = runs[0]
	}
	for _, step := range r.Steps {
		if last, same := step.recorded(); same && !last.Succeeded() && last.Run() == newest {
			return newest
		}
	}
	return newest + 1
}

// An existing namespace is never edited.
func (r *Run) compareNamespaces(ctx context.Context, namespaces render.Objects) error {
	for _, o := range namespaces {
		c := Change{ref: refOf(o), want: o, Action: Create}
		live, err := r.api.get(ctx, c.ref)
		if err == nil && !exists(live) {
			err = r.api.compare(ctx, &c)
			r.namespaces = append(r.namespaces, c)
		}
		if err != nil {
			return err
		}
		if exists(live) && live.GetDeletionTimestamp() != nil {
			return fmt.Errorf("the namespace %s is Terminating, and all in it is being deleted; %s", c.ref.Name, cluster.WaitForNamespace)
		}
	}
	return nil
}

func (s *Step) has(r ref) bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool { return c.ref == r })
}

func (s *Step) ignoreDrift() {
	for i, o := range s.Release.Objects {
		// The objects of the last revision that worked come last.
		for _, earlier := range slices.Backward(s.earlier) {
			if refOf(earlier) == refOf(o) {
				if reflect.DeepEqual(earlier.Object, o.Object) {
					s.Changes[i].Action = None
				}
				break
			}
		}
	}
}

// ChangesConfig reports whether the step changes what a driver is told of vCenter: its config, its login or its CAs.
func (s *Step) ChangesConfig() bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool {
		isFeatureStates := strings.HasPrefix(c.ref.Name, "internal-feature-states.")
		holdsConfig := c.ref.Kind == "Secret" || (c.ref.Kind == "ConfigMap" && !isFeatureStates)

		switch c.Action {
		case Create:
			return holdsConfig
		case Update, Replace:
			return holdsConfig && !sameField(c.live, c.result, "data")
		default:
			return false
		}
	})
}

// Changes lists what the run would change, in order.
func (r *Run) Changes() []Change {
	all := slices.Clone(r.namespaces)
	for _, step := range r.Steps {
		all = append(all, step.Changes...)
	}
	return slices.DeleteFunc(all, func(c Change) bool { return c.Action == None })
}

// Needed reports whether the run has anything to write, if only to clear a dead run's lock.
func (r *Run) Needed() bool { return r.Alters() || r.othersLock }

// Alters reports whether the run changes an object or a release.
func (r *Run) Alters() bool {
	return len(r.Changes()) > 0 || r.adoption != nil || slices.ContainsFunc(r.Steps, (*Step).needsRevision)
}

// Changed reports whether the step changes an object.
func (s *Step) Changed() bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool { return c.Action != None })
}

// Restarts reports whether the step starts new pods of the workload that has a role.
func (s *Step) Restarts(role cluster.Role) bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool {
		if !slices.ContainsFunc(s.Workloads, func(w *cluster.Workload) bool { return w.Role == role && refOfWorkload(w) == c.ref }) {
			return false
		}
		return c.Action == Create || c.Action == Replace || c.Action == Update && !sameField(c.live, c.result, "spec", "template")
	})
}

// Renews reports whether the step, or the interrupted attempt that it finishes, starts new pods of that workload.
func (s *Step) Renews(role cluster.Role) bool {
	last, same := s.recorded()
	return s.Restarts(role) || same && last.Pending()
}

// Previous returns the revision that worked before this run.
func (r *Run) Previous(s *Step) (Revision, bool) { return s.history.AsOf(r.ID - 1) }

// HasWorked reports whether the step's driver was installed before this run, by us or by what it takes over from.
func (r *Run) HasWorked(s *Step) bool {
	_, worked := s.history.Last(Revision.Succeeded)

	return worked || (r.adoption != nil && r.adoption.covers(s.Driver))
}

// UnfinishedSince returns when the first attempt since the last revision that worked began, by the cluster's clock.
// It is the zero time if there has been none.
func (r *Run) UnfinishedSince(s *Step) (since time.Time) {
	for _, revision := range slices.Backward(s.history) {
		if revision.Succeeded() {
			break
		}

		for _, record := range r.state.Records {
			if record.Namespace == revision.Namespace && record.Name == revision.key() {
				since = record.CreationTimestamp.Time
			}
		}
	}

	return since
}

// Revision returns the number of the revision that the driver is at once the run has finished.
func (s *Step) Revision() int {
	last, _ := s.history.Newest()
	return cmp.Or(s.revision.Release, last.Release).Version
}
