package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Survey is what "volumes" reads of a cluster and its vCenters. It keeps a few fields of each object, since there may
// be tens of thousands. It is never saved.
type Survey struct {
	Time time.Time
	// ClusterID is the one under which the disks are registered. It is empty if nothing names one.
	ClusterID string
	// OwnsClusterID is true if the cluster's own driver has that ID. A vsphere.yaml may be that of another cluster.
	OwnsClusterID bool
	// HasReadyController is true if a pod of the CSI controller is ready, and with it the syncer.
	HasReadyController bool
	// Claim is for the checks of a fleet.
	Claim Claim
	// PVsInFleet names, by disk ID, a cluster of the same fleet that has a PV for it. Twin names one that has the same
	// cluster ID.
	PVsInFleet map[string]string
	Twin       string
	// VCenters is never empty. If nothing names a vCenter, it has one without a name that could not be read.
	VCenters []*VCenterStorage

	Nodes Part[[]SurveyedNode]
	PVs   []SurveyedPV
	// PVsUnconfirmed is why the PVs could not be read again after a disk was not found, or nil.
	PVsUnconfirmed   *Gap
	Migrations       Part[[]Migration]
	SnapshotContents Part[[]SnapshotContent]
	// AttachedTo has the nodes that Kubernetes has attached each PV to.
	AttachedTo Part[map[string][]string]

	// These are not collected for a plain list of the PVs.

	// ClusterCreated is when the namespace kube-system was created.
	ClusterCreated Part[time.Time]
	PVCs           Part[[]SurveyedPVC]
	InlineVolumes  Part[[]InlineVolume]
	// Provisioners has that of each StorageClass.
	Provisioners Part[map[string]string]
	// TopologyKeys has those that the CSI driver has registered for each node.
	TopologyKeys Part[map[string][]string]
}

// SurveyedNode is a node, and what identifies its VM.
type SurveyedNode struct {
	Name    string
	UUIDs   []string
	Labels  map[string]string
	IsReady bool
}

// SurveyedPV is a PV that may have a disk in vCenter.
type SurveyedPV struct {
	Name, StorageClass string
	// PVC is "namespace/name". A released PV keeps that of the PVC which it had.
	PVC           string
	Bytes         int64
	Phase         corev1.PersistentVolumePhase
	ReclaimPolicy corev1.PersistentVolumeReclaimPolicy
	// DiskID is the volume handle. An in-tree PV has one only once it has a Migration.
	DiskID string
	// InTreePath is the volumePath of an in-tree PV.
	InTreePath string
	// RawBlock is true if its volumeMode is Block.
	RawBlock bool
	// OfOtherDriver is true for the PV of another CSI driver whose handle looks like the ID of a disk.
	OfOtherDriver bool
}

// IsNamed reports whether a name is that of the PV, of its disk, or of its PVC with or without the namespace.
func (pv SurveyedPV) IsNamed(name string) bool {
	_, pvcName, _ := strings.Cut(pv.PVC, "/")

	return name != "" && slices.Contains([]string{pv.Name, pv.DiskID, pv.PVC, pvcName}, name)
}

// SurveyedPVC is a PVC of any driver.
type SurveyedPVC struct {
	Namespace, Name, UID string
	// VolumeName names its PV, which may be gone.
	VolumeName string
	Phase      corev1.PersistentVolumeClaimPhase
}

// Migration is a CnsVSphereVolumeMigration, in which the syncer notes the ID that it has given to an in-tree volume.
type Migration struct {
	DiskID, Path string
}

// InlineVolume is an in-tree volume that a pod names without a PV.
type InlineVolume struct {
	// Pod is "namespace/name".
	Pod, Path string
}

// SnapshotContent is a VolumeSnapshotContent of the CSI driver.
type SnapshotContent struct {
	Name, DiskID string
	// SnapshotID is empty until the snapshot has been taken.
	SnapshotID string
	// VolumeSnapshot is "namespace/name".
	VolumeSnapshot string
}

// VCenterStorage is what the CSI driver's account sees of the disks in one vCenter.
type VCenterStorage struct {
	Server string
	// NoSession is why nothing could be read, or nil.
	NoSession *Gap

	// Clock is vCenter's own time, from which the age of a disk is counted.
	Clock      Part[time.Time]
	Inventory  Part[Inventory]
	Datastores Part[[]Datastore]
	Holders    Part[DiskHolders]
	// PolicyNames has the name of each storage policy by its ID.
	PolicyNames Part[map[string]string]
	// NodeVMs is collected only to place a new PV.
	NodeVMs Part[[]VM]

	// VMSnapshots is collected only to judge the disks that have no PV.
	VMSnapshots Part[[]VMSnapshots]

	// ClusterDisks has the IDs that CNS has under the cluster's ID, and CatalogDisks those of all first-class disks.
	// They are collected only to find the disks that have no PV.
	ClusterDisks, CatalogDisks Part[[]string]
	// Disks has an entry for each ID that was asked about.
	Disks map[string]DiskRecords
	// Search is seen if every datastore has listed its disks. They are asked only if a disk is in doubt.
	Search Part[struct{}]
}

// VMSnapshots is a VM that has snapshots.
type VMSnapshots struct {
	VM string
	// Paths are the disk files that a revert needs. The VM may no longer have them among its devices.
	Paths []string
}

// DiskRecords is what each source in one vCenter says of a disk's ID. A part that is seen and holds nil means that
// the source has no such disk.
type DiskRecords struct {
	Registration Part[*Disk]
	// Catalog is vCenter's own copy of what the datastores have. It may lag behind them.
	Catalog Part[*StoredDisk]
	// AttachedTo also has the VMs that the account does not see.
	AttachedTo Part[[]Ref]
	// OnDatastore is the answer of the datastore itself, which looks for the file. It is asked only if in doubt.
	OnDatastore Part[*StoredDisk]
	// ListedAt is the URL of the datastore on which the search has found the ID, if any.
	ListedAt string
}

// IsStored reports whether the catalog or a datastore has a record of the disk.
func (r DiskRecords) IsStored() bool {
	return r.OnDatastore.Value != nil || r.Catalog.Value != nil || r.ListedAt != ""
}

// IsGoneFromDatastore reports whether the disk's datastore has answered that it does not have it.
func (r DiskRecords) IsGoneFromDatastore() bool {
	return r.OnDatastore.Seen && r.OnDatastore.Value == nil
}

// DatastoreURL returns where the disk is according to the best source, or "".
func (r DiskRecords) DatastoreURL() string {
	catalog, registration := r.Catalog.Value, r.Registration.Value

	switch {
	case r.ListedAt != "":
		return r.ListedAt
	case catalog != nil && catalog.DatastoreURL != "":
		return catalog.DatastoreURL
	case registration != nil:
		return registration.DatastoreURL
	default:
		return ""
	}
}

// StoredDisk is a first-class disk, whether CNS has it or not.
type StoredDisk struct {
	Name, Path string
	// DatastoreURL is given only by the catalog, and Consumers only by the datastore. The consumers are VMs.
	DatastoreURL string
	Consumers    []string
	Bytes        int64
	Created      time.Time
	Snapshots    []DiskSnapshot
}

// DiskSnapshot is a snapshot of a first-class disk.
type DiskSnapshot struct {
	ID, Description string
}

// DatastoreAt returns the datastore that has a URL, or nil if the account sees none.
func (v *VCenterStorage) DatastoreAt(url string) *Datastore {
	for i := range v.Datastores.Value {
		if datastore := &v.Datastores.Value[i]; url != "" && datastore.URL == url {
			return datastore
		}
	}

	return nil
}

var diskID = regexp.MustCompile(`(?i)^(file:)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// IsDiskID reports whether a text has the form of the ID of a disk or of a file share.
func IsDiskID(text string) bool { return diskID.MatchString(text) }

// CanonicalDiskID writes an ID in lower case, as vCenter does. It leaves any other text as it is.
func CanonicalDiskID(text string) string {
	if IsDiskID(text) {
		return strings.ToLower(text)
	}

	return text
}

// CanonicalDiskPath writes an in-tree volumePath as vCenter writes the path of a file. A volumePath may name the
// datastore's folder or cluster too, and may lack the extension.
func CanonicalDiskPath(volumePath string) string {
	datastore, file, hasDatastore := strings.Cut(strings.TrimSpace(volumePath), "]")
	if !hasDatastore {
		return volumePath
	}

	datastore = path.Base(strings.TrimPrefix(datastore, "["))
	file = strings.TrimSuffix(strings.TrimSpace(file), ".vmdk")

	return "[" + datastore + "] " + file + ".vmdk"
}
