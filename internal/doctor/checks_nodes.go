package doctor

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

const noWaitingNode = "no node waits for the CPI"

func providerIDCheck() Check {
	return Check{
		ID:    ProviderIDCheck,
		Title: "every providerID names a VM",
		Idle:  "no node has a providerID",
		Cause: "The node was initialized by another controller (rke2://…), or its VM was replaced, " +
			"or its datacenter is not listed. " +
			"A providerID cannot be changed, and the CPI deletes such a node as soon as it is NotReady.",
		Fix: remedy("Drain and delete the node, and restart its kubelet. " +
			"Or do without the CPI (in vsphere.yaml, cpi.enabled: false), which the CSI driver does not need."),
		Stage: Blocks,
		needs: driver.CPI,
		run:   checkProviderIDs,
	}
}

// DeletesNodes reports whether the CPI, as it runs or is planned, deletes nodes that it finds no VM for. One that was
// not seen is taken to do so.
func DeletesNodes(e *evidence.Evidence) bool {
	cpi := e.Driver(driver.CPI)
	if cpi == nil || len(cpi.Workloads.Value) == 0 {
		return true
	}

	return cpi.Workloads.Value[0].DeletesNodes()
}

func checkProviderIDs(v *view, r *recorder) {
	if !r.sees(v.Cluster.Nodes.Gap()) {
		return
	}

	danger := "the CPI deletes such a node when it is NotReady"
	if !DeletesNodes(v.Evidence) {
		danger += ", unless node deletion stays off"
	}

	anyIsWellFormed := false

	for i := range v.nodes() {
		node := &v.nodes()[i]

		switch id := node.Spec.ProviderID; {
		case id == "":
		case evidence.ProviderUUID(node) != "":
			anyIsWellFormed = true
		case strings.HasPrefix(strings.ToLower(id), "vsphere:"):
			v.failProviderID(r, node, "is malformed; "+danger)
		default:
			v.failProviderID(r, node, "is from another cloud controller; "+danger)
		}
	}

	if anyIsWellFormed {
		v.checkProviderVMs(r, danger)
	}
}

func (v *view) checkProviderVMs(r *recorder, danger string) {
	for _, m := range v.machines(r, v.cpi) {
		switch uuid := evidence.ProviderUUID(m.Node); {
		case uuid == "":
		case m.VM == nil || m.VM.UUID != uuid:
			v.failProviderID(r, m.Node, "is stale: the account sees no VM with that UUID; "+danger)
		case m.Listed:
			r.judged()
		case r.sees(datacenterGap(m.Login)):
			failUnlisted(r, m, "; "+danger).of(driver.CPI)
		}
	}
}

func (v *view) failProviderID(r *recorder, node *corev1.Node, fault string) {
	f := r.fail(nodeSubject(node.Name), "its providerID %s %s", node.Spec.ProviderID, fault)
	f.pattern = fault

	f.of(driver.CPI).
		advise("Leave the CPI out (in vsphere.yaml, cpi.enabled: false), or let the node join again. For that, run "+
			"this, then %s and restart it:", v.Distribution().ExternalProvider).
		run(kubectl("drain", node.Name, "--ignore-daemonsets").andThen(kubectl("delete", "node", node.Name)))
}

// datacenterGap is not nil if a datacenter is misspelled. Then every VM is outside the listed ones, which is no finding
// of its own.
func datacenterGap(login *evidence.Login) *evidence.Gap {
	if len(login.MissingDatacenters()) == 0 {
		return nil
	}

	return evidence.NewGap(evidence.ReadFailed, "a listed datacenter does not exist").WithFix("correct it first")
}

// failUnlisted reports a VM that is in none of the listed datacenters. consequence is added to the message.
func failUnlisted(r *recorder, m evidence.Machine, consequence string) *Finding {
	inventory, node := m.Login.Inventory.Value, nodeSubject(m.Node.Name)

	datacenter := inventory.DatacenterOf(m.VM)
	if datacenter == "" {
		return r.fail(node, "the account may not read the datacenter of its VM %s%s", m.VM.Name, consequence).
			advise("Grant %s the role ReadOnly on those of the VM's host, cluster and datacenter where it has no "+
				"role. A new permission replaces the old one.", m.Login.VCenter.Username)
	}

	name := quoted(inventory.DatacenterName(datacenter))

	return r.fail(node, "its VM %s is in the datacenter %s, which is not listed%s", m.VM.Name, name, consequence).
		advise("Add %s to datacenters.", name)
}

func nodeVMCheck() Check {
	return Check{
		ID:     "node-vm",
		Title:  "every node's VM is found",
		Idle:   "no driver has yet to find a node's VM",
		Errors: []string{"virtual machine wasn't found"},
		Cause: "The account has no rights on the VM, which makes a search come back empty, or its datacenter is not " +
			"listed, or the node is no vSphere VM.",
		Fix: remedy("List its datacenter, or grant ReadOnly on the VM. " +
			"Keep the driver off other machines with an affinity (in vsphere.yaml, csi.node.affinity)."),
		Stage: Blocks,
		run:   checkNodeVMs,
	}
}

func checkNodeVMs(v *view, r *recorder) {
	isLostByCPI := map[string]bool{}

	for _, m := range v.machinesOf[driver.CPI] {
		isLostByCPI[m.Node.Name] = v.cpi != nil && evidence.ProviderUUID(m.Node) != "" && !m.Listed
	}

	for _, d := range v.drivers(r) {
		for _, m := range v.machines(r, d) {
			switch {
			case !v.mustFind(d, m.Node):
			case m.Listed:
				r.judged()
			case isLostByCPI[m.Node.Name]:
				r.unknown(vmNotFound())
			case m.VM == nil:
				r.add(failIf(kubeapi.IsNodeReady(m.Node)), nodeSubject(m.Node.Name),
					"the account sees no VM with its UUID (%s) or host name", m.Node.Status.NodeInfo.SystemUUID).
					stoppingIf(d.Name, searchesAsChecked(d))
			case r.sees(datacenterGap(m.Login)):
				failUnlisted(r, m, "").stoppingIf(d.Name, searchesAsChecked(d))
			}
		}
	}
}

// searchesAsChecked reports whether a driver looks for VMs in the datacenters that were checked.
func searchesAsChecked(d *evidence.Driver) bool {
	return hasOnlyCheckedSettings(d) || slices.Equal(searched(d.Settings.Value), searched(d.MountedSettings()))
}

// mustFind reports whether a driver has to search for a node's VM.
func (v *view) mustFind(d *evidence.Driver, node *corev1.Node) bool {
	if d.Name == driver.CSI {
		return v.hasNodePlugin[node.Name]
	}

	return kubeapi.IsUninitialized(node) && node.Spec.ProviderID == ""
}

// unnamedMachines lists those that the CPI has yet to find by name.
func (v *view) unnamedMachines(r *recorder) []evidence.Machine {
	var unnamed []evidence.Machine

	for _, m := range v.machines(r, v.cpi) {
		switch {
		case m.Node.Spec.ProviderID != "":
		case m.Listed:
			unnamed = append(unnamed, m)
		case kubeapi.IsUninitialized(m.Node):
			r.unknown(vmNotFound())
		}
	}

	return unnamed
}

// reportOnNode reports what keeps the CPI from initializing a node. Unless the node waits for that, it is no failure,
// and so does not hold up an install.
func reportOnNode(r *recorder, m evidence.Machine, format string, args ...any) *Finding {
	isWaiting := kubeapi.IsUninitialized(m.Node) && kubeapi.IsNodeReady(m.Node)

	return r.add(failIf(isWaiting), nodeSubject(m.Node.Name), format, args...).stopping(driver.CPI)
}

func guestInfoCheck() Check {
	return Check{
		ID:     "guest-info",
		Title:  "VMware Tools report each waiting node's name and address",
		Idle:   noWaitingNode,
		Errors: []string{"VM Guest hostname is empty", "GuestNicInfo is empty"},
		Cause: "VMware Tools do not run, or they report so many of the network plugin's interfaces that the " +
			"VM's own NIC is left out.",
		Fix: remedy("Run open-vm-tools (on Talos, talos-vmtoolsd), and list the network plugin's links under " +
			"exclude-nics in tools.conf."),
		Stage: Blocks,
		needs: driver.CPI,
		run:   checkGuestInfo,
	}
}

func checkGuestInfo(v *view, r *recorder) {
	for _, m := range v.unnamedMachines(r) {
		switch {
		case m.VM.Hostname == "":
			reportOnNode(r, m, "VMware Tools report no host name for its VM %s", m.VM.Name)
		case len(m.VM.IPs) == 0:
			reportOnNode(r, m, "VMware Tools report no NIC with an address for its VM %s", m.VM.Name)
		default:
			r.judged()
		}
	}
}

func nodeNameCheck() Check {
	return Check{
		ID:     "node-name",
		Title:  "each waiting node has the name of exactly one guest",
		Idle:   noWaitingNode,
		Errors: []string{"No VM found", "CACHE missed", "Multiple VMs found"},
		Cause: "The CPI matches a node's name with the guest's host name, case and domain included, or its address. " +
			"The VM's name in vCenter plays no part, and a clone may have the same host name.",
		Fix:   remedy("Make the names equal and unique, or set the node's providerID by hand."),
		Stage: Blocks,
		needs: driver.CPI,
		run:   checkNodeNames,
	}
}

func checkNodeNames(v *view, r *recorder) {
	for _, m := range v.unnamedMachines(r) {
		vm, name := m.VM, m.Node.Name
		nameMatches := vm.Hostname == name || slices.Contains(vm.IPs, name)

		switch {
		case !nameMatches && vm.Hostname == "":
			r.cannotTell("the VM of some node reports no host name").advise("See the check guest-info.")
		case !nameMatches:
			reportOnNode(r, m, "its VM %s reports the host name %q, and the CPI compares the two exactly",
				vm.Name, vm.Hostname).
				use(bindToVM(m))
		case len(m.Namesakes) == 0:
			r.judged()
		case m.FoundByUUID(): // the CPI looks a new node up by its UUID, and searches by name only if that fails
			r.warn(nodeSubject(name), "besides its VM %s, %s reports this host name",
				vm.Name, problem.FirstFew(m.Namesakes)).
				of(driver.CPI).
				use(bindToVM(m))
		default:
			reportOnNode(r, m, "no VM has its UUID, and both %s and %s report its host name",
				vm.Name, problem.FirstFew(m.Namesakes))
		}
	}
}

func bindToVM(m evidence.Machine) Remedy {
	patch := fmt.Sprintf(`{"spec":{"providerID":%q}}`, "vsphere://"+m.VM.UUID)

	return remedy("Make the names equal and unique. Or bind the node to its VM, which cannot be undone:",
		kubectl("patch", "node", m.Node.Name, "-p", patch))
}

func nodeInitializedCheck() Check {
	return Check{
		ID:     "node-initialized",
		Title:  "every node has a providerID, or waits for one",
		Idle:   "no node needs a providerID",
		Errors: []string{"List of Node VMs returned"},
		Cause: "The node joined without --cloud-provider=external. So it never had the uninitialized taint, " +
			"and the CPI initializes only nodes that have it.",
		Fix:   remedy("Set the kubelet's flag, then taint the node:", tool("doctor", "--fix")),
		Stage: Advises,
		run:   checkInitialized,
	}
}

func checkInitialized(v *view, r *recorder) {
	if !r.sees(v.Cluster.Nodes.Gap(), v.Cluster.Installed.Gap()) {
		return
	}

	hasNoCPI := v.cpi == nil && v.Cluster.Driver(driver.CPI) == nil
	csiNeedsIt := v.csi != nil && v.csi.Version != "" && !version.AtLeast(v.csi.Version, driver.CSIFindsNodesByUUID)
	isNeeded := v.cpi != nil || csiNeedsIt

	for _, m := range evidence.Machines(v.nodes(), v.Logins) {
		node := nodeSubject(m.Node.Name)

		switch {
		case kubeapi.IsUninitialized(m.Node) && hasNoCPI:
			r.fail(node, "it is tainted and waits for a cloud provider, but there is none").
				stopping(driver.CSI).
				advise("Set cpi.enabled to true, and install the CPI:").
				run(install())
		case !kubeapi.NeverInitialized(m.Node):
			r.judged()
		case !isNeeded:
		case v.isOtherKindOfMachine(m):
			v.machines(r, v.csi) // that it has no VM is known only if the search has worked
		default:
			r.add(failIf(csiNeedsIt || v.cpi.Runs), node,
				"it has neither a providerID nor the uninitialized taint, so the CPI passes it over").
				advise("First %s. Once the CPI is ready, taint the node:", v.Distribution().ExternalProvider).
				run(tool("doctor", "--fix"))
		}
	}
}

// isOtherKindOfMachine reports whether a node has no VM, and the CSI driver was kept off it on purpose.
func (v *view) isOtherKindOfMachine(m evidence.Machine) bool {
	return v.csi != nil && !v.hasNodePlugin[m.Node.Name] && m.VM == nil
}
