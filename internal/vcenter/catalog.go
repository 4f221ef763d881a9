package vcenter

import (
	"context"
	"fmt"
	"time"

	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vslm"
	vslmtypes "github.com/vmware/govmomi/vslm/types"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Catalog is vCenter's index of the first-class disks on all datastores. Unlike CNS, it keeps a disk that the syncer
// has unregistered. Unlike a datastore, it answers for many disks at once.
type Catalog struct {
	manager *vslm.GlobalObjectManager
}

// Catalog connects to the catalog's service.
func (s *Session) Catalog(ctx context.Context) (*Catalog, error) {
	return scanOnce(s, "catalog", func() (*Catalog, error) { return s.openCatalog(ctx) })
}

func (s *Session) openCatalog(ctx context.Context) (*Catalog, error) {
	// The client makes its first request before its own time limit can be set.
	first, cancel := s.limited(ctx)
	defer cancel()

	client, err := vslm.NewClient(first, s.vim)
	if err != nil {
		return nil, catalogError(err)
	}

	client.Timeout = s.vim.Timeout

	return &Catalog{manager: vslm.NewGlobalObjectManager(client)}, nil
}

func catalogError(err error) error { return fmt.Errorf("reading the catalog of disks: %w", err) }

// IDs lists every disk. govmomi's own loop would ask for only a hundred at a time.
func (c *Catalog) IDs(ctx context.Context) ([]string, error) {
	var (
		ids   []string
		after []vslmtypes.VslmVsoVStorageObjectQuerySpec
	)

	for {
		page, err := c.manager.ListObjectsForSpec(ctx, after, pageSize)
		if err != nil {
			return nil, catalogError(err)
		}

		if page == nil || len(page.Id) == 0 {
			return ids, nil
		}

		ids = append(ids, textsOf(page.Id)...)
		if page.AllRecordsReturned {
			return ids, nil
		}

		after = []vslmtypes.VslmVsoVStorageObjectQuerySpec{{
			QueryField:    string(vslmtypes.VslmVsoVStorageObjectQuerySpecQueryFieldEnumId),
			QueryOperator: string(vslmtypes.VslmVsoVStorageObjectQuerySpecQueryOperatorEnumGreaterThan),
			QueryValue:    []string{ids[len(ids)-1]},
		}}
	}
}

// Disks describes some disks in one request. The answer for one that the catalog does not have holds nil.
func (c *Catalog) Disks(ctx context.Context, ids []string) (map[string]evidence.Part[*evidence.StoredDisk], error) {
	results, err := c.manager.RetrieveObjects(ctx, idsOf(ids))
	if err != nil {
		return nil, catalogError(err)
	}

	answers := map[string]evidence.Part[*evidence.StoredDisk]{}
	for _, id := range ids {
		answers[id] = evidence.Saw[*evidence.StoredDisk](nil)
	}

	for _, result := range results {
		answers[result.Id.Id] = answerOf(summarizeEntry(result), result.Error)
	}

	return answers, nil
}

func summarizeEntry(entry vslmtypes.VslmVsoVStorageObjectResult) *evidence.StoredDisk {
	disk := &evidence.StoredDisk{
		Name:         entry.Name,
		Path:         entry.DiskPath,
		DatastoreURL: entry.DatastoreUrl,
		Bytes:        entry.CapacityInMB * mebibyte,
		Created:      ptr.Deref(entry.CreateTime, time.Time{}),
	}

	for _, snapshot := range entry.SnapshotInfo {
		disk.Snapshots = append(disk.Snapshots, snapshotOf(snapshot.SnapshotId, snapshot.Description))
	}

	return disk
}

// Attachments returns the VMs of some disks in one request. A disk of which vCenter says nothing has no answer.
func (c *Catalog) Attachments(ctx context.Context, ids []string) (map[string]evidence.Part[[]evidence.Ref], error) {
	results, err := c.manager.RetrieveAssociations(ctx, idsOf(ids))
	if err != nil {
		return nil, catalogError(err)
	}

	answers := map[string]evidence.Part[[]evidence.Ref]{}

	for _, result := range results {
		var vms []evidence.Ref
		for _, association := range result.VmDiskAssociation {
			vms = append(vms, evidence.NewRef(evidence.TypeVM, association.VmId))
		}

		answers[result.Id.Id] = answerOf(vms, result.Fault)
	}

	return answers, nil
}

// answerOf reads the fault that one disk of a request may have. "Not found" is an answer, and any other fault is not.
func answerOf[T any](value T, failure *types.LocalizedMethodFault) evidence.Part[T] {
	if failure == nil {
		return evidence.Saw(value)
	}

	if _, isAbsent := failure.Fault.(*types.NotFound); isAbsent {
		return evidence.Part[T]{Seen: true}
	}

	return evidence.Missed[T](evidence.NewGap(evidence.ReadFailed,
		"the catalog of disks has a fault for it: %s", failure.LocalizedMessage))
}

func idsOf(texts []string) []types.ID {
	ids := make([]types.ID, len(texts))
	for i, text := range texts {
		ids[i].Id = text
	}

	return ids
}

func textsOf(ids []types.ID) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.Id
	}

	return texts
}
