package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// The checks that only a view of several clusters can make.
const (
	fleetClusterIDCheck = "fleet-cluster-id"
	// FleetDisksCheck needs evidence.Fleet.Registered, which takes a list of all disks.
	FleetDisksCheck = "fleet-disks"
)

// DiagnoseFleet runs the checks across clusters, except those in skip.
func DiagnoseFleet(fleet *evidence.Fleet, skip []string) []*Finding {
	checks := []Check{
		{
			ID:    fleetClusterIDCheck,
			Title: "no two clusters have one cluster ID on one vCenter",
			Idle:  "no cluster has a CSI driver",
			run:   func(_ *view, r *recorder) { checkSharedIDs(fleet, r) },
		},
		{
			ID:    FleetDisksCheck,
			Title: "every registered disk belongs to a cluster of the fleet",
			Idle:  "no cluster has a CSI driver",
			run:   func(_ *view, r *recorder) { checkUnclaimedDisks(fleet, r) },
		},
	}

	v := newView(&evidence.Evidence{})

	return v.report(v.runChecks(checks, skip)).Checks
}

// unknownClaimants names the clusters that may have any cluster ID.
func unknownClaimants(fleet *evidence.Fleet) []string {
	var names []string

	for _, claim := range fleet.Claims {
		if claim.Unseen && claim.ClusterID == "" {
			names = append(names, claim.Cluster)
		}
	}

	return names
}

func checkSharedIDs(fleet *evidence.Fleet, r *recorder) {
	for _, shared := range fleet.SharedIDs() {
		r.fail(topic("cluster ID "+shared.ClusterID),
			"the clusters %s all have it on %s, and so unregister each other's volumes",
			strings.Join(shared.Clusters, ", "), shared.Address).
			advise("Give the newer cluster an ID of its own. If these are two addresses of one cluster, leave one out.")
	}

	if unknown := unknownClaimants(fleet); len(unknown) > 0 {
		r.cannotTell("the cluster ID of %s is not known", problem.FirstFew(unknown))
	}

	if slices.ContainsFunc(fleet.Claims, func(c evidence.Claim) bool { return c.ClusterID != "" }) {
		r.judged()
	}
}

func checkUnclaimedDisks(fleet *evidence.Fleet, r *recorder) {
	for _, registered := range fleet.Registered {
		if !r.sees(registered.Disks.Gap()) {
			continue
		}

		r.judged()

		byID := unclaimedDisks(fleet, registered)
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			reportUnclaimed(r, registered.Address, id, byID[id], unknownClaimants(fleet))
		}
	}
}

// unclaimedDisks returns, by their first cluster ID, the disks for which no cluster has the ID or a PV.
func unclaimedDisks(fleet *evidence.Fleet, registered evidence.RegisteredDisks) map[string][]evidence.Disk {
	clusterIDs, diskIDs := sets.New[string](), sets.New[string]()
	isHere := func(address string) bool { return fleet.VCenterOf(address) == fleet.VCenterOf(registered.Address) }

	for _, claim := range fleet.Claims {
		diskIDs.Insert(claim.DiskIDs...)

		// An address that has not answered may be another name of this vCenter.
		isUnidentified := func(address string) bool { return fleet.Identities[address] == "" }
		mayBeHere := len(claim.VCenters) == 0 || slices.ContainsFunc(claim.VCenters, isUnidentified)

		if mayBeHere || slices.ContainsFunc(claim.VCenters, isHere) {
			clusterIDs.Insert(claim.ClusterID)
		}
	}

	byID := map[string][]evidence.Disk{}

	for _, disk := range registered.Disks.Value {
		if len(disk.ClusterIDs) > 0 && !clusterIDs.HasAny(disk.ClusterIDs...) && !diskIDs.Has(disk.ID) {
			byID[disk.ClusterIDs[0]] = append(byID[disk.ClusterIDs[0]], disk)
		}
	}

	return byID
}

func reportUnclaimed(r *recorder, address, clusterID string, disks []evidence.Disk, unknown []string) {
	var bytes int64
	for _, disk := range disks {
		bytes += disk.Bytes
	}

	amount := fmt.Sprintf("disks: %d, %s", len(disks), gibibytes(bytes))

	if len(unknown) > 0 {
		r.cannotTell("no cluster that could be read claims the cluster ID %s on %s (%s), which may be that of %s",
			clusterID, address, amount, problem.FirstFew(unknown))

		return
	}

	r.warn(topic("cluster ID "+clusterID), "no cluster of the fleet has it, but %s has disks under it (%s)",
		address, amount).
		advise("They are those of a cluster outside the fleet, or are left from a deleted one. This lists them:").
		run(govc(address, "volume.ls", "-l", "-c", clusterID).marked(harmless))
}

// Merge returns one report of several clusters' findings, by the clusters' names. Its Groups go across them.
func Merge(reports map[string]Report) Report {
	var findings []*Finding

	for _, name := range slices.Sorted(maps.Keys(reports)) {
		for _, f := range reports[name].Checks {
			named := *f
			named.Cluster = name
			findings = append(findings, &named)
		}
	}

	position := map[string]int{}
	for i, id := range AllIDs() {
		position[id] = i
	}

	slices.SortStableFunc(findings, func(a, b *Finding) int { return position[a.ID] - position[b.ID] })
	sortWorstFirst(findings)

	return Report{Summary: summarize(findings), Checks: findings}
}
