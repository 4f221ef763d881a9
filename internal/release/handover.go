package release

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/cluster"
)

// handedOver marks a workload that Cluster API no longer applies, which this cluster cannot show by itself.
const handedOver = "vsphere-install/handed-over"

// refuseHelmCharts stops where RKE2 manages a driver, even if it has not installed it yet.
func (r *Run) refuseHelmCharts(ctx context.Context) error {
	if !r.state.Serves("helm.cattle.io/v1") {
		return nil
	}
	var managed []string
	for _, s := range r.Steps {
		for _, name := range []string{"rancher-" + s.Release.Name, s.Release.Name} {
			chart, err := r.api.get(ctx, ref{"helm.cattle.io/v1", "HelmChart", metav1.NamespaceSystem, name})
			if err != nil {
				return err
			}
			if !exists(chart) {
				continue
			}
			if _, unmanaged := chart.GetAnnotations()["helmcharts.helm.cattle.io/unmanaged"]; !unmanaged {
				managed = append(managed, name)
			}
		}
	}
	if len(managed) == 0 {
		return nil
	}
	return fmt.Errorf(`RKE2 manages the HelmChart %s, and would undo our changes. To hand over, with no downtime:
  1. Save the settings: vsphere-install import --from-cluster > vsphere.yaml
  2. On every server, keep RKE2 from applying the charts again:
       for c in %s; do touch /var/lib/rancher/rke2/server/manifests/$c.yaml.skip; done
  3. End their management, which uninstalls nothing:
       kubectl -n kube-system annotate helmchart %[2]s helmcharts.helm.cattle.io/unmanaged=true
  4. Run: vsphere-install install --adopt
Keep "cloud-provider-name: rancher-vsphere", which keeps RKE2's built-in cloud controller off. If you ever
change it to "external", add "disable-cloud-controller: true" in the same edit.
Adding the charts to "disable" instead uninstalls both drivers and their StorageClass: no node can join and
no volume can attach until the install has run`, strings.Join(managed, " and "), strings.Join(managed, " "))
}

// refuseControllers stops where something in the cluster would put the old workloads back.
func (r *Run) refuseControllers(ctx context.Context, workloads []*cluster.Workload) error {
	for _, w := range workloads {
		object := fmt.Sprintf("kubectl -n %s %%s %s %s", w.Namespace, strings.ToLower(w.Kind), w.Name)
		label, annotate := fmt.Sprintf(object, "label"), fmt.Sprintf(object, "annotate")
		const helmRelease, kustomization = "helm.toolkit.fluxcd.io/", "kustomize.toolkit.fluxcd.io/"
		switch {
		case w.Labels[helmRelease+"name"] != "":
			return handOver(w, "the Flux HelmRelease "+w.Labels[helmRelease+"name"],
				fmt.Sprintf("Suspend it, so that deleting it uninstalls nothing: flux -n %s suspend helmrelease %s", w.Labels[helmRelease+"namespace"], w.Labels[helmRelease+"name"]),
				"Remove it from Git, and wait until it is gone.",
				"Take its mark off each of the driver's workloads: "+label+" "+helmRelease+"name-")
		case w.Labels[kustomization+"name"] != "":
			return handOver(w, "the Flux Kustomization "+w.Labels[kustomization+"name"],
				`Commit "prune: false" for it, and wait until Flux has applied that.`,
				"Remove the driver's manifests from Git.",
				"Take its mark off each of the driver's workloads: "+label+" "+kustomization+"name-")
		case trackedByArgo(w):
			return handOver(w, "Argo CD",
				"Delete the application but not its objects: argocd app delete APP --cascade=false (first take it out of any parent application).",
				"Take its marks off each of the driver's workloads: "+annotate+" argocd.argoproj.io/tracking-id- && "+label+" argocd.argoproj.io/instance- app.kubernetes.io/instance-")
		}
		if fromClusterAPI, err := r.appliedByClusterAPI(ctx, w); err != nil {
			return err
		} else if fromClusterAPI {
			return handOver(w, "Cluster API",
				"In the management cluster, take the driver's resources out of the ClusterResourceSet CLUSTER-crs-0. That deletes nothing here.",
				"Say so on each of the driver's workloads: "+annotate+" "+handedOver+"=true")
		}
	}
	return nil
}

func handOver(w *cluster.Workload, controller string, steps ...string) error {
	steps = slices.Concat([]string{"Save the settings: vsphere-install import --from-cluster > vsphere.yaml"}, steps, []string{"Run: vsphere-install install --adopt"})
	for i := range steps {
		steps[i] = fmt.Sprintf("  %d. %s", i+1, steps[i])
	}
	return fmt.Errorf("%s manages %s, and would undo our changes. To hand over, with no downtime:\n%s", controller, w, strings.Join(steps, "\n"))
}

// Before 3.0, Argo CD tracks by a label that charts use too; then only the field manager shows it.
func trackedByArgo(w *cluster.Workload) bool {
	applied := slices.ContainsFunc(w.ManagedFields, func(m metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(m.Manager, "argocd") })
	return w.Annotations["argocd.argoproj.io/tracking-id"] != "" || w.Labels["argocd.argoproj.io/instance"] != "" ||
		applied && w.Labels["app.kubernetes.io/instance"] != ""
}

func (r *Run) appliedByClusterAPI(ctx context.Context, w *cluster.Workload) (bool, error) {
	machines := slices.ContainsFunc(r.state.Nodes, func(n corev1.Node) bool { return metav1.HasAnnotation(n.ObjectMeta, "cluster.x-k8s.io/machine") })
	if !machines || w.Annotations[releaseNameKey] != "" || w.Annotations[handedOver] != "" || cluster.FromOurChart(w) {
		return false, nil
	}
	secret, err := r.api.get(ctx, ref{"v1", "Secret", metav1.NamespaceSystem, "cloud-provider-vsphere-credentials"})
	return exists(secret), err
}
