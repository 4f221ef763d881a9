package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// foreignInstall is what a step finds in the cluster that is not ours.
type foreignInstall struct {
	workloads []*driver.Workload
	// releases are the Helm releases that own the workloads or have our name, without our own revisions.
	releases []History
	// objects are others that we would overwrite.
	objects []ref
}

// adoptOrRefuse plans to take over what is not ours if the request allows that, and refuses to touch it otherwise.
func (r *Run) adoptOrRefuse(ctx context.Context, req Request) error {
	installs := map[*Step]foreignInstall{}

	for _, s := range r.Steps {
		install, err := findForeign(s, r.liveWorkloads(s.Driver), r.cluster.Hosted)
		if err != nil {
			return err
		}

		if err := r.addOwningReleases(ctx, &install, s); err != nil {
			return err
		}

		if err := r.unlessPreviewed(r.checkNotManaged(ctx, install)); err != nil {
			return err
		}

		installs[s] = install
		s.Found = install.describe()
	}

	if !req.Adopt {
		return refuseUnaskedAdoption(r.Steps, r.adoption)
	}

	for _, s := range r.Steps {
		if len(s.Found) == 0 {
			continue
		}

		if err := r.planAdoption(ctx, s, installs[s]); err != nil {
			return err
		}
	}

	return nil
}

// refuseUnaskedAdoption stops a run without --adopt that has found another install, or the journal of an interrupted
// adoption.
func refuseUnaskedAdoption(steps []*Step, interrupted *journal) error {
	if interrupted != nil {
		return problem.New("an adoption was interrupted").WithFix("finish it with:\n  %s", adoptCommand)
	}

	var found []string

	for _, s := range steps {
		for _, what := range s.Found {
			found = append(found, fmt.Sprintf("  %s: %s", s.Driver.Title(), what))
		}
	}

	if len(found) == 0 {
		return nil
	}

	return problem.New("the cluster has what this tool did not install:\n%s\n"+
		"To take it over in place, with the settings that \"import --from-cluster\" prints:\n  %s\n  %s",
		strings.Join(found, "\n"), diffAdoptCommand, adoptCommand).Wrapping(errNotOurs)
}

var errNotOurs = errors.New("this tool did not install it")

// IsOfAnotherInstaller reports whether an error is the refusal to touch what something else has installed.
func IsOfAnotherInstaller(err error) bool {
	_, isManaged := errors.AsType[*managerError](err)

	return isManaged || errors.Is(err, errNotOurs)
}

// findForeign returns what a step would take over, and refuses what can never become ours. live are the workloads of
// the step's driver, and hosted those that serve other clusters.
func findForeign(s *Step, live, hosted []*driver.Workload) (foreignInstall, error) {
	if err := refuseHostedWorkload(s, hosted); err != nil {
		return foreignInstall{}, err
	}

	var install foreignInstall

	foreignRevisions := s.history.foreign()
	if len(foreignRevisions) > 0 {
		install.releases = append(install.releases, foreignRevisions)
	}

	for _, w := range live {
		if !s.owns(refOfWorkload(w), driver.OwnerOf(w)) {
			install.workloads = append(install.workloads, w)
		}
	}

	for _, c := range s.Changes {
		if !exists(c.live) || c.Action == Delete {
			continue
		}

		if err := refuseControlledSecret(c, s.Driver); err != nil {
			return foreignInstall{}, err
		}

		if s.owns(c.ref, driver.OwnerOf(c.live)) || containsWorkload(install.workloads, c.ref) {
			continue
		}

		if err := refuseOtherProvisioner(c); err != nil {
			return foreignInstall{}, err
		}

		if err := refuseUnrelatedRelease(c, s.Target, install.workloads); err != nil {
			return foreignInstall{}, err
		}

		install.objects = append(install.objects, c.ref)
	}

	return install, nil
}

// owns reports whether we have made a live object. None is ours while someone else has written to our release.
func (s *Step) owns(o ref, owner driver.Owner) bool {
	if len(s.history.foreign()) > 0 {
		return false
	}

	// An object that we have recorded stays ours without its marks, until another release takes it.
	isRecorded := containsObject(s.earlier, o) && !owner.IsOtherRelease(s.Rendered.Name)

	return isRecorded || owner.IsOurs(s.Rendered.Name)
}

// refuseHostedWorkload stops a step that would overwrite the driver of another cluster.
func refuseHostedWorkload(s *Step, hosted []*driver.Workload) error {
	for _, c := range s.Changes {
		if c.Action != Delete && containsWorkload(hosted, c.ref) {
			return problem.New("%s serves another cluster, going by its kubeconfig, and has the name that "+
				"vsphere-install needs", c.ref).
				WithFix("set %s.namespace to another namespace", s.Driver)
		}
	}

	return nil
}

// refuseControlledSecret stops at a Secret that a controller, such as External Secrets, would write again.
func refuseControlledSecret(c Change, d driver.Name) error {
	controller := driver.OwnerOf(c.live).Controller
	if c.ref.Kind != "Secret" || controller == nil || sameField(c.live, c.want, "data") {
		return nil
	}

	return problem.New("the %s %s manages %s, and would undo vsphere-install's changes",
		controller.Kind, controller.Name, c.ref).
		WithFix("keep it in charge by setting %s.existingSecret to %s", d, c.ref.Name)
}

// refuseOtherProvisioner stops at the StorageClass of another driver, which cannot become ours.
func refuseOtherProvisioner(c Change) error {
	provisioner := stringAt(c.live, "provisioner")
	if c.ref.Kind != "StorageClass" || provisioner == driver.CSIDriverName {
		return nil
	}

	return problem.New("%s belongs to the provisioner %s", c.ref, provisioner).
		WithFix("choose another name under storageClasses")
}

// refuseUnrelatedRelease stops at an object of a Helm release that has none of the workloads to adopt. It would be
// deleted with that release.
func refuseUnrelatedRelease(c Change, target Target, adopted []*driver.Workload) error {
	owner := driver.OwnerOf(c.live)
	inSameRelease := func(w *driver.Workload) bool { return driver.OwnerOf(w).ReleaseName == owner.ReleaseName }

	if !owner.IsOtherRelease(target.Rendered.Name) || slices.ContainsFunc(adopted, inSameRelease) {
		return nil
	}

	return problem.New("%s belongs to the Helm release %s/%s, which runs no %s",
		c.ref, owner.ReleaseNamespace, owner.ReleaseName, target.Driver.Noun()).
		WithFix("take it out of that release, or choose another name for the new object")
}

// addOwningReleases adds the Helm releases that the foreign workloads belong to.
func (r *Run) addOwningReleases(ctx context.Context, install *foreignInstall, s *Step) error {
	for _, w := range install.workloads {
		owner := driver.OwnerOf(w)
		isKnown := owner.IsRelease(s.Rendered.Namespace, s.Rendered.Name) || install.releaseOf(w) != nil

		if owner.ReleaseName == "" || isKnown {
			continue
		}

		h, err := r.api.historyOf(ctx, owner)
		if err != nil {
			return err
		}

		// A release that holds both drivers may have the name of ours for the other one.
		foreignRevisions := h.foreign()
		if len(foreignRevisions) > 0 {
			install.releases = append(install.releases, foreignRevisions)
		}
	}

	return nil
}

// historyOf reads the Helm release that an object belongs to.
func (a *api) historyOf(ctx context.Context, owner driver.Owner) (History, error) {
	records, err := a.Secrets(ctx, recordSelector(owner.ReleaseName))
	if err != nil {
		return nil, err
	}

	return decodeHistory(records, owner.ReleaseNamespace, owner.ReleaseName)
}

// releaseOf returns the Helm release of a workload, or nil.
func (f foreignInstall) releaseOf(w *driver.Workload) History {
	owner := driver.OwnerOf(w)

	for _, h := range f.releases {
		if owner.IsRelease(h[0].Namespace, h[0].Name) {
			return h
		}
	}

	return nil
}
