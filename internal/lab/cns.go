package lab

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/vmware/govmomi/cns"
	cnssim "github.com/vmware/govmomi/cns/simulator"
	cnstypes "github.com/vmware/govmomi/cns/types"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// ServeRealDrivers gives the vCenter what only the drivers' own programs use: a Cloud Native Storage that makes,
// attaches and expands disks, and the links from the datastore down to each VM. Add the VMs first.
func (v *VCenter) ServeRealDrivers() {
	registry := cnssim.New()
	simulated, _ := registry.Get(cns.CnsVolumeManagerInstance).(*cnssim.CnsVolumeManager)

	registry.Put(&diskManager{CnsVolumeManager: simulated, v: v})
	v.model.Service.RegisterSDK(registry)
	v.model.Service.ServeMux.HandleFunc("GET /sdk/vsanServiceVersions.xml", v.serveVSANVersion)

	editObject(v, v.datastore(), func(datastore *simulator.Datastore) {
		// The simulator takes this URL for the directory in which to make disks.
		datastore.Summary.Url = datastore.Info.GetDatastoreInfo().Url
		datastore.Host = []types.DatastoreHostMount{{Key: v.host(0).Self}, {Key: v.host(1).Self}}
	})

	for _, vm := range ofType[*simulator.VirtualMachine](v, "VirtualMachine") {
		host := lookUp[*simulator.HostSystem](v, *vm.Runtime.Host)
		editObject(v, host, func(host *simulator.HostSystem) { host.Vm = append(host.Vm, vm.Self) })
		editObject(v, vm, func(vm *simulator.VirtualMachine) {
			vm.ResourcePool = lookUp[*simulator.ClusterComputeResource](v, *host.Parent).ResourcePool
		})
	}
}

// serveVSANVersion answers the request by which the CSI driver recognises 6.7U3.
func (v *VCenter) serveVSANVersion(w http.ResponseWriter, r *http.Request) {
	if v.Version() != "6.7U3" {
		v.model.Service.ServiceVersionsVsan(w, r)
		return
	}

	namespace := "<namespace><name>urn:vsan</name><version>" + cns.ReleaseVSAN67u3 + "</version></namespace>"
	fmt.Fprintf(w, `<namespaces version="1.0">%s</namespaces>`, namespace)
}

// diskManager also puts an attached disk among its VM's devices, where the driver looks for it.
type diskManager struct {
	*cnssim.CnsVolumeManager
	v *VCenter
}

func (m *diskManager) CnsAttachVolume(ctx *simulator.Context, request *cnstypes.CnsAttachVolume) soap.HasFault {
	for _, spec := range request.AttachSpecs {
		disk := &types.VirtualDisk{VDiskId: &types.ID{Id: spec.VolumeId.Id}}
		disk.Backing = &types.VirtualDiskFlatVer2BackingInfo{Uuid: spec.VolumeId.Id}
		editObject(m.v, lookUp[*simulator.VirtualMachine](m.v, spec.Vm), func(vm *simulator.VirtualMachine) {
			vm.Config.Hardware.Device = append(vm.Config.Hardware.Device, disk)
		})
	}

	return m.CnsVolumeManager.CnsAttachVolume(ctx, request)
}

func (m *diskManager) CnsDetachVolume(ctx *simulator.Context, request *cnstypes.CnsDetachVolume) soap.HasFault {
	for _, spec := range request.DetachSpecs {
		editObject(m.v, lookUp[*simulator.VirtualMachine](m.v, spec.Vm), func(vm *simulator.VirtualMachine) {
			vm.Config.Hardware.Device = slices.DeleteFunc(vm.Config.Hardware.Device, isDisk(spec.VolumeId.Id))
		})
	}

	return m.CnsVolumeManager.CnsDetachVolume(ctx, request)
}

func isDisk(id string) func(types.BaseVirtualDevice) bool {
	return func(device types.BaseVirtualDevice) bool {
		disk, ok := device.(*types.VirtualDisk)
		return ok && disk.VDiskId != nil && disk.VDiskId.Id == id
	}
}

// Disk is a disk that a real driver has made. The zero value means that there is none.
type Disk struct {
	MiB int64
	// VM is the one that it is attached to, if any.
	VM string
}

// Disk returns what vCenter has under a volume's handle.
func (v *VCenter) Disk(ctx context.Context, id string) (Disk, error) {
	client, err := v.connect(ctx)
	if err != nil {
		return Disk{}, err
	}

	storage, err := cns.NewClient(ctx, client.Client)
	if err != nil {
		return Disk{}, err
	}

	found, err := storage.QueryVolume(ctx, &cnstypes.CnsQueryFilter{VolumeIds: []cnstypes.CnsVolumeId{{Id: id}}})
	if err != nil || len(found.Volumes) == 0 {
		return Disk{}, err
	}

	disk := Disk{MiB: found.Volumes[0].BackingObjectDetails.GetCnsBackingObjectDetails().CapacityInMb}
	for _, vm := range ofType[*simulator.VirtualMachine](v, "VirtualMachine") {
		editObject(v, vm, func(vm *simulator.VirtualMachine) {
			if slices.ContainsFunc(vm.Config.Hardware.Device, isDisk(id)) {
				disk.VM = vm.Name
			}
		})
	}

	return disk, nil
}
