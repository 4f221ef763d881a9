package release

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// rancherMachineLabel is on the nodes of a cluster that Rancher has provisioned.
const rancherMachineLabel = "rke.cattle.io/machine"

// addonCluster is a cluster of RKE2 or K3s. Its servers apply the files in their manifests directory at each start.
type addonCluster struct {
	isRKE2               bool
	provisionedByRancher bool
}

func addonClusterOf(distribution string, nodes []corev1.Node) addonCluster {
	isRanchers := func(node corev1.Node) bool { return node.Labels[rancherMachineLabel] != "" }

	return addonCluster{isRKE2: distribution == "rke2", provisionedByRancher: slices.ContainsFunc(nodes, isRanchers)}
}

func (c addonCluster) title() string {
	if c.isRKE2 {
		return "RKE2"
	}

	return "K3s"
}

// bundlesChart reports whether RKE2 itself ships a HelmChart. K3s ships none for vSphere.
func (c addonCluster) bundlesChart(name string) bool {
	return c.isRKE2 && strings.HasPrefix(name, "rancher-vsphere-")
}

// addonOf returns the name of the Addon that applies an object, if one does.
func (c addonCluster) addonOf(o metav1.Object) (name string, found bool) {
	owner := driver.OwnerOf(o)
	if owner.FromAddon {
		return owner.AddonName, true
	}

	return o.GetName(), c.bundlesChart(o.GetName())
}

// usualFile returns where the file of an Addon is, unless the Addon says otherwise.
func (c addonCluster) usualFile(addonName string) string {
	return driver.AddonFile(strings.ToLower(c.title()), addonName)
}

// skipInstruction says how to keep the servers from applying files again.
func (c addonCluster) skipInstruction(files ...string) string {
	var commands []string
	for _, file := range files {
		commands = append(commands, shellCommand("touch", file+".skip"))
	}

	skip := instruction(
		"On every server, keep "+c.title()+" from applying these files again, with all that they hold:", commands...)

	if !c.provisionedByRancher {
		return skip + "\nDo the same on each server that you add, before its first start."
	}

	return skip + `
Rancher replaces servers, and a new one would lack these files. So also list them in the Cluster's
spec.rkeConfig.machineSelectorFiles, from a ConfigMap beside it that has the annotation
rke.cattle.io/object-authorized-for-clusters: CLUSTER. Rancher may restart the nodes for that.`
}

// addonFileOf returns the file on the servers that an object comes from, or "" if it comes from none.
func (a *api) addonFileOf(ctx context.Context, cluster addonCluster, o metav1.Object) (string, error) {
	name, found := cluster.addonOf(o)
	if !found {
		return "", nil
	}

	addon, err := a.get(ctx, ref{
		APIVersion: "k3s.cattle.io/v1",
		Kind:       "Addon",
		Namespace:  metav1.NamespaceSystem,
		Name:       name,
	})
	if err != nil {
		return "", err
	}

	return cmp.Or(stringAt(addon, "spec", "source"), cluster.usualFile(name)), nil
}

// checkAddon stops at a workload from a server's manifests directory.
func (r *Run) checkAddon(ctx context.Context, w *driver.Workload) error {
	if !driver.OwnerOf(w).FromAddon {
		return nil
	}

	cluster := addonClusterOf(r.cluster.Distribution.Value, r.cluster.Nodes.Value)

	file, err := r.api.addonFileOf(ctx, cluster, w)
	if err != nil {
		return err
	}

	return managedBy(cluster.title(), w.String(),
		cluster.skipInstruction(file),
		removeMarkInstruction(kubectlOn(w, "annotate", driver.AddonKindAnnotation+"-")),
	)
}
