package vcenter

import (
	"context"
	"fmt"

	cnstypes "github.com/vmware/govmomi/cns/types"
	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// DisksNamed returns the registered disks that have a name. A create that was retried can leave several.
func (s *Session) DisksNamed(ctx context.Context, name string) ([]evidence.Disk, error) {
	return s.volumes(ctx, cnstypes.CnsQueryFilter{Names: []string{name}})
}

// HasDisk reports whether a datastore has a first-class disk, registered or not.
func (s *Session) HasDisk(ctx context.Context, datastore evidence.Ref, id string) (bool, error) {
	_, err := methods.RetrieveVStorageObject(ctx, s.vim, &types.RetrieveVStorageObject{
		This:      *s.vim.ServiceContent.VStorageObjectManager,
		Id:        types.ID{Id: id},
		Datastore: reference(datastore),
	})

	switch {
	case fault.Is(err, &types.NotFound{}):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("looking for the disk %s: %w", id, err)
	default:
		return true, nil
	}
}
