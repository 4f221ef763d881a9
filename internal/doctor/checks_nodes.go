package doctor

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

const nodeInitializedCheck = "node-initialized"

func nodeChecks() []Check {
	return []Check{{
		ID: ProviderIDCheck, Title: "every providerID names a VM", Stage: Blocks, needs: driver.CPI, run: checkProviderIDs,
		Cause: "The node was initialized by another controller (rke2://…), or its VM was replaced, or its datacenter is not listed. A providerID cannot be changed, and the CPI deletes such a node as soon as it is NotReady.",
		Fix:   "Drain and delete the node, and restart its kubelet. Or set cpi.enabled to false: the CSI driver works without the CPI.",
	}, {
		ID: "cloud-controller", Title: "no other cloud controller runs", Stage: Blocks, needs: driver.CPI, byLog: true, run: checkCloudController,
		Errors: []string{"10258: bind: address already in use"},
		Cause:  "The built-in cloud controller of RKE2 or K3s is on. It holds the CPI's port, and gives new nodes a providerID of its own.",
		Fix:    `Set "disable-cloud-controller: true" on every server and restart it, or set cpi.enabled to false.`,
	}, {
		ID: "node-vm", Title: "every node's VM is found", Stage: Blocks, run: checkNodeVMs,
		Errors: []string{"virtual machine wasn't found"},
		Cause:  "The account has no rights on the VM, which makes a search come back empty, or its datacenter is not listed, or the node is no vSphere VM.",
		Fix:    "List its datacenter, or grant ReadOnly on the VM. Keep the driver off other machines with csi.node.affinity.",
	}, {
		ID: "guest-info", Title: "VMware Tools report each waiting node's name and address", Stage: Blocks, needs: driver.CPI, run: checkGuestInfo,
		Errors: []string{"VM Guest hostname is empty", "GuestNicInfo is empty"},
		Cause:  "VMware Tools do not run, or the network plugin's links crowd the NIC out of their report.",
		Fix:    "Run open-vm-tools (on Talos, talos-vmtoolsd), and list the network plugin's links under exclude-nics in tools.conf.",
	}, {
		ID: "node-name", Title: "each waiting node has the name of exactly one guest", Stage: Blocks, needs: driver.CPI, run: checkNodeNames,
		Errors: []string{"No VM found", "CACHE missed", "Multiple VMs found"},
		Cause:  "The CPI matches a node's name with the guest's host name, case and domain included, or its address. The VM's name in vCenter plays no part, and a clone may have the same host name.",
		Fix:    "Make the names equal and unique, or set the node's providerID by hand.",
	}, {
		ID: "node-address", Title: "the CPI chooses each node's own address", Stage: Blocks, needs: driver.CPI, run: checkNodeAddresses,
		Errors: []string{"unable to find suitable IP address", "failed to get node address from cloud provider that matches ip"},
		Cause:  "A virtual IP or a second NIC comes first, or no address is in the configured subnets.",
		Fix:    "Set cpi.nodes.internalSubnets, or exclude the other address with cpi.nodes.excludeInternalSubnets.",
	}, {
		ID: nodeInitializedCheck, Title: "every node has a providerID, or waits for one", Stage: Advises, run: checkInitialized,
		Errors: []string{"List of Node VMs returned"},
		Cause:  "The node joined without --cloud-provider=external, so it never had the taint by which the CPI knows what to initialize.",
		Fix:    "Set the kubelet's flag, then run: vsphere-install doctor --fix",
	}}
}

// DeletesNodes reports whether the CPI, as it runs or is planned, deletes nodes that it finds no VM for.
func (e *Evidence) DeletesNodes() bool {
	cpi := e.workload(driver.RoleCPI)
	return cpi == nil || cpi.DeletesNodes()
}

func checkProviderIDs(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartNodes)) {
		return
	}
	danger := "the CPI deletes such a node when it is NotReady"
	if !e.DeletesNodes() {
		danger += ", unless node deletion stays off"
	}
	rejoin := func(f *Finding, node string) {
		f.of(driver.CPI).fix("Leave the CPI out with cpi.enabled: false, or let the node join again. For that, run this, then %s and restart it:\n"+
			"kubectl drain %s --ignore-daemonsets && kubectl delete node %[2]s", e.distribution().ExternalProvider, node)
	}
	wellFormed := false
	for _, node := range e.Cluster.Nodes {
		switch id := node.Spec.ProviderID; {
		case id == "":
		case providerUUID(&node) != "":
			wellFormed = true
		case strings.HasPrefix(strings.ToLower(id), "vsphere:"):
			rejoin(r.fail("node "+node.Name, "its providerID %s is malformed; "+danger, id), node.Name)
		default:
			rejoin(r.fail("node "+node.Name, "its providerID %s is from another cloud controller; "+danger, id), node.Name)
		}
	}
	if !wellFormed {
		return
	}
	for _, m := range e.machines(r, driver.CPI) {
		switch uuid := providerUUID(m.node); {
		case uuid == "":
		case m.vm == nil || m.vm.UUID != uuid:
			rejoin(r.fail(m.subject(), "its providerID %s is stale: the account sees no VM with that UUID; "+danger, m.node.Spec.ProviderID), m.node.Name)
		case !m.listed() && m.login.knowsItsDatacenters():
			m.failUnlisted(r, "; "+danger).of(driver.CPI)
		case !m.listed():
			r.sees(errDatacenters)
		}
	}
}

// reason is why a check that has seen all there is cannot tell. Any other error is a failure to look.
type reason string

func (r reason) Error() string { return string(r) }

var errDatacenters = errors.New("a listed datacenter does not exist; correct it first")

// With a misspelled datacenter every VM is outside the listed ones, which is no finding of its own.
func (l *Login) knowsItsDatacenters() bool {
	return !slices.ContainsFunc(l.Target.Datacenters, func(name string) bool { _, found := l.Inventory.Value.FindDatacenter(name); return !found })
}

func (m machine) failUnlisted(r *report, suffix string) *Finding {
	inventory := m.login.Inventory.Value
	datacenter := inventory.DatacenterOf(m.vm)
	if datacenter == (vcenter.Ref{}) {
		return r.fail(m.subject(), "the account may not read the datacenter of its VM %s"+suffix, m.vm.Name).
			fix("Grant %s the role ReadOnly on those of the VM's host, cluster and datacenter where it has no role. "+
				"A new permission replaces the old one.", m.login.Account.Username)
	}
	name := inventory.DatacenterName(datacenter)
	return r.fail(m.subject(), "its VM %s is in the datacenter %s, which is not listed"+suffix, m.vm.Name, quote(name)).fix("Add %s to datacenters.", quote(name))
}

func checkNodeVMs(e *Evidence, r *report) {
	for d := range e.drivers() {
		for _, m := range e.machines(r, d.Name) {
			needed := kubeapi.IsUninitialized(m.node) && m.node.Spec.ProviderID == ""
			if d.Name == driver.CSI {
				needed = e.hasNodePlugin(m.node) && (e.cpi() == nil || providerUUID(m.node) == "" || m.vm != nil && m.listed() || e.cpiSees(m.node))
			}
			var f *Finding
			switch {
			case !needed || m.listed():
				continue
			case m.vm == nil:
				f = r.add(failIf(kubeapi.IsNodeReady(m.node)), m.subject(), "the account sees no VM with its UUID (%s) or host name", m.node.Status.NodeInfo.SystemUUID)
			case m.login.knowsItsDatacenters():
				f = m.failUnlisted(r, "")
			default:
				r.sees(errDatacenters)
				continue
			}
			f.stopping(d.Name)
		}
	}
}

// cpiSees reports whether the CPI's account finds a node's VM. If it does not, provider-id says so.
func (e *Evidence) cpiSees(node *corev1.Node) bool {
	return findMachine(node, e.loginsOf(driver.CPI)).listed()
}

// unnamed lists the machines that the CPI has yet to find by name.
func (e *Evidence) unnamed(r *report) []machine {
	return slices.DeleteFunc(e.machines(r, driver.CPI), func(m machine) bool { return !m.listed() || m.node.Spec.ProviderID != "" })
}

// A fault on a node that the CPI is not waiting to initialize does not hold up an install.
func (m machine) report(r *report, format string, args ...any) *Finding {
	return r.add(failIf(kubeapi.IsUninitialized(m.node) && kubeapi.IsNodeReady(m.node)), m.subject(), format, args...).stopping(driver.CPI)
}

func checkGuestInfo(e *Evidence, r *report) {
	for _, m := range e.unnamed(r) {
		if m.vm.Hostname == "" {
			m.report(r, "VMware Tools report no host name for its VM %s", m.vm.Name)
		} else if len(m.vm.IPs) == 0 {
			m.report(r, "VMware Tools report no NIC with an address for its VM %s", m.vm.Name)
		}
	}
}

func checkNodeNames(e *Evidence, r *report) {
	for _, m := range e.unnamed(r) {
		namesakes := m.namesakes()
		nameMatches := m.vm.Hostname == "" || m.vm.Hostname == m.node.Name || slices.Contains(m.vm.IPs, m.node.Name)

		var f *Finding
		switch {
		case !nameMatches:
			f = m.report(r, "its VM %s reports the host name %q, and the CPI compares the two exactly",
				m.vm.Name, m.vm.Hostname)
		case len(namesakes) == 0:
			continue
		case m.foundByUUID():
			// The CPI looks a new node up by its UUID, and searches by name only if that fails.
			f = r.warn(m.subject(), "besides its VM %s, %s reports this host name", m.vm.Name, Some(namesakes)).
				of(driver.CPI)
		default:
			m.report(r, "no VM has its UUID, and both %s and %s report its host name", m.vm.Name, Some(namesakes))
			continue
		}

		f.fix(`kubectl patch node %s -p '{"spec":{"providerID":"vsphere://%s"}}'`, m.node.Name, m.vm.UUID)
	}
}

func neverInitialized(node *corev1.Node) bool {
	return node.Spec.ProviderID == "" && !kubeapi.IsUninitialized(node)
}

func checkInitialized(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartNodes), e.unseen(kube.PartWorkloads)) {
		return
	}
	cpi, csi := e.cpi(), e.csi()
	// Up to 2.4 the CSI driver finds a node by its providerID.
	csiNeedsIt := csi != nil && csi.Version != "" && !version.AtLeast(csi.Version, "2.5")
	for _, node := range e.Cluster.Nodes {
		switch {
		case neverInitialized(&node) && csi != nil && !e.hasNodePlugin(&node) && findMachine(&node, e.Logins).vm == nil: // another kind of machine, left out on purpose
		case neverInitialized(&node) && (cpi != nil || csiNeedsIt):
			r.add(failIf(csiNeedsIt || cpi.Runs), "node "+node.Name, "it has neither a providerID nor the uninitialized taint, so the CPI passes it over").
				fix("First %s. Once the CPI is ready: vsphere-install doctor --fix", e.distribution().ExternalProvider)
		case kubeapi.IsUninitialized(&node) && cpi == nil && e.Cluster.Drivers[driver.CPI] == nil:
			r.fail("node "+node.Name, "it is tainted and waits for a cloud provider, but there is none").stopping(driver.CSI).
				fix("Install the CPI: set cpi.enabled to true, and run: vsphere-install install")
		}
	}
}
