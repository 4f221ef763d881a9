package collect

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

const (
	// disksPerRequest is the size of CNS's own pages.
	disksPerRequest = 100
	// requestsAtOnce limits the load on each of vCenter's services.
	requestsAtOnce = 4
)

// storageSession is a session, and what has been seen through it.
type storageSession struct {
	*vcenter.Session

	seen    *evidence.VCenterStorage
	catalog evidence.Part[*vcenter.Catalog]
	// listed has what CNS has listed under the cluster's ID.
	listed []evidence.Disk
}

// list reads all that needs no ID.
func (v *surveyor) list(ctx context.Context, session *storageSession) {
	seen := session.seen

	var reads sync.WaitGroup
	defer reads.Wait()

	reads.Go(func() { seen.Clock = evidence.Read(session.Clock(ctx)) })
	reads.Go(func() { seen.Inventory = evidence.Read(session.Inventory(ctx)) })
	reads.Go(func() { seen.Datastores = evidence.Read(session.Datastores(ctx)) })
	reads.Go(func() { seen.Holders = evidence.Read(session.DiskHolders(ctx)) })
	reads.Go(func() { seen.PolicyNames = evidence.Read(session.PolicyNames(ctx)) })

	if v.Placement {
		reads.Go(func() { seen.NodeVMs = evidence.Read(session.FindVMs(ctx, v.cluster.Nodes.Value)) })
	}

	if v.Orphans {
		reads.Go(func() { seen.ClusterDisks = session.listCluster(ctx, v.result.ClusterID) })
		reads.Go(func() { seen.VMSnapshots = evidence.Read(session.VMSnapshots(ctx)) })
	}

	session.catalog = evidence.Read(session.Catalog(ctx))

	switch {
	case !v.Orphans || v.OnlyRegistered:
	case session.catalog.Seen:
		seen.CatalogDisks = evidence.Read(session.catalog.Value.IDs(ctx))
	default:
		seen.CatalogDisks.Failure = session.catalog.Gap()
	}
}

func (s *storageSession) listCluster(ctx context.Context, clusterID string) evidence.Part[[]string] {
	if clusterID == "" {
		return evidence.Missed[[]string](evidence.NewGap(evidence.CannotTell, "nothing names the cluster's ID").
			WithFix("set clusterID in a vsphere.yaml, and give that with -f"))
	}

	var (
		ids []string
		err error
	)

	s.listed, err = s.DisksOf(ctx, clusterID)
	for _, disk := range s.listed {
		ids = append(ids, disk.ID)
	}

	return evidence.Read(ids, err)
}

// describe asks CNS and the catalog about each disk by its ID.
func (v *surveyor) describe(ctx context.Context, session *storageSession, subjects []subject) {
	listed := map[string]*evidence.Disk{}
	for i, disk := range session.listed {
		listed[disk.ID] = &session.listed[i]
	}

	held := session.seen.Holders.Value.ByDisk()

	// The list will do for a disk that has a PV. All others are confirmed.
	unconfirmed := idsAmong(subjects, func(s subject) bool { return !s.hasPV || listed[s.id] == nil })
	blocks := idsAmong(subjects, func(s subject) bool { return !driver.IsFileVolume(s.id) })
	unheld := slices.DeleteFunc(slices.Clone(blocks), func(id string) bool { return len(held[id]) > 0 })

	var (
		registrations map[string]evidence.Part[*evidence.Disk]
		entries       map[string]evidence.Part[*evidence.StoredDisk]
		attachments   map[string]evidence.Part[[]evidence.Ref]

		reads    sync.WaitGroup
		answered atomic.Int64
	)

	questions := int64(len(unconfirmed) + len(blocks) + len(unheld))
	advance := func(count int) {
		percent := answered.Add(int64(count)) * 100 / questions
		v.progress("Reading %d disks in vCenter %s: %d%%", len(subjects), session.seen.Server, percent)
	}

	catalog, noCatalog := session.catalog.Value, session.catalog.Gap()

	reads.Go(func() { registrations = askInBatches(ctx, unconfirmed, session.registrations, advance) })

	if noCatalog == nil {
		reads.Go(func() {
			entries = askInBatches(ctx, blocks, catalog.Disks, advance)
			attachments = askInBatches(ctx, unheld, catalog.Attachments, advance)
		})
	} else {
		entries = missAll[*evidence.StoredDisk](blocks, noCatalog)
		attachments = missAll[[]evidence.Ref](unheld, noCatalog)
	}

	reads.Wait()

	for _, s := range subjects {
		registration, wasAsked := registrations[s.id]
		if !wasAsked {
			registration = evidence.Saw(listed[s.id])
		}

		session.seen.Disks[s.id] = evidence.DiskRecords{
			Registration: registration, Catalog: entries[s.id], AttachedTo: attachments[s.id],
		}
	}
}

func idsAmong(subjects []subject, isWanted func(subject) bool) []string {
	var ids []string

	for _, s := range subjects {
		if isWanted(s) {
			ids = append(ids, s.id)
		}
	}

	return ids
}

// registrations has an answer for each ID, which holds nil if CNS does not have it.
func (s *storageSession) registrations(
	ctx context.Context, ids []string,
) (map[string]evidence.Part[*evidence.Disk], error) {
	disks, err := s.Disks(ctx, ids)
	if err != nil {
		return nil, err
	}

	answers := map[string]evidence.Part[*evidence.Disk]{}
	for _, id := range ids {
		answers[id] = evidence.Saw[*evidence.Disk](nil)
	}

	for i := range disks {
		answers[disks[i].ID] = evidence.Saw(&disks[i])
	}

	return answers, nil
}

// askInBatches gives up at the first request that fails, so that a service which is down costs one time limit.
func askInBatches[T any](
	ctx context.Context,
	ids []string,
	ask func(context.Context, []string) (map[string]evidence.Part[T], error),
	advance func(count int),
) map[string]evidence.Part[T] {
	var mu sync.Mutex

	answers := map[string]evidence.Part[T]{}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)

	for batch := range slices.Chunk(ids, disksPerRequest) {
		group.Go(func() error {
			some, err := ask(ctx, batch)
			advance(len(batch))

			mu.Lock()
			defer mu.Unlock()

			maps.Copy(answers, some)

			return err
		})
	}

	err := group.Wait()
	if err != nil {
		return missAll[T](ids, evidence.GapOf(evidence.ReadFailed, err))
	}

	return answers
}

func missAll[T any](ids []string, why *evidence.Gap) map[string]evidence.Part[T] {
	answers := map[string]evidence.Part[T]{}
	for _, id := range ids {
		answers[id] = evidence.Missed[T](why)
	}

	return answers
}
