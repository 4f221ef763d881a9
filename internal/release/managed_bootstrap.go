package release

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// refuseBootstrapWorkload stops at a workload of the system that has created the cluster.
func (r *Run) refuseBootstrapWorkload(w *driver.Workload) error {
	var instructions []string

	system := driver.OwnerOf(w).Bootstrap

	switch system {
	case driver.ClusterAPI:
		instructions = leaveResourceSet(w)
	case driver.Rancher:
		instructions = leaveRancher(w, addonClusterOf(r.cluster.Distribution.Value, r.cluster.Nodes.Value))
	case driver.Talos:
		instructions = leaveTalos(w)
	case driver.K0s:
		instructions = leaveK0s(w)
	default:
		return nil
	}

	return managedBy(system.Title(), w.String(), instructions...)
}

func leaveResourceSet(w *driver.Workload) []string {
	return []string{
		instruction("In the management cluster, delete the ClusterResourceSet CLUSTER-vsphere-drivers. " +
			"That deletes nothing here."),
		removeMarkInstruction(kubectlOn(w, "annotate", driver.BootstrapAnnotation+"-")),
	}
}

// leaveRancher skips both files. Taking the objects out of additionalManifest would have the servers delete them.
func leaveRancher(w *driver.Workload, cluster addonCluster) []string {
	return []string{
		cluster.skipInstruction(cluster.usualFile("rancher/addons"), cluster.usualFile(driver.RancherSecretsAddon)),
		removeMarkInstruction(kubectlOn(w, "annotate", driver.BootstrapAnnotation+"-", driver.AddonKindAnnotation+"-")),
	}
}

func leaveTalos(w *driver.Workload) []string {
	return []string{
		instruction("Take the driver's manifests out of the machine config of every control-plane node."),
		instruction(`Delete Talos' list of its objects, or the next "talosctl upgrade-k8s" prunes them:`,
			shellCommand("kubectl", "-n", metav1.NamespaceSystem, "delete", "configmap", driver.TalosInventory,
				"--ignore-not-found")),
		removeMarkInstruction(kubectlOn(w, "annotate", driver.BootstrapAnnotation+"-", driver.InventoryAnnotation+"-")),
	}
}

// leaveK0s takes the label off first, since k0s deletes all that has it once the files are gone.
func leaveK0s(w *driver.Workload) []string {
	stack := w.Labels[driver.K0sStackLabel]

	unlabel := `kubectl label "$(kubectl api-resources --verbs=list,patch -o name | paste -sd, -)" ` +
		shellCommand("--all-namespaces", "-l", driver.K0sStackLabel+"="+stack, driver.K0sStackLabel+"-")

	return []string{
		instruction("Take k0s' label off all objects of the stack, or the next step deletes them:", unlabel),
		instruction(fmt.Sprintf("On every controller, remove the directory /var/lib/k0s/manifests/%s.", stack)),
	}
}
