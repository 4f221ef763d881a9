package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// unmanagedChart makes the Helm controller of RKE2 and K3s leave a HelmChart alone.
const unmanagedChart = "helmcharts.helm.cattle.io/unmanaged"

const (
	keepProviderName = `Keep "cloud-provider-name: rancher-vsphere", which keeps RKE2's built-in cloud controller off.
If you ever change it to "external", add "disable-cloud-controller: true" in the same edit.`

	doNotDisable = `Deleting a HelmChart, or adding it to "disable", instead uninstalls its driver and StorageClass:
no node can join and no volume can attach until the install has run`
)

// refuseHelmCharts stops where RKE2 or K3s manages a driver, even if it has not installed it yet.
func (r *Run) refuseHelmCharts(ctx context.Context) error {
	charts, err := r.managedHelmCharts(ctx)
	if err != nil || len(charts) == 0 {
		return err
	}

	var names, files, annotate []string
	for _, chart := range charts {
		file, err := r.manifestOf(ctx, &chart)
		if err != nil {
			return err
		}
		if file != "" {
			files = appendNew(files, file)
		}

		names = append(names, chart.GetName())
		annotate = append(annotate, fmt.Sprintf("kubectl -n %s annotate helmchart %s %s=true",
			chart.GetNamespace(), chart.GetName(), unmanagedChart))
	}

	stopApplying := "If a tool or a script applies a HelmChart, take it out of there without deleting it."
	if len(files) > 0 {
		stopApplying = r.skipManifests(files)
	}

	advice := doNotDisable
	if slices.ContainsFunc(names, r.isBundledChart) {
		advice = keepProviderName + "\n" + advice
	}

	refusal := handOver(r.serverTitle(), "the HelmChart "+strings.Join(names, " and "),
		stopApplying, withCommands("End their management, which uninstalls nothing:", annotate...))

	return fmt.Errorf("%w\n%s", refusal, advice)
}

// managedHelmCharts lists the HelmCharts that install a driver of this run.
func (r *Run) managedHelmCharts(ctx context.Context) ([]unstructured.Unstructured, error) {
	if !r.state.Serves("helm.cattle.io/v1") {
		return nil, nil
	}

	resource, err := r.api.resource(ctx, ref{APIVersion: "helm.cattle.io/v1", Kind: "HelmChart"})
	if errors.Is(err, errNoKind) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	all, err := kube.List(ctx, resource.List, metav1.ListOptions{},
		func(l *unstructured.UnstructuredList) []unstructured.Unstructured { return l.Items })
	if err != nil {
		return nil, r.api.Explain("list the HelmCharts", err)
	}

	return slices.DeleteFunc(all, func(chart unstructured.Unstructured) bool {
		_, unmanaged := chart.GetAnnotations()[unmanagedChart]

		return unmanaged || !r.installsDriver(chart)
	}), nil
}

// installsDriver knows a HelmChart by a usual name, or by a live driver whose Helm release it has made.
func (r *Run) installsDriver(chart unstructured.Unstructured) bool {
	name := chart.GetName()
	target, _, _ := unstructured.NestedString(chart.Object, "spec", "targetNamespace")
	if target == "" {
		target = chart.GetNamespace()
	}

	madeByChart := func(w *driver.Workload) bool {
		return w.Annotations[releaseNameKey] == name && w.Annotations[releaseNamespaceKey] == target
	}

	return slices.ContainsFunc(r.Steps, func(s *Step) bool {
		if name == s.Rendered.Name || name == "rancher-"+s.Rendered.Name {
			return true
		}

		live := r.state.Drivers[s.Driver]

		return live != nil && slices.ContainsFunc(live.Workloads, madeByChart)
	})
}

// isBundledChart reports whether RKE2 itself ships a HelmChart. K3s ships none for vSphere.
func (r *Run) isBundledChart(name string) bool {
	return r.state.Distribution == "rke2" && strings.HasPrefix(name, "rancher-vsphere-")
}
