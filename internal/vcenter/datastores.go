package vcenter

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Datastores reads every datastore that the account sees in one scan, and sorts them by name.
func (s *Session) Datastores(ctx context.Context) ([]evidence.Datastore, error) {
	return scanOnce(s, "datastores", func() ([]evidence.Datastore, error) { return s.scanDatastores(ctx) })
}

func (s *Session) scanDatastores(ctx context.Context) ([]evidence.Datastore, error) {
	var datastores []evidence.Datastore

	properties := map[string][]string{evidence.TypeDatastore: {"name", "summary"}}

	err := s.scan(ctx, properties, func(content types.ObjectContent) error {
		datastores = append(datastores, decodeDatastore(content))

		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the datastores: %w", err)
	}

	slices.SortFunc(datastores, func(a, b evidence.Datastore) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Ref, b.Ref))
	})

	return datastores, nil
}

func decodeDatastore(content types.ObjectContent) evidence.Datastore {
	datastore := evidence.Datastore{Ref: refOf(&content.Obj), Unreadable: true}

	for _, property := range content.PropSet {
		switch value := property.Val.(type) {
		case string:
			datastore.Name = value
		case types.DatastoreSummary:
			datastore.Unreadable = false
			datastore.URL, datastore.Accessible = value.Url, value.Accessible
			datastore.CapacityBytes, datastore.FreeBytes = value.Capacity, value.FreeSpace

			if value.MaintenanceMode != string(types.DatastoreSummaryMaintenanceModeStateNormal) {
				datastore.MaintenanceMode = value.MaintenanceMode
			}
		}
	}

	return datastore
}
