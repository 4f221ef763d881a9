package release

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

const (
	// handedOver marks a workload that Cluster API no longer applies, which this cluster cannot show by itself.
	handedOver = "vsphere-install/handed-over"

	// The prefixes of the labels that Flux puts on what it applies.
	fluxHelmRelease   = "helm.toolkit.fluxcd.io/"
	fluxKustomization = "kustomize.toolkit.fluxcd.io/"

	// Rancher Fleet puts these on the chart in a Helm release's record, and not on the objects.
	fleetBundle        = "fleet.cattle.io/bundle-id"
	fleetKeepResources = "fleet.cattle.io/keep-resources"

	removeMark = "Take its mark off each of the driver's workloads: "
)

// refuseControllers stops where something in the cluster would put the old install back.
func (r *Run) refuseControllers(ctx context.Context, f foreign) error {
	for _, h := range f.releases {
		if err := refuseFleet(h); err != nil {
			return err
		}
	}

	for _, w := range f.workloads {
		if err := refuseGitOps(w); err != nil {
			return err
		}
		if err := refuseOperator(w); err != nil {
			return err
		}
		if err := r.refuseAddon(ctx, w); err != nil {
			return err
		}
		if err := r.refuseClusterAPI(ctx, w); err != nil {
			return err
		}
	}

	return nil
}

// refuseFleet stops at a release of Rancher Fleet. Fleet uninstalls a release whose bundle is gone, unless its
// record says to keep the resources.
func refuseFleet(h History) error {
	last, _ := h.Newest()
	if last.Chart == nil || last.Chart.Metadata == nil {
		return nil
	}

	marks := last.Chart.Metadata.Annotations
	if marks[fleetBundle] == "" {
		return nil
	}

	var steps []string
	if marks[fleetKeepResources] != "true" {
		steps = append(steps, `Commit "keepResources: true" in its fleet.yaml, or the next step uninstalls the driver.
     Wait until Fleet has deployed that: this command then no longer lists this step.`)
	}

	steps = append(steps,
		"Remove the bundle from Git, or this cluster from its targets, and wait until its BundleDeployment is gone.",
		withCommands("Delete the release's records, if Fleet has left them. That deletes nothing else:",
			fmt.Sprintf("kubectl -n %s delete secret -l owner=helm,name=%s", last.Namespace, last.Name)))

	release := fmt.Sprintf("the Helm release %s/%s", last.Namespace, last.Name)

	return handOver("the Rancher Fleet bundle "+marks[fleetBundle], release, steps...)
}

// refuseGitOps stops at a workload of Flux or Argo CD.
func refuseGitOps(w *driver.Workload) error {
	helmRelease, kustomization := w.Labels[fluxHelmRelease+"name"], w.Labels[fluxKustomization+"name"]

	switch {
	case helmRelease != "":
		suspend := fmt.Sprintf("flux -n %s suspend helmrelease %s", w.Labels[fluxHelmRelease+"namespace"], helmRelease)

		return handOver("the Flux HelmRelease "+helmRelease, w.String(),
			"Suspend it, so that deleting it uninstalls nothing: "+suspend,
			"Remove it from Git, and wait until it is gone.",
			removeMark+kubectl("label", w, fluxHelmRelease+"name-"))
	case kustomization != "":
		return handOver("the Flux Kustomization "+kustomization, w.String(),
			`Commit "prune: false" for it, and wait until Flux has applied that.`,
			"Remove the driver's manifests from Git.",
			removeMark+kubectl("label", w, fluxKustomization+"name-"))
	case trackedByArgo(w):
		return handOver("Argo CD", w.String(),
			"Delete the application but not its objects: argocd app delete APP --cascade=false "+
				"(first take it out of any parent application).",
			"Take its marks off each of the driver's workloads: "+
				kubectl("annotate", w, "argocd.argoproj.io/tracking-id-")+" && "+
				kubectl("label", w, "argocd.argoproj.io/instance- app.kubernetes.io/instance-"))
	}

	return nil
}

// Before 3.0, Argo CD tracks by a label that charts use too; then only the field manager shows it.
func trackedByArgo(w *driver.Workload) bool {
	if w.Annotations["argocd.argoproj.io/tracking-id"] != "" || w.Labels["argocd.argoproj.io/instance"] != "" {
		return true
	}

	applied := slices.ContainsFunc(w.ManagedFields, func(m metav1.ManagedFieldsEntry) bool {
		return strings.HasPrefix(m.Manager, "argocd")
	})

	return applied && w.Labels["app.kubernetes.io/instance"] != ""
}

// refuseOperator stops at a workload that belongs to another object, and would be deleted with it.
func refuseOperator(w *driver.Workload) error {
	owner := metav1.GetControllerOf(w)
	if owner == nil {
		return nil
	}

	return handOver(fmt.Sprintf("the %s %s", owner.Kind, owner.Name), w.String(),
		"Stop the operator that acts on it, so that it cleans nothing up.",
		"Delete that object but not what it owns, with kubectl's --cascade=orphan.")
}

// refuseAddon stops at a workload from a server's manifests directory, which is applied again at each start.
func (r *Run) refuseAddon(ctx context.Context, w *driver.Workload) error {
	if !appliedAsAddon(w) {
		return nil
	}

	file, err := r.manifestOf(ctx, w)
	if err != nil {
		return err
	}

	return handOver(r.serverTitle(), w.String(),
		r.skipManifests([]string{file}),
		removeMark+kubectl("annotate", w, addonOwnerKind+"-"))
}

// refuseClusterAPI stops at a workload from a ClusterResourceSet.
func (r *Run) refuseClusterAPI(ctx context.Context, w *driver.Workload) error {
	applied, err := r.appliedByClusterAPI(ctx, w)
	if err != nil || !applied {
		return err
	}

	confirm := "Say so on each of the driver's workloads: " + kubectl("annotate", w, handedOver+"=true")

	// EKS Anywhere writes its ClusterResourceSets anew, so an edit of one does not last.
	eksAnywhere := strings.Contains(r.state.Version, "-eks-")

	switch {
	case eksAnywhere && w.Role == driver.RoleCPI:
		return fmt.Errorf("EKS Anywhere manages %s, and would undo our changes; "+
			"set cpi.enabled to false, which installs the CSI driver beside its CPI", w)
	case eksAnywhere:
		return handOver("EKS Anywhere", w.String(),
			`If it installed the CSI driver, set "disableCSI: true" in the VSphereDatacenterConfig, and upgrade the
     cluster. An edit of its ClusterResourceSet would not last.`,
			confirm)
	}

	return handOver("Cluster API", w.String(),
		"In the management cluster, take the driver's resources out of the ClusterResourceSet CLUSTER-crs-0. "+
			"That deletes nothing here.",
		confirm)
}

func (r *Run) appliedByClusterAPI(ctx context.Context, w *driver.Workload) (bool, error) {
	machines := slices.ContainsFunc(r.state.Nodes, func(n corev1.Node) bool {
		return metav1.HasAnnotation(n.ObjectMeta, "cluster.x-k8s.io/machine")
	})
	if !machines || w.Annotations[releaseNameKey] != "" || w.Annotations[handedOver] != "" || driver.OwnerOf(w).OurChart {
		return false, nil
	}

	secret, err := r.api.get(ctx, ref{"v1", "Secret", metav1.NamespaceSystem, "cloud-provider-vsphere-credentials"})

	return exists(secret), err
}

// handOver returns the refusal that lists the steps by which a controller lets go of what it manages.
func handOver(controller, managed string, steps ...string) error {
	steps = slices.Concat(
		[]string{"Save the settings: vsphere-install import --from-cluster > vsphere.yaml"},
		steps,
		[]string{"Run: vsphere-install install --adopt"})
	for i := range steps {
		steps[i] = fmt.Sprintf("  %d. %s", i+1, steps[i])
	}

	return fmt.Errorf("%s manages %s, and would undo our changes. To hand over, with no downtime:\n%s",
		controller, managed, strings.Join(steps, "\n"))
}

// withCommands returns a step with each of its commands on a line of its own.
func withCommands(step string, commands ...string) string {
	return strings.Join(append([]string{step}, commands...), "\n       ")
}

func kubectl(verb string, w *driver.Workload, arguments string) string {
	return fmt.Sprintf("kubectl -n %s %s %s %s %s", w.Namespace, verb, strings.ToLower(w.Kind), w.Name, arguments)
}
