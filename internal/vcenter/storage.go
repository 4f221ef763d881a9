package vcenter

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"math"
	"slices"

	"github.com/vmware/govmomi/cns"
	cnsmethods "github.com/vmware/govmomi/cns/methods"
	cnstypes "github.com/vmware/govmomi/cns/types"
	"github.com/vmware/govmomi/pbm"
	pbmtypes "github.com/vmware/govmomi/pbm/types"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vsan"
	"golang.org/x/sync/errgroup"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Policies returns every storage policy by name. Each of the wanted ones has its compatible datastores.
func (s *Session) Policies(ctx context.Context, wanted []string) (map[string][]evidence.Ref, error) {
	policies, err := scanOnce(s, scanName("policies", wanted), func() (map[string][]evidence.Ref, error) {
		return s.policies(ctx, wanted)
	})
	if err != nil {
		return nil, fmt.Errorf("reading the storage policies: %w", err)
	}

	return policies, nil
}

// PolicyNames returns the name of every storage policy by its ID.
func (s *Session) PolicyNames(ctx context.Context) (map[string]string, error) {
	return scanOnce(s, "policy names", func() (map[string]string, error) { return s.scanPolicyNames(ctx) })
}

func (s *Session) scanPolicyNames(ctx context.Context) (map[string]string, error) {
	_, profiles, err := s.profiles(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the storage policies: %w", err)
	}

	names := map[string]string{}
	for _, p := range profiles {
		profile := p.GetPbmProfile()
		names[profile.ProfileId.UniqueId] = profile.Name
	}

	return names, nil
}

// profiles returns the storage policies, and the client that has read them.
func (s *Session) profiles(ctx context.Context) (*pbm.Client, []pbmtypes.BasePbmProfile, error) {
	// The client makes its first request before its own time limit can be set.
	first, cancel := s.limited(ctx)
	defer cancel()

	client, err := pbm.NewClient(first, s.vim)
	if err != nil {
		return nil, nil, err
	}

	client.Timeout = s.vim.Timeout

	storage := pbmtypes.PbmProfileResourceType{ResourceType: string(pbmtypes.PbmProfileResourceTypeEnumSTORAGE)}

	ids, err := client.QueryProfile(ctx, storage, string(pbmtypes.PbmProfileCategoryEnumREQUIREMENT))
	if err != nil {
		return nil, nil, err
	}

	profiles, err := client.RetrieveContent(ctx, ids)

	return client, profiles, err
}

func (s *Session) policies(ctx context.Context, wanted []string) (map[string][]evidence.Ref, error) {
	client, profiles, err := s.profiles(ctx)
	if err != nil {
		return nil, err
	}

	policies := map[string][]evidence.Ref{}

	for _, p := range profiles {
		profile := p.GetPbmProfile()
		policies[profile.Name] = nil

		if !slices.Contains(wanted, profile.Name) {
			continue
		}

		policies[profile.Name], err = compatibleDatastores(ctx, client, profile.ProfileId)
		if err != nil {
			return nil, err
		}
	}

	return policies, nil
}

func compatibleDatastores(ctx context.Context, client *pbm.Client, id pbmtypes.PbmProfileId) ([]evidence.Ref, error) {
	requirements := []pbmtypes.BasePbmPlacementRequirement{
		&pbmtypes.PbmPlacementCapabilityProfileRequirement{ProfileId: id},
	}

	result, err := client.CheckRequirements(ctx, nil, nil, requirements)
	if err != nil {
		return nil, err
	}

	var datastores []evidence.Ref
	for _, hub := range result.CompatibleDatastores() {
		datastores = append(datastores, evidence.NewRef(hub.HubType, hub.HubId))
	}

	return datastores, nil
}

// limited applies the time limit of one request, if there is one.
func (s *Session) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.vim.Timeout == 0 {
		return context.WithCancel(ctx)
	}

	return context.WithTimeout(ctx, s.vim.Timeout)
}

// DisksOf lists the disks that are registered under a cluster ID.
func (s *Session) DisksOf(ctx context.Context, clusterID string) ([]evidence.Disk, error) {
	return s.volumes(ctx, cnstypes.CnsQueryFilter{ContainerClusterIds: []string{clusterID}})
}

// AllDisks lists the disks that are registered under any cluster ID.
func (s *Session) AllDisks(ctx context.Context) ([]evidence.Disk, error) {
	return scanOnce(s, "disks", func() ([]evidence.Disk, error) { return s.volumes(ctx, cnstypes.CnsQueryFilter{}) })
}

// Disks returns those of the given disks that are registered at all.
func (s *Session) Disks(ctx context.Context, ids []string) ([]evidence.Disk, error) {
	var filter cnstypes.CnsQueryFilter
	for _, id := range ids {
		filter.VolumeIds = append(filter.VolumeIds, cnstypes.CnsVolumeId{Id: id})
	}

	return s.volumes(ctx, filter)
}

// volumePageSize is vCenter's own default. For each volume of a page it asks the policy service, which is slow.
const volumePageSize = 100

func (s *Session) volumes(ctx context.Context, filter cnstypes.CnsQueryFilter) ([]evidence.Disk, error) {
	volumes, err := s.queryVolumes(ctx, filter)
	if err != nil {
		return nil, fmt.Errorf("reading the registered volumes: %w", err)
	}

	return volumes, nil
}

// pagesAtOnce limits the load on CNS.
const pagesAtOnce = 4

// queryVolumes learns from the first page how many more there are, and reads those side by side.
func (s *Session) queryVolumes(ctx context.Context, filter cnstypes.CnsQueryFilter) ([]evidence.Disk, error) {
	client, err := s.cnsClient(ctx)
	if err != nil {
		return nil, err
	}

	first, cursor, err := queryRange(ctx, client, filter, 0, 1)
	if err != nil || cursor.Offset == 0 {
		return first, err
	}

	step := cursor.Offset
	pages := make([][]evidence.Disk, max(1, (cursor.TotalRecords+step-1)/step))
	pages[0] = first

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)

	for i := 1; i < len(pages); i++ {
		start, end := int64(i)*step, int64(i+1)*step
		if i == len(pages)-1 {
			end = math.MaxInt64 // There may be more volumes by now.
		}

		group.Go(func() (err error) {
			pages[i], _, err = queryRange(ctx, client, filter, start, end)

			return err
		})
	}

	err = group.Wait()
	if err != nil {
		return nil, err
	}

	return withoutRepeats(slices.Concat(pages...)), nil
}

// queryRange reads pages from an offset until it has reached another or the end. It also returns the last cursor.
func queryRange(
	ctx context.Context, client *soap.Client, filter cnstypes.CnsQueryFilter, start, end int64,
) ([]evidence.Disk, cnstypes.CnsCursor, error) {
	var volumes []evidence.Disk

	filter.Cursor = &cnstypes.CnsCursor{Offset: start, Limit: volumePageSize}
	for {
		request := cnstypes.CnsQueryVolume{This: cns.CnsVolumeManagerInstance, Filter: &filter}

		response, err := cnsmethods.CnsQueryVolume(ctx, client, &request)
		if err != nil {
			return nil, cnstypes.CnsCursor{}, err
		}

		page := response.Returnval
		for _, volume := range page.Volumes {
			volumes = append(volumes, summarizeVolume(volume))
		}

		if page.Cursor.Offset >= min(end, page.Cursor.TotalRecords) || len(page.Volumes) == 0 {
			return volumes, page.Cursor, nil
		}

		filter.Cursor.Offset = page.Cursor.Offset
	}
}

// withoutRepeats keeps the first of each volume. While volumes are being made, a page may repeat some of another.
func withoutRepeats(volumes []evidence.Disk) []evidence.Disk {
	isListed := map[string]bool{}

	return slices.DeleteFunc(volumes, func(volume evidence.Disk) bool {
		isRepeat := isListed[volume.ID]
		isListed[volume.ID] = true

		return isRepeat
	})
}

func summarizeVolume(volume cnstypes.CnsVolume) evidence.Disk {
	disk := evidence.Disk{
		ID:            volume.VolumeId.Id,
		Name:          volume.Name,
		ClusterIDs:    clusterIDsOf(volume.Metadata),
		PVC:           pvcOf(volume.Metadata),
		DatastoreURL:  volume.DatastoreUrl,
		PolicyID:      volume.StoragePolicyId,
		Compliance:    volume.ComplianceStatus,
		Health:        volume.HealthStatus,
		Accessibility: volume.DatastoreAccessibilityStatus,
	}

	if volume.BackingObjectDetails != nil {
		disk.Bytes = volume.BackingObjectDetails.GetCnsBackingObjectDetails().CapacityInMb * mebibyte
	}

	switch backing := volume.BackingObjectDetails.(type) {
	case *cnstypes.CnsBlockBackingDetails:
		disk.Path = backing.BackingDiskPath
	case *cnstypes.CnsVsanFileShareBackingDetails:
		disk.Path = nfsAddressOf(backing)
	}

	return disk
}

// mebibyte is what vCenter means by MB.
const mebibyte = 1 << 20

// clusterIDsOf returns each cluster that has registered a volume, or an object that uses it.
func clusterIDsOf(metadata cnstypes.CnsVolumeMetadata) []string {
	var ids []string

	add := func(id string) {
		if id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}

	add(metadata.ContainerCluster.ClusterId)

	for _, cluster := range metadata.ContainerClusterArray {
		add(cluster.ClusterId)
	}

	for _, entity := range metadata.EntityMetadata {
		add(entity.GetCnsEntityMetadata().ClusterID)
	}

	return ids
}

// pvcOf returns the first PVC that a syncer has noted on a volume, or "".
func pvcOf(metadata cnstypes.CnsVolumeMetadata) string {
	for _, entity := range metadata.EntityMetadata {
		object, isObject := entity.(*cnstypes.CnsKubernetesEntityMetadata)
		if isObject && object.EntityType == string(cnstypes.CnsKubernetesEntityTypePVC) {
			return object.Namespace + "/" + object.EntityName
		}
	}

	return ""
}

// nfsAddressOf returns the access point that the driver mounts.
func nfsAddressOf(share *cnstypes.CnsVsanFileShareBackingDetails) string {
	for _, point := range share.AccessPoints {
		if point.Key == "NFSv4.1" {
			return point.Value
		}
	}

	return ""
}

// cnsClient takes the place of cns.NewClient, which asks for the service's version with no context or time limit.
func (s *Session) cnsClient(ctx context.Context) (*soap.Client, error) {
	const path = "/sdk/vsanServiceVersions.xml"

	s.cnsMu.Lock()
	defer s.cnsMu.Unlock()

	if s.cns != nil {
		return s.cns, nil
	}

	text, err := get(ctx, s.vim.Client, path, 1<<20)
	if err != nil {
		return nil, err
	}

	var service struct {
		Namespace string `xml:"namespace>name"`
		Version   string `xml:"namespace>version"`
	}

	err = xml.Unmarshal(text, &service)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	client := s.vim.NewServiceClient(cns.Path, cns.Namespace)
	client.Namespace, client.Version = cmp.Or(service.Namespace, client.Namespace), service.Version
	client.Timeout = s.vim.Timeout
	s.cns = client

	return client, nil
}

// FileService returns those of the compute clusters that run vSAN File Service.
func (s *Session) FileService(ctx context.Context, clusters []evidence.Ref) ([]evidence.Ref, error) {
	client, err := vsan.NewClient(ctx, s.vim)
	if err != nil {
		return nil, fmt.Errorf("reading vSAN's settings: %w", err)
	}

	client.Timeout = s.vim.Timeout

	var enabled []evidence.Ref

	for _, cluster := range clusters {
		settings, err := client.VsanClusterGetConfig(ctx, reference(cluster))
		if err != nil {
			return nil, fmt.Errorf("reading vSAN's settings: %w", err)
		}

		if settings.FileServiceConfig != nil && settings.FileServiceConfig.Enabled {
			enabled = append(enabled, cluster)
		}
	}

	return enabled, nil
}
