package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Judge is Diagnose or, if the target is set, the plan of that upgrade.
func Judge(e *evidence.Evidence, target upgrade.Target, skip []string) (Report, error) {
	if target.IsSet() {
		return planUpgrade(e, target, skip)
	}

	return Diagnose(e, skip), nil
}

// planUpgrade returns the steps to a target. Its checks are those for what would block them.
func planUpgrade(e *evidence.Evidence, target upgrade.Target, skip []string) (Report, error) {
	v := newView(e)

	site, err := v.upgradeSite()
	if err != nil {
		return Report{}, err
	}

	plan, err := upgrade.New(site, target)
	if err != nil {
		return Report{}, err
	}

	var recorders []*recorder
	if len(plan.Steps) > 0 {
		recorders = v.runChecks(upgradeChecks(plan, skip), skip)
	}

	for i := range plan.Steps {
		v.explainHow(&plan.Steps[i])
	}

	report := v.report(recorders)
	plan.Blocked = report.Has("", Fail)
	report.Upgrade = plan

	return report, nil
}

// upgradeSite takes a version from vsphere.yaml only where the system itself has not answered.
func (v *view) upgradeSite() (upgrade.Site, error) {
	file, vsphere := v.FromFile(), v.VSphereVersion()

	site := upgrade.Site{PinnedCPI: file.PinnedVersions[driver.CPI], PinnedCSI: file.PinnedVersions[driver.CSI]}
	site.Kubernetes, site.VSphere = version.Minor(cmp.Or(v.Cluster.Version(), file.KubeVersion)), vsphere.Value
	site.CPI, site.CSI = versionToUpgrade(v.cpi), versionToUpgrade(v.csi)

	if !vsphere.Seen && file.VSphereVersion != "" {
		site.VSphere, _ = profiles.ParseVSphereVersion(file.VSphereVersion) // It was checked as the file was read.
	}

	if slices.ContainsFunc(v.Logins, lacksEMS) {
		site.Handshake = profiles.HandshakeWithoutEMS
	}

	var gap *evidence.Gap

	switch distribution := v.Distribution(); {
	case distribution.Refusal != "":
		return site, problem.New("no upgrade can be planned for %s: %s", distribution.Title, distribution.Refusal)
	case site.Kubernetes == "":
		gap = cmp.Or(v.Cluster.API.Gap(), evidence.NewGap(evidence.CannotTell, "the cluster shows no version"))
	case site.VSphere == profiles.VSphereVersion{}:
		gap = vsphere.Gap()
	case v.Cluster.API.Seen:
		gap = v.Cluster.Installed.Gap()
	}

	if gap != nil {
		return site, problem.New("no upgrade can be planned without today's versions: %s", gap.Cause).
			WithFix("%s", gap.Fix)
	}

	return site, nil
}

func versionToUpgrade(d *evidence.Driver) string {
	if d == nil {
		return ""
	}

	return cmp.Or(d.Version, upgrade.UnknownVersion)
}

// explainHow puts a step of the drivers into the terms of whoever has installed them.
func (v *view) explainHow(step *upgrade.Step) {
	if step.Component != upgrade.Drivers {
		return
	}

	var (
		hows []string
		fix  Remedy
	)

	for _, d := range v.Drivers {
		how := v.howToUpgrade(d, step)
		if !slices.Contains(hows, how.Advice) {
			hows = append(hows, how.Advice)
			fix.commands = append(fix.commands, how.commands...)
		}
	}

	fix.Advice = strings.Join(hows, " ")
	fix = v.fitToSettings(fix)

	step.How, step.Commands = fix.Advice, fix.Commands(v.Invocation)
}

func (v *view) howToUpgrade(d *evidence.Driver, step *upgrade.Step) Remedy {
	var flags []string
	if step.IsBridge {
		flags = []string{"--set", "csi.version=" + step.After.CSI}
	}

	foreign := slices.IndexFunc(d.Workloads.Value, func(w *evidence.Workload) bool { return w.Foreign() })

	switch {
	case foreign >= 0 && v.isBundled(d.Workloads.Value[foreign]):
		return remedy("RKE2 upgrades Rancher's charts along with itself. Its release notes name the versions.")
	case foreign >= 0:
		return remedy("Use the tool that installed the drivers.")
	case d.Runs && !v.Cluster.HasOurRelease(d.Name):
		render := strings.Join(slices.Concat([]string{"render"}, flags), " ")

		return remedy("Bring the facts, or the versions in vsphere.yaml, up to date. Then run " + render +
			", and apply its output as you did before.")
	default:
		return remedy("Run:", install(flags...))
	}
}

// isBundled reports whether a workload is from the charts that come with RKE2.
func (v *view) isBundled(w *evidence.Workload) bool {
	return isRanchers(w) && v.Distribution().Name == "rke2"
}
