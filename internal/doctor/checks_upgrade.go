package doctor

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// The checks of a planned upgrade.
const (
	upgradeDriverID = "upgrade-driver"
	upgradeSyncerID = "upgrade-syncer"
	upgradeHostsID  = "upgrade-hosts"
	upgradeInTreeID = "upgrade-in-tree"
	upgradeHealthID = "upgrade-health"
)

// upgradeChecks include those on today's hosts and VMs, without which no driver works at any stop.
func upgradeChecks(plan *upgrade.Plan, skip []string) []Check {
	on := func(check func(*view, *recorder, *upgrade.Plan)) func(*view, *recorder) {
		return func(v *view, r *recorder) { check(v, r, plan) }
	}

	checks := []Check{
		{
			ID:    upgradeDriverID,
			Title: "at every stop, the drivers have a version that upstream supports",
			Idle:  "no driver runs or is planned",
			run:   on(checkDriverRange),
		},
		{
			ID:    upgradeSyncerID,
			Title: "at every stop, the CSI syncer can connect to vCenter",
			needs: driver.CSI,
			run:   on(checkSyncerOnTheWay),
		},
		{
			ID:    upgradeHostsID,
			Title: "the nodes' hosts have kept up with vCenter",
			Idle:  "vCenter keeps its major version",
			run:   on(checkHostsKeepUp),
		},
		esxiVersionCheck(),
		vmHardwareCheck(),
		{
			ID:    upgradeInTreeID,
			Title: "the CSI driver has taken the in-tree volumes over",
			Idle:  "there is no in-tree PV, or this upgrade changes nothing for them",
			run:   on(checkInTreeOnTheWay),
		},
	}

	skip = slices.Clone(skip)
	for _, check := range checks {
		skip = append(skip, check.ID)
	}

	return append(checks, Check{
		ID:    upgradeHealthID,
		Title: "no other check fails today",
		run:   func(v *view, r *recorder) { checkHealthToday(v, r, skip) },
	})
}

func driverTopic(name driver.Name) subject {
	if name == driver.CSI {
		return topic("the CSI driver")
	}

	return topic("the " + name.Title())
}

func reportObstacles(r *recorder, plan *upgrade.Plan, kind upgrade.ObstacleKind) {
	for _, obstacle := range plan.Obstacles {
		if obstacle.Kind == kind {
			r.add(failIf(obstacle.Blocks), driverTopic(obstacle.Driver), "%s", obstacle.Cause).
				advise("%s", obstacle.Fix)
		}
	}
}

func checkDriverRange(v *view, r *recorder, plan *upgrade.Plan) {
	reportObstacles(r, plan, upgrade.OutOfRange)

	for _, d := range v.Drivers {
		if d.Version == "" {
			r.cannotTell("the version of the %s is not known, so it is taken for an old one", d.Name.Noun()).
				advise("Give its image a tag such as v3.3.1.")
		}

		r.judged()
	}
}

func checkSyncerOnTheWay(v *view, r *recorder, plan *upgrade.Plan) {
	reportObstacles(r, plan, upgrade.NoConnection)

	controller := v.workload(driver.RoleController)
	if !r.sees(v.csi.Workloads.Gap()) || controller == nil {
		return
	}

	r.judged()

	firstEMS := profiles.EMS().VSphere
	gainsEMS := !plan.From.VSphere.AtLeast(firstEMS) && plan.To.VSphere.AtLeast(firstEMS)
	movesKubernetes := plan.From.Kubernetes != plan.To.Kubernetes

	switch {
	case gainsEMS:
	case v.syncerState(controller) == profiles.SyncerRefused:
		r.fail(workloadSubject(controller), "its syncer refuses vCenter's TLS, so no node that joins during the "+
			"upgrade could register the driver").of(driver.CSI).use(v.emsFix(controller))
	case plan.HeldBackFrom != "" && movesKubernetes && controller.Foreign():
		v.reportTheirNextSyncer(r, controller, plan)
	case profiles.NeedsEMS(controller.SyncerVersion()) && controller.Running != nil:
		seesLogs(r, controller) // Only they would show a refusal.
	}
}

// reportTheirNextSyncer is for an installer that does not know to hold the driver back. RKE2 does not even ask.
func (v *view) reportTheirNextSyncer(r *recorder, controller *evidence.Workload, plan *upgrade.Plan) {
	r.add(failIf(v.isBundled(controller)), workloadSubject(controller),
		"its installer may bring CSI %s for Kubernetes %s, whose syncer could not connect without Extended Master "+
			"Secret", plan.HeldBackFrom, plan.To.Kubernetes).
		advise("Upgrade vCenter to 8 first. Or keep the images of the driver and the syncer at v%s, and then pass "+
			"--skip-checks %s.", profiles.EMS().CSI, upgradeSyncerID)
}

// checkHostsKeepUp looks for the hosts that a new major of vCenter would leave two behind. The others are upgraded in
// the plan's own steps.
func checkHostsKeepUp(v *view, r *recorder, plan *upgrade.Plan) {
	if plan.To.VSphere.Major == plan.From.VSphere.Major || len(v.Drivers) == 0 {
		return
	}

	for _, m := range v.machines(r, v.Drivers[len(v.Drivers)-1]) {
		if m.VM == nil {
			r.unknown(vmNotFound())

			continue
		}

		host := m.Login.Inventory.Value.Entities[m.VM.Host]

		switch esxi, err := profiles.VSphereVersionOfAPI(host.APIVersion); {
		case err != nil:
			reportHostWithoutVersion(r)
		case esxi.Major < plan.From.VSphere.Major:
			r.fail(entitySubject("host", m.Login, m.VM.Host),
				"it runs ESXi %s, and would be at least two major versions behind vCenter %s", esxi, plan.To.VSphere).
				advise("Upgrade it to %s first.", plan.From.VSphere)
		default:
			r.judged()
		}
	}
}

// checkHealthToday only warns, since its faults have nothing to do with the target.
func checkHealthToday(v *view, r *recorder, skip []string) {
	today := Diagnose(v.Evidence, skip)

	var failing []string

	for _, f := range today.Checks {
		if f.Status == Fail && !slices.Contains(failing, f.ID) {
			failing = append(failing, f.ID)
		}
	}

	switch {
	case len(failing) > 0:
		r.warn(topic("the cluster"), "these checks fail today: %s", problem.FirstFew(failing)).
			advise("Fix that first, since an upgrade moves every pod and its volumes:").
			run(tool("doctor"))
	case today.Summary.Unknown > 0:
		r.cannotTell("some of today's other checks could not look").advise("This says which:").run(tool("doctor"))
	default:
		r.judged()
	}
}
