package vcenter

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Tags returns every tag category by name. Each of the wanted ones has the tag on each tagged object.
//
// Tags are behind vCenter's REST API, which has its own session. The password has been accepted by then.
func (s *Session) Tags(ctx context.Context, wanted []string) (map[string]map[evidence.Ref]string, error) {
	return scanOnce(s, scanName("tags", wanted), func() (map[string]map[evidence.Ref]string, error) {
		return s.scanTags(ctx, wanted)
	})
}

func (s *Session) scanTags(ctx context.Context, wanted []string) (map[string]map[evidence.Ref]string, error) {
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

	found, err := readTags(ctx, tags.NewManager(client), wanted)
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
