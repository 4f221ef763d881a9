package lab

import (
	"context"
	"net/url"

	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// Tag attaches a new tag to hosts, and creates its category if need be.
func (v *VCenter) Tag(ctx context.Context, category, tag string, hosts ...int) error {
	var refs []types.ManagedObjectReference
	for _, host := range hosts {
		refs = append(refs, v.host(host).Self)
	}

	return v.TagObjects(ctx, category, tag, refs...)
}

// TagObjects is Tag for objects of any type.
func (v *VCenter) TagObjects(ctx context.Context, category, tag string, objects ...types.ManagedObjectReference) error {
	vim, err := vim25.NewClient(ctx, soap.NewClient(v.backend.URL, skipVerification))
	if err != nil {
		return err
	}

	client := rest.NewClient(vim)
	if err := client.Login(ctx, url.UserPassword(Username, Password)); err != nil {
		return err
	}

	v.Logins.Add(-1) // Tests count only the logins of the product.

	manager := tags.NewManager(client)

	categoryID, err := ensureCategory(ctx, manager, category)
	if err != nil {
		return err
	}

	tagID, err := manager.CreateTag(ctx, &tags.Tag{Name: tag, CategoryID: categoryID})
	if err != nil {
		return err
	}

	for _, object := range objects {
		if err := manager.AttachTag(ctx, tagID, object); err != nil {
			return err
		}
	}

	return nil
}

// ensureCategory returns the ID of a tag category, which it creates if it finds none of that name.
func ensureCategory(ctx context.Context, manager *tags.Manager, name string) (string, error) {
	existing, err := manager.GetCategory(ctx, name)
	if err == nil {
		return existing.ID, nil
	}

	return manager.CreateCategory(ctx, &tags.Category{Name: name, Cardinality: "SINGLE"})
}

// inheritedTags returns, by category, the nearest tags on an object and its ancestors.
func (v *VCenter) inheritedTags(ctx context.Context, object types.ManagedObjectReference) (map[string]string, error) {
	client, err := v.connect(ctx)
	if err != nil {
		return nil, err
	}

	api := rest.NewClient(client.Client)
	defer api.CloseIdleConnections()

	if err := v.logInToREST(ctx, api); err != nil {
		return nil, err
	}

	manager := tags.NewManager(api)

	found := map[string]string{}
	for ref := &object; ref != nil; ref = lookUp[mo.Entity](v, *ref).Entity().Parent {
		attached, err := manager.GetAttachedTags(ctx, ref)
		if err != nil {
			return nil, err
		}

		for _, tag := range attached {
			category, err := manager.GetCategory(ctx, tag.CategoryID)
			if err != nil {
				return nil, err
			}

			if found[category.Name] == "" {
				found[category.Name] = tag.Name
			}
		}
	}

	return found, nil
}
