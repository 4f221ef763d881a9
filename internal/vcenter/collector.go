package vcenter

import (
	"context"
	"maps"
	"slices"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// pageSize is how many objects we ask for at once. vCenter may send fewer.
const pageSize = 1000

// visitor is called for each object of an answer.
type visitor func(types.ObjectContent) error

// scan visits every object of the given types with those properties.
func (s *Session) scan(ctx context.Context, properties map[string][]string, visit visitor) error {
	// The view is private to the session, and ends with it.
	view, err := methods.CreateContainerView(ctx, s.vim, &types.CreateContainerView{
		This:      *s.vim.ServiceContent.ViewManager,
		Container: s.vim.ServiceContent.RootFolder,
		Type:      slices.Sorted(maps.Keys(properties)),
		Recursive: true,
	})
	if err != nil {
		return err
	}

	members := types.ObjectSpec{
		Obj:       view.Returnval,
		Skip:      new(true),
		SelectSet: []types.BaseSelectionSpec{&types.TraversalSpec{Type: "ContainerView", Path: "view"}},
	}

	return s.retrieve(ctx, []types.ObjectSpec{members}, properties, visit)
}

// retrieve follows vCenter's paging to the end.
func (s *Session) retrieve(
	ctx context.Context, objects []types.ObjectSpec, properties map[string][]string, visit visitor,
) error {
	spec := types.PropertyFilterSpec{ObjectSet: objects}
	for _, kind := range slices.Sorted(maps.Keys(properties)) {
		spec.PropSet = append(spec.PropSet, types.PropertySpec{Type: kind, PathSet: properties[kind]})
	}

	collector := s.vim.ServiceContent.PropertyCollector

	first, err := methods.RetrievePropertiesEx(ctx, s.vim, &types.RetrievePropertiesEx{
		This:    collector,
		SpecSet: []types.PropertyFilterSpec{spec},
		Options: types.RetrieveOptions{MaxObjects: pageSize},
	})
	if err != nil {
		return err
	}

	if first.Returnval == nil || len(first.Returnval.Objects) == 0 {
		return s.requireAlive(ctx)
	}

	page := *first.Returnval
	for {
		err = visitPage(page, visit)
		if err != nil || page.Token == "" {
			return err
		}

		request := types.ContinueRetrievePropertiesEx{This: collector, Token: page.Token}

		next, err := methods.ContinueRetrievePropertiesEx(ctx, s.vim, &request)
		if err != nil {
			return err
		}

		page = next.Returnval
	}
}

var errSessionEnded = problem.New("vCenter has ended the session").WithFix("run the command again")

// requireAlive tells an answer that is empty from one that is empty because the session has ended. The property
// collector is the one service that answers without a session.
func (s *Session) requireAlive(ctx context.Context) error {
	_, err := methods.CurrentTime(ctx, s.vim, &types.CurrentTime{This: vim25.ServiceInstance})
	if fault.Is(err, &types.NotAuthenticated{}) {
		return errSessionEnded
	}

	return err
}

func visitPage(page types.RetrieveResult, visit visitor) error {
	for _, object := range page.Objects {
		if withheld[*types.NotAuthenticated](object) {
			return errSessionEnded
		}

		err := visit(object)
		if err != nil {
			return err
		}
	}

	return nil
}

// unreadable reports whether the account may see an object, but not read all that was asked for.
func unreadable(object types.ObjectContent) bool { return withheld[*types.NoPermission](object) }

// withheld reports whether a property is missing because of a fault. The request succeeds all the same.
func withheld[Fault types.BaseMethodFault](object types.ObjectContent) bool {
	return slices.ContainsFunc(object.MissingSet, func(missing types.MissingProperty) bool {
		_, matches := missing.Fault.Fault.(Fault)

		return matches
	})
}
