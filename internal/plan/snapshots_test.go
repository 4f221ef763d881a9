package plan

import (
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

const (
	wantsSnapshots  = "csi: {snapshots: {enabled: true}}"
	wantsController = "csi: {snapshots: {controller: {enabled: true}}}"
	withoutClass    = "csi: {snapshots: {enabled: true, class: {enabled: false}}}"
	liveCSI         = ", csi: {namespace: vmware-system-csi, version: 3.7.3}"
)

func withoutCRDs(support string) string { return clusterWith("snapshotSupport: {" + support + "}") }

func withCRDs(support string) string {
	return clusterWith("snapshotAPI: true, snapshotSupport: {" + support + "}")
}

func TestTheSnapshotControllerIsImpliedOnlyWhereThereIsNothing(t *testing.T) {
	testPrecedence(t, "csi.snapshots.controller.enabled", []precedenceCase{
		{"nothing asks", "", withoutCRDs(""), nil},
		{"nothing asks, on an existing install", "", withoutCRDs("") + liveCSI, nil},
		{"asked, with neither", wantsSnapshots, withoutCRDs(""), true},
		{"asked, on an existing install", wantsSnapshots, withoutCRDs("") + liveCSI, true},
		{"asked without a class", withoutClass, withoutCRDs(""), true},
		{"an install that has run without the CRDs", withoutClass, withoutCRDs("") + liveCSI, nil},
		{"a run that was cut off after the CRDs", withoutClass, withCRDs("ourCRDs: v8.4.0") + liveCSI, true},
		{"someone else's CRDs", wantsSnapshots, withCRDs(""), nil},
		{"someone else's controller", wantsSnapshots, withCRDs("otherController: x"), nil},
		{"RKE2 is about to install its own", wantsSnapshots, withoutCRDs("otherController: x"), nil},
		{"the search has failed", wantsSnapshots, withoutCRDs("incomplete: true"), nil},
		{"older facts", wantsSnapshots, clusterWith(""), nil},
		{"no facts", wantsSnapshots, "", nil},
		{"ours runs", "", withCRDs("ourController: true"), true},
		{"ours runs, and the search has failed", "", withCRDs("ourController: true, incomplete: true"), true},
		{"ours runs, and another has come", "", withCRDs("ourController: true, otherController: x"), true},
		{"CRDs of the beta API", wantsSnapshots, withoutCRDs("outdatedCRDs: true"), nil},
		{"turned off", "csi: {snapshots: {controller: {enabled: false}}}", withCRDs("ourController: true"), false},
		{"vSphere has no snapshots", wantsSnapshots, "vsphereVersion: 7.0U2, " + withoutCRDs(""), nil},
	})
}

func TestSomeoneElsesSnapshotCRDsAreLeftAlone(t *testing.T) {
	testPrecedence(t, "csi.snapshots.controller.crds", []precedenceCase{
		{"none", wantsController, withoutCRDs(""), nil},
		{"ours", wantsController, withCRDs("ourCRDs: v8.4.0"), nil},
		{"ours, from a later release", wantsController, withCRDs("ourCRDs: v99.0.0"), false},
		{"someone else's", wantsController, withCRDs(""), false},
		{"nobody knows whose", wantsController, clusterWith("snapshotAPI: true"), false},
	})
}

func TestOnlyTheClusterShowsThatRKE2HasNoSnapshotController(t *testing.T) {
	testPrecedence(t, "csi.snapshots.controller.bundledIsDisabled", []precedenceCase{
		{"seen", wantsController, withoutCRDs(""), true},
		{"not asked", wantsController, "", nil},
	})
}

func TestNoSecondSnapshotController(t *testing.T) {
	const key = "csi.snapshots.controller.enabled"

	testGuards(t, map[string]guardCase{
		"the only one":          {config: wantsController, facts: withCRDs("")},
		"beside another":        {config: wantsController, facts: withCRDs("otherController: x"), key: key},
		"the search has failed": {config: wantsController, facts: withCRDs("incomplete: true"), key: key},
		"CRDs of the beta API":  {config: wantsController, facts: withoutCRDs("outdatedCRDs: true"), key: key},
		"ours runs already":     {config: wantsController, facts: withCRDs("incomplete: true, ourController: true")},
		"another, and not ours": {config: wantsSnapshots, facts: withCRDs("otherController: x")},
	})
}

func TestARollbackBringsNoSecondSnapshotControllerBack(t *testing.T) {
	recorded := choiceOf(t, wantsController, withoutCRDs("")).Config

	for support, wanted := range map[string]bool{"": true, "otherController: x": false} {
		p, err := Restore(recorded, driver.CSI, nil, factsOf(t, withCRDs(support)))
		if err != nil {
			t.Fatal(err)
		}

		if got := p.Config.CSI.Snapshots.Controller.Enabled != nil; got != wanted {
			t.Errorf("with {%s}, the controller is restored: %t", support, got)
		}
	}
}
