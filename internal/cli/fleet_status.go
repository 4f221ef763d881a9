package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

func (a *app) fleetStatus(ctx context.Context) error {
	f, err := a.fleet()
	if err != nil {
		return err
	}

	report, err := f.Status(ctx)
	if err != nil {
		return err
	}

	across := doctor.Report{Checks: report.Checks}
	header := []string{"KUBERNETES", "VSPHERE", "MANAGED BY", "CPI", "CSI", "READY", "UPGRADE"}

	text := paragraphs(
		fleetTable(report, header, statusCells),
		statusDetailsText(report),
		findingsText{palette: a.palette()}.of(across),
	)

	return cmp.Or(printFleet(a, report, text), foundIf(across.Reaches(doctor.Fail)))
}

func statusCells(s *ops.Status) []string {
	var managers []string

	versions, ready := map[driver.Name]string{}, "yes"

	for _, r := range s.Releases {
		managers = append(managers, r.ManagedBy)
		versions[r.Driver] = versionCell(r)

		if !r.Ready {
			ready = "no"
		}
	}

	return []string{
		s.KubeVersion, cmp.Or(s.VSphereVersion, unseenCell), strings.Join(slices.Compact(managers), " and "),
		versions[driver.CPI], versions[driver.CSI], ready, upgradeCell(s),
	}
}

func upgradeCell(s *ops.Status) string {
	switch {
	case s.UpgradeDue == nil:
		return unseenCell
	case *s.UpgradeDue:
		return "due"
	default:
		return "none"
	}
}

func statusDetailsText(report fleet.Report[ops.Status]) string {
	notReady, due, doubts := sharedIn(report), sharedIn(report), sharedIn(report)

	for _, o := range report.Clusters {
		if o.Value == nil {
			continue
		}

		for _, r := range o.Value.Releases {
			if !r.Ready {
				notReady.add(o.Name, r.Waiting[0])
			}
		}

		if o.Value.UpgradeDue == nil {
			doubts.add(o.Name, o.Value.Upgrade...)
		} else {
			due.add(o.Name, o.Value.Upgrade...)
		}
	}

	return paragraphs(
		notReady.under("Not ready (for the cause, run doctor):"),
		due.under("An upgrade is due:"),
		doubts.under("Whether an upgrade is due is unknown:"),
	)
}
