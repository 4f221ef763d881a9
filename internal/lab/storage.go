package lab

import (
	"slices"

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

// storage is the state behind the handlers below. The simulator's own do not page volumes, and find every
// datastore compatible with every policy.
type storage struct {
	volumes     []cnstypes.CnsVolume
	fileService bool
}

// AddVolume registers a volume under a cluster ID.
func (v *VCenter) AddVolume(id, clusterID string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	volume := cnstypes.CnsVolume{VolumeId: cnstypes.CnsVolumeId{Id: id}, Name: "pvc-" + id}
	volume.Metadata.ContainerCluster.ClusterId = clusterID
	v.volumes = append(v.volumes, volume)
}

// EnableFileService turns on vSAN File Service.
func (v *VCenter) EnableFileService() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.fileService = true
}

func (v *VCenter) addStorage(policies *simulator.Registry) {
	policies.Put(&policyManager{types.ManagedObjectReference{Type: "PbmProfileProfileManager", Value: "ProfileManager"}, v})
	policies.Put(&policyManager{types.ManagedObjectReference{Type: "PbmPlacementSolver", Value: "placementSolver"}, v})
	health := simulator.NewRegistry()
	health.Namespace, health.Path = cns.Namespace, cns.Path
	health.Put(&volumeManager{cns.CnsVolumeManagerInstance, v})
	health.Put(&volumeManager{vsan.VsanVcClusterConfigSystemInstance, v})
	v.model.Service.RegisterSDK(health)
}

type policyManager struct {
	types.ManagedObjectReference
	v *VCenter
}

func (*policyManager) PbmQueryProfile(*pbmtypes.PbmQueryProfile) soap.HasFault {
	return &pbmmethods.PbmQueryProfileBody{Res: &pbmtypes.PbmQueryProfileResponse{Returnval: []pbmtypes.PbmProfileId{{UniqueId: Policy}, {UniqueId: UnusablePolicy}}}}
}

func (*policyManager) PbmRetrieveContent(request *pbmtypes.PbmRetrieveContent) soap.HasFault {
	response := &pbmtypes.PbmRetrieveContentResponse{}
	for _, id := range request.ProfileIds {
		response.Returnval = append(response.Returnval, &pbmtypes.PbmCapabilityProfile{PbmProfile: pbmtypes.PbmProfile{ProfileId: id, Name: id.UniqueId}})
	}
	return &pbmmethods.PbmRetrieveContentBody{Res: response}
}

func (m *policyManager) PbmCheckRequirements(request *pbmtypes.PbmCheckRequirements) soap.HasFault {
	response := &pbmtypes.PbmCheckRequirementsResponse{}
	if r, ok := request.PlacementSubjectRequirement[0].(*pbmtypes.PbmPlacementCapabilityProfileRequirement); ok && r.ProfileId.UniqueId == Policy {
		datastore := m.v.datastore().Self
		response.Returnval = append(response.Returnval, pbmtypes.PbmPlacementCompatibilityResult{Hub: pbmtypes.PbmPlacementHub{HubType: datastore.Type, HubId: datastore.Value}})
	}
	return &pbmmethods.PbmCheckRequirementsBody{Res: response}
}

type volumeManager struct {
	types.ManagedObjectReference
	v *VCenter
}

// CnsQueryVolume sends less than was asked for, as vCenter may.
func (m *volumeManager) CnsQueryVolume(request *cnstypes.CnsQueryVolume) soap.HasFault {
	const page = 100
	m.v.mu.Lock()
	defer m.v.mu.Unlock()
	filter := request.Filter.GetCnsQueryFilter()
	found := slices.DeleteFunc(slices.Clone(m.v.volumes), func(volume cnstypes.CnsVolume) bool {
		return !slices.Contains(filter.ContainerClusterIds, volume.Metadata.ContainerCluster.ClusterId) && !slices.Contains(filter.VolumeIds, volume.VolumeId)
	})
	total := int64(len(found))
	end := min(filter.Cursor.Offset+page, total)
	return &cnsmethods.CnsQueryVolumeBody{Res: &cnstypes.CnsQueryVolumeResponse{Returnval: cnstypes.CnsQueryResult{
		Volumes: found[filter.Cursor.Offset:end], Cursor: cnstypes.CnsCursor{Offset: end, Limit: page, TotalRecords: total},
	}}}
}

func (m *volumeManager) VsanClusterGetConfig(*vsantypes.VsanClusterGetConfig) soap.HasFault {
	m.v.mu.Lock()
	defer m.v.mu.Unlock()
	settings := vsantypes.VsanConfigInfoEx{FileServiceConfig: &vsantypes.VsanFileServiceConfig{Enabled: m.v.fileService}}
	return &vsanmethods.VsanClusterGetConfigBody{Res: &vsantypes.VsanClusterGetConfigResponse{Returnval: settings}}
}
