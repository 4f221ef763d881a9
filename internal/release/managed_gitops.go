package release

import (
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// Rancher Fleet puts these on the chart in a Helm release's record, and not on the objects.
const (
	fleetBundleAnnotation        = "fleet.cattle.io/bundle-id"
	fleetKeepResourcesAnnotation = "fleet.cattle.io/keep-resources"
)

// refuseFleetRelease stops at a release of Rancher Fleet. Fleet uninstalls a release whose bundle is gone, unless its
// record says to keep the resources.
func refuseFleetRelease(h History) error {
	newest, _ := h.Newest()

	metadata := newest.chartMetadata()
	if metadata == nil || metadata.Annotations[fleetBundleAnnotation] == "" {
		return nil
	}

	var instructions []string

	if metadata.Annotations[fleetKeepResourcesAnnotation] != "true" {
		instructions = append(instructions, instruction(
			"Commit \"keepResources: true\" in its fleet.yaml, or the next step uninstalls the driver.\n"+
				"Wait until Fleet has deployed that: this command then no longer lists this step."))
	}

	instructions = append(instructions,
		instruction("Remove the bundle from Git, or this cluster from its targets, "+
			"and wait until its BundleDeployment is gone."),
		instruction("Delete the release's records, if Fleet has left them. That deletes nothing else:",
			shellCommand("kubectl", "-n", newest.Namespace, "delete", "secret", "-l", recordSelector(newest.Name))),
	)

	bundle := "the Rancher Fleet bundle " + metadata.Annotations[fleetBundleAnnotation]

	return managedBy(bundle, fmt.Sprintf("the Helm release %s/%s", newest.Namespace, newest.Name), instructions...)
}

// refuseGitOpsWorkload stops at a workload of Flux or Argo CD.
func refuseGitOpsWorkload(w *driver.Workload) error {
	owner := driver.OwnerOf(w)

	switch {
	case owner.FluxHelmRelease != "":
		namespace, name := owner.FluxHelmReleaseNamespace, owner.FluxHelmRelease

		return managedBy("the Flux HelmRelease "+name, w.String(),
			instruction("Suspend it, so that deleting it uninstalls nothing:",
				shellCommand("flux", "-n", namespace, "suspend", "helmrelease", name)),
			instruction("Remove it from Git, and wait until it is gone."),
			removeMarkInstruction(kubectlOn(w, "label", driver.FluxHelmReleaseLabel+"-")),
		)
	case owner.FluxKustomization != "":
		return managedBy("the Flux Kustomization "+owner.FluxKustomization, w.String(),
			instruction(`Commit "prune: false" for it, and wait until Flux has applied that.`),
			instruction("Remove the driver's manifests from Git."),
			removeMarkInstruction(kubectlOn(w, "label", driver.FluxKustomizationLabel+"-")),
		)
	case owner.ArgoCD:
		return managedBy("Argo CD", w.String(),
			instruction("Delete the application but not its objects (first take it out of any parent application):",
				"argocd app delete APP --cascade=false"),
			instruction("Take its marks off each of the driver's workloads:",
				kubectlOn(w, "annotate", driver.ArgoTrackingAnnotation+"-"),
				kubectlOn(w, "label", driver.ArgoInstanceLabel+"-", driver.InstanceLabel+"-")),
		)
	default:
		return nil
	}
}
