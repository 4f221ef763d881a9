package vcenter_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// forBothSearches runs a test with few nodes, whose VMs are looked up, and with many, for which all are scanned.
func forBothSearches(t *testing.T, test func(*site)) {
	t.Helper()

	for _, nodes := range []int{1, 9} {
		t.Run(fmt.Sprint(nodes, " nodes"), func(t *testing.T) {
			s := newSite(t)
			for i := range nodes {
				s.addNode(fmt.Sprint("worker-", i), 0)
			}
			test(s)
		})
	}
}

func TestAnUnreadableVMIsNotADeletedOne(t *testing.T) {
	forBothSearches(t, func(s *site) {
		s.vc.Deny("VirtualMachine", "System.Read")

		seen := s.gather()
		s.expect(judge(seen, "provider-id"), doctor.Unknown, "may not read the VM of the node worker-0")
		s.expect(judge(seen, "vm-readable"), doctor.Fail, "node worker-0: its VM exists")
	})
}

func TestOtherUnreadableVMsDoNotHideADeletedOne(t *testing.T) {
	forBothSearches(t, func(s *site) {
		for _, node := range s.cluster.Nodes.Value {
			s.vc.EditVM(node.Name, func(vm *mo.VirtualMachine) { vm.Config.Uuid = lab.UUID("another " + node.Name) })
		}
		s.vc.Deny("VirtualMachine", "System.Read")

		s.expect(s.check("provider-id"), doctor.Fail, "is stale")
	})
}

func TestAnEndedSessionIsNotADeletedVM(t *testing.T) {
	forBothSearches(t, func(s *site) {
		s.intercept(func(_ http.ResponseWriter, r *http.Request, body string) bool {
			if strings.Contains(body, "config.uuid") {
				r.Header.Del("Cookie")
			}

			return false
		})

		s.expect(s.check("provider-id"), doctor.Unknown)
	})
}

func TestAnUnreadableHostHasNotLostItsDatastores(t *testing.T) {
	s := newSite(t)
	s.addNode("worker-1", 0)
	standalone := s.addNode("worker-2", s.vc.AddStandaloneHost())
	s.vc.Deny("HostSystem", "System.Read")

	seen := s.gather()
	s.expect(judge(seen, "shared-datastore"), doctor.Unknown, "may not read the host")
	s.expect(judge(seen, "privileges"), doctor.Fail, "may not read its host", "-i "+standalone.Compute.String())
}

func TestAnUnreadableDatastoreMayHaveTheRightURL(t *testing.T) {
	s := newSite(t)
	s.addNode("worker-1", 0)
	s.settings += "storageClasses: [{name: a, datastoreURL: '" + lab.DatastoreURL + "'}]"
	s.vc.Deny("Datastore", "System.Read")

	s.expect(s.check("class-datastore"), doctor.Fail, "it may not read shared")
}

func TestTheCPINeedsRegionAndZoneInOneChain(t *testing.T) {
	type tagged struct{ region, zone types.ManagedObjectReference }

	for name, test := range map[string]struct {
		places func(lab.Places) tagged
		want   doctor.Status
	}{
		"datacenter and host": {func(at lab.Places) tagged { return tagged{at.Datacenter, at.Host} }, doctor.Pass},
		"cluster and pool":    {func(at lab.Places) tagged { return tagged{at.Compute, at.Pool} }, doctor.Pass},
		"folder and VM":       {func(at lab.Places) tagged { return tagged{at.Folder, at.VM} }, doctor.Pass},
		"folder and host":     {func(at lab.Places) tagged { return tagged{at.Folder, at.Host} }, doctor.Fail},
		"pool and folder":     {func(at lab.Places) tagged { return tagged{at.Pool, at.Folder} }, doctor.Fail},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.settings += onlyCPI + "topology: {region: region, zone: zone}"

			at := test.places(s.addNode("worker-1", 0))
			s.must(s.vc.TagObjects(t.Context(), "region", "north", at.region))
			s.must(s.vc.TagObjects(t.Context(), "zone", "a", at.zone))

			s.expect(s.check("topology-tags"), test.want)
		})
	}
}

func TestDiskUUIDAsAFlag(t *testing.T) {
	for want, enabled := range map[doctor.Status]bool{doctor.Pass: true, doctor.Fail: false} {
		s := newSite(t)
		s.addNode("worker-1", 0)
		s.vc.EditVM("worker-1", func(vm *mo.VirtualMachine) {
			vm.Config.ExtraConfig, vm.Config.Flags.DiskUuidEnabled = nil, &enabled
		})

		s.expect(s.check("disk-uuid"), want)
	}
}

func TestDiskSlots(t *testing.T) {
	const (
		highDensity = "csi: {featureStates: {high-pv-node-density: true}}"
		highLimit   = "csi: {version: 3.5.0, maxVolumesPerNode: 255}"
	)

	for name, test := range map[string]struct {
		vsphere, settings string
		// registered is the limit in the CSINode, if there is one.
		registered int32
		disks      int
		// full is the number of slots, if all are in use.
		full int
	}{
		"the usual limit":           {vsphere: "8.0U3", disks: 60, full: 60},
		"high density":              {vsphere: "8.0U3", settings: highDensity, disks: 255},
		"high density, and full":    {vsphere: "8.0U3", settings: highDensity, disks: 256, full: 256},
		"maxVolumesPerNode":         {vsphere: "8.0U3", settings: highLimit, disks: 60},
		"another installer's limit": {vsphere: "8.0U3", registered: 255, disks: 60},
		"a high limit on vSphere 7": {vsphere: "7.0U3", registered: 255, disks: 60, full: 60},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.vc.SetVersion(test.vsphere)
			s.settings += test.settings
			s.addNode("worker-1", 0)
			s.vc.EditVM("worker-1", func(vm *mo.VirtualMachine) {
				vm.Config.Hardware.Device = []types.BaseVirtualDevice{&types.ParaVirtualSCSIController{}}
				for range test.disks {
					vm.Config.Hardware.Device = append(vm.Config.Hardware.Device, &types.VirtualDisk{})
				}
			})

			seen := s.gather()
			if test.registered > 0 {
				limit := &storagev1.VolumeNodeResources{Count: &test.registered}
				seen.Registrations = evidence.Saw(map[string]storagev1.CSINodeDriver{"worker-1": {Allocatable: limit}})
			}

			if found := judge(seen, "disk-slots"); test.full == 0 {
				s.expect(found, doctor.Pass)
			} else {
				s.expect(found, doctor.Warn, fmt.Sprintf("all %d slots", test.full))
			}
		})
	}
}
