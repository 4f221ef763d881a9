package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestDiskChecks(t *testing.T) { diskTable().run(t) }

func diskWithoutPV(name string) change {
	return func(s site) {
		disks := &s.login().Disks.Value
		*disks = append(*disks, evidence.Disk{ID: "second", Name: name, ClusterIDs: []string{"lab"}})
	}
}

func diskTable() table {
	const shared = "127.0.0.1 has volumes under it that this cluster lacks (pvc-theirs), so another cluster uses it"

	stranger := diskWithoutPV("pvc-theirs")
	beingMade := func(s site) { diskWithoutPV("pvc-" + string(s.pvc().UID))(s) }
	elsewhere := func(s site) { s.login().Disks.Value[0].ClusterIDs = []string{"earlier"} }
	inTree := func(s site) {
		s.pv().Spec.CSI, s.pv().Spec.VsphereVolume = nil, &corev1.VsphereVirtualDiskVolumeSource{}
	}

	return table{ClusterIDCheck: {
		given("a healthy site").passes(),
		given("another cluster's disk", stranger).fails(onTopic("cluster ID lab"), shared),
		given("another cluster's disk, before an install", stranger, beforeInstall).
			fails(onTopic("cluster ID lab"), shared).advising("--skip-checks cluster-id-unique"),
		given("a disk that is being made", beingMade).passes(),
		given("a disk that may be being made", stranger, pvcsUnseen).isBlind(),
		given("a disk under another ID", elsewhere).
			fails(onPV(), `it is registered under the cluster ID earlier, not "lab"`),
		given("a migrated disk", inTree).cannotTell("may be this cluster's migrated in-tree ones"),
		given("PVs, but no ID", allSettings(clusterID(""))).cannotTell("no config has a cluster ID"),
		given("no session", noSession).isBlind(),
		given("no ID yet", allSettings(clusterID("")), noVolumes).isIdle(),
	}}
}

func TestASharedClusterIDBlocksOnlyAnInstallThatBringsIt(t *testing.T) {
	blocks := func(changes ...change) bool {
		e := healthyWith(t, diskWithoutPV("pvc-theirs"), together(changes...), beforeInstall)

		return findingsOf(ClusterIDCheck, e)[0].Blocks()
	}

	if blocks() {
		t.Error("it blocks an upgrade that keeps the ID")
	}

	if !blocks(notInstalled) {
		t.Error("it does not block a first install")
	}
}
