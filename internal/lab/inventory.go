package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

func all[T mo.Reference](v *VCenter, refs ...types.ManagedObjectReference) []T {
	objects := make([]T, len(refs))
	for i, ref := range refs {
		objects[i], _ = v.model.Map().Get(ref).(T)
	}
	return objects
}

// ofType returns the objects of a type, sorted by their IDs, which is the order of their creation.
func ofType[T mo.Reference](v *VCenter, kind string) []T {
	var refs []types.ManagedObjectReference
	for _, entity := range v.model.Map().All(kind) {
		refs = append(refs, entity.Reference())
	}
	slices.SortFunc(refs, func(a, b types.ManagedObjectReference) int {
		return strings.Compare(fmt.Sprintf("%20s", a.Value), fmt.Sprintf("%20s", b.Value))
	})
	return all[T](v, refs...)
}

func editObject[T mo.Reference](v *VCenter, object T, edit func(T)) {
	v.model.Map().WithLock(&simulator.Context{Map: v.model.Map()}, object, func() { edit(object) })
}

// Hosts 0 and 1 are in Datacenter, 2 and 3 in OtherDatacenter. AddStandaloneHost adds more.
func (v *VCenter) host(i int) *simulator.HostSystem {
	return ofType[*simulator.HostSystem](v, "HostSystem")[i]
}

func (v *VCenter) datastore() *simulator.Datastore {
	return all[*simulator.Datastore](v, v.host(0).Datastore...)[0]
}

func (v *VCenter) nameInventory() {
	for i, datacenter := range ofType[*simulator.Datacenter](v, "Datacenter") {
		datacenter.Name = []string{Datacenter, OtherDatacenter}[i]
	}
	shared := v.datastore()
	shared.Name, shared.Summary.Url = "shared", DatastoreURL
	v.host(1).Datastore = []types.ManagedObjectReference{shared.Self}
}

// SetHostVersion sets the release of a host.
func (v *VCenter) SetHostVersion(i int, name string) {
	release, _ := ReleaseNamed(name)
	editObject(v, v.host(i), func(host *simulator.HostSystem) {
		host.Summary.Config.Product = &types.AboutInfo{Version: release.Version, ApiVersion: release.APIVersion}
	})
}

// Unmount takes the shared datastore off a host.
func (v *VCenter) Unmount(i int) {
	editObject(v, v.host(i), func(host *simulator.HostSystem) { host.Datastore = nil })
}

// AddStandaloneHost adds a host outside any cluster to Datacenter, with the shared datastore. It returns its number.
func (v *VCenter) AddStandaloneHost() int {
	i := len(v.model.Map().All("HostSystem"))
	folder := all[*simulator.Folder](v, v.datacenterAbove(v.host(0).Self).HostFolder)[0]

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
	return all[*simulator.Datacenter](v, ref)[0]
}

// rootPoolOf returns the resource pool of a host's cluster, or of a standalone host.
func (v *VCenter) rootPoolOf(host *simulator.HostSystem) *types.ManagedObjectReference {
	if cluster, ok := v.model.Map().Get(*host.Parent).(*simulator.ClusterComputeResource); ok {
		return cluster.ResourcePool
	}
	return all[*mo.ComputeResource](v, *host.Parent)[0].ResourcePool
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

// UUID returns the BIOS UUID of the lab's VM of that name.
func UUID(name string) string {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	return strings.Join([]string{sum[:8], sum[8:12], sum[12:16], sum[16:20], sum[20:32]}, "-")
}

// AddVM adds a healthy VM whose guest has the same name, on the host of that number, unless it exists. It has no
// files, which keeps thousands of them cheap.
func (v *VCenter) AddVM(name string, host int) {
	if v.vm(name) != nil {
		return
	}
	on := v.host(host)
	vm := &simulator.VirtualMachine{}
	vm.Name, vm.ResourcePool = name, v.rootPoolOf(on)
	vm.Runtime = types.VirtualMachineRuntimeInfo{Host: &on.Self, PowerState: types.VirtualMachinePowerStatePoweredOn}
	vm.Guest = &types.GuestInfo{HostName: name, Net: []types.GuestNicInfo{{DeviceConfigId: 4000, IpAddress: []string{"192.0.2.10"}}}}
	vm.Config = &types.VirtualMachineConfigInfo{
		Uuid: UUID(name), Version: "vmx-15", ExtraConfig: []types.BaseOptionValue{&types.OptionValue{Key: "disk.enableUUID", Value: "TRUE"}},
	}
	vm.Summary.Runtime, vm.Summary.Config.Uuid = vm.Runtime, vm.Config.Uuid // the real drivers read these
	folder := all[*simulator.Folder](v, v.datacenterAbove(on.Self).VmFolder)[0]
	vm.Self = types.ManagedObjectReference{Type: "VirtualMachine", Value: "vm-" + name}
	v.model.Map().PutEntity(folder, vm)
	editObject(v, folder, func(folder *simulator.Folder) { folder.ChildEntity = append(folder.ChildEntity, vm.Self) })
}

func (v *VCenter) vm(name string) *simulator.VirtualMachine {
	return all[*simulator.VirtualMachine](v, types.ManagedObjectReference{Type: "VirtualMachine", Value: "vm-" + name})[0]
}

// Disconnect makes vCenter answer without a VM's config, as it may when the VM's host is disconnected.
func (v *VCenter) Disconnect(name string) { v.disconnected.Store(&v.vm(name).Self) }

// EditVM changes a VM that AddVM has added.
func (v *VCenter) EditVM(name string, edit func(*mo.VirtualMachine)) {
	editObject(v, v.vm(name), func(vm *simulator.VirtualMachine) { edit(&vm.VirtualMachine) })
}

// Tag attaches a new tag to hosts, and creates its category if need be.
func (v *VCenter) Tag(ctx context.Context, category, tag string, hosts ...int) error {
	var refs []types.ManagedObjectReference
	for _, host := range hosts {
		refs = append(refs, v.host(host).Self)
	}
	return v.TagObjects(ctx, category, tag, refs...)
}

// TagObjects is Tag for objects of any type.
func (v *VCenter) TagObjects(ctx context.Context, category, tag string, objects ...types.ManagedObjectReference) error {
	vim, err := vim25.NewClient(ctx, soap.NewClient(v.backend.URL, true))
	if err != nil {
		return err
	}
	client := rest.NewClient(vim)
	if err := client.Login(ctx, url.UserPassword(Username, Password)); err != nil {
		return err
	}
	v.Logins.Add(-1)
	manager := tags.NewManager(client)
	var id string
	if existing, notFound := manager.GetCategory(ctx, category); notFound == nil {
		id = existing.ID
	} else if id, err = manager.CreateCategory(ctx, &tags.Category{Name: category, Cardinality: "SINGLE"}); err != nil {
		return err
	}
	if id, err = manager.CreateTag(ctx, &tags.Tag{Name: tag, CategoryID: id}); err != nil {
		return err
	}
	for _, object := range objects {
		if err := manager.AttachTag(ctx, id, object); err != nil {
			return err
		}
	}
	return nil
}
