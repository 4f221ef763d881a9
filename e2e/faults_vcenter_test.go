package e2e

import (
	"time"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func vcenterFaults() []fault {
	return []fault{
		{"disk-uuid", "VM cp-1: disk.EnableUUID is not set", editingVM(func(vm *mo.VirtualMachine) { vm.Config.ExtraConfig = nil })},
		{"vm-hardware", "hardware version 13", editingVM(func(vm *mo.VirtualMachine) { vm.Config.Version = "vmx-13" })},
		{"change-tracking", "VM worker-1: change tracking is off here", editingVM(func(vm *mo.VirtualMachine) { vm.Config.ChangeTrackingEnabled = new(true) })},
		{"vm-snapshots", "it has a snapshot", editingVM(func(vm *mo.VirtualMachine) {
			vm.Snapshot = &types.VirtualMachineSnapshotInfo{RootSnapshotList: []types.VirtualMachineSnapshotTree{{Name: "backup"}}}
		})},
		{"disk-slots", "all 60 slots", editingVM(func(vm *mo.VirtualMachine) {
			devices := []types.BaseVirtualDevice{&types.ParaVirtualSCSIController{}}
			for range 60 {
				devices = append(devices, &types.VirtualDisk{})
			}
			vm.Config.Hardware.Device = devices
		})},
		{"esxi-version", "cannot expand", func(e *env) { e.vc.SetHostVersion(0, "6.7U3") }},
		{"esxi-version", "volumes need 6.7U3", func(e *env) { e.vc.SetHostVersion(1, "6.5") }},
		{"privileges", "lacks Cns.Searchable", func(e *env) { e.vc.Deny("Folder", "Cns.Searchable") }},
		{"privileges", "lacks VirtualMachine.Config.AddExistingDisk", func(e *env) { e.vc.Deny("VirtualMachine", "VirtualMachine.Config.AddExistingDisk") }},
		{"privileges", "datastore shared: k8s@vsphere.local lacks Datastore.FileManagement", func(e *env) { e.vc.Deny("Datastore", "Datastore.FileManagement") }},
		{"class-datastore", "Write datastoreURL: " + lab.DatastoreURL, creating(class("a", "datastoreurl", "shared"))},
		{"class-policy", `no storage policy "gold"; the policies are: Gold`, creating(class("b", "storagepolicyname", "gold"))},
		{"class-policy", "no datastore that the nodes share satisfies", creating(class("c", "StoragePolicyName", lab.UnusablePolicy))},
		{"file-service", "no vSAN cluster runs File Service", creating(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: rwx, namespace: default},
			spec: {accessModes: [ReadWriteMany], storageClassName: vsphere-csi, resources: {requests: {storage: 1Gi}}}}`)},
		{"file-service", "lacks Host.Config.Storage", func(e *env) {
			e.vc.EnableFileService()
			e.vc.Deny("ClusterComputeResource", "Host.Config.Storage")
		}},
		{"shared-datastore", "no datastore in common", func(e *env) { e.vc.Unmount(1) }},
		{"cluster-id-unique", "(pvc-theirs), so another cluster uses it", func(e *env) { e.vc.AddVolume("theirs", "lab") }},
		{"cluster-id-unique", `registered under the cluster ID old, not "lab"`, func(e *env) { e.vc.AddVolume("moved", "old"); e.addVolume("pv", "Handle: pv", "Handle: moved") }},
		{"fs-group", "names no filesystem", func(e *env) { e.addVolume("bare", ", fsType: ext4", "") }},
		{"attachments", "still attached to gone", creating(`{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: a},
			spec: {attacher: csi.vsphere.vmware.com, nodeName: gone, source: {persistentVolumeName: pv-data}}}`)},
		{"claim-resize", "all allow it to expand, yet it fails", func(e *env) { e.addResize("full", "Resizing", "no space") }},
		{"filesystem-resize", "survives deleting the PVC", func(e *env) { e.addResize("kept", "FileSystemResizePending", "", "Delete", "Retain") }},
		{"claim-pending", "it gets no volume: NoPermission", creating(`{apiVersion: v1, kind: Event, metadata: {name: rwx, namespace: default}, type: Warning,
			reason: ProvisioningFailed, message: NoPermission, involvedObject: {kind: PersistentVolumeClaim, namespace: default, name: rwx}}`)},
		{"secret-current", "another password", func(e *env) {
			e.vc.SetPassword("new@vsphere.local", lab.Password)
			e.configure("", lab.Username, "new@vsphere.local")
		}},
		{"snapshots", "no snapshot CRDs", func(e *env) { e.configure("csi: {snapshots: {enabled: true}}") }},
		{"snapshots", "no snapshot controller", (*env).addSnapshotCRDs},
		{"topology-tags", "no such tag category", func(e *env) { e.configure("topology: {region: r, zone: z}") }},
		{"topology-tags", "node worker-1: neither its host", func(e *env) { e.must(e.vc.Tag(e.Context(), "z", "a", 0)) }},
		{"settings", "vsphere.yaml:1: clusterID", func(e *env) { e.configure("", "clusterID: lab", "clusterID: other") }},
		{"vm-readable", "node cp-1: its VM exists", func(e *env) { e.vc.Deny("VirtualMachine", "System.Read") }},
		{"datacenters", "datacenter 'Lab'", func(e *env) { e.configure("", lab.Datacenter, "Lab") }},
		{"login", "rejected the login", func(e *env) { e.vc.SetPassword(lab.Username, "th1rd") }},
		{"certificate", "does not match the configured thumbprint", func(e *env) { e.vc.Renew(time.Now().AddDate(0, 0, 9)) }},
		{"certificate", "its certificate expires on", func(e *env) { e.configure("") }},
		{"certificate", "expired on", func(e *env) { e.vc.Renew(time.Now().AddDate(0, 0, -1)) }},
	}
}
