package lab

import (
	"maps"
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// rights is a snapshot of what decides an account's privileges.
type rights struct {
	v *VCenter
	// permissions are those of the account and of its groups.
	permissions map[types.ManagedObjectReference][]types.Permission
	roles       map[int32][]string
	denied      map[denial]bool
	// visible holds the objects above a permission, whose names the account may see.
	visible map[types.ManagedObjectReference]bool
}

func (v *VCenter) rightsOf(username string) *rights {
	r := &rights{
		v:           v,
		permissions: map[types.ManagedObjectReference][]types.Permission{},
		roles:       map[int32][]string{},
		visible:     map[types.ManagedObjectReference]bool{},
	}

	for _, role := range v.roles() {
		r.roles[role.RoleId] = role.Privilege
	}

	v.mu.Lock()
	defer v.mu.Unlock()

	r.denied = maps.Clone(v.denied)

	user := principalOf(username)
	for ref, permissions := range v.permissions {
		for _, p := range permissions {
			own := !p.Group && p.Principal == user

			ofGroup := p.Group && slices.Contains(v.groups[user], p.Principal)
			if !own && !ofGroup {
				continue
			}

			r.permissions[ref] = append(r.permissions[ref], p)
			if p.RoleId != noAccessRole {
				r.reveal(v.parents(ref))
			}
		}
	}

	return r
}

// reveal makes objects and all that are above them visible.
func (r *rights) reveal(refs []types.ManagedObjectReference) {
	for _, ref := range refs {
		r.visible[ref] = true
		r.reveal(r.v.parents(ref))
	}
}

func (r *rights) has(ref types.ManagedObjectReference, privilege string) bool {
	return slices.Contains(r.on(ref), privilege)
}

// on returns the account's privileges on an object, sorted.
func (r *rights) on(ref types.ManagedObjectReference) []string {
	privileges := r.granted(r.v.wholeOf(ref), onItself)
	if r.visible[ref] {
		privileges = append(privileges, viewPrivilege)
	}

	privileges = slices.DeleteFunc(privileges, func(id string) bool {
		return r.denied[denial{kind: ref.Type, privilege: id}]
	})

	slices.Sort(privileges)

	return slices.Compact(privileges)
}

// reach says for which objects a permission is asked about: the one that it is on, or those below that one.
type reach int

const (
	onItself reach = iota
	onChildren
)

// granted returns the privileges from the nearest permissions, for an object itself or for those below it.
func (r *rights) granted(ref types.ManagedObjectReference, asked reach) []string {
	var fromGroups []string

	found := false
	for _, p := range r.permissions[ref] {
		if asked == onChildren && !p.Propagate {
			continue
		}

		if !p.Group {
			return slices.Clone(r.roles[p.RoleId])
		}

		found = true
		fromGroups = append(fromGroups, r.roles[p.RoleId]...)
	}

	if found {
		return fromGroups
	}

	var inherited []string
	for _, parent := range r.v.parents(ref) {
		inherited = append(inherited, r.granted(parent, onChildren)...)
	}

	return inherited
}

// parents returns what an object inherits from. A VM has two parents, its folder and its resource pool.
func (v *VCenter) parents(ref types.ManagedObjectReference) []types.ManagedObjectReference {
	entity, ok := v.model.Map().Get(ref).(mo.Entity)
	if !ok || entity.Entity().Parent == nil {
		return nil
	}

	parents := []types.ManagedObjectReference{*entity.Entity().Parent}
	if vm, ok := entity.(*simulator.VirtualMachine); ok && vm.ResourcePool != nil {
		parents = append(parents, *vm.ResourcePool)
	}

	return parents
}

// wholeOf returns the complex entity that an object is a part of, or else the object.
func (v *VCenter) wholeOf(ref types.ManagedObjectReference) types.ManagedObjectReference {
	parents := v.parents(ref)
	if len(parents) == 0 {
		return ref
	}

	parent := parents[0]
	switch parent.Type + "/" + ref.Type {
	case "Datacenter/Folder",
		"ComputeResource/HostSystem",
		"ComputeResource/ResourcePool",
		"ClusterComputeResource/ResourcePool":
		return parent
	}

	return ref
}
