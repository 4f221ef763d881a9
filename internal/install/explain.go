package install

import (
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// explainUpgrade says which facts have changed since each driver's last run.
func (in *Installer) explainUpgrade(histories release.Histories, p *plan.Plan) {
	var said []string
	for _, d := range p.Config.Enabled() {
		last, ok := histories[d].Last(release.Revision.Succeeded)
		if !ok || !last.Ours() {
			continue
		}
		if before, err := recordedPlan(last, d); err == nil {
			for _, change := range differences(before.Profile, p.Profile, d) {
				if !slices.Contains(said, change) {
					said = append(said, change)
					in.UI.Say("Upgrade: %s.", change)
				}
			}
		}
	}
}

// differences describes how a driver's profile has changed, and why.
func differences(before, now profiles.Profile, d config.Driver) (all []string) {
	why := func(topic string) string {
		return now.Reasons[slices.IndexFunc(now.Reasons, func(r profiles.Reason) bool { return r.Topic == topic })].Why
	}
	was, is := before.CPI.Version, now.CPI.Version
	if d == config.DriverCSI {
		was, is = before.CSI.Version, now.CSI.Version
	}
	if was != is {
		all = append(all, fmt.Sprintf("%s %s becomes %s (%s)", d.Title(), was, is, why(d.Title())))
	}
	if d == config.DriverCPI {
		return all
	}
	verb := map[bool]string{true: "added", false: "removed"}
	moved := fmt.Sprintf("vSphere was %s and is now %s", before.VSphere, now.VSphere)
	if before.Features.Resize != now.Features.Resize {
		all = append(all, fmt.Sprintf("the resizer and the classes' expansion are %s (%s)", verb[now.Features.Resize], moved))
	}
	if before.Features.Snapshots != now.Features.Snapshots {
		all = append(all, fmt.Sprintf("the snapshotter is %s (%s)", verb[now.Features.Snapshots], why("snapshotter")))
	}
	return all
}
