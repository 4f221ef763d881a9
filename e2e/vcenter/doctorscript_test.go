package vcenter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// addBrokenNode adds a node whose VM lacks disk.EnableUUID, and has a name that would break out of a comment.
func (s *site) addBrokenNode(name string) lab.Places {
	at := s.addNode(name, 0)
	s.allowTasks(name)
	s.vc.EditVM(name, func(vm *mo.VirtualMachine) { vm.Config.ExtraConfig, vm.Name = nil, name+odd+"\nexit 7" })

	return at
}

func (s *site) doctorScript() string {
	s.Helper()

	text, err := doctor.Diagnose(s.gather(), nil).Script(nil)
	s.must(err)

	return text
}

func TestDoctorsScriptFixesABrokenSite(t *testing.T) {
	const nodes = 30

	s := newSite(t)

	var at lab.Places
	for i := range nodes {
		at = s.addBrokenNode(fmt.Sprint("worker-", i))
	}

	s.vc.EditVM("worker-0", func(vm *mo.VirtualMachine) {
		vm.Snapshot = &types.VirtualMachineSnapshotInfo{RootSnapshotList: make([]types.VirtualMachineSnapshotTree, 1)}
	})
	s.vc.Rename(at.Datacenter, odd)
	s.settings = strings.Replace(s.settings, lab.Datacenter, "'"+strings.ReplaceAll(odd, "'", "''")+"'", 1)

	s.vc.AddRole("Attach", addDisk, "VirtualMachine.Config.AddRemoveDevice")
	s.permit(propagating(own(at.Root, "Attach")), own(at.VM, "ReadOnly"))
	s.expect(s.check("privileges"), doctor.Fail)

	script := s.doctorScript()
	s.contains(script, "\n# govc snapshot.remove ")
	s.runScript(script, 0)

	seen := s.gather()
	s.expect(judge(seen, "disk-uuid"), doctor.Pass)
	s.expect(judge(seen, "privileges"), doctor.Pass)
	s.expect(judge(seen, "vm-snapshots"), doctor.Warn)
}

// The VMs have the same UUID and the same ID in both vCenters.
func TestDoctorsScriptLeavesAnotherVCenterAlone(t *testing.T) {
	examined, other := newSite(t), newSite(t)
	examined.addBrokenNode("worker-1")
	other.addBrokenNode("worker-1")

	output := other.runScript(examined.doctorScript(), 2)

	other.contains(output, "GOVC_URL="+examined.address())
	other.expect(other.check("disk-uuid"), doctor.Fail)
}

func TestDoctorsScriptTriesAWrongPasswordOnce(t *testing.T) {
	s := newSite(t)
	s.addBrokenNode("worker-1")
	s.addBrokenNode("worker-2")
	script := s.doctorScript()

	logins := s.vc.Logins.Load()
	s.runScript(script, 1, "GOVC_PASSWORD=wrong")

	if tried := s.vc.Logins.Load() - logins; tried != 1 {
		t.Errorf("it tried %d logins", tried)
	}
}
