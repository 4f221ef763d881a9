package lab

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	cnsmethods "github.com/vmware/govmomi/cns/methods"
	cnstypes "github.com/vmware/govmomi/cns/types"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// OldDisk is a disk of 1 GiB on the shared datastore that was there before a test began. The simulator's own calls
// could give it no age, and would be slow for thousands.
type OldDisk struct {
	// ID starts with "file:" for a file share.
	ID, Name string
	Age      time.Duration
	// ClusterID is the one that CNS has it under. CNS does not have a disk without one.
	ClusterID string
	// PVC is "namespace/name", as a syncer has noted it.
	PVC string
	// Health is "green" unless it is set.
	Health string
	// Snapshots counts those that the driver has taken.
	Snapshots int
	// LacksFile makes it a disk whose file was deleted by hand.
	LacksFile bool
}

const oldDiskMiB = 1024

// Path returns the path of its file.
func (d OldDisk) Path() string { return "[shared] " + d.file() }

func (d OldDisk) file() string { return "fcd/" + d.ID + ".vmdk" }

// SnapshotID returns the ID of the snapshot of that number.
func (d OldDisk) SnapshotID(i int) string { return UUID(fmt.Sprint(d.ID, i)) }

// AddDisk adds a disk to a vCenter that serves volumes.
func (v *VCenter) AddDisk(d OldDisk) error {
	datastore := v.datastore()

	if d.ClusterID != "" {
		v.mu.Lock()
		v.volumes = append(v.volumes, d.registration(datastore))
		v.mu.Unlock()
	}

	if isShare(d.ID) {
		return nil
	}

	v.withStoredDisks(func(all storedDisks) {
		if all[datastore.Self] == nil {
			all[datastore.Self] = map[types.ID]*simulator.VStorageObject{}
		}

		all[datastore.Self][types.ID{Id: d.ID}] = d.object(datastore)
	})

	if d.LacksFile {
		return nil
	}

	// Summary.Url is a directory only after ServeVolumes. Before that it would be taken for a relative path.
	file := filepath.Join(datastore.Info.GetDatastoreInfo().Url, d.file())

	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, nil, 0o644))
}

// shareBacking names its type in the XML, as vCenter does. govmomi leaves that out for this field.
type shareBacking struct {
	cnstypes.CnsVsanFileShareBackingDetails

	Type string `xml:"http://www.w3.org/2001/XMLSchema-instance type,attr"`
}

func (d OldDisk) registration(datastore *simulator.Datastore) cnstypes.CnsVolume {
	size := cnstypes.CnsBackingObjectDetails{CapacityInMb: oldDiskMiB}

	volume := cnstypes.CnsVolume{
		VolumeId:             cnstypes.CnsVolumeId{Id: d.ID},
		Name:                 d.Name,
		DatastoreUrl:         datastore.Summary.Url,
		StoragePolicyId:      policyID(Policy),
		ComplianceStatus:     "compliant",
		HealthStatus:         cmp.Or(d.Health, "green"),
		BackingObjectDetails: &cnstypes.CnsBlockBackingDetails{CnsBackingObjectDetails: size, BackingDiskId: d.ID},
	}
	volume.Metadata.ContainerCluster.ClusterId = d.ClusterID

	if isShare(d.ID) {
		share := &shareBacking{Type: "CnsVsanFileShareBackingDetails"}
		share.CnsBackingObjectDetails = size
		share.AccessPoints = []types.KeyValue{{Key: "NFSv4.1", Value: "files.example.com:/vsanfs/" + d.Name}}
		volume.BackingObjectDetails = share
	}

	if namespace, name, hasPVC := strings.Cut(d.PVC, "/"); hasPVC {
		volume.Metadata.EntityMetadata = append(volume.Metadata.EntityMetadata, &cnstypes.CnsKubernetesEntityMetadata{
			CnsEntityMetadata: cnstypes.CnsEntityMetadata{EntityName: name, ClusterID: d.ClusterID},
			EntityType:        string(cnstypes.CnsKubernetesEntityTypePVC),
			Namespace:         namespace,
		})
	}

	return volume
}

func (d OldDisk) object(datastore *simulator.Datastore) *simulator.VStorageObject {
	backing := &types.BaseConfigInfoDiskFileBackingInfo{}
	backing.Datastore, backing.FilePath = datastore.Self, d.Path()

	object := &simulator.VStorageObject{}
	object.Config.CapacityInMB = oldDiskMiB
	object.Config.BaseConfigInfo = types.BaseConfigInfo{
		Id: types.ID{Id: d.ID}, Name: d.Name, CreateTime: time.Now().Add(-d.Age), Backing: backing,
	}

	for i := range d.Snapshots {
		snapshot := types.VStorageObjectSnapshotInfoVStorageObjectSnapshot{
			Id: &types.ID{Id: d.SnapshotID(i)}, Description: "snapshot-" + UUID(d.SnapshotID(i)) + "-" + d.ID,
		}
		object.Snapshots = append(object.Snapshots, snapshot)
	}

	return object
}

// deleteOldDisk answers for a disk that AddDisk has registered, and returns nil for any other. Like vCenter, and
// unlike the simulator, it refuses a disk that has snapshots.
func (m *diskManager) deleteOldDisk(ctx *simulator.Context, request *cnstypes.CnsDeleteVolume) soap.HasFault {
	v, id, datastore := m.v, request.VolumeIds[0], m.v.datastore().Self
	hasID := func(volume cnstypes.CnsVolume) bool { return volume.VolumeId == id }

	v.mu.Lock()
	isOld := slices.ContainsFunc(v.volumes, hasID)
	v.mu.Unlock()

	if !isOld {
		return nil
	}

	hasSnapshots := false

	v.withStoredDisks(func(all storedDisks) {
		disk := all[datastore][types.ID{Id: id.Id}]
		hasSnapshots = disk != nil && len(disk.Snapshots) > 0

		if request.DeleteDisk && !hasSnapshots {
			delete(all[datastore], types.ID{Id: id.Id})
		}
	})

	if hasSnapshots {
		return &cnsmethods.CnsDeleteVolumeBody{Fault_: refusal("The volume has snapshots.")}
	}

	v.mu.Lock()
	v.volumes = slices.DeleteFunc(v.volumes, hasID)
	v.mu.Unlock()

	task := m.taskWithResult(ctx, &cnstypes.CnsVolumeOperationResult{VolumeId: id})

	return &cnsmethods.CnsDeleteVolumeBody{Res: &cnstypes.CnsDeleteVolumeResponse{Returnval: task}}
}
