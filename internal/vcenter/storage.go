package vcenter

import (
	"context"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/cns"
	cnstypes "github.com/vmware/govmomi/cns/types"
	"github.com/vmware/govmomi/pbm"
	pbmtypes "github.com/vmware/govmomi/pbm/types"
	"github.com/vmware/govmomi/vsan"
)

// Policies returns every storage policy by name. Each of the wanted ones has its compatible datastores.
func (s *Session) Policies(ctx context.Context, wanted []string) (map[string][]Ref, error) {
	policies, err := s.policies(ctx, wanted)
	if err != nil {
		return nil, fmt.Errorf("reading the storage policies: %w", err)
	}
	return policies, nil
}

func (s *Session) policies(ctx context.Context, wanted []string) (map[string][]Ref, error) {
	client, err := pbm.NewClient(ctx, s.vim)
	if err != nil {
		return nil, err
	}
	client.Timeout = s.vim.Timeout
	storage := pbmtypes.PbmProfileResourceType{ResourceType: string(pbmtypes.PbmProfileResourceTypeEnumSTORAGE)}
	ids, err := client.QueryProfile(ctx, storage, string(pbmtypes.PbmProfileCategoryEnumREQUIREMENT))
	if err != nil {
		return nil, err
	}
	profiles, err := client.RetrieveContent(ctx, ids)
	if err != nil {
		return nil, err
	}
	policies := map[string][]Ref{}
	for _, p := range profiles {
		profile := p.GetPbmProfile()
		if policies[profile.Name] = nil; !slices.Contains(wanted, profile.Name) {
			continue
		}
		result, err := client.CheckRequirements(ctx, nil, nil, []pbmtypes.BasePbmPlacementRequirement{
			&pbmtypes.PbmPlacementCapabilityProfileRequirement{ProfileId: profile.ProfileId},
		})
		if err != nil {
			return nil, err
		}
		for _, hub := range result.CompatibleDatastores() {
			policies[profile.Name] = append(policies[profile.Name], Ref{hub.HubType, hub.HubId})
		}
	}
	return policies, nil
}

// Volume is a volume as Cloud Native Storage knows it.
type Volume struct {
	ID, Name string
	// ClusterIDs are the clusters that it is registered under.
	ClusterIDs []string
}

// VolumesOf lists the volumes that are registered under a cluster ID.
func (s *Session) VolumesOf(ctx context.Context, clusterID string) ([]Volume, error) {
	return s.volumes(ctx, cnstypes.CnsQueryFilter{ContainerClusterIds: []string{clusterID}})
}

// Volumes returns those of the given volumes that are registered at all.
func (s *Session) Volumes(ctx context.Context, ids []string) ([]Volume, error) {
	var filter cnstypes.CnsQueryFilter
	for _, id := range ids {
		filter.VolumeIds = append(filter.VolumeIds, cnstypes.CnsVolumeId{Id: id})
	}
	return s.volumes(ctx, filter)
}

func (s *Session) volumes(ctx context.Context, filter cnstypes.CnsQueryFilter) ([]Volume, error) {
	client, err := cns.NewClient(ctx, s.vim)
	if err != nil {
		return nil, fmt.Errorf("reading the registered volumes: %w", err)
	}
	client.Timeout = s.vim.Timeout
	var all []Volume
	for filter.Cursor = (&cnstypes.CnsCursor{Limit: pageSize}); ; {
		page, err := client.QueryVolume(ctx, &filter)
		if err != nil {
			return nil, fmt.Errorf("reading the registered volumes: %w", err)
		}
		for _, v := range page.Volumes {
			volume := Volume{ID: v.VolumeId.Id, Name: v.Name, ClusterIDs: []string{v.Metadata.ContainerCluster.ClusterId}}
			for _, c := range v.Metadata.ContainerClusterArray {
				volume.ClusterIDs = append(volume.ClusterIDs, c.ClusterId)
			}
			volume.ClusterIDs = slices.Compact(slices.DeleteFunc(volume.ClusterIDs, func(id string) bool { return id == "" }))
			all = append(all, volume)
		}
		if page.Cursor.Offset >= page.Cursor.TotalRecords || len(page.Volumes) == 0 {
			return all, nil
		}
		filter.Cursor.Offset = page.Cursor.Offset
	}
}

// FileService returns those of the compute clusters that run vSAN File Service.
func (s *Session) FileService(ctx context.Context, clusters []Ref) ([]Ref, error) {
	client, err := vsan.NewClient(ctx, s.vim)
	if err != nil {
		return nil, fmt.Errorf("reading vSAN's settings: %w", err)
	}
	client.Timeout = s.vim.Timeout
	var enabled []Ref
	for _, cluster := range clusters {
		settings, err := client.VsanClusterGetConfig(ctx, cluster.Reference())
		if err != nil {
			return nil, fmt.Errorf("reading vSAN's settings: %w", err)
		}
		if settings.FileServiceConfig != nil && settings.FileServiceConfig.Enabled {
			enabled = append(enabled, cluster)
		}
	}
	return enabled, nil
}
