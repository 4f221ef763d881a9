package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/charts"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/render"
)

// foreign is what a step finds in the cluster that is not ours.
type foreign struct {
	workloads []*driver.Workload
	// releases are the Helm releases that own the workloads or have our name, without our own revisions.
	releases []History
	// objects are others that we would overwrite.
	objects []ref
}

// findForeign refuses to touch what is not ours, unless asked to adopt it.
func (r *Run) findForeign(ctx context.Context, adopt bool) error {
	var found []string
	all := map[*Step]foreign{}
	for _, s := range r.Steps {
		f, err := r.foreignOf(ctx, s)
		if err != nil {
			return err
		}
		if s.Found = f.describe(); len(s.Found) == 0 {
			continue
		}
		if err := r.refuseControllers(ctx, f); err != nil {
			return err
		}
		all[s] = f
		for _, what := range s.Found {
			found = append(found, fmt.Sprintf("  %s: %s", s.Driver.Title(), what))
		}
	}
	switch {
	case !adopt && r.adoption != nil:
		return errors.New("an adoption was interrupted; finish it with: vsphere-install install --adopt")
	case !adopt && len(found) > 0:
		return fmt.Errorf("the cluster has what this tool did not install:\n%s\n"+
			"To take it over in place, with the settings that \"import --from-cluster\" prints:\n  vsphere-install diff --adopt\n  vsphere-install install --adopt", strings.Join(found, "\n"))
	}
	for _, s := range r.Steps {
		if f, ok := all[s]; ok {
			if err := r.planAdoption(ctx, s, f); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Run) foreignOf(ctx context.Context, s *Step) (f foreign, err error) {
	if err := r.refuseHostedNames(s); err != nil {
		return f, err
	}

	if others := slices.DeleteFunc(slices.Clone(s.history), Revision.Ours); len(others) > 0 {
		f.releases = append(f.releases, others)
	}

	if installed := r.state.Drivers[s.Driver]; installed != nil {
		f.workloads = slices.DeleteFunc(slices.Clone(installed.Workloads), func(w *driver.Workload) bool {
			return s.isOurs(refOfWorkload(w), w)
		})
	}

	for _, c := range s.Changes {
		if !exists(c.live) || c.Action == Delete {
			continue
		}

		if err := refuseManagedSecret(c, s); err != nil {
			return f, err
		}

		if s.isOurs(c.ref, c.live) || isAmong(f.workloads, c.ref) {
			continue
		}

		f.objects = append(f.objects, c.ref)
		if err := refuseOthersObject(c, f.workloads, s); err != nil {
			return f, err
		}
	}

	err = r.addReleases(ctx, &f, s)

	return f, err
}

func (r *Run) refuseHostedNames(s *Step) error {
	for _, c := range s.Changes {
		if c.Action != Delete && isAmong(r.state.Hosted, c.ref) {
			return fmt.Errorf("%s serves another cluster, going by its kubeconfig, and has the name of ours; "+
				"set %s.namespace to another namespace", c.ref, s.Driver)
		}
	}

	return nil
}

func isAmong(workloads []*driver.Workload, o ref) bool {
	return slices.ContainsFunc(workloads, func(w *driver.Workload) bool { return refOfWorkload(w) == o })
}

// isOurs reports whether we have made a live object. None is ours while someone else has written to our release.
func (s *Step) isOurs(o ref, meta metav1.Object) bool {
	if slices.ContainsFunc(s.history, func(revision Revision) bool { return !revision.Ours() }) {
		return false
	}

	owner := meta.GetAnnotations()[releaseNameKey]
	recorded := slices.ContainsFunc(s.earlier, func(e render.Object) bool { return refOf(e) == o })

	return meta.GetLabels()[managedByLabel] == fieldManager ||
		recorded && (owner == "" || owner == s.Rendered.Name) ||
		owner == s.Rendered.Name && driver.OwnerOf(meta).OurChart
}

// addReleases adds the Helm releases that the foreign workloads belong to.
func (r *Run) addReleases(ctx context.Context, f *foreign, s *Step) error {
	for _, w := range f.workloads {
		name, namespace := w.Annotations[releaseNameKey], w.Annotations[releaseNamespaceKey]
		if name == "" || name == s.Rendered.Name && namespace == s.Rendered.Namespace || f.releaseOf(w) != nil {
			continue
		}

		records, err := r.api.Secrets(ctx, "owner=helm,name="+name)
		if err != nil {
			return err
		}

		h, err := decode(records, namespace, name)
		if err != nil {
			return err
		}

		// A release that holds both drivers may have the name of ours for the other one.
		if h = slices.DeleteFunc(h, Revision.Ours); len(h) > 0 {
			f.releases = append(f.releases, h)
		}
	}

	return nil
}

// Another driver's class cannot become ours, nor can an object of an unrelated release, which would be deleted with it.
func refuseOthersObject(c Change, workloads []*driver.Workload, s *Step) error {
	if provisioner, _, _ := unstructured.NestedString(c.live.Object, "provisioner"); c.ref.Kind == "StorageClass" && provisioner != driver.CSIDriverName {
		return fmt.Errorf("%s is a class of %s; give ours another name, under storageClasses", c.ref, provisioner)
	}
	owner := c.live.GetAnnotations()[releaseNameKey]
	if owner == "" || owner == s.Rendered.Name || slices.ContainsFunc(workloads, func(w *driver.Workload) bool { return w.Annotations[releaseNameKey] == owner }) {
		return nil
	}
	return fmt.Errorf("%s belongs to the Helm release %s/%s, which runs no %s; take it out of that release, or give ours another name",
		c.ref, c.live.GetAnnotations()[releaseNamespaceKey], owner, s.Driver.Title())
}

// refuseManagedSecret stops at a Secret that a controller, such as External Secrets, would write again.
func refuseManagedSecret(c Change, s *Step) error {
	owner := metav1.GetControllerOf(c.live)
	if c.ref.Kind != "Secret" || owner == nil || sameField(c.live, c.want, "data") {
		return nil
	}

	return fmt.Errorf("the %s %s manages %s, and would undo our changes; keep it in charge by setting %s.existingSecret to %s",
		owner.Kind, owner.Name, c.ref, s.Driver, c.ref.Name)
}

func (f foreign) releaseOf(w *driver.Workload) History {
	for _, h := range f.releases {
		if h[0].Name == w.Annotations[releaseNameKey] && h[0].Namespace == w.Annotations[releaseNamespaceKey] {
			return h
		}
	}
	return nil
}

func (f foreign) describe() (found []string) {
	for _, w := range f.workloads {
		origin := "upstream's manifests"
		if h := f.releaseOf(w); h != nil {
			last, _ := h.Newest()
			origin = fmt.Sprintf("%s, as Helm release %s/%s", chartOrigin(last, w), last.Namespace, last.Name)
		} else if driver.OwnerOf(w).OurChart {
			origin = "manifests that vsphere-install rendered"
		}
		found = append(found, fmt.Sprintf("%s, version %s, from %s", w, versionOf(w), origin))
	}
	if len(found) > 0 {
		return found
	}
	for _, h := range f.releases {
		found = append(found, fmt.Sprintf("Helm release %s/%s", h[0].Namespace, h[0].Name))
	}
	for _, o := range f.objects {
		found = append(found, o.String())
	}
	return found
}

func versionOf(w *driver.Workload) string {
	if v := w.Version(); v != "" {
		return v
	}
	return "unknown"
}

// Several charts share their names, so the selectors tell them apart.
func chartOrigin(last Revision, w *driver.Workload) string {
	if last.Chart == nil || last.Chart.Metadata == nil {
		return "an unknown chart"
	}
	chart, selector := last.Chart.Metadata, w.Selector.MatchLabels
	switch {
	case chart.Annotations[charts.Mark] != "" && last.Run() > 0:
		return "our chart, changed by plain Helm since our last run"
	case chart.Annotations[charts.Mark] != "":
		return "our chart, installed by plain Helm"
	case strings.HasPrefix(chart.Name, "rancher-vsphere"):
		return "Rancher's chart"
	case selector["app.kubernetes.io/component"] != "":
		return "vsphere-tmm's chart"
	case selector["app"] == "vsphere-cpi":
		return "upstream's chart"
	case chart.Name == "vsphere-csi" || chart.Name == "vsphere-csi-helmchart":
		return "cormachogan's chart"
	}
	return "the chart " + chart.Name
}
