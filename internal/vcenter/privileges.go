package vcenter

import (
	"context"
	"fmt"

	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Privileges returns, for each object, those of the privileges that the account has there. Like the CSI driver, it
// asks by the user name as configured.
func (s *Session) Privileges(
	ctx context.Context, objects []evidence.Ref, privileges []string,
) (map[evidence.Ref][]string, error) {
	request := types.HasUserPrivilegeOnEntities{
		This:     *s.vim.ServiceContent.AuthorizationManager,
		UserName: s.account.Username,
		Entities: references(objects),
		PrivId:   privileges,
	}

	response, err := methods.HasUserPrivilegeOnEntities(ctx, s.vim, &request)
	if err != nil {
		return nil, fmt.Errorf("asking for the privileges of %s: %w", s.account.Username, err)
	}

	granted := map[evidence.Ref][]string{}

	for _, entity := range response.Returnval {
		on := refOf(&entity.Entity)

		for _, privilege := range entity.PrivAvailability {
			if privilege.IsGranted {
				granted[on] = append(granted[on], privilege.PrivId)
			}
		}
	}

	return granted, nil
}
