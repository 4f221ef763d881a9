package collect

import (
	"cmp"
	"context"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// DiskFinder looks for disks in the live CSI driver's vCenters, with that driver's logins. It logs in when it is first
// asked, and is safe for concurrent use. Close it.
type DiskFinder struct {
	systems *Systems
	cluster *Cluster
	request Request

	opening  sync.Once
	vcenters []*diskSession
	// gap is why some vCenter has no session.
	gap *evidence.Gap
}

type diskSession struct {
	*vcenter.Session

	server    string
	inventory evidence.Inventory
}

// Sighting is a disk that vCenter has shown, and where.
type Sighting struct {
	ID, Name, VCenter string
	// Datacenter and Datastore are names. They are empty for a file share, which only its registration shows.
	Datacenter, Datastore string

	session   *diskSession
	datastore evidence.Ref
}

// DiskFinder returns one that has not logged in yet.
func (s *Systems) DiskFinder(cluster *Cluster, request Request) *DiskFinder {
	return &DiskFinder{systems: s, cluster: cluster, request: request}
}

func (f *DiskFinder) open(ctx context.Context) {
	c := f.systems.newCollector(f.cluster, f.request)
	if err := c.addDriver(ctx, driver.CSI); err != nil {
		f.gap = evidence.GapOf(evidence.ReadFailed, err)

		return
	}

	c.addLogins()

	if len(c.logins) == 0 {
		f.gap = evidence.NewGap(evidence.NoAccess, "no config of a CSI driver names a vCenter")
	}

	for _, login := range c.logins {
		session := c.logIn(ctx, login)
		if session == nil {
			f.gap = cmp.Or(f.gap, login.Session.Gap())

			continue
		}

		inventory, err := session.Inventory(ctx)
		f.gap = cmp.Or(f.gap, evidence.GapOf(evidence.ReadFailed, err))

		opened := &diskSession{Session: session, server: login.VCenter.Server, inventory: inventory}
		f.vcenters = append(f.vcenters, opened)
	}
}

// Close logs out.
func (f *DiskFinder) Close(ctx context.Context) {
	for _, session := range f.vcenters {
		session.Close(ctx)
	}
}

// Named returns the disks that are registered under a name, which is that of their PV.
func (f *DiskFinder) Named(ctx context.Context, name string) evidence.Part[[]Sighting] {
	// The sessions are also for the clean-up after an interrupt.
	f.opening.Do(func() { f.open(context.WithoutCancel(ctx)) })

	if f.gap != nil {
		return evidence.Missed[[]Sighting](f.gap)
	}

	var found []Sighting

	for _, session := range f.vcenters {
		disks, err := session.DisksNamed(ctx, name)
		if err != nil {
			return evidence.Read(found, err)
		}

		for _, disk := range disks {
			found = append(found, session.sighting(disk))
		}
	}

	return evidence.Saw(found)
}

func (s *diskSession) sighting(disk evidence.Disk) Sighting {
	seen := Sighting{ID: disk.ID, Name: disk.Name, VCenter: s.server, session: s}

	if driver.IsFileVolume(disk.ID) {
		return seen
	}

	for _, ref := range s.inventory.OfType(evidence.TypeDatastore) {
		if datastore := s.inventory.Entities[ref]; datastore.URL == disk.DatastoreURL {
			seen.Datastore, seen.datastore = datastore.Name, ref
			seen.Datacenter = s.inventory.Path(s.inventory.DatacenterAbove(ref))
		}
	}

	return seen
}

// IsStillThere looks at the datastore itself. A disk that the driver has only unregistered is in no list of volumes.
func (s Sighting) IsStillThere(ctx context.Context) evidence.Part[bool] {
	switch {
	case driver.IsFileVolume(s.ID):
		shares, err := s.session.Disks(ctx, []string{s.ID})

		return evidence.Read(len(shares) > 0, err)
	case s.datastore == "":
		return evidence.Missed[bool](evidence.NewGap(evidence.CannotTell,
			"the driver's account does not see the datastore of the disk %s", s.ID))
	default:
		return evidence.Read(s.session.HasDisk(ctx, s.datastore, s.ID))
	}
}
