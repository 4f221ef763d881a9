package doctor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
)

func planTo(e *evidence.Evidence, kubernetes, vsphere string) (Report, error) {
	target, err := upgrade.ParseTarget(kubernetes, vsphere)
	if err != nil {
		return Report{}, err
	}

	return Judge(e, target, nil)
}

// verdicts lists the findings that have not passed, each as its status and ID.
func verdicts(findings []*Finding) []string {
	var all []string

	for _, f := range findings {
		if f.Status != Pass {
			all = append(all, string(f.Status)+" "+f.ID)
		}
	}

	return slices.Compact(all)
}

func TestWhatBlocksAnUpgrade(t *testing.T) {
	t.Parallel()

	hostAPI := func(api string) change {
		return entity(workerHost, func(host *evidence.Entity) { host.APIVersion = api })
	}
	pinned := func(s site) { s.File.Value.PinnedVersions = map[driver.Name]string{driver.CSI: "3.6.0"} }
	oldHardware := func(s site) { s.vm().Hardware = 13 }
	syncerRefuses := func(s site) {
		s.workload(driver.RoleController).Running.Logs.Value[1].Lines.Value = []string{
			"tls: FIPS 140-3 requires the use of Extended Master Secret",
		}
	}
	on124 := together(kubernetes("v1.24.9"), driverVersion(driver.CPI, "1.24.6"), driverVersion(driver.CSI, "3.0.3"))

	for name, tc := range map[string]struct {
		given             change
		toKube, toVSphere string
		// want is a verdict that the plan must have. If it is empty, every check must pass.
		want string
	}{
		"nothing":                       {given: together(), toKube: "next", toVSphere: "9.0"},
		"a pinned driver":               {given: pinned, toKube: "1.35", want: "fail upgrade-driver"},
		"a host of the previous major":  {given: hostAPI("7.0.3.0"), toVSphere: "9.0", want: "fail upgrade-hosts"},
		"that host, if vCenter stays":   {given: hostAPI("7.0.3.0"), toKube: "next"},
		"a host without a version":      {given: hostAPI(""), toVSphere: "9.0", want: "unknown upgrade-hosts"},
		"no login":                      {given: noSession, toVSphere: "9.0", want: "unknown upgrade-hosts"},
		"old VM hardware":               {given: oldHardware, toKube: "next", want: "fail vm-hardware"},
		"a syncer that cannot connect":  {given: syncerRefuses, toKube: "next", want: "fail upgrade-syncer"},
		"a registered in-tree PV":       {given: together(inTreePV(), registered), toKube: "next"},
		"one that is not registered":    {given: inTreePV(), toKube: "next", want: "fail upgrade-in-tree"},
		"a fault that has other causes": {given: workerJoinedEarly, toKube: "next", want: "warn upgrade-health"},
		"an in-tree PV before migration is forced": {
			given: together(on124, inTreePV(notMarked)), toKube: "1.25", want: "fail upgrade-in-tree",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := planTo(healthyWith(t, tc.given), tc.toKube, tc.toVSphere)
			if err != nil {
				t.Fatal(err)
			}

			got := verdicts(report.Checks)

			isAsWanted := slices.Contains(got, tc.want)
			if tc.want == "" {
				isAsWanted = len(got) == 0
			}

			if !isAsWanted || report.Upgrade.Blocked != strings.HasPrefix(tc.want, "fail") {
				t.Errorf("blocked: %t, want %q:\n%s", report.Upgrade.Blocked, tc.want, describe(report.Checks))
			}
		})
	}
}

func TestTheStepsAreInTheInstallersTerms(t *testing.T) {
	t.Parallel()

	others := together(fromAnotherInstaller(driver.CPI), fromAnotherInstaller(driver.CSI))

	for want, given := range map[string]change{
		"Run: [vsphere-install install]":              together(),
		"apply its output as you did before. []":      fromGit,
		"Use the tool that installed the drivers. []": others,
	} {
		report, err := planTo(healthyWith(t, given), "next", "")
		if err != nil {
			t.Fatal(err)
		}

		step := report.Upgrade.Steps[1]
		if got := fmt.Sprint(step.How, " ", step.Commands); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Whatever part of the evidence is missing, a blocked upgrade is not reported as free.
func TestNoPlanPassesBlind(t *testing.T) {
	t.Parallel()

	e := healthyWith(t, entity(workerHost, func(host *evidence.Entity) { host.APIVersion = "7.0.3.0" }))

	withoutEachPart(e, func(part string) {
		report, err := planTo(e, "", "9.0")
		if err == nil && !report.Reaches(Unknown) {
			t.Errorf("without %s, every check passes", part)
		}
	})
}
