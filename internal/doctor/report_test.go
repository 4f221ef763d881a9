package doctor

import (
	"fmt"
	"slices"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestTheSummaryCountsEachCheckByItsWorstFinding(t *testing.T) {
	t.Parallel()

	chosen := []string{"disk-uuid", "vm-snapshots", "config-syntax", "class-policy", "proxy", "pods"}
	others := slices.DeleteFunc(IDs(), func(id string) bool { return slices.Contains(chosen, id) })

	noDiskUUIDs := func(s site) { s.login().VMs.Value[0].DiskUUID, s.vm().DiskUUID = false, false }
	ignored := liveConfig(driver.CSI, func(file *evidence.ConfigFile) { file.Ignored = []string{"ca-file"} })
	gapAndWarning := together(configUnseen(driver.CPI), ignored)
	crash := crashes(driver.RoleController, "boom")

	for _, c := range []struct {
		name   string
		change change
		want   Summary
	}{
		{"a healthy site", together(), Summary{Pass: 5, NotApplicable: 1}},
		{"two findings of one check", noDiskUUIDs, Summary{Fail: 1, Pass: 4, NotApplicable: 1}},
		{"a warning", vmHasSnapshot, Summary{Warn: 1, Pass: 4, NotApplicable: 1}},
		{"a gap", vmsUnseen, Summary{Unknown: 3, Pass: 2, NotApplicable: 1}},
		{"a warning after a gap", gapAndWarning, Summary{Warn: 1, Pass: 4, NotApplicable: 1}},
		{"a symptom", together(unparsable(driver.CSI), crash), Summary{Fail: 1, Pass: 3, NotApplicable: 1}},
	} {
		if got := Diagnose(healthyWith(t, c.change), others).Summary; got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestFindingsComeWorstFirstAndInGroups(t *testing.T) {
	oldVMs := func(s site) { s.login().VMs.Value[0].Hardware, s.vm().Hardware = 13, 14 }
	report := Diagnose(healthyWith(t, oldVMs, vmHasSnapshot, func(s site) { hide(&s.CSIDriver) }), nil)

	var got []string
	for _, group := range report.Only(isNoPass).Groups() {
		got = append(got, fmt.Sprint(group[0].Status, " ", group[0].ID, " ", len(group)))
	}

	if want := []string{"fail vm-hardware 2", "warn vm-snapshots 1", "unknown parts 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
