package release

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	helmChartAPI = "helm.cattle.io/v1"
	// unmanagedAnnotation makes the Helm controller of RKE2 and K3s leave a HelmChart alone.
	unmanagedAnnotation = "helmcharts.helm.cattle.io/unmanaged"

	keepProviderNameAdvice = `Keep "cloud-provider-name: rancher-vsphere", ` +
		`which keeps RKE2's built-in cloud controller off.
If you ever change it to "external", add "disable-cloud-controller: true" in the same edit.`

	doNotDisableAdvice = `Deleting a HelmChart, or adding it to "disable", ` +
		`instead uninstalls its driver and StorageClass:
no node can join and no volume can attach until the install has run`
)

// checkHelmCharts stops where RKE2 or K3s manages a driver of this run, even if it has not installed it yet.
func (r *Run) checkHelmCharts(ctx context.Context) error {
	if !r.cluster.Serves(helmChartAPI) {
		return nil
	}

	all, err := r.api.listHelmCharts(ctx)
	if err != nil {
		return err
	}

	cluster := addonClusterOf(r.cluster.Distribution.Value, r.cluster.Nodes.Value)

	var (
		managing render.Objects
		files    []string
	)

	for _, helmChart := range all {
		managesStep := func(s *Step) bool { return managesDriver(helmChart, s.Driver, r.liveWorkloads(s.Driver)) }
		if !slices.ContainsFunc(r.Steps, managesStep) {
			continue
		}

		managing = append(managing, helmChart)

		file, err := r.api.addonFileOf(ctx, cluster, helmChart)
		if err != nil {
			return err
		}

		if file != "" {
			files = appendMissing(files, file)
		}
	}

	return refuseHelmCharts(cluster, managing, files)
}

func (a *api) listHelmCharts(ctx context.Context) (render.Objects, error) {
	resource, err := a.resource(ctx, ref{APIVersion: helmChartAPI, Kind: "HelmChart"})
	if errors.Is(err, errKindNotServed) {
		return nil, nil
	}

	if err != nil {
		return nil, err
	}

	itemsOf := func(list *unstructured.UnstructuredList) []unstructured.Unstructured { return list.Items }

	items, err := kube.List(ctx, resource.List, metav1.ListOptions{}, itemsOf)
	if err != nil {
		return nil, a.Explain("list the HelmCharts", err)
	}

	var all render.Objects
	for i := range items {
		all = append(all, render.Object{Unstructured: &items[i]})
	}

	return all, nil
}

// managesDriver knows a driver's HelmChart by a usual name, or by a live workload whose Helm release it has made.
func managesDriver(helmChart render.Object, d driver.Name, live []*driver.Workload) bool {
	if _, ok := helmChart.GetAnnotations()[unmanagedAnnotation]; ok {
		return false
	}

	name := helmChart.GetName()
	if name == d.ReleaseName() || name == "rancher-"+d.ReleaseName() {
		return true
	}

	namespace := cmp.Or(stringAt(helmChart, "spec", "targetNamespace"), helmChart.GetNamespace())

	return slices.ContainsFunc(live, func(w *driver.Workload) bool {
		return driver.OwnerOf(w).IsRelease(namespace, name)
	})
}

// refuseHelmCharts stops at the HelmCharts that manage a driver, if there are any. files are those on the servers that
// they come from.
func refuseHelmCharts(cluster addonCluster, helmCharts render.Objects, files []string) error {
	if len(helmCharts) == 0 {
		return nil
	}

	var names, commands []string

	for _, helmChart := range helmCharts {
		namespace, name := helmChart.GetNamespace(), helmChart.GetName()

		names = append(names, name)
		commands = append(commands,
			shellCommand("kubectl", "-n", namespace, "annotate", "helmchart", name, unmanagedAnnotation+"=true"))
	}

	stopApplying := instruction("If a tool or a script applies a HelmChart, take it out of there without deleting it.")
	if len(files) > 0 {
		stopApplying = cluster.skipInstruction(files...)
	}

	advice := doNotDisableAdvice
	if slices.ContainsFunc(names, cluster.bundlesChart) {
		advice = keepProviderNameAdvice + "\n" + advice
	}

	refusal := managedBy(cluster.title(), "the HelmChart "+strings.Join(names, " and "),
		stopApplying,
		instruction("End their management, which uninstalls nothing:", commands...),
	)

	return refusal.WithFix("%s\n%s", refusal.Fix, advice)
}
