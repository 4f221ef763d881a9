package collect

import (
	"context"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// AskSyncer looks at the live CSI driver's syncer, if the facts leave a doubt that it can connect.
func (c *Cluster) AskSyncer(ctx context.Context, f facts.Facts) profiles.SyncerState {
	vsphere, _ := profiles.ParseVSphereVersion(f.VSphereVersion) // an unknown version leaves the doubt
	if !profiles.NeedsEMS(f.CSI.Version) || !profiles.AvoidsEMS(vsphere, f.Handshake()) {
		return profiles.SyncerNotAsked
	}

	controller := c.Driver(driver.CSI).Workload(driver.RoleController)

	switch syncer := controller.SyncerVersion(); {
	case syncer == "":
		return profiles.SyncerUnknown
	case !profiles.NeedsEMS(syncer):
		return profiles.SyncerOlder
	default:
		return c.readSyncers(ctx, controller)
	}
}

// readSyncers reads what a controller's syncers show. What cannot be read proves nothing, and so is no error.
func (c *Cluster) readSyncers(ctx context.Context, controller *driver.Workload) profiles.SyncerState {
	pods, err := c.Client.Pods(ctx, controller)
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
			run.Log, _ = c.Client.PreviousLog(ctx, &pod, run.Status.Name)
		}

		current, _ := c.Client.Log(ctx, &pod, run.Status.Name)

		run.Log = append(run.Log, current...)
		runs[pod.Name] = run
	}

	return driver.JudgeSyncers(runs, time.Now())
}
