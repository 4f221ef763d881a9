package kube

import (
	"context"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// SyncerState reads what a controller's syncers show. What cannot be read proves nothing, and so is no error.
func (c *Client) SyncerState(ctx context.Context, controller *driver.Workload) profiles.SyncerState {
	pods, err := c.Pods(ctx, controller)
	if err != nil {
		return profiles.SyncerUnknown
	}

	runs := driver.SyncerRuns(controller, pods)
	for _, pod := range pods {
		run, found := runs[pod.Name]
		if !found {
			continue
		}

		if run.Status.RestartCount > 0 {
			run.Log, _ = c.Log(ctx, &pod, run.Status.Name, true)
		}
		current, _ := c.Log(ctx, &pod, run.Status.Name, false)

		run.Log = append(run.Log, current...)
		runs[pod.Name] = run
	}

	return driver.JudgeSyncers(runs, time.Now())
}
