package lab

import (
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// taskList changes the ListView through which the real driver watches its tasks. The simulator's own code locks the
// view and then its filter, while a wait for updates locks them the other way round. So a few attaches at once can
// stop both for good.
type taskList struct {
	types.ManagedObjectReference
	view *simulator.ListView
}

func (l *taskList) ModifyListView(ctx *simulator.Context, request *types.ModifyListView) soap.HasFault {
	ctx.WithLock(l.view, func() {
		l.view.View = append(l.view.View, request.Add...)

		for _, task := range request.Remove {
			simulator.RemoveReference(&l.view.View, task)
		}
	})

	ctx.Update(l.view, nil) // This tells the filter, now that the view is free.

	return &methods.ModifyListViewBody{Res: &types.ModifyListViewResponse{}}
}
