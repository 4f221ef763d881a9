package plan

import (
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/crd"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const (
	snapshotControllerKey   = "csi.snapshots.controller.enabled"
	snapshotControllerTopic = "snapshot controller"
)

// chooseSnapshotController decides about the snapshot controller and its CRDs, as far as the user has not.
func (c *Choice) chooseSnapshotController(f facts.Facts) {
	snapshots := &c.Config.CSI.Snapshots
	if !c.Config.Installs(driver.CSI) || !c.Profile.Features.Snapshots {
		return
	}

	installs, why := decideSnapshotController(*snapshots, f)
	if !installs {
		c.explain(snapshotControllerTopic, "off", "%s", why)
		c.warnOfMissingSnapshotCRDs(f.Cluster)

		return
	}

	c.explain(snapshotControllerTopic, "on", "%s", why)
	snapshots.Controller.Enabled = new(true)

	support, isKnown := f.SnapshotSupport()

	// New refuses the plan if it adds ours beside another.
	snapshots.Controller.BundledIsDisabled = snapshots.Controller.BundledIsDisabled || isKnown || support.OurController

	switch {
	case support.OurController && support.OtherController != "":
		c.warn("the cluster has a second snapshot controller, %s, and both act on every snapshot; "+
			"once that one runs, set %s to false", support.OtherController, snapshotControllerKey)
	case !isKnown && !support.OurController:
		c.warn("it is not known whether the cluster has a snapshot controller or its CRDs already; check with " +
			"vsphere-install detect, and if it has the CRDs, set csi.snapshots.controller.crds to false")
	}

	if hasOthersCRDs(f) || crd.IsFromLaterRelease(support.OurCRDs) {
		snapshots.Controller.CRDs = new(false)
	}
}

// hasOthersCRDs is also true for CRDs of which it is not known whose they are.
func hasOthersCRDs(f facts.Facts) bool {
	support, _ := f.SnapshotSupport()
	if f.Cluster == nil || support.OurCRDs != "" {
		return false
	}

	return f.Cluster.SnapshotAPI || support.OutdatedCRDs
}

// decideSnapshotController says whether ours is to run, and why. It stays once it runs, since other drivers may rely on
// it by then.
func decideSnapshotController(snapshots config.Snapshots, f facts.Facts) (installs bool, why string) {
	const howToAsk = snapshotControllerKey + " installs one"

	support, isKnown := f.SnapshotSupport()

	// Without a VolumeSnapshotClass, an install with csi.snapshots.enabled may have run for long without the CRDs.
	mayBeOldSetting := f.CSI.Version != "" && !ptr.Deref(snapshots.Class.Enabled, true) && support.OurCRDs == ""

	switch set := snapshots.Controller.Enabled; {
	case set != nil && *set:
		return true, snapshotControllerKey + " is true"
	case set != nil:
		return false, snapshotControllerKey + " is false"
	case support.OurController:
		return true, "it runs already"
	case support.OtherController != "":
		return false, "the cluster has its own, " + support.OtherController
	case !isKnown:
		return false, "it is not known whether the cluster has one; " + howToAsk
	case !ptr.Deref(snapshots.Enabled, false) || mayBeOldSetting:
		return false, "the cluster has none, so no snapshot can be taken; " + howToAsk
	case hasOthersCRDs(f):
		return false, "the cluster has none, but has someone else's CRDs; " + howToAsk
	default:
		return true, "csi.snapshots.enabled is true, and the cluster has none"
	}
}

func (c *Choice) warnOfMissingSnapshotCRDs(cluster *facts.Cluster) {
	snapshots := c.Config.CSI.Snapshots

	lacksCRDs := cluster != nil && !cluster.SnapshotAPI && !ptr.Deref(snapshots.Controller.CRDs, false)
	if !lacksCRDs || !ptr.Deref(snapshots.Enabled, false) {
		return
	}

	if support := cluster.SnapshotSupport; support != nil && support.OtherController != "" {
		c.warn("the cluster has no snapshot CRDs yet, which come with %s; until then, set "+
			"csi.snapshots.class.enabled to false", support.OtherController)

		return
	}

	c.warn("the cluster has no snapshot CRDs; %s", driver.HowToGetSnapshots(c.Profile.Distribution))
}

// yieldToOtherSnapshotController keeps recorded settings from bringing ours back beside one that has come since.
func (c *Choice) yieldToOtherSnapshotController(live facts.Facts) {
	controller := &c.Config.CSI.Snapshots.Controller

	if support, _ := live.SnapshotSupport(); support.OtherController != "" && !support.OurController {
		controller.Enabled = nil
	}
}

// refuseSecondSnapshotController stops ours from being added beside another, or where none could be looked for.
func refuseSecondSnapshotController(cfg *config.Config, f facts.Facts) *problem.Problem {
	support, _ := f.SnapshotSupport()

	switch {
	case !ptr.Deref(cfg.CSI.Snapshots.Controller.Enabled, false) || support.OurController:
		return nil
	case support.OtherController != "":
		return cfg.Problem(snapshotControllerKey, "the cluster has a snapshot controller (%s), and two would both act",
			support.OtherController).WithFix("remove this key; that controller serves this driver too")
	case support.OutdatedCRDs:
		return cfg.Problem(snapshotControllerKey, "the cluster's snapshot CRDs serve only v1beta1, and it needs v1").
			WithFix("have whoever installed them upgrade them")
	case support.Incomplete:
		return cfg.Problem(snapshotControllerKey, "the search for another snapshot controller has failed").
			WithFix("for the cause, run: vsphere-install doctor")
	default:
		return nil
	}
}
