package driver

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Bootstrap is a system that creates a cluster, and applies our objects to it. Its value is that of "render --for".
type Bootstrap string

// The systems.
const (
	ClusterAPI Bootstrap = "capi"
	Rancher    Bootstrap = "rancher"
	Talos      Bootstrap = "talos"
	K0s        Bootstrap = "k0s"
)

// The marks that show which system applies an object.
const (
	// BootstrapAnnotation is ours, for the systems whose own marks are missing or do not name them.
	BootstrapAnnotation = "vsphere-install/bootstrap"
	// K0sStackLabel names the subdirectory of k0s' manifests that an object comes from.
	K0sStackLabel = "k0s.k0sproject.io/stack"
	// InventoryAnnotation is TalosInventory on what Talos applies, from its version 1.13.
	InventoryAnnotation = "config.k8s.io/owning-inventory"
	// TalosInventory is the ConfigMap in kube-system that lists what Talos may prune.
	TalosInventory = "talos-bootstrap-manifests-inventory"
)

// RancherSecretsAddon is the Addon in which the Secrets reach a cluster of Rancher's. The servers go by the order of
// the paths, so it follows rancher/addons.yaml, which has the namespaces.
const RancherSecretsAddon = "vsphere-secrets"

// AddonFile returns where the servers of "rke2" or "k3s" keep the file of an Addon.
func AddonFile(distribution, name string) string {
	return fmt.Sprintf("/var/lib/rancher/%s/server/manifests/%s.yaml", distribution, name)
}

// Bootstraps lists the systems.
func Bootstraps() []Bootstrap { return []Bootstrap{ClusterAPI, Rancher, Talos, K0s} }

// Title returns the name that messages use.
func (b Bootstrap) Title() string {
	switch b {
	case ClusterAPI:
		return "Cluster API"
	case Rancher:
		return "Rancher"
	case Talos:
		return "Talos"
	default:
		return string(b)
	}
}

// HasManagementCluster reports whether the system takes our output in another cluster than the one that it creates.
func (b Bootstrap) HasManagementCluster() bool { return b == ClusterAPI || b == Rancher }

// bootstrapOf returns the system that applies an object, or "".
func bootstrapOf(o metav1.Object) Bootstrap {
	annotations := o.GetAnnotations()
	named := Bootstrap(annotations[BootstrapAnnotation])

	switch {
	case o.GetLabels()[K0sStackLabel] != "":
		return K0s
	case annotations[InventoryAnnotation] == TalosInventory:
		return Talos
	case slices.Contains(Bootstraps(), named):
		return named
	default:
		return ""
	}
}
