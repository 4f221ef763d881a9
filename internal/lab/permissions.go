package lab

import (
	"fmt"
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// The rules of this file and of rights.go are those in the API reference of AuthorizationManager:
//
//   - An object has at most one permission for each user or group.
//   - The nearest permission that applies is the only one that counts. A user's own beats those of their groups.
//   - The parts of a complex entity, such as a standalone host, have the permissions of the whole.

// The IDs of vCenter's built-in roles.
const (
	adminRole    = -1
	noAccessRole = -5
)

const (
	// viewPrivilege shows an object's name and parent, and readPrivilege its other properties.
	viewPrivilege = "System.View"
	readPrivilege = "System.Read"
)

// Permission gives a user or a group a role on an object.
type Permission struct {
	On               types.ManagedObjectReference
	Principal, Role  string
	Group, Propagate bool
}

// AddRole creates a role.
func (v *VCenter) AddRole(name string, privileges ...string) {
	editObject(v, v.roleManager(), func(manager *simulator.AuthorizationManager) {
		response := manager.AddAuthorizationRole(&types.AddAuthorizationRole{Name: name, PrivIds: privileges})
		if fault := response.Fault(); fault != nil {
			panic(fmt.Sprintf("creating the role %s: %T", name, fault.VimFault()))
		}
	})
}

// SetPermissions replaces all permissions of an account, and adds or replaces those of groups.
func (v *VCenter) SetPermissions(username string, permissions ...Permission) {
	roles := v.roles()

	v.mu.Lock()
	defer v.mu.Unlock()

	for ref, existing := range v.permissions {
		v.permissions[ref] = slices.DeleteFunc(existing, func(p types.Permission) bool {
			return p.Principal == principalOf(username)
		})
	}

	for _, p := range permissions {
		i := slices.IndexFunc(roles, func(role types.AuthorizationRole) bool { return role.Name == p.Role })
		v.setPermission(p.On, types.Permission{
			Principal: p.Principal,
			Group:     p.Group,
			RoleId:    roles[i].RoleId,
			Propagate: p.Propagate,
		})
	}
}

// Privileges returns what an account may do on each object.
func (v *VCenter) Privileges(username string) map[types.ManagedObjectReference][]string {
	rights := v.rightsOf(username)

	privileges := map[types.ManagedObjectReference][]string{}
	for _, entity := range v.model.Map().All("") {
		privileges[entity.Reference()] = rights.on(entity.Reference())
	}

	return privileges
}

// setPermission replaces the principal's permission on an object. The caller holds v.mu.
func (v *VCenter) setPermission(on types.ManagedObjectReference, permission types.Permission) {
	permission.Entity = &on
	permission.Principal = principalOf(permission.Principal)

	v.permissions[on] = slices.DeleteFunc(v.permissions[on], func(p types.Permission) bool {
		return p.Principal == permission.Principal && p.Group == permission.Group
	})

	v.permissions[on] = append(v.permissions[on], permission)
}

func (v *VCenter) root() types.ManagedObjectReference { return v.model.RootFolder.Self }

func (v *VCenter) roleManager() *simulator.AuthorizationManager {
	return lookUp[*simulator.AuthorizationManager](v, *v.model.ServiceContent.AuthorizationManager)
}

func (v *VCenter) roles() []types.AuthorizationRole {
	var roles []types.AuthorizationRole
	editObject(v, v.roleManager(), func(manager *simulator.AuthorizationManager) {
		roles = slices.Clone(manager.RoleList)
	})

	return roles
}

func (v *VCenter) hasRole(username string) bool {
	return v.rightsOf(username).has(v.root(), viewPrivilege)
}

// readsEverything reports whether the simulator's own answers, which hide nothing, are right for an account.
func (v *VCenter) readsEverything(username string) bool {
	r := v.rightsOf(username)
	for d := range r.denied {
		if d.privilege == viewPrivilege || d.privilege == readPrivilege {
			return false
		}
	}

	atRoot := r.permissions[v.root()]

	return len(r.permissions) == 1 && len(atRoot) == 1 && atRoot[0].Propagate && atRoot[0].RoleId != noAccessRole
}
