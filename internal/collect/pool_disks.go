package collect

import (
	"context"
	"maps"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// What is in this file is called once every cluster has been read.

// Fleet returns the evidence for the checks across clusters, without a request.
func (p *Pool) Fleet(claims []evidence.Claim) *evidence.Fleet {
	p.mu.Lock()
	defer p.mu.Unlock()

	return &evidence.Fleet{Claims: claims, Identities: maps.Clone(p.identities)}
}

// storageAccounts returns, for each vCenter, one account of a CSI driver that has logged in.
func (p *Pool) storageAccounts(fleet *evidence.Fleet) []*sharedAccount {
	var chosen []*sharedAccount

	isCovered := map[string]bool{}

	for _, account := range p.allAccounts() {
		vc := fleet.VCenterOf(account.name.address)

		if account.shared != nil && account.isForStorage.Load() && !isCovered[vc] {
			isCovered[vc] = true
			chosen = append(chosen, account)
		}
	}

	return chosen
}

// AddRegisteredDisks lists all disks of each vCenter that a cluster uses.
func (p *Pool) AddRegisteredDisks(ctx context.Context, fleet *evidence.Fleet) {
	accounts := p.storageAccounts(fleet)
	lists := askEach(accounts, func(a *sharedAccount) ([]evidence.Disk, error) { return a.shared.AllDisks(ctx) })

	isListed := map[string]bool{}
	add := func(address string, disks evidence.Part[[]evidence.Disk]) {
		if vc := fleet.VCenterOf(address); !isListed[vc] {
			isListed[vc] = true
			fleet.Registered = append(fleet.Registered, evidence.RegisteredDisks{Address: address, Disks: disks})
		}
	}

	for i, account := range accounts {
		add(account.name.address, lists[i])
	}

	for _, claim := range fleet.Claims {
		for _, address := range claim.VCenters {
			noSession := evidence.NewGap(evidence.NoAccess, "no CSI driver's account has logged in to %s", address)
			add(address, evidence.Missed[[]evidence.Disk](noSession))
		}
	}
}

// SurveyUnregistered reads the disks that CNS has under no cluster, and for which no cluster has a PV. The survey of
// one cluster of a fleet leaves those out.
func (p *Pool) SurveyUnregistered(
	ctx context.Context, fleet *evidence.Fleet, hasPV func(id string) bool,
) []*evidence.VCenterStorage {
	var all []*evidence.VCenterStorage

	v := &surveyor{Scope: Scope{Orphans: true}, progress: func(string, ...any) {}, result: &evidence.Survey{}}

	for _, account := range p.storageAccounts(fleet) {
		seen := &evidence.VCenterStorage{Server: account.server, Disks: map[string]evidence.DiskRecords{}}

		all = append(all, seen)
		v.vcenters = append(v.vcenters, &storageSession{Session: account.shared, seen: seen})
	}

	v.inEachVCenter(func(session *storageSession) {
		v.list(ctx, session)
		session.keepOnlyUnregistered(ctx, hasPV)
	})

	subjects := v.subjects()
	v.inEachVCenter(func(session *storageSession) { v.describe(ctx, session, subjects) })
	v.settleDoubts(ctx, subjects)

	return all
}

// keepOnlyUnregistered spares the requests about each disk that belongs to some cluster.
func (s *storageSession) keepOnlyUnregistered(ctx context.Context, hasPV func(id string) bool) {
	registered, err := s.AllDisks(ctx)
	s.seen.ClusterDisks = evidence.Read[[]string](nil, err)

	hasCluster := map[string]bool{}
	for _, disk := range registered {
		hasCluster[disk.ID] = len(disk.ClusterIDs) > 0
	}

	isClaimed := func(id string) bool { return hasCluster[id] || hasPV(id) }
	s.seen.CatalogDisks.Value = slices.DeleteFunc(s.seen.CatalogDisks.Value, isClaimed)
}
