package lab

import (
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// restrictedCollector withholds from the simulator's answers what the session's account may not read.
type restrictedCollector struct {
	types.ManagedObjectReference
	collector *simulator.PropertyCollector
	v         *VCenter
}

func (c *restrictedCollector) RetrievePropertiesEx(
	ctx *simulator.Context,
	request *types.RetrievePropertiesEx,
) soap.HasFault {
	body := c.collector.RetrievePropertiesEx(ctx, request).(*methods.RetrievePropertiesExBody)
	if body.Res != nil && body.Res.Returnval != nil {
		c.restrict(ctx, body.Res.Returnval)
	}

	return body
}

func (c *restrictedCollector) ContinueRetrievePropertiesEx(
	ctx *simulator.Context,
	request *types.ContinueRetrievePropertiesEx,
) soap.HasFault {
	body := c.collector.ContinueRetrievePropertiesEx(ctx, request).(*methods.ContinueRetrievePropertiesExBody)
	if body.Res != nil {
		c.restrict(ctx, &body.Res.Returnval)
	}

	return body
}

func (c *restrictedCollector) restrict(ctx *simulator.Context, page *types.RetrieveResult) {
	rights := c.v.rightsOf(ctx.Session.UserName)

	var allowed []types.ObjectContent
	for _, object := range page.Objects {
		if disconnected := c.v.disconnected.Load(); disconnected != nil && *disconnected == object.Obj {
			object.PropSet = slices.DeleteFunc(object.PropSet, func(p types.DynamicProperty) bool {
				return strings.HasPrefix(p.Name, "config")
			})
		}

		_, isEntity := ctx.Map.Get(object.Obj).(mo.Entity)
		switch {
		case !isEntity || rights.has(object.Obj, readPrivilege):
			allowed = append(allowed, object)
		case rights.has(object.Obj, viewPrivilege):
			allowed = append(allowed, onlyNameAndParent(object))
		}
	}

	page.Objects = allowed
}

func onlyNameAndParent(object types.ObjectContent) types.ObjectContent {
	denied := types.LocalizedMethodFault{Fault: &types.NoPermission{Object: &object.Obj, PrivilegeId: readPrivilege}}

	restricted := types.ObjectContent{Obj: object.Obj}
	for _, property := range object.PropSet {
		if property.Name == "name" || property.Name == "parent" {
			restricted.PropSet = append(restricted.PropSet, property)
		} else {
			missing := types.MissingProperty{Path: property.Name, Fault: denied}
			restricted.MissingSet = append(restricted.MissingSet, missing)
		}
	}

	return restricted
}
