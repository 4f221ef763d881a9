package vcenter_test

import (
	"fmt"
	"testing"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// allowTasks gives a VM what the simulator's tasks need.
func (s *site) allowTasks(name string) {
	datastore := s.vc.PlacesOf(name).Datastore

	s.vc.EditVM(name, func(vm *mo.VirtualMachine) {
		vm.Datastore = append(vm.Datastore, datastore)
		vm.Layout, vm.LayoutEx = &types.VirtualMachineFileLayout{}, &types.VirtualMachineFileLayoutEx{}
		vm.Storage = &types.VirtualMachineStorageInfo{}
		vm.Summary.Guest = &types.VirtualMachineGuestSummary{}
		vm.Summary.Storage = &types.VirtualMachineStorageSummary{}
	})
}

// The commands run through a shell as they are printed, with govc's own code, on a vCenter with two datacenters.
func TestTheCommandsForAVMRunAsPasted(t *testing.T) {
	for id, test := range map[string]struct {
		// fault is a script that gets the VM's flags as $vm. edit is for what govc cannot set.
		fault string
		edit  func(*mo.VirtualMachine)
	}{
		"disk-uuid":    {edit: func(vm *mo.VirtualMachine) { vm.Config.ExtraConfig = nil }},
		"vm-snapshots": {fault: `govc snapshot.create -dc "$dc" -vm.uuid "$vm" backup`},
		"vm-hardware": {
			fault: `govc vm.power -dc "$dc" -vm.uuid "$vm" -off -force`,
			edit:  func(vm *mo.VirtualMachine) { vm.Config.Version, vm.Summary.Config.HwVersion = "vmx-13", "vmx-13" },
		},
	} {
		t.Run(id, func(t *testing.T) {
			s := newSite(t)
			s.addNode("worker-1", 0)
			s.expect(s.check(id), doctor.Pass)

			s.allowTasks("worker-1")

			s.lostBy(lab.Username, fmt.Sprintf("dc='%s' vm=%s\n%s", lab.Datacenter, lab.UUID("worker-1"), test.fault))

			if test.edit != nil {
				s.vc.EditVM("worker-1", test.edit)
			}

			s.follow(s.check(id))
			s.expect(s.check(id), doctor.Pass)
		})
	}
}

func TestTheCommandsForTagsRunAsPasted(t *testing.T) {
	s := newSite(t)
	s.addNode("worker-1", 0)
	s.settings += onlyCPI + `topology: {region: "it's $HOME", zone: "zone a"}`

	found := s.check("topology-tags")
	s.expect(found, doctor.Fail, "has no such tag category")
	s.follow(found)

	found = s.check("topology-tags")
	s.expect(found, doctor.Fail, "neither its host", "govc tags.ls")
	s.follow(found)
}
