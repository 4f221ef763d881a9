package lab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// hostsPerCluster is the number of hosts in the one vSphere cluster of each datacenter.
const hostsPerCluster = 2

// lookUp returns the simulator's object for a reference, or the zero value if there is none of that type.
func lookUp[T mo.Reference](v *VCenter, ref types.ManagedObjectReference) T {
	object, _ := v.model.Map().Get(ref).(T)
	return object
}

// ofType returns the objects of a type, sorted by their IDs, which is the order of their creation.
func ofType[T mo.Reference](v *VCenter, kind string) []T {
	var objects []T
	for _, entity := range v.model.Map().All(kind) {
		objects = append(objects, lookUp[T](v, entity.Reference()))
	}

	// Padding sorts "host-9" before "host-10".
	paddedID := func(object T) string { return fmt.Sprintf("%20s", object.Reference().Value) }
	slices.SortFunc(objects, func(a, b T) int { return strings.Compare(paddedID(a), paddedID(b)) })

	return objects
}

// editObject calls edit while it holds the simulator's lock on an object.
func editObject[T mo.Reference](v *VCenter, object T, edit func(T)) {
	v.model.Map().WithLock(&simulator.Context{Map: v.model.Map()}, object, func() { edit(object) })
}

// host returns the host of a number. Hosts 0 and 1 are in Datacenter, 2 and 3 in OtherDatacenter.
// AddStandaloneHost adds more.
func (v *VCenter) host(i int) *simulator.HostSystem {
	return ofType[*simulator.HostSystem](v, "HostSystem")[i]
}

// datastore returns the datastore that the hosts of Datacenter share.
func (v *VCenter) datastore() *simulator.Datastore {
	return lookUp[*simulator.Datastore](v, v.host(0).Datastore[0])
}

func (v *VCenter) nameInventory() {
	datacenters := ofType[*simulator.Datacenter](v, "Datacenter")
	datacenters[0].Name = Datacenter
	datacenters[1].Name = OtherDatacenter

	shared := v.datastore()
	shared.Name = "shared"
	shared.Summary.Url = DatastoreURL
	v.host(1).Datastore = []types.ManagedObjectReference{shared.Self}
}

// Rename gives any object of the inventory another name.
func (v *VCenter) Rename(ref types.ManagedObjectReference, name string) {
	editObject(v, lookUp[mo.Entity](v, ref), func(entity mo.Entity) { entity.Entity().Name = name })
}

// SetHostVersion sets the vSphere version of a host.
func (v *VCenter) SetHostVersion(i int, name string) {
	reported, _ := buildOf(name)
	editObject(v, v.host(i), func(host *simulator.HostSystem) {
		host.Summary.Config.Product = &types.AboutInfo{Version: reported.Version, ApiVersion: reported.APIVersion}
	})
}

// Unmount takes the shared datastore off a host.
func (v *VCenter) Unmount(i int) {
	editObject(v, v.host(i), func(host *simulator.HostSystem) { host.Datastore = nil })
}

// AddStandaloneHost adds a host outside any cluster to Datacenter, with the shared datastore. It returns its number.
func (v *VCenter) AddStandaloneHost() int {
	i := len(v.model.Map().All("HostSystem"))
	folder := lookUp[*simulator.Folder](v, v.datacenterAbove(v.host(0).Self).HostFolder)

	spec := types.HostConnectSpec{HostName: fmt.Sprintf("standalone-%d", i)}

	host, fault := simulator.CreateStandaloneHost(v.model.Service.Context, folder, spec)
	if fault != nil {
		panic(fmt.Sprintf("adding a standalone host: %T", fault))
	}

	datastore := v.datastore().Self
	editObject(v, host, func(host *simulator.HostSystem) { host.Datastore = []types.ManagedObjectReference{datastore} })
	v.SetHostVersion(i, v.Version())

	return i
}

func (v *VCenter) datacenterAbove(ref types.ManagedObjectReference) *simulator.Datacenter {
	for ref.Type != "Datacenter" {
		ref = v.parents(ref)[0]
	}

	return lookUp[*simulator.Datacenter](v, ref)
}

// rootPoolOf returns the resource pool of a host's cluster, or of a standalone host.
func (v *VCenter) rootPoolOf(host *simulator.HostSystem) *types.ManagedObjectReference {
	if cluster, ok := v.model.Map().Get(*host.Parent).(*simulator.ClusterComputeResource); ok {
		return cluster.ResourcePool
	}

	return lookUp[*mo.ComputeResource](v, *host.Parent).ResourcePool
}

// Places are a VM and the objects around it. Compute is its host's cluster, or a standalone host's ComputeResource.
type Places struct {
	Root, Datacenter, Compute, Host, Pool, Folder, VM, Datastore types.ManagedObjectReference
}

// PlacesOf returns the places of a VM that AddVM has added.
func (v *VCenter) PlacesOf(name string) Places {
	vm := v.vm(name)

	return Places{
		Root:       v.root(),
		Datacenter: v.datacenterAbove(vm.Self).Self,
		Compute:    v.parents(*vm.Runtime.Host)[0],
		Host:       *vm.Runtime.Host,
		Pool:       *vm.ResourcePool,
		Folder:     *vm.Parent,
		VM:         vm.Self,
		Datastore:  v.datastore().Self,
	}
}

// EditDatastore changes what vCenter says of the shared datastore's space and state.
func (v *VCenter) EditDatastore(edit func(*types.DatastoreSummary)) {
	editObject(v, v.datastore(), func(datastore *simulator.Datastore) { edit(&datastore.Summary) })
}
