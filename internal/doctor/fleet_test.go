package doctor

import (
	"slices"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestChecksAcrossClusters(t *testing.T) {
	claim := func(cluster, id string, vcenters ...string) evidence.Claim {
		return evidence.Claim{Cluster: cluster, ClusterID: id, VCenters: vcenters}
	}
	disksUnder := func(ids ...string) []evidence.RegisteredDisks {
		var disks []evidence.Disk
		for _, id := range ids {
			disks = append(disks, evidence.Disk{ID: "disk-" + id, ClusterIDs: []string{id}})
		}

		return []evidence.RegisteredDisks{{Address: "vc", Disks: evidence.Saw(disks)}}
	}

	a, dead := claim("a", "one", "vc"), evidence.Claim{Cluster: "dead", Unseen: true}

	for name, tc := range map[string]struct {
		claims     []evidence.Claim
		registered []evidence.RegisteredDisks
		want       []string
	}{
		"two IDs": {claims: []evidence.Claim{a, claim("b", "two", "vc")}},
		"one ID": {
			claims: []evidence.Claim{a, claim("b", "one", "vc")},
			want:   []string{"fail fleet-cluster-id"},
		},
		"one ID on two vCenters": {claims: []evidence.Claim{a, claim("b", "one", "other")}},
		"one ID under two names of a vCenter": {
			claims: []evidence.Claim{a, claim("b", "one", "alias")},
			want:   []string{"fail fleet-cluster-id"},
		},
		"two clusters without a CSI driver": {claims: []evidence.Claim{claim("a", ""), claim("b", "")}},
		"a member's disks":                  {claims: []evidence.Claim{a}, registered: disksUnder("one")},
		"the disks of no member": {
			claims: []evidence.Claim{a}, registered: disksUnder("one", "gone"),
			want: []string{"warn fleet-disks"},
		},
		"disks under the ID that a member has on another vCenter": {
			claims: []evidence.Claim{claim("b", "two", "other")}, registered: disksUnder("two"),
			want: []string{"warn fleet-disks"},
		},
		"a disk that a member has a PV for": {
			claims:     []evidence.Claim{{Cluster: "a", ClusterID: "one", DiskIDs: []string{"disk-gone"}}},
			registered: disksUnder("gone"),
		},
		"a dead cluster may have any ID": {
			claims: []evidence.Claim{a, dead}, registered: disksUnder("gone"),
			want: []string{"unknown fleet-cluster-id", "unknown fleet-disks"},
		},
		"disks that were not listed": {
			claims: []evidence.Claim{a}, registered: []evidence.RegisteredDisks{{Address: "vc"}},
			want: []string{"unknown fleet-disks"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			findings := DiagnoseFleet(&evidence.Fleet{
				Claims:     tc.claims,
				Registered: tc.registered,
				Identities: map[string]string{"vc": "first", "alias": "first", "other": "second"},
			}, nil)

			if !slices.Equal(verdicts(findings), tc.want) {
				t.Errorf("want %q:\n%s", tc.want, describe(findings))
			}
		})
	}
}

func TestMergeGroupsAcrossClusters(t *testing.T) {
	merged := Merge(map[string]Report{
		"c": Diagnose(healthyWith(t, vmHasSnapshot), nil),
		"b": Diagnose(healthyWith(t, workerJoinedEarly), nil),
		"a": Diagnose(healthyWith(t, vmHasSnapshot), nil),
	})

	var got []string

	for _, group := range merged.Only(isFault).Groups() {
		text := group[0].ID
		for _, f := range group {
			text += " " + f.Cluster
		}

		got = append(got, text)
	}

	if want := []string{"node-initialized b", "vm-snapshots a c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
