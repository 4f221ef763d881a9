package vcenter

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/mo"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Tags returns every tag category by name. Each of the wanted ones has the tag on each tagged object.
//
// Tags are behind vCenter's REST API, which has its own session. The password has been accepted by then.
func (s *Session) Tags(ctx context.Context, wanted []string) (map[string]map[evidence.Ref]string, error) {
	return scanOnce(s, scanName("tags", wanted), func() (map[string]map[evidence.Ref]string, error) {
		return s.withTagging(ctx, func(manager *tags.Manager) (tagsByCategory, error) {
			return readTags(ctx, manager, wanted)
		})
	})
}

// TagsOn returns, by category, the tag on each of some objects. Unlike Tags, it reads no tag of any other object.
func (s *Session) TagsOn(ctx context.Context, objects []evidence.Ref) (map[string]map[evidence.Ref]string, error) {
	return s.withTagging(ctx, func(manager *tags.Manager) (tagsByCategory, error) {
		return readTagsOn(ctx, manager, objects)
	})
}

type tagsByCategory = map[string]map[evidence.Ref]string

// withTagging reads in a session of the tagging service.
func (s *Session) withTagging(
	ctx context.Context, read func(*tags.Manager) (tagsByCategory, error),
) (tagsByCategory, error) {
	client := rest.NewClient(s.vim)
	client.Timeout = s.vim.Timeout

	if err := client.Login(ctx, url.UserPassword(s.account.Username, s.account.Password)); err != nil {
		return nil, fmt.Errorf("logging in to vCenter's tagging service: %w", err)
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTimeout)
		defer cancel()

		_ = client.Logout(ctx) // as in Session.Close
	}()

	found, err := read(tags.NewManager(client))
	if err != nil {
		return nil, fmt.Errorf("reading the tags: %w", err)
	}

	return found, nil
}

func readTags(ctx context.Context, manager *tags.Manager, wanted []string) (map[string]map[evidence.Ref]string, error) {
	categories, err := manager.GetCategories(ctx)
	if err != nil {
		return nil, err
	}

	found := map[string]map[evidence.Ref]string{}
	for _, category := range categories {
		found[category.Name] = map[evidence.Ref]string{}

		if !slices.Contains(wanted, category.Name) {
			continue
		}

		all, err := manager.GetTagsForCategory(ctx, category.ID)
		if err != nil {
			return nil, err
		}

		for _, tag := range all {
			objects, err := manager.ListAttachedObjects(ctx, tag.ID)
			if err != nil {
				return nil, err
			}

			for _, object := range objects {
				found[category.Name][refOf(new(object.Reference()))] = tag.Name
			}
		}
	}

	return found, nil
}

func readTagsOn(ctx context.Context, manager *tags.Manager, objects []evidence.Ref) (tagsByCategory, error) {
	var asked []mo.Reference
	for _, object := range objects {
		asked = append(asked, reference(object))
	}

	attached, err := manager.GetAttachedTagsOnObjects(ctx, asked)
	if err != nil {
		return nil, err
	}

	found, categoryNames := tagsByCategory{}, map[string]string{}

	for _, object := range attached {
		for _, tag := range object.Tags {
			if categoryNames[tag.CategoryID] == "" {
				category, err := manager.GetCategory(ctx, tag.CategoryID)
				if err != nil {
					return nil, err
				}

				categoryNames[tag.CategoryID] = category.Name
				found[category.Name] = map[evidence.Ref]string{}
			}

			found[categoryNames[tag.CategoryID]][refOf(new(object.ObjectID.Reference()))] = tag.Name
		}
	}

	return found, nil
}
