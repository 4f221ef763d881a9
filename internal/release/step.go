package release

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/render"
)

// Step is one driver's part of a run.
type Step struct {
	Target
	// Changes has an entry for every object, changed or not.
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

func newStep(target Target, state *kube.State) (step *Step, err error) {
	rel := target.Rendered
	step = &Step{Target: target}
	if step.history, err = decode(state.Records, rel.Namespace, rel.Name); err != nil {
		return nil, err
	}
	if step.earlier, err = step.history.ours().applied(); err != nil {
		return nil, err
	}
	if step.Workloads, err = driver.WorkloadsIn(rel.Objects); err != nil {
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
func (s *Step) Workload(role driver.Role) *driver.Workload {
	return (&kube.Installed{Workloads: s.Workloads}).Workload(role)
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

func (s *Step) has(r ref) bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool { return c.ref == r })
}

func (s *Step) ignoreDrift() {
	for i, o := range s.Rendered.Objects {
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

// Changed reports whether the step changes an object.
func (s *Step) Changed() bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool { return c.Action != None })
}

// Restarts reports whether the step starts new pods of the workload that has a role.
func (s *Step) Restarts(role driver.Role) bool {
	return slices.ContainsFunc(s.Changes, func(c Change) bool {
		if !slices.ContainsFunc(s.Workloads, func(w *driver.Workload) bool { return w.Role == role && refOfWorkload(w) == c.ref }) {
			return false
		}
		return c.Action == Create || c.Action == Replace || c.Action == Update && !sameField(c.live, c.result, "spec", "template")
	})
}

// Renews reports whether the step, or the interrupted attempt that it finishes, starts new pods of that workload.
func (s *Step) Renews(role driver.Role) bool {
	last, same := s.recorded()
	return s.Restarts(role) || same && last.Pending()
}

// Revision returns the number of the revision that the driver is at once the run has finished.
func (s *Step) Revision() int {
	last, _ := s.history.Newest()
	return cmp.Or(s.revision.Release, last.Release).Version
}
