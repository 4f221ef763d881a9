package vcenter

import (
	"context"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func refOf(r *types.ManagedObjectReference) evidence.Ref {
	if r == nil {
		return ""
	}

	return evidence.NewRef(r.Type, r.Value)
}

func reference(r evidence.Ref) types.ManagedObjectReference {
	return types.ManagedObjectReference{Type: r.Type(), Value: r.ID()}
}

func references(refs []evidence.Ref) []types.ManagedObjectReference {
	var all []types.ManagedObjectReference
	for _, ref := range refs {
		all = append(all, reference(ref))
	}

	return all
}

// Inventory reads the inventory in one paged scan.
func (s *Session) Inventory(ctx context.Context) (evidence.Inventory, error) {
	return scanOnce(s, "inventory", func() (evidence.Inventory, error) { return s.scanInventory(ctx) })
}

func (s *Session) scanInventory(ctx context.Context) (evidence.Inventory, error) {
	inv := evidence.Inventory{
		Root:     refOf(&s.vim.ServiceContent.RootFolder),
		Entities: map[evidence.Ref]evidence.Entity{},
	}
	properties := map[string][]string{
		"Folder":          {"name", "parent"},
		"Datacenter":      {"name", "parent"},
		"ResourcePool":    {"name", "parent"},
		"ComputeResource": {"name", "parent", "datastore"},
		"HostSystem":      {"name", "parent", "datastore", "summary.config.product"},
		"Datastore":       {"name", "parent", "summary.url", "summary.type"},
	}

	err := s.scan(ctx, properties, func(content types.ObjectContent) error {
		inv.Entities[refOf(&content.Obj)] = decodeEntity(content)

		return nil
	})
	if err != nil {
		return evidence.Inventory{}, fmt.Errorf("reading vCenter's inventory: %w", err)
	}

	return inv, nil
}

func decodeEntity(content types.ObjectContent) evidence.Entity {
	e := evidence.Entity{Unreadable: unreadable(content)}
	for _, property := range content.PropSet {
		switch value := property.Val.(type) {
		case types.ManagedObjectReference:
			e.Parent = refOf(&value)
		case types.AboutInfo:
			e.APIVersion = value.ApiVersion
		case types.ArrayOfManagedObjectReference:
			for _, datastore := range value.ManagedObjectReference {
				e.Datastores = append(e.Datastores, refOf(&datastore))
			}
		case string:
			switch property.Name {
			case "name":
				e.Name = value
			case "summary.url":
				e.URL = value
			case "summary.type":
				e.VSAN = value == "vsan"
			}
		}
	}

	return e
}
