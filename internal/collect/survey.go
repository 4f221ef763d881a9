package collect

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Scope says how much a survey reads. The zero value covers every PV.
type Scope struct {
	// Name narrows it to the PVC, PV or disk of that name.
	Name string
	// Orphans adds the disks that have no PV.
	Orphans bool
	// OnlyRegistered narrows those to the disks under the cluster's ID.
	OnlyRegistered bool
	// Placement adds what a new PV needs: which nodes can reach a disk, and the StorageClasses.
	Placement bool
}

// surveyor is one call of Survey.
type surveyor struct {
	Scope

	cluster  *Cluster
	progress func(format string, args ...any)
	result   *evidence.Survey
	// vcenters are those that have given a session.
	vcenters []*storageSession
}

// Survey reads the volumes of a cluster that has answered. It fails only without the PVs; all else that it cannot see
// is a gap in the result. It drops the PVs of the first look, which it has to read anew.
//
// The order is a guard. A disk is made before its PV, so vCenter lists its disks first and the cluster is read after
// that. The lists may skip a disk, so each disk is then asked for by its ID.
func (s *Systems) Survey(
	ctx context.Context, cluster *Cluster, request Request, scope Scope, progress func(format string, args ...any),
) (*evidence.Survey, error) {
	c := s.newCollector(cluster, request)

	err := c.addDriver(ctx, driver.CSI)
	if err != nil {
		return nil, err
	}

	c.addLogins()

	// A disk that is named and has no PV is judged as any other such disk is.
	namesLooseDisk := evidence.IsDiskID(scope.Name) && cluster.PVsByDisk()[scope.Name] == nil
	scope.Orphans = scope.Orphans || namesLooseDisk

	v := &surveyor{Scope: scope, cluster: cluster, progress: progress, result: c.newSurvey()}
	cluster.PVs = evidence.Part[[]corev1.PersistentVolume]{}

	v.logIn(ctx, c)
	defer v.inEachVCenter(func(session *storageSession) { session.Close(ctx) })

	progress("Listing the datastores, VMs and disks in vCenter")
	v.inEachVCenter(func(session *storageSession) { v.list(ctx, session) })

	progress("Listing the volumes in the cluster")

	err = v.readCluster(ctx)
	if err != nil {
		return nil, err
	}

	subjects := v.subjects()
	v.inEachVCenter(func(session *storageSession) { v.describe(ctx, session, subjects) })

	progress("Asking the datastores about the disks that are in doubt")

	unfound := v.settleDoubts(ctx, subjects)
	v.confirmPVs(ctx, unfound)

	return v.result, context.Cause(ctx)
}

// newSurvey prefers the live driver's cluster ID to that of vsphere.yaml.
func (c *collector) newSurvey() *evidence.Survey {
	live := c.cluster.Live(driver.CSI).ClusterID
	survey := &evidence.Survey{Time: time.Now().UTC(), ClusterID: live, OwnsClusterID: live != ""}
	survey.Claim = c.cluster.Claim()

	controller := c.cluster.Driver(driver.CSI).Workload(driver.RoleController)
	survey.HasReadyController = controller != nil && controller.Ready > 0

	if csi := c.result.Driver(driver.CSI); csi != nil {
		survey.ClusterID = cmp.Or(live, csi.Settings.Value.ClusterID)
	}

	return survey
}

// logIn gives the result an entry for each vCenter that may have a disk of the cluster, whether it can be read or not.
func (v *surveyor) logIn(ctx context.Context, c *collector) {
	for _, login := range c.logins {
		storage := &evidence.VCenterStorage{Server: login.VCenter.Server, Disks: map[string]evidence.DiskRecords{}}
		v.result.VCenters = append(v.result.VCenters, storage)

		session := c.logIn(ctx, login)
		if session == nil {
			storage.NoSession = login.Session.Gap()

			continue
		}

		v.vcenters = append(v.vcenters, &storageSession{Session: session, seen: storage})
	}

	csi := c.result.Driver(driver.CSI)

	if len(c.logins) == 0 {
		why := cmp.Or(v.cluster.Installed.Gap(), evidence.NoVCenter())
		if csi != nil {
			why = cmp.Or(csi.Settings.Gap(), why)
		}

		v.result.VCenters = []*evidence.VCenterStorage{{NoSession: why}}

		return
	}

	for _, live := range csi.MountedSettings().VCenters {
		if slices.Contains(c.result.VCenters(), live.Server) {
			continue
		}

		why := evidence.NewGap(evidence.NoAccess, "the live driver uses this vCenter, but vsphere.yaml does not").
			WithFix("add it to the file, or run the command without the file")
		v.result.VCenters = append(v.result.VCenters, &evidence.VCenterStorage{Server: live.Server, NoSession: why})
	}
}

func (v *surveyor) inEachVCenter(do func(*storageSession)) {
	var all sync.WaitGroup
	for _, session := range v.vcenters {
		all.Go(func() { do(session) })
	}

	all.Wait()
}

// subject is a disk to ask vCenter about.
type subject struct {
	id             string
	hasPV, isNamed bool
}

// subjects returns the disks of the PVs in the scope, and then those without a PV. Each is there once.
func (v *surveyor) subjects() []subject {
	var subjects []subject

	isAdded := map[string]bool{}
	add := func(s subject) {
		if s.id != "" && !isAdded[s.id] {
			isAdded[s.id] = true
			subjects = append(subjects, s)
		}
	}

	for _, pv := range v.result.PVs {
		isNamed := pv.IsNamed(v.Name)

		isInScope := v.Name == "" || v.Orphans || isNamed
		if isInScope && !pv.OfOtherDriver {
			add(subject{id: pv.DiskID, hasPV: true, isNamed: isNamed})
		}
	}

	if evidence.IsDiskID(v.Name) {
		add(subject{id: v.Name, isNamed: true})
	}

	for _, session := range v.vcenters {
		for _, id := range slices.Concat(session.seen.ClusterDisks.Value, session.seen.CatalogDisks.Value) {
			add(subject{id: id})
		}
	}

	return subjects
}
