package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/render"
)

// Target is what one driver is to become.
type Target struct {
	Driver driver.Name
	// Settings is the configuration that Rendered was rendered from. Its passwords are not recorded.
	Settings *config.Config
	// Rendered holds the objects, the credential Secret among them.
	Rendered render.Release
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
	state           *kube.State
	namespaces      []Change
	rollbackTo      int
	credentialsOnly bool
	adoption        *adoption
	// othersLock is true if another run holds the lock, or has died with it.
	othersLock bool
}

// Prepare compares a request with the cluster, and refuses what cannot be done safely. It writes nothing.
func Prepare(ctx context.Context, client *kube.Client, state *kube.State, req Request) (*Run, error) {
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
			return fmt.Errorf("the namespace %s is Terminating, and all in it is being deleted; %s", c.ref.Name, kube.WaitForNamespace)
		}
	}
	return nil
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
