package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// machine is a node and the VM behind it.
type machine struct {
	node *corev1.Node
	// vm is nil if the account sees none. login is where it was found.
	vm    *vcenter.VM
	login *Login
}

func (m machine) subject() string { return "node " + m.node.Name }

// listed reports whether the VM is in a datacenter that the driver searches.
func (m machine) listed() bool { return m.vm != nil && m.login.lists(m.vm) }

// foundByUUID reports whether the VM has the node's UUID, and not only its name.
func (m machine) foundByUUID() bool { return slices.Contains(uuids(m.node), m.vm.UUID) }

// namesakes names the other running VMs that a search for the node's host name finds.
func (m machine) namesakes() []string {
	var names []string

	for _, other := range m.login.byHostname[strings.ToLower(m.node.Name)] {
		if other != m.vm && other.PoweredOn && m.login.lists(other) {
			names = append(names, other.Name)
		}
	}

	return names
}

func (l *Login) lists(vm *vcenter.VM) bool {
	return len(l.Target.Datacenters) == 0 || l.listed[l.Inventory.Value.DatacenterOf(vm)]
}

var providerID = regexp.MustCompile(`^vsphere://([0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})$`)

func providerUUID(node *corev1.Node) string {
	if m := providerID.FindStringSubmatch(node.Spec.ProviderID); m != nil {
		return strings.ToLower(m[1])
	}
	return ""
}

// uuids lists what a node's VM may be known by, in the order in which the CPI tries.
func uuids(node *corev1.Node) []string {
	system := strings.ToLower(node.Status.NodeInfo.SystemUUID)
	var all []string
	for _, uuid := range []string{providerUUID(node), vcenter.SwapUUID(system), system} {
		if uuid != "" && !slices.Contains(all, uuid) {
			all = append(all, uuid)
		}
	}
	return all
}

const errVMUnavailable = reason("not its settings; see whether it is orphaned, or its host disconnected")

// machines pairs every node with its VM, as one driver's accounts see it.
func (e *Evidence) machines(r *report, d driver.Name) []machine {
	logins := e.loginsOf(d)
	errs := []error{e.unseen(kube.PartNodes)}
	for _, l := range logins {
		errs = append(errs, l.Inventory.Err, l.VMs.Err)
	}
	if len(logins) == 0 {
		errs = append(errs, errNoVCenter)
	}
	if !r.sees(errs...) {
		return nil
	}
	all := make([]machine, 0, len(e.Cluster.Nodes))
	for i := range e.Cluster.Nodes {
		m := findMachine(&e.Cluster.Nodes[i], logins)
		if m.vm != nil && m.vm.Unavailable {
			r.sees(fmt.Errorf("vCenter has the VM of %s, but %w", m.subject(), errVMUnavailable))
			continue
		}

		all = append(all, m)
	}
	return all
}

func findMachine(node *corev1.Node, logins []*Login) machine {
	for _, uuid := range uuids(node) {
		for _, l := range logins {
			if vm := l.byUUID[uuid]; vm != nil {
				return machine{node, vm, l}
			}
		}
	}
	for _, l := range logins {
		if named := l.byHostname[strings.ToLower(node.Name)]; len(named) > 0 {
			return machine{node, named[0], l}
		}
	}
	return machine{node: node}
}

// storageMachines are the VMs that the CSI driver attaches disks to.
func (e *Evidence) storageMachines(r *report) []machine {
	return slices.DeleteFunc(e.machines(r, driver.CSI), func(m machine) bool { return !m.listed() || !e.hasNodePlugin(m.node) })
}

func (e *Evidence) hasNodePlugin(node *corev1.Node) bool {
	plugins := slices.DeleteFunc(e.workloads(), func(w *driver.Workload) bool { return w.Role != driver.RoleNode && w.Role != driver.RoleWindows })
	return len(plugins) == 0 || slices.ContainsFunc(plugins, func(w *driver.Workload) bool { return w.Targets(node) })
}
