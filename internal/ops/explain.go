package ops

import (
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// explainUpgrade says which facts have changed since each driver's last run.
func (in *Installer) explainUpgrade(histories release.Histories, p *plan.Plan) {
	var said []plan.Difference
	for _, d := range p.Config.Enabled() {
		last, ok := histories[d].Last(release.Revision.Succeeded)
		if !ok || !last.Ours() {
			continue
		}
		if before, err := recordedChoice(last, d); err == nil {
			for _, change := range plan.Differences(before.Profile, p.Profile, d) {
				if !slices.Contains(said, change) {
					said = append(said, change)
					in.UI.Say("Upgrade: %s.", change)
				}
			}
		}
	}
}
