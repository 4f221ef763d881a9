package vcenter

import (
	"context"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Permissions reads the account's access to objects. hidden are those that the inventory does not show.
func (s *Session) Permissions(ctx context.Context, visible, hidden []evidence.Ref) (evidence.Permissions, error) {
	permissions, err := s.permissions(ctx, visible, hidden)
	if err != nil {
		return evidence.Permissions{}, fmt.Errorf("reading the permissions of %s: %w", s.account.Username, err)
	}

	return permissions, nil
}

func (s *Session) permissions(ctx context.Context, visible, hidden []evidence.Ref) (evidence.Permissions, error) {
	manager := object.NewAuthorizationManager(s.vim)

	roles, err := manager.RoleList(ctx)
	if err != nil {
		return evidence.Permissions{}, err
	}

	defined, err := manager.RetrieveAllPermissions(ctx)
	if err != nil {
		return evidence.Permissions{}, err
	}

	definedOn := map[evidence.Ref][]types.Permission{}
	for _, p := range defined {
		definedOn[refOf(p.Entity)] = append(definedOn[refOf(p.Entity)], p)
	}

	held, err := s.heldPrivileges(ctx, visible, hidden)
	if err != nil {
		return evidence.Permissions{}, err
	}

	found := evidence.Permissions{Roles: map[string][]string{}, On: map[evidence.Ref]evidence.Access{}}
	for _, role := range roles {
		found.Roles[role.Name] = role.Privilege
	}

	for ref, privileges := range held {
		found.On[ref] = evidence.Access{
			Privileges:     privileges,
			Propagates:     s.propagates(definedOn[ref], privileges, roles),
			HasPermissions: len(definedOn[ref]) > 0,
		}
	}

	return found, nil
}

func (s *Session) heldPrivileges(
	ctx context.Context, visible, hidden []evidence.Ref,
) (map[evidence.Ref][]string, error) {
	held := map[evidence.Ref][]string{}
	fetch := func(objects ...evidence.Ref) error {
		response, err := methods.FetchUserPrivilegeOnEntities(ctx, s.vim, &types.FetchUserPrivilegeOnEntities{
			This:     *s.vim.ServiceContent.AuthorizationManager,
			UserName: s.account.Username,
			Entities: references(objects),
		})
		if err != nil {
			return err
		}

		for _, result := range response.Returnval {
			held[refOf(&result.Entity)] = result.Privileges
		}

		return nil
	}

	// An administrator has hundreds of privileges on each object.
	const objectsPerRequest = 200

	for some := range slices.Chunk(visible, objectsPerRequest) {
		if err := fetch(some...); err != nil {
			return nil, err
		}
	}

	// One object on which the account has nothing fails the whole request, so each has its own.
	for _, ref := range hidden {
		err := fetch(ref)
		if fault.Is(err, &types.NoPermission{}) {
			held[ref] = nil
		} else if err != nil {
			return nil, err
		}
	}

	return held, nil
}

// propagates reports whether the permission that gives the account its privileges is among those on an
// object, and propagates. The account cannot list its groups, nor the aliases of its domain. So without a
// permission under its own name, any that would explain its privileges may be the one.
func (s *Session) propagates(defined []types.Permission, held []string, roles object.AuthorizationRoleList) bool {
	configured, reported := driver.ParsePrincipal(s.account.Username), driver.ParsePrincipal(s.principal)

	// These say of each permission whether it propagates.
	var own, namesakes, groups []bool

	for _, p := range defined {
		role := roles.ById(p.RoleId)
		explains := role != nil && len(role.Privilege) > 0 && containsAll(held, role.Privilege)
		name := driver.ParsePrincipal(p.Principal)

		switch {
		case p.Group && explains:
			groups = append(groups, p.Propagate)
		case p.Group:
		case name == configured || name == reported:
			own = append(own, p.Propagate)
		case name.User == configured.User && explains:
			namesakes = append(namesakes, p.Propagate)
		}
	}

	switch {
	case len(own) > 0:
		return slices.Contains(own, true)
	case len(namesakes) > 0:
		return slices.Contains(namesakes, true)
	default:
		return len(groups) > 0 && !slices.Contains(groups, false)
	}
}

func containsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(item string) bool { return !slices.Contains(all, item) })
}
