package lab

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vmware/govmomi/cns"
	cnsmethods "github.com/vmware/govmomi/cns/methods"
	cnstypes "github.com/vmware/govmomi/cns/types"
	pbmmethods "github.com/vmware/govmomi/pbm/methods"
	pbmtypes "github.com/vmware/govmomi/pbm/types"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vsan"
	vsanmethods "github.com/vmware/govmomi/vsan/methods"
	vsantypes "github.com/vmware/govmomi/vsan/types"
)

// UnusablePolicy is a storage policy that no datastore satisfies.
const UnusablePolicy = "Platinum"

// policyID returns the ID of the storage policy of a name.
func policyID(name string) string { return "policy-" + name }

// storage is the state behind the handlers below. The simulator's own do not page volumes, and find every
// datastore compatible with every policy.
type storage struct {
	volumes     []cnstypes.CnsVolume
	fileService bool
	// shares are the file volumes that an imitated driver has made.
	shares []cnstypes.CnsVolume
	// largestQuery is the most volumes that one query has asked for.
	largestQuery int64
}

// AddVolume registers a volume under a cluster ID.
func (v *VCenter) AddVolume(id, clusterID string) {
	v.mu.Lock()
	defer v.mu.Unlock()

	volume := cnstypes.CnsVolume{VolumeId: cnstypes.CnsVolumeId{Id: id}, Name: "pvc-" + id, DatastoreUrl: DatastoreURL}
	volume.Metadata.ContainerCluster.ClusterId = clusterID
	v.volumes = append(v.volumes, volume)
}

// LargestVolumeQuery returns the most volumes that one query has asked for.
func (v *VCenter) LargestVolumeQuery() int64 {
	v.mu.Lock()
	defer v.mu.Unlock()

	return v.largestQuery
}

// EnableFileService makes the shared datastore the vSAN datastore of hosts 0 and 1, and turns on File Service.
func (v *VCenter) EnableFileService() {
	datastore := v.datastore()
	editObject(v, datastore, func(datastore *simulator.Datastore) { datastore.Summary.Type = "vsan" })

	cluster := lookUp[*simulator.ClusterComputeResource](v, *v.host(0).Parent)
	editObject(v, cluster, func(cluster *simulator.ClusterComputeResource) {
		cluster.Datastore = []types.ManagedObjectReference{datastore.Self}
	})

	v.mu.Lock()
	defer v.mu.Unlock()

	v.fileService = true
}

func (v *VCenter) addStorage(policies *simulator.Registry) {
	for _, ref := range []types.ManagedObjectReference{
		{Type: "PbmProfileProfileManager", Value: "ProfileManager"},
		{Type: "PbmPlacementSolver", Value: "placementSolver"},
	} {
		policies.Put(&policyManager{ManagedObjectReference: ref, v: v})
	}

	health := simulator.NewRegistry()
	health.Namespace = cns.Namespace
	health.Path = cns.Path
	health.Put(&volumeManager{ManagedObjectReference: cns.CnsVolumeManagerInstance, v: v})
	health.Put(&volumeManager{ManagedObjectReference: vsan.VsanVcClusterConfigSystemInstance, v: v})
	v.model.Service.RegisterSDK(health)
}

// policyManager answers the calls about storage policies.
type policyManager struct {
	types.ManagedObjectReference
	v *VCenter
}

func (*policyManager) PbmQueryProfile(*pbmtypes.PbmQueryProfile) soap.HasFault {
	ids := []pbmtypes.PbmProfileId{{UniqueId: policyID(Policy)}, {UniqueId: policyID(UnusablePolicy)}}
	return &pbmmethods.PbmQueryProfileBody{Res: &pbmtypes.PbmQueryProfileResponse{Returnval: ids}}
}

func (*policyManager) PbmRetrieveContent(request *pbmtypes.PbmRetrieveContent) soap.HasFault {
	response := &pbmtypes.PbmRetrieveContentResponse{}
	for _, id := range request.ProfileIds {
		profile := pbmtypes.PbmProfile{ProfileId: id, Name: strings.TrimPrefix(id.UniqueId, policyID(""))}
		response.Returnval = append(response.Returnval, &pbmtypes.PbmCapabilityProfile{PbmProfile: profile})
	}

	return &pbmmethods.PbmRetrieveContentBody{Res: response}
}

// PbmCheckRequirements finds the shared datastore compatible with Policy, and none with any other policy.
func (m *policyManager) PbmCheckRequirements(request *pbmtypes.PbmCheckRequirements) soap.HasFault {
	response := &pbmtypes.PbmCheckRequirementsResponse{}

	requirement, ok := request.PlacementSubjectRequirement[0].(*pbmtypes.PbmPlacementCapabilityProfileRequirement)
	if ok && requirement.ProfileId.UniqueId == policyID(Policy) {
		datastore := m.v.datastore().Self
		hub := pbmtypes.PbmPlacementHub{HubType: datastore.Type, HubId: datastore.Value}
		response.Returnval = append(response.Returnval, pbmtypes.PbmPlacementCompatibilityResult{Hub: hub})
	}

	return &pbmmethods.PbmCheckRequirementsBody{Res: response}
}

// volumeManager answers the calls about volumes and about vSAN.
type volumeManager struct {
	types.ManagedObjectReference
	v *VCenter
}

func (m *volumeManager) CnsQueryVolume(request *cnstypes.CnsQueryVolume) soap.HasFault {
	m.v.mu.Lock()
	defer m.v.mu.Unlock()

	page := m.v.pageOfVolumes(request.Filter.GetCnsQueryFilter())

	return &cnsmethods.CnsQueryVolumeBody{Res: &cnstypes.CnsQueryVolumeResponse{Returnval: page}}
}

// pageOfVolumes sends less than was asked for, as vCenter may. The caller holds v.mu.
func (v *VCenter) pageOfVolumes(filter *cnstypes.CnsQueryFilter) cnstypes.CnsQueryResult {
	const longestPage = 80

	isWanted := map[string]bool{}
	for _, id := range filter.VolumeIds {
		isWanted[id.Id] = true
	}

	wantsAll := len(filter.VolumeIds)+len(filter.ContainerClusterIds) == 0

	var found []*cnstypes.CnsVolume

	for i := range v.volumes {
		volume := &v.volumes[i]

		ofCluster := slices.Contains(filter.ContainerClusterIds, volume.Metadata.ContainerCluster.ClusterId)
		if wantsAll || ofCluster || isWanted[volume.VolumeId.Id] {
			found = append(found, volume)
		}
	}

	cursor := cmp.Or(filter.Cursor, &cnstypes.CnsCursor{Limit: longestPage})
	v.largestQuery = max(v.largestQuery, cursor.Limit)

	total := int64(len(found))
	start := min(cursor.Offset, total)
	end := min(start+min(cursor.Limit, longestPage), total)

	page := cnstypes.CnsQueryResult{Cursor: cnstypes.CnsCursor{Offset: end, Limit: cursor.Limit, TotalRecords: total}}
	for _, volume := range found[start:end] {
		page.Volumes = append(page.Volumes, *volume)
	}

	return page
}

// VsanClusterGetConfig answers only about the clusters that the CSI driver would ask about.
func (m *volumeManager) VsanClusterGetConfig(
	ctx *simulator.Context,
	request *vsantypes.VsanClusterGetConfig,
) soap.HasFault {
	const needed = "Host.Config.Storage"

	if !m.v.rightsOf(ctx.Session.UserName).has(request.Cluster, needed) {
		return &vsanmethods.VsanClusterGetConfigBody{Fault_: noPermission(request.Cluster, needed)}
	}

	hasDatastore := request.Cluster == *m.v.host(0).Parent

	m.v.mu.Lock()
	defer m.v.mu.Unlock()

	enabled := m.v.fileService && hasDatastore
	settings := vsantypes.VsanConfigInfoEx{FileServiceConfig: &vsantypes.VsanFileServiceConfig{Enabled: enabled}}
	settings.Enabled = &enabled

	return &vsanmethods.VsanClusterGetConfigBody{Res: &vsantypes.VsanClusterGetConfigResponse{Returnval: settings}}
}
