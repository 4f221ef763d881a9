package fleet

import (
	"cmp"
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
)

// Status describes every cluster's drivers. It logs in to no vCenter.
func (f Fleet) Status(ctx context.Context) (Report[ops.Status], error) {
	members, others, err := f.openChosen(needs{})
	if err != nil {
		return Report[ops.Status]{}, err
	}

	v := f.visitor(ctx, members)
	defer v.Close()

	report := visit(ctx, v, func(ctx context.Context, m *Member, in *ops.Installer) (*ops.Status, error) {
		return in.Status(ctx, cmp.Or(m.config, &config.Config{}))
	})

	claims := claimsOf(report.Clusters, others, func(s *ops.Status) *evidence.Claim { return &s.Claim })
	report.Checks = doctor.DiagnoseFleet(v.Fleet(claims), []string{doctor.FleetDisksCheck})

	return report, context.Cause(ctx)
}

// Diagnosis is what "doctor" finds in one cluster.
type Diagnosis struct {
	doctor.Report

	// Versions are for the cluster's row.
	Versions upgrade.State `json:"-"`

	claim evidence.Claim
}

// Doctor runs the checks in every cluster, and those across them. With a target, it plans that upgrade instead.
func (f Fleet) Doctor(ctx context.Context, target upgrade.Target, skip []string) (Report[Diagnosis], error) {
	members, others, err := f.openChosen(needs{passwords: true})
	if err != nil {
		return Report[Diagnosis]{}, err
	}

	v := f.visitor(ctx, members)
	defer v.Close()

	v.countLiveLogins()

	target.MayBeBehind = true

	report := visit(ctx, v, func(ctx context.Context, m *Member, in *ops.Installer) (*Diagnosis, error) {
		examination, err := in.Examine(ctx, m.config, f.Getenv)
		if err != nil {
			return nil, err
		}

		return diagnose(examination.Evidence, target, skip)
	})

	if !target.IsSet() {
		claims := claimsOf(report.Clusters, others, func(d *Diagnosis) *evidence.Claim { return &d.claim })
		report.Checks = f.checkAcross(ctx, v, v.Fleet(claims), skip)
	}

	return report, context.Cause(ctx)
}

func diagnose(e *evidence.Evidence, target upgrade.Target, skip []string) (*Diagnosis, error) {
	if gap := e.Cluster.API.Gap(); gap != nil {
		return nil, gap.Err()
	}

	report, err := doctor.Judge(e, target, skip)
	if err != nil {
		return nil, err
	}

	versions := upgrade.State{
		Kubernetes: e.Cluster.Version(),
		VSphere:    e.VSphereVersion().Value,
		CPI:        e.Cluster.Driver(driver.CPI).Version(),
		CSI:        e.Cluster.Driver(driver.CSI).Version(),
	}

	return &Diagnosis{Report: report, Versions: versions, claim: e.Cluster.Claim()}, nil
}

// checkAcross judges no disks for a part of a fleet, since the rest would seem to have lost theirs.
func (f Fleet) checkAcross(ctx context.Context, v *visitor, seen *evidence.Fleet, skip []string) []*doctor.Finding {
	if len(f.Only) > 0 {
		skip = append(slices.Clone(skip), doctor.FleetDisksCheck)
	}

	if !slices.Contains(skip, doctor.FleetDisksCheck) {
		v.AddRegisteredDisks(ctx, seen)
	}

	return doctor.DiagnoseFleet(seen, skip)
}
