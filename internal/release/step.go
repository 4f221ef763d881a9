package release

import (
	"reflect"
	"slices"

	helmrelease "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// Step is one driver's part of a run.
type Step struct {
	Target

	// Changes has an entry for every object, changed or not. The rendered objects come first, in their order.
	Changes   []Change
	Workloads []*driver.Workload
	// Found describes the install that the step takes over. It is empty if there is none.
	Found []string
	// Notes tell of what is left in place, and of side effects.
	Notes []string
	// Warnings tell of what the new pods may not be able to reach.
	Warnings []string
	// Stranded names the nodes that lose the node plugin while volumes are attached to them.
	Stranded []string

	history History
	// earlier are the objects of our earlier revisions that may be in the cluster.
	earlier render.Objects
	// manifest is what the step's revision records. It leaves out the credential Secret.
	manifest string

	// revision is the record that this run writes, if it needs one.
	revision Revision
	// revisionIsNew is false if an earlier attempt has created that record.
	revisionIsNew bool
	// started and verified say how far Execute has come.
	started, verified bool
	// rewrites are written once more when the driver works, since their first write had a temporary strategy.
	rewrites []Change
}

func newStep(target Target, records []corev1.Secret) (*Step, error) {
	rendered := target.Rendered

	history, err := decodeHistory(records, rendered.Namespace, rendered.Name)
	if err != nil {
		return nil, err
	}

	earlier, err := history.ours().appliedObjects()
	if err != nil {
		return nil, err
	}

	workloads, err := driver.WorkloadsIn(rendered.Objects)
	if err != nil {
		return nil, err
	}

	_, withoutSecrets := rendered.Objects.Split("Secret")

	manifest, err := withoutSecrets.YAML()
	if err != nil {
		return nil, err
	}

	step := &Step{Target: target, Workloads: workloads, history: history, earlier: earlier, manifest: string(manifest)}

	for _, o := range rendered.Objects {
		step.Changes = append(step.Changes, Change{
			ref:        refOf(o),
			want:       withOwnerMarks(o, rendered),
			isStaleKey: staleKeyMatcher(earlier, refOf(o)),
		})
	}

	return step, nil
}

// Workload returns the planned workload that has a role, or nil.
func (s *Step) Workload(role driver.Role) *driver.Workload { return driver.WithRole(s.Workloads, role) }

// WorkloadAfter returns the workload that has a role as it will be after the step, or nil.
func (s *Step) WorkloadAfter(role driver.Role) (*driver.Workload, error) {
	planned := s.Workload(role)
	if planned == nil {
		return nil, nil
	}

	return s.change(refOfWorkload(planned)).workloadAfter()
}

// Changed reports whether the step changes an object.
func (s *Step) Changed() bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool { return c.Action != None })
}

// ChangesConfig reports whether the step changes what a driver is told of vCenter: its config, its login or its CAs.
func (s *Step) ChangesConfig() bool { return slices.ContainsFunc(s.Changes, Change.changesConfig) }

// Restarts reports whether the step starts new pods of the workload that has a role.
func (s *Step) Restarts(role driver.Role) bool {
	return slices.ContainsFunc(s.Workloads, func(w *driver.Workload) bool {
		return w.Role == role && s.hasChange(refOfWorkload(w), Change.startsPods)
	})
}

// Renews reports whether the step, or the interrupted attempt that it finishes, starts new pods of that workload.
func (s *Step) Renews(role driver.Role) bool {
	revision, isRecorded := s.matchingRevision()
	finishesAttempt := isRecorded && revision.Pending()

	return s.Restarts(role) || finishesAttempt
}

// Revision returns the number of the revision that the driver is at once the run has finished.
func (s *Step) Revision() int {
	if s.revision.exists() {
		return s.revision.Version
	}

	newest, _ := s.history.Newest()

	return newest.Version
}

// existingSecret returns the name of the user's own credential Secret, or "".
func (s *Step) existingSecret() string { return s.Settings.Section(s.Driver).ExistingSecret }

// hasOwnSecret reports whether the credential Secret is one that we write.
func (s *Step) hasOwnSecret() bool { return s.existingSecret() == "" }

func (s *Step) ownSecretRef() ref { return secretRef(s.Rendered.Namespace, s.Driver.SecretName()) }

func (s *Step) existingSecretRef() ref { return secretRef(s.Rendered.Namespace, s.existingSecret()) }

// matchingRevision returns the newest revision, if it is ours and records what this step would.
func (s *Step) matchingRevision() (Revision, bool) {
	newest, found := s.history.Newest()
	if !found || !newest.Ours() || newest.Manifest != s.manifest || newest.hasOwnSecret() != s.hasOwnSecret() {
		return Revision{}, false
	}

	return newest, true
}

func (s *Step) needsRevision() bool {
	revision, isRecorded := s.matchingRevision()

	return !isRecorded || revision.Info.Status != helmrelease.StatusDeployed
}

// change returns the entry of an object, or nil if the step has none.
func (s *Step) change(o ref) *Change {
	for i := range s.Changes {
		if s.Changes[i].ref == o {
			return &s.Changes[i]
		}
	}

	return nil
}

func (s *Step) has(o ref) bool { return s.change(o) != nil }

// hasChange reports whether an object has an entry that matches.
func (s *Step) hasChange(o ref, matches func(Change) bool) bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool { return c.ref == o && matches(c) })
}

// ignoreDrift leaves alone each object that renders as it did in the last revision that worked.
func (s *Step) ignoreDrift() {
	// The objects of that revision come last, and so win over those of later attempts.
	recorded := map[ref]render.Object{}
	for _, o := range s.earlier {
		recorded[refOf(o)] = o
	}

	for i, o := range s.Rendered.Objects {
		if before, ok := recorded[refOf(o)]; ok && reflect.DeepEqual(before.Object, o.Object) {
			s.Changes[i].Action = None
		}
	}
}
