package evidence

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// The types of vCenter's objects.
const (
	TypeFolder     = "Folder"
	TypeDatacenter = "Datacenter"
	TypeCluster    = "ClusterComputeResource"
	// TypeStandalone is the parent of a host that is in no cluster.
	TypeStandalone = "ComputeResource"
	TypeHost       = "HostSystem"
	TypeDatastore  = "Datastore"
	TypeVM         = "VirtualMachine"
)

// Ref identifies an object in one vCenter, in the form that govc takes, such as "HostSystem:host-21". It is empty for
// no object.
type Ref string

// NewRef joins a type and an ID.
func NewRef(kind, id string) Ref { return Ref(kind + ":" + id) }

// Type returns the object's type, such as TypeHost.
func (r Ref) Type() string {
	kind, _, _ := strings.Cut(string(r), ":")

	return kind
}

// ID returns the object's ID, such as "host-21".
func (r Ref) ID() string {
	_, id, _ := strings.Cut(string(r), ":")

	return id
}

// Entity is a folder, datacenter, cluster, resource pool, host or datastore.
type Entity struct {
	Name   string `json:"name"`
	Parent Ref    `json:"parent,omitempty"`
	// Unreadable is true if the account may see only the name and the parent.
	Unreadable bool `json:"unreadable,omitempty"`
	// APIVersion is a host's.
	APIVersion string `json:"apiVersion,omitempty"`
	// Datastores are a host's or a cluster's.
	Datastores []Ref `json:"datastores,omitempty"`
	// URL and VSAN are a datastore's.
	URL  string `json:"url,omitempty"`
	VSAN bool   `json:"vsan,omitempty"`
}

// Inventory is all that an account may see, except the VMs.
type Inventory struct {
	Root     Ref            `json:"root"`
	Entities map[Ref]Entity `json:"entities,omitempty"`
}

// Visible reports whether the account sees an object at all.
func (inv Inventory) Visible(ref Ref) bool {
	_, visible := inv.Entities[ref]

	return visible
}

// Readable reports whether the account may read an object's properties.
func (inv Inventory) Readable(ref Ref) bool { return inv.Visible(ref) && !inv.Entities[ref].Unreadable }

// NameOf returns an object's name, or its ID if the account cannot see it.
func (inv Inventory) NameOf(ref Ref) string {
	if !inv.Visible(ref) {
		return ref.ID()
	}

	return inv.Entities[ref].Name
}

// Ancestry lists an object and its ancestors, nearest first, as far as they can be seen. The root is left out.
func (inv Inventory) Ancestry(ref Ref) []Ref {
	var chain []Ref

	// Only a damaged file can have a loop.
	for inv.Visible(ref) && ref != inv.Root && !slices.Contains(chain, ref) {
		chain = append(chain, ref)
		ref = inv.Entities[ref].Parent
	}

	return chain
}

// Path returns an object's inventory path, such as "/Lab/host/Cluster".
func (inv Inventory) Path(ref Ref) string {
	full := ""
	for _, step := range inv.Ancestry(ref) {
		full = "/" + inv.Entities[step].Name + full
	}

	return cmp.Or(full, "/")
}

// OfType lists the entities of a type, sorted by path.
func (inv Inventory) OfType(kind string) []Ref {
	refs := slices.DeleteFunc(slices.Collect(maps.Keys(inv.Entities)), func(r Ref) bool { return r.Type() != kind })

	slices.Sort(refs) // for those whose paths look the same
	slices.SortStableFunc(refs, func(a, b Ref) int { return strings.Compare(inv.Path(a), inv.Path(b)) })

	return refs
}

// VSANClusters lists the clusters that have a vSAN datastore.
func (inv Inventory) VSANClusters() []Ref {
	isVSAN := func(datastore Ref) bool { return inv.Entities[datastore].VSAN }

	return slices.DeleteFunc(inv.OfType(TypeCluster), func(cluster Ref) bool {
		return !slices.ContainsFunc(inv.Entities[cluster].Datastores, isVSAN)
	})
}

// SharedDatastores lists the datastores that all of some hosts mount.
func (inv Inventory) SharedDatastores(hosts []Ref) []Ref {
	if len(hosts) == 0 {
		return nil
	}

	shared := slices.Clone(inv.Entities[hosts[0]].Datastores)

	for _, host := range hosts[1:] {
		mounted := inv.Entities[host].Datastores
		shared = slices.DeleteFunc(shared, func(datastore Ref) bool { return !slices.Contains(mounted, datastore) })
	}

	return shared
}

// DatacenterName returns a datacenter as vsphere.yaml names it.
func (inv Inventory) DatacenterName(ref Ref) string { return strings.TrimPrefix(inv.Path(ref), "/") }

// DatacenterNames lists all datacenters as vsphere.yaml names them.
func (inv Inventory) DatacenterNames() []string {
	var names []string
	for _, ref := range inv.OfType(TypeDatacenter) {
		names = append(names, inv.DatacenterName(ref))
	}

	return names
}

// FindDatacenter resolves a name as the drivers' finder does: a path from the root, or a name that only one
// datacenter has.
func (inv Inventory) FindDatacenter(name string) (Ref, bool) {
	var named []Ref

	for _, ref := range inv.OfType(TypeDatacenter) {
		if strings.Contains(name, "/") && inv.Path(ref) == path.Join("/", name) {
			return ref, true
		}

		if inv.Entities[ref].Name == name {
			named = append(named, ref)
		}
	}

	if len(named) != 1 {
		return "", false
	}

	return named[0], true
}

// DatacenterOf returns the datacenter that holds a VM, or "" if the account cannot see it.
func (inv Inventory) DatacenterOf(vm *VM) Ref {
	return cmp.Or(inv.DatacenterAbove(vm.Host), inv.DatacenterAbove(vm.Folder))
}

// DatacenterAbove returns the datacenter that holds an object, or "" if the account cannot see it.
func (inv Inventory) DatacenterAbove(object Ref) Ref {
	for _, ref := range inv.Ancestry(object) {
		if ref.Type() == TypeDatacenter {
			return ref
		}
	}

	return ""
}
