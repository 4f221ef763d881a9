package lab

import (
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// authorization answers the calls about permissions. The simulator keeps the roles.
type authorization struct {
	types.ManagedObjectReference
	v *VCenter
}

func noPermission(on types.ManagedObjectReference, privilege string) *soap.Fault {
	fault := &types.NoPermission{Object: &on, PrivilegeId: privilege}
	return simulator.Fault("Permission to perform this operation was denied.", fault)
}

func (a *authorization) HasUserPrivilegeOnEntities(request *types.HasUserPrivilegeOnEntities) soap.HasFault {
	rights := a.v.rightsOf(request.UserName)

	response := &types.HasUserPrivilegeOnEntitiesResponse{}
	for _, entity := range request.Entities {
		held := rights.on(entity)

		result := types.EntityPrivilege{Entity: entity}
		for _, id := range request.PrivId {
			availability := types.PrivilegeAvailability{PrivId: id, IsGranted: slices.Contains(held, id)}
			result.PrivAvailability = append(result.PrivAvailability, availability)
		}

		response.Returnval = append(response.Returnval, result)
	}

	return &methods.HasUserPrivilegeOnEntitiesBody{Res: response}
}

func (a *authorization) FetchUserPrivilegeOnEntities(
	ctx *simulator.Context,
	request *types.FetchUserPrivilegeOnEntities,
) soap.HasFault {
	caller := a.v.rightsOf(ctx.Session.UserName)
	rights := a.v.rightsOf(request.UserName)

	response := &types.FetchUserPrivilegeOnEntitiesResponse{}
	for _, entity := range request.Entities {
		if !caller.has(entity, viewPrivilege) {
			return &methods.FetchUserPrivilegeOnEntitiesBody{Fault_: noPermission(entity, viewPrivilege)}
		}

		result := types.UserPrivilegeResult{Entity: entity, Privileges: rights.on(entity)}
		response.Returnval = append(response.Returnval, result)
	}

	return &methods.FetchUserPrivilegeOnEntitiesBody{Res: response}
}

func (a *authorization) RetrieveAllPermissions(ctx *simulator.Context, _ *types.RetrieveAllPermissions) soap.HasFault {
	caller := a.v.rightsOf(ctx.Session.UserName)

	a.v.mu.Lock()
	defer a.v.mu.Unlock()

	response := &types.RetrieveAllPermissionsResponse{}
	for entity, permissions := range a.v.permissions {
		if caller.has(entity, viewPrivilege) {
			response.Returnval = append(response.Returnval, permissions...)
		}
	}

	return &methods.RetrieveAllPermissionsBody{Res: response}
}

func (a *authorization) RetrieveEntityPermissions(request *types.RetrieveEntityPermissions) soap.HasFault {
	a.v.mu.Lock()
	defer a.v.mu.Unlock()

	entity := a.v.wholeOf(request.Entity)

	response := &types.RetrieveEntityPermissionsResponse{Returnval: slices.Clone(a.v.permissions[entity])}
	if request.Inherited {
		response.Returnval = append(response.Returnval, a.v.propagatedTo(entity)...)
	}

	return &methods.RetrieveEntityPermissionsBody{Res: response}
}

// propagatedTo lists the propagating permissions above an object. The caller holds v.mu.
func (v *VCenter) propagatedTo(entity types.ManagedObjectReference) []types.Permission {
	var inherited []types.Permission

	for _, parent := range v.parents(entity) {
		for _, permission := range v.permissions[parent] {
			if permission.Propagate {
				inherited = append(inherited, permission)
			}
		}

		inherited = append(inherited, v.propagatedTo(parent)...)
	}

	return inherited
}

func (a *authorization) SetEntityPermissions(
	ctx *simulator.Context,
	request *types.SetEntityPermissions,
) soap.HasFault {
	const needed = "Authorization.ModifyPermissions"

	if !a.v.rightsOf(ctx.Session.UserName).has(request.Entity, needed) {
		return &methods.SetEntityPermissionsBody{Fault_: noPermission(request.Entity, needed)}
	}

	if a.v.wholeOf(request.Entity) != request.Entity {
		fault := &types.InvalidArgument{InvalidProperty: "entity"}

		return &methods.SetEntityPermissionsBody{
			Fault_: simulator.Fault("A specified parameter was not correct: entity", fault),
		}
	}

	a.v.mu.Lock()
	defer a.v.mu.Unlock()

	for _, permission := range request.Permission {
		a.v.setPermission(request.Entity, permission)
	}

	return &methods.SetEntityPermissionsBody{Res: &types.SetEntityPermissionsResponse{}}
}
