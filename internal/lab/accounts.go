package lab

import (
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// accounts is who may log in, and what they may do.
type accounts struct {
	passwords map[string]string
	// groups lists the groups of each principal.
	groups      map[string][]string
	permissions map[types.ManagedObjectReference][]types.Permission
	denied      map[denial]bool
}

// denial is a privilege that nobody has on the objects of a type.
type denial struct{ kind, privilege string }

func (v *VCenter) addAccounts() {
	v.accounts = accounts{
		passwords:   map[string]string{},
		groups:      map[string][]string{},
		permissions: map[types.ManagedObjectReference][]types.Permission{},
		denied:      map[denial]bool{},
	}

	v.SetPassword(Username, Password)
	v.model.Map().SessionManager().ValidLogin = v.login
}

// principalOf writes a name as vCenter does in a permission: k8s@vsphere.local is VSPHERE.LOCAL\k8s.
func principalOf(name string) string {
	if user, domain, found := strings.Cut(name, "@"); found {
		return strings.ToUpper(domain) + `\` + user
	}

	if domain, user, found := strings.Cut(name, `\`); found {
		return strings.ToUpper(domain) + `\` + user
	}

	return name
}

// SetPassword changes an account's password, or adds an account that has all rights.
func (v *VCenter) SetPassword(username, password string) {
	v.mu.Lock()
	defer v.mu.Unlock()

	if _, exists := v.passwords[username]; !exists {
		v.setPermission(v.root(), types.Permission{Principal: username, RoleId: adminRole, Propagate: true})
	}

	v.passwords[username] = password
}

// Accepts reports whether a login would work, without counting as one.
func (v *VCenter) Accepts(username, password string) bool {
	return v.hasPassword(username, password) && v.hasRole(username)
}

func (v *VCenter) hasPassword(username, password string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()

	return password != "" && v.passwords[username] == password
}

func (v *VCenter) login(request *types.Login) bool {
	if request.UserName == administrator {
		return true
	}

	v.Logins.Add(1)

	return v.Accepts(request.UserName, request.Password)
}

// AddGroup makes an account a member of a group.
func (v *VCenter) AddGroup(group, username string) {
	v.mu.Lock()
	defer v.mu.Unlock()

	member := principalOf(username)
	v.groups[member] = append(v.groups[member], principalOf(group))
}

// Deny takes a privilege away on all objects of a type, such as "Datastore", whatever the permissions say.
func (v *VCenter) Deny(kind, privilege string) {
	v.mu.Lock()
	defer v.mu.Unlock()

	v.denied[denial{kind: kind, privilege: privilege}] = true
}

// intercept replaces the simulator's handlers where they ignore permissions.
func (v *VCenter) intercept(ctx *simulator.Context, method *simulator.Method) (mo.Reference, types.BaseMethodFault) {
	// The reference must change too, or the session's own look-up finds the simulator's handler again.
	const replaced = "lab"

	switch method.Name {
	case "Login":
		return nil, v.refuseWithoutRole(method.Body.(*types.Login))

	case "Logout":
		v.Logouts.Add(1)

	case "HasUserPrivilegeOnEntities",
		"FetchUserPrivilegeOnEntities",
		"RetrieveAllPermissions",
		"RetrieveEntityPermissions",
		"SetEntityPermissions":
		method.This.Value = replaced
		return &authorization{ManagedObjectReference: method.This, v: v}, nil

	case "ModifyListView":
		if ctx.Session == nil {
			break
		}

		if view, ok := ctx.Session.Get(method.This).(*simulator.ListView); ok {
			method.This.Value = replaced
			return &taskList{ManagedObjectReference: method.This, view: view}, nil
		}

	case "RetrievePropertiesEx", "ContinueRetrievePropertiesEx":
		if ctx.Session == nil || v.withholdsNothing(ctx.Session.UserName) {
			break
		}

		if collector, ok := ctx.Session.Get(method.This).(*simulator.PropertyCollector); ok {
			method.This.Value = replaced
			return &restrictedCollector{ManagedObjectReference: method.This, collector: collector, v: v}, nil
		}
	}

	return nil, nil
}

// withholdsNothing reports whether an account gets every property of every object.
func (v *VCenter) withholdsNothing(username string) bool {
	return v.readsEverything(username) && v.disconnected.Load() == nil
}

// refuseWithoutRole returns vCenter's answer to the right password of an account that has no role.
func (v *VCenter) refuseWithoutRole(request *types.Login) types.BaseMethodFault {
	if !v.hasPassword(request.UserName, request.Password) || v.hasRole(request.UserName) {
		return nil
	}

	v.Logins.Add(1)

	return &types.NoPermission{Object: new(v.root()), PrivilegeId: viewPrivilege}
}
