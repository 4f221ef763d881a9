package release

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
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
	CRDs       render.Objects
	Targets    []Target
	// Adopt allows taking over what someone else has installed.
	Adopt bool
	// Preview is true for a run that is only shown, and never executed.
	Preview bool
	// RollbackTo is the run whose settings the targets have, or 0.
	RollbackTo int
	// CredentialsOnly leaves alone what renders as it did in the last revision that worked, drift included.
	CredentialsOnly bool
}

// Prepare compares a request with the cluster, and refuses what cannot be done safely. It writes nothing.
func Prepare(ctx context.Context, cluster *collect.Cluster, req Request) (*Run, error) {
	r, err := newRun(cluster, req)
	if err != nil {
		return nil, err
	}

	// This comes first, because a Terminating namespace is the cause of every other refusal there.
	if err := r.compareNamespaces(ctx, req.Namespaces); err != nil {
		return nil, err
	}

	if err := r.compareCRDs(ctx, req.CRDs); err != nil {
		return nil, err
	}

	if err := r.compareObjects(ctx); err != nil {
		return nil, err
	}

	for _, step := range r.Steps {
		if err := r.planObsolete(ctx, step); err != nil {
			return nil, err
		}
	}

	if err := r.adoptOrRefuse(ctx, req); err != nil {
		return nil, err
	}

	for _, step := range r.Steps {
		if err := r.completeStep(ctx, step); err != nil {
			return nil, err
		}
	}

	if !r.Needed() {
		return r, nil
	}

	if err := r.api.checkPermissions(ctx, permissionsForRun(r.Steps)); err != nil {
		return nil, err
	}

	return r, r.tryRecords(ctx)
}

func newRun(cluster *collect.Cluster, req Request) (*Run, error) {
	histories, err := LoadHistories(cluster)
	if err != nil {
		return nil, err
	}

	var steps []*Step

	for _, target := range req.Targets {
		step, err := newStep(target, cluster.Records)
		if err != nil {
			return nil, err
		}

		steps = append(steps, step)
	}

	return &Run{
		ID:              nextRunID(histories, steps),
		Steps:           steps,
		api:             newAPI(cluster.Client),
		cluster:         cluster,
		rollbackTo:      req.RollbackTo,
		credentialsOnly: req.CredentialsOnly,

		previewsAdoption: req.Adopt && req.Preview,
	}, nil
}

// nextRunID gives a run that finishes an interrupted or failed one the same ID, and any other a new one.
func nextRunID(histories Histories, steps []*Step) int {
	newestRun := 0

	runs := histories.Runs()
	if len(runs) > 0 {
		newestRun = runs[0]
	}

	for _, step := range steps {
		revision, isRecorded := step.matchingRevision()
		if isRecorded && !revision.Succeeded() && revision.Run() == newestRun {
			return newestRun
		}
	}

	return newestRun + 1
}

// compareNamespaces plans to create the namespaces that are missing. An existing one is never edited.
func (r *Run) compareNamespaces(ctx context.Context, namespaces render.Objects) error {
	for _, namespace := range namespaces {
		live, err := r.api.get(ctx, refOf(namespace))
		if err != nil {
			return err
		}

		if exists(live) {
			if err := refuseTerminating(live); err != nil {
				return err
			}

			continue
		}

		c := Change{Action: Create, ref: refOf(namespace), want: namespace}
		if err := r.api.compare(ctx, &c); err != nil {
			return err
		}

		r.namespaces = append(r.namespaces, c)
	}

	return nil
}

// compareObjects finds the action for each rendered object. Alongside, it looks for an unfinished adoption, for the
// lock of another run, and for HelmCharts that manage a driver.
func (r *Run) compareObjects(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentRequests)

	group.Go(func() (err error) {
		r.adoption, err = r.api.loadJournal(ctx)

		return err
	})
	group.Go(func() (err error) {
		r.lockExists, err = lockExists(ctx, r.api.Client)

		return err
	})
	group.Go(func() error { return r.unlessPreviewed(r.checkHelmCharts(ctx)) })

	for _, step := range r.Steps {
		for i := range step.Changes {
			group.Go(func() error { return r.compareObject(ctx, &step.Changes[i]) })
		}
	}

	return group.Wait()
}

func (r *Run) compareObject(ctx context.Context, c *Change) error {
	if r.bringsKindOf(c.ref) { // No dry run can be made yet.
		c.Action, c.result, c.filter = Create, c.want, r.api.Filter

		return nil
	}

	err := r.api.compare(ctx, c)
	if !errors.Is(err, errKindNotServed) {
		return err
	}

	return problem.New("%w", err).WithFix("install its CRD first, or turn off the setting that asks for it")
}

// completeStep adds what follows from a step's changes, and refuses those that would do harm.
func (r *Run) completeStep(ctx context.Context, s *Step) error {
	if r.credentialsOnly {
		s.ignoreDrift()
	}

	if err := r.planRestart(ctx, s); err != nil {
		return err
	}

	reliedOn := s.Changes
	if r.credentialsOnly {
		reliedOn = secretsAndChanged(s.Changes)
	}

	if err := refuseHeldByFinalizers(reliedOn); err != nil {
		return err
	}

	s.Notes = append(s.Notes, droppedAnnotationNotes(s.Changes)...)

	return r.checkWorkloadChanges(ctx, s)
}

// secretsAndChanged leaves out the objects whose state is of no concern to --credentials-only.
func secretsAndChanged(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return c.Action == None && c.ref.Kind != "Secret"
	})
}
