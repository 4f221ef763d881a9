package ops

import (
	"errors"
	"slices"
	"testing"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/plan"
)

func TestWhetherAnUpgradeIsDue(t *testing.T) {
	newerCPI := plan.Difference{Driver: driver.CPI, Aspect: plan.AspectVersion, From: "1.33.0", To: "1.34.0"}
	newerCSI := plan.Difference{Driver: driver.CSI, Aspect: plan.AspectVersion, From: "3.6.0", To: "3.7.3"}

	const doubt = "vCenter does not answer"

	var (
		current   = plan.Upgrade{}
		cpiDue    = plan.Upgrade{Differences: []plan.Difference{newerCPI}}
		csiDue    = plan.Upgrade{Differences: []plan.Difference{newerCSI}}
		doubted   = plan.Upgrade{Doubt: errors.New(doubt)}
		dueAnyway = plan.Upgrade{Differences: csiDue.Differences, Doubt: doubted.Doubt}
	)

	for name, c := range map[string]struct {
		cpi, csi plan.Upgrade
		due      *bool
		reasons  []string
	}{
		"neither":               {current, current, new(false), nil},
		"one":                   {cpiDue, current, new(true), []string{newerCPI.String()}},
		"both":                  {cpiDue, csiDue, new(true), []string{newerCPI.String(), newerCSI.String()}},
		"a doubt first":         {doubted, current, nil, []string{doubt}},
		"a doubt last":          {current, doubted, nil, []string{doubt}},
		"due, then a doubt":     {cpiDue, doubted, new(true), []string{newerCPI.String()}},
		"a doubt, then due":     {doubted, csiDue, new(true), []string{doubt, newerCSI.String()}},
		"due despite its doubt": {current, dueAnyway, new(true), []string{newerCSI.String()}},
	} {
		s := &Status{UpgradeDue: new(false)}
		s.addUpgrade(c.cpi)
		s.addUpgrade(c.csi)

		if !ptr.Equal(s.UpgradeDue, c.due) {
			t.Errorf("%s: got known %v, due %v", name, s.UpgradeDue != nil, ptr.Deref(s.UpgradeDue, false))
		}

		if !slices.Equal(s.Upgrade, c.reasons) {
			t.Errorf("%s: got the reasons %q, want %q", name, s.Upgrade, c.reasons)
		}
	}
}
