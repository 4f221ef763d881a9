package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/record"
)

// Provenance says where a driver comes from that this tool has not installed.
type Provenance struct {
	// Source names its chart or its manifests.
	Source string
	// Manager names what keeps applying it, such as Argo CD. It is empty if nothing was seen to.
	Manager string
	// History is that of its Helm release, if it has one.
	History History
}

// ProvenanceOf asks the questions that an adoption would ask about a live driver. It writes nothing.
func ProvenanceOf(ctx context.Context, cluster *collect.Cluster, name driver.Name) (Provenance, error) {
	r := &Run{api: newAPI(cluster.Client), cluster: cluster, Steps: []*Step{{Target: Target{Driver: name}}}}
	install := foreignInstall{workloads: r.liveWorkloads(name)}
	main := install.workloads[0]

	if owner := driver.OwnerOf(main); owner.ReleaseName != "" {
		h, err := r.api.historyOf(ctx, owner)
		if err != nil {
			return Provenance{}, err
		}

		if len(h) > 0 {
			install.releases = []History{h}
		}
	}

	found := Provenance{Source: install.sourceOf(main), History: install.releaseOf(main)}

	err := cmp.Or(r.checkHelmCharts(ctx), r.checkNotManaged(ctx, install))
	if managed, isManaged := errors.AsType[*managerError](err); isManaged {
		found.Manager, err = managed.manager, nil
	}

	return found, err
}

// describe returns a line for each workload. Without workloads, it lists what else there is.
func (f foreignInstall) describe() []string {
	var lines []string

	for _, w := range f.workloads {
		lines = append(lines, fmt.Sprintf("%s, version %s, from %s", w, cmp.Or(w.Version(), "unknown"), f.originOf(w)))
	}

	if len(lines) > 0 {
		return lines
	}

	for _, h := range f.releases {
		lines = append(lines, fmt.Sprintf("Helm release %s/%s", h[0].Namespace, h[0].Name))
	}

	for _, o := range f.objects {
		lines = append(lines, o.String())
	}

	return lines
}

// originOf says what has installed a workload.
func (f foreignInstall) originOf(w *driver.Workload) string {
	newest, hasRelease := f.releaseOf(w).Newest()
	if !hasRelease {
		return f.sourceOf(w)
	}

	return fmt.Sprintf("%s, as Helm release %s/%s", f.sourceOf(w), newest.Namespace, newest.Name)
}

// sourceOf names the chart or the manifests of a workload.
func (f foreignInstall) sourceOf(w *driver.Workload) string {
	newest, hasRelease := f.releaseOf(w).Newest()

	switch {
	case hasRelease:
		return chartOrigin(newest, w)
	case driver.OwnerOf(w).OurChart:
		return "manifests that vsphere-install rendered"
	default:
		return "upstream's manifests"
	}
}

// chartOrigin says whose chart a revision has. Several charts share their names, so the selectors tell them apart.
func chartOrigin(revision Revision, w *driver.Workload) string {
	metadata := revision.chartMetadata()
	if metadata == nil {
		return "an unknown chart"
	}

	selector := w.Selector.MatchLabels

	switch {
	case record.HasOurChart(revision.Release) && revision.Run() > 0:
		return "vsphere-install's chart, changed by plain Helm since the last run"
	case record.HasOurChart(revision.Release):
		return "vsphere-install's chart, installed by plain Helm"
	case strings.HasPrefix(metadata.Name, "rancher-vsphere"):
		return "Rancher's chart"
	case selector["app.kubernetes.io/component"] != "":
		return "vsphere-tmm's chart"
	case selector["app"] == "vsphere-cpi":
		return "upstream's chart"
	case metadata.Name == "vsphere-csi", metadata.Name == "vsphere-csi-helmchart":
		return "cormachogan's chart"
	default:
		return "the chart " + metadata.Name
	}
}
