package evidence

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// VM is what the drivers depend on in a virtual machine.
type VM struct {
	Ref  Ref    `json:"ref"`
	Name string `json:"name"`
	// Unavailable is true if vCenter finds the VM by its UUID, but tells nothing else of it.
	Unavailable bool `json:"unavailable,omitempty"`
	// UUID is the BIOS UUID, in lower case.
	UUID      string `json:"uuid"`
	Host      Ref    `json:"host,omitempty"`
	Pool      Ref    `json:"pool,omitempty"`
	Folder    Ref    `json:"folder,omitempty"`
	PoweredOn bool   `json:"poweredOn,omitempty"`
	// Hostname and IPs come from VMware Tools.
	Hostname       string        `json:"hostname,omitempty"`
	IPs            []string      `json:"ips,omitempty"`
	Metadata       GuestMetadata `json:"metadata,omitzero"`
	Hardware       int           `json:"hardware,omitempty"`
	DiskUUID       bool          `json:"diskUUID,omitempty"`
	ChangeTracking bool          `json:"changeTracking,omitempty"`
	HasSnapshot    bool          `json:"hasSnapshot,omitempty"`
	// Disks counts the disks on paravirtual SCSI controllers, the only kind that the CSI driver uses.
	Disks int `json:"disks,omitempty"`
	// Controllers counts those that the VM has, and those that it has room for.
	Controllers int `json:"controllers,omitempty"`
}

// GuestMetadata is what the CPI reads in a VM's guestinfo.metadata. The text is not kept, since it may hold secrets.
type GuestMetadata struct {
	// StaticIPs holds the static addresses of each interface that has any.
	StaticIPs [][]string `json:"staticIPs,omitempty"`
	// EncodedNetwork is true if the network config is encoded once more, as network.encoding says.
	EncodedNetwork bool `json:"encodedNetwork,omitempty"`
	// Malformed is true if the CPI cannot parse the metadata.
	Malformed bool `json:"malformed,omitempty"`
}

// Machine is a node and the VM behind it.
type Machine struct {
	Node *corev1.Node
	// VM is nil if no account sees one. Login is where it was found.
	VM    *VM
	Login *Login
	// Listed is true if the VM is in a datacenter that the driver searches.
	Listed bool
	// Namesakes names the other running VMs that a search for the node's host name finds.
	Namesakes []string
}

// FoundByUUID reports whether the VM has the node's UUID, and not only its name.
func (m Machine) FoundByUUID() bool { return slices.Contains(UUIDsOf(m.Node), m.VM.UUID) }

// Machines pairs every node with its VM, as some accounts see it. A UUID counts before a host name.
func Machines(nodes []corev1.Node, logins []*Login) []Machine {
	indexes := make([]*vmIndex, len(logins))
	for i, login := range logins {
		indexes[i] = indexVMs(login)
	}

	machines := make([]Machine, len(nodes))
	for i := range nodes {
		machines[i] = findMachine(&nodes[i], indexes)
	}

	return machines
}

func findMachine(node *corev1.Node, indexes []*vmIndex) Machine {
	for _, uuid := range UUIDsOf(node) {
		for _, index := range indexes {
			if vm := index.byUUID[uuid]; vm != nil {
				return index.machine(node, vm)
			}
		}
	}

	for _, index := range indexes {
		if named := index.byHostname[strings.ToLower(node.Name)]; len(named) > 0 {
			return index.machine(node, named[0])
		}
	}

	return Machine{Node: node}
}

// vmIndex finds the VMs of one login.
type vmIndex struct {
	login       *Login
	byUUID      map[string]*VM
	byHostname  map[string][]*VM
	datacenters []Ref
}

func indexVMs(login *Login) *vmIndex {
	index := &vmIndex{login: login, byUUID: map[string]*VM{}, byHostname: map[string][]*VM{}}

	for _, name := range login.VCenter.Datacenters {
		if ref, found := login.Inventory.Value.FindDatacenter(name); found {
			index.datacenters = append(index.datacenters, ref)
		}
	}

	for i := range login.VMs.Value {
		vm := &login.VMs.Value[i]

		// A replica in another datacenter has the same UUID.
		twin := index.byUUID[vm.UUID]
		replacesTwin := twin != nil && index.lists(vm) && !index.lists(twin)

		if twin == nil || replacesTwin {
			index.byUUID[vm.UUID] = vm
		}

		if name := strings.ToLower(vm.Hostname); name != "" {
			index.byHostname[name] = append(index.byHostname[name], vm)
		}
	}

	return index
}

func (x *vmIndex) lists(vm *VM) bool {
	searchesAll := len(x.login.VCenter.Datacenters) == 0

	return searchesAll || slices.Contains(x.datacenters, x.login.Inventory.Value.DatacenterOf(vm))
}

func (x *vmIndex) machine(node *corev1.Node, vm *VM) Machine {
	m := Machine{Node: node, VM: vm, Login: x.login, Listed: x.lists(vm)}

	for _, other := range x.byHostname[strings.ToLower(node.Name)] {
		if other != vm && other.PoweredOn && x.lists(other) {
			m.Namesakes = append(m.Namesakes, other.Name)
		}
	}

	return m
}

var providerID = regexp.MustCompile(`^vsphere://([0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})$`)

// ProviderUUID returns the UUID in a node's providerID, in lower case, or "" if that is not vSphere's.
func ProviderUUID(node *corev1.Node) string {
	match := providerID.FindStringSubmatch(node.Spec.ProviderID)
	if match == nil {
		return ""
	}

	return strings.ToLower(match[1])
}

// UUIDsOf lists what a node's VM may be known by, in the order in which the CPI tries.
func UUIDsOf(node *corev1.Node) []string {
	system := strings.ToLower(node.Status.NodeInfo.SystemUUID)

	var all []string

	for _, uuid := range []string{ProviderUUID(node), SwapUUID(system), system} {
		if uuid != "" && !slices.Contains(all, uuid) {
			all = append(all, uuid)
		}
	}

	return all
}

// SwapUUID reverses the bytes of the first three groups, as newer firmware does in what the guest sees.
func SwapUUID(uuid string) string {
	groups := strings.Split(strings.ToLower(uuid), "-")
	if len(groups) != 5 {
		return uuid
	}

	for i := range 3 {
		pairs := slices.Collect(slices.Chunk([]byte(groups[i]), 2))
		slices.Reverse(pairs)
		groups[i] = string(slices.Concat(pairs...))
	}

	return strings.Join(groups, "-")
}
