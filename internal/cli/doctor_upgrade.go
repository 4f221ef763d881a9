package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/redact"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// upgradeText is a planned upgrade. checks is the text of its findings.
func upgradeText(report doctor.Report, checks string) string {
	plan := report.Upgrade

	versions := table(func(w io.Writer) {
		writeRow(w, "COMPONENT", "NOW", "TARGET")

		from, to := versionCells(plan.From), versionCells(plan.To)
		for i, component := range []string{"Kubernetes", "vSphere", "CPI", "CSI driver"} {
			writeRow(w, component, from[i], to[i])
		}
	})

	if len(plan.Steps) == 0 {
		return paragraphs(versions, "The site is at the target already.\n")
	}

	steps := "Steps:\n  " + strings.ReplaceAll(stepsText(plan.Steps, explanationOf), "\n", "\n  ") + "\n"

	return paragraphs(versions, featuresText(plan), redact.Printable(steps), checks+upgradeVerdict(report)+"\n")
}

// versionCells has those of Kubernetes, vSphere, the CPI and the CSI driver.
func versionCells(s upgrade.State) []string {
	vsphere := unseenCell
	if s.VSphere != (profiles.VSphereVersion{}) {
		vsphere = s.VSphere.String()
	}

	return []string{s.Kubernetes, vsphere, s.CPI, s.CSI}
}

func featuresText(plan *upgrade.Plan) string {
	return fmt.Sprintf("Features gained: %s.\nFeatures lost: %s.\n",
		cmp.Or(strings.Join(plan.Gained, ", "), "none"), cmp.Or(strings.Join(plan.Lost, ", "), "none"))
}

// stepsText numbers the steps, and puts some more lines under each.
func stepsText(steps []upgrade.Step, linesOf func(upgrade.Step) []string) string {
	var lines []string

	for i, step := range steps {
		lines = append(lines, fmt.Sprintf("%2d. %s", i+1, step.Action))

		for _, line := range linesOf(step) {
			if line != "" {
				lines = append(lines, "    "+line)
			}
		}
	}

	return strings.Join(lines, "\n")
}

func reasonOf(step upgrade.Step) []string { return []string{step.Why} }

func explanationOf(step upgrade.Step) []string {
	lines := []string{step.Why, step.How}
	for _, command := range step.Commands {
		lines = append(lines, "  "+command)
	}

	return lines
}

func upgradeVerdict(report doctor.Report) string {
	switch {
	case report.Upgrade.Blocked:
		return "The upgrade is blocked."
	case report.Summary.Unknown > 0:
		return "Nothing was seen to block the upgrade, but not everything could be checked."
	default:
		return "Nothing that was checked blocks the upgrade."
	}
}
