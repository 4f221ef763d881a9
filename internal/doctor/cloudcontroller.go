package doctor

import (
	"cmp"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

const (
	builtInControllerRuns = "the distribution's own cloud controller runs, holds port 10258 " +
		"and initializes new nodes first"

	errNoServerNode = reason("no server is a Node, so the servers' flags cannot be read; " +
		`check that each has "disable-cloud-controller: true"`)

	// leaseGrace is how long after its last renewal a Lease counts as held. It allows for clock skew.
	leaseGrace = 2 * time.Minute
)

// checkCloudController goes by the flags of the RKE2 or K3s servers. The controller's Lease cannot decide it:
// ServiceLB holds the same Lease, and a K3s server with SQLite takes none.
func checkCloudController(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartNodes)) {
		return
	}

	var servers []kubeapi.Command
	for i := range e.Cluster.Nodes {
		node := &e.Cluster.Nodes[i]
		command := kubeapi.CommandOf(node)
		if !command.IsServer() {
			continue
		}

		servers = append(servers, command)
		if e.startsCloudController(node, command) {
			r.add(failIf(kubeapi.IsNodeReady(node)), "node "+node.Name, builtInControllerRuns).stopping(driver.CPI)
		}
	}

	switch program := e.distribution().Name; {
	case len(r.findings) > 0:
	case len(servers) > 0:
		checkLeftOverController(e, r, servers)
	case program == "rke2" || program == "k3s":
		r.sees(errNoServerNode)
	}
}

// startsCloudController reports whether a server's flags leave its built-in cloud controller on.
func (e *Evidence) startsCloudController(node *corev1.Node, server kubeapi.Command) bool {
	provider := server.Value("cloud-provider-name")

	switch {
	case server.Enabled("disable-cloud-controller"):
		return false
	case server.Program != "rke2" || provider == "":
		return true
	case provider == "rancher-vsphere" || provider == "harvester":
		return false
	}

	// Before 1.36, RKE2 turns it off for any provider's name, "external" included.
	return version.AtLeast(cmp.Or(node.Status.NodeInfo.KubeletVersion, e.Cluster.Version), "1.36")
}

// checkLeftOverController finds the static pod that RKE2 leaves running when only a provider's name has turned
// the controller off. Without ServiceLB, nothing else renews the Lease.
func checkLeftOverController(e *Evidence, r *report, servers []kubeapi.Command) {
	onlyImplied := false
	for _, server := range servers {
		if server.Program != "rke2" || server.Enabled("enable-servicelb") {
			return
		}

		onlyImplied = onlyImplied || !server.Enabled("disable-cloud-controller")
	}

	if !onlyImplied || !r.sees(e.Leases.Err) {
		return
	}

	for _, lease := range e.Leases.Value {
		if lease.Name == "rke2-cloud-controller-manager" && isHeld(lease, e.Now) {
			r.fail("Lease kube-system/"+lease.Name, builtInControllerRuns).stopping(driver.CPI)
		}
	}
}

func isHeld(lease coordinationv1.Lease, now time.Time) bool {
	renewed := lease.Spec.RenewTime

	return renewed != nil && now.Sub(renewed.Time) < leaseGrace
}
