package ops

import (
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// ConfirmClusterID is for "render", before it puts a cluster ID into a Secret. If the cluster has volumes but no longer
// shows their ID, only vCenter knows it, and so this asks there as install does.
func (in *Installer) ConfirmClusterID(
	ctx context.Context, found collect.Found, p *plan.Plan, getenv func(string) string,
) error {
	if found.Cluster == nil || !onlyVCenterKnowsID(p.Config, &found.Cluster.Cluster) {
		return nil
	}

	cfg, err := p.Config.ReadPasswords(getenv)
	if err != nil {
		return err
	}

	in.UI.Working("Asking vCenter for the cluster ID of the volumes")

	request := collect.Request{Preflight: true, Settings: map[driver.Name]*config.Config{driver.CSI: cfg}}

	e, err := in.Systems.Evidence(ctx, found.Cluster, request)
	if err != nil {
		return err
	}

	report := doctor.Diagnose(e, nil).Of(doctor.ClusterIDCheck)
	in.UI.Findings(report.Only((*doctor.Finding).Blocks))

	return refuseUnconfirmedID(report, cfg.ClusterID)
}

// onlyVCenterKnowsID reports whether settings would write a cluster ID over volumes whose ID the cluster does not show.
func onlyVCenterKnowsID(cfg *config.Config, cluster *evidence.Cluster) bool {
	writesID := cfg.Installs(driver.CSI) && cfg.CSI.ExistingSecret == ""

	return writesID && cluster.Facts("").CSI.ClusterID == "" && len(cluster.DriverPVs()) > 0
}

// refuseUnconfirmedID takes the report of the check on the cluster ID.
func refuseUnconfirmedID(report doctor.Report, id string) error {
	const wayThrough = "if you are sure of the ID, render without the cluster: pass --facts or --kube-version"

	if slices.ContainsFunc(report.Checks, (*doctor.Finding).Blocks) {
		return problem.New("nothing was rendered, because of the failure above").WithFix(wayThrough)
	}

	if unchecked := report.Unchecked(); len(unchecked) > 0 {
		return problem.New("the cluster has volumes, and vCenter has not confirmed that their cluster ID is %q: %s",
			id, unchecked[0].Why).WithFix(wayThrough)
	}

	return nil
}
