package ops

import (
	"context"
	"errors"
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/discover"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/plan"
)

// ConfirmClusterID is for "render", before it puts a cluster ID into a Secret. If the cluster has volumes but no
// longer shows their ID, only vCenter knows it, and so it asks there as install does.
func (in *Installer) ConfirmClusterID(ctx context.Context, found discover.Found, p *plan.Plan, getenv func(string) string) error {
	writesID := p.Config.Installs(driver.CSI) && p.Config.CSI.ExistingSecret == ""
	if !writesID || found.State == nil || found.Facts.CSI.ClusterID != "" || len(found.State.DriverVolumes()) == 0 {
		return nil
	}

	cfg, err := p.Config.ReadPasswords(getenv)
	if err != nil {
		return err
	}

	in.UI.Working("Asking vCenter for the cluster ID of the volumes")

	evidence, err := doctor.Gather(ctx, doctor.Sources{
		Client: found.Client, State: found.State, Dial: in.Systems.Dial, Preflight: true,
		Settings: map[driver.Name]*config.Config{driver.CSI: cfg},
	})
	if err != nil {
		return err
	}

	const wayThrough = "If you are sure of the ID, render without the cluster: pass --facts or --kube-version"

	report := doctor.Diagnose(evidence, nil).Only(func(f *doctor.Finding) bool { return f.ID == doctor.ClusterIDCheck })
	if blocking := report.Only((*doctor.Finding).Blocks); len(blocking.Checks) > 0 {
		in.UI.Findings(blocking)

		return errors.New("nothing was rendered, because of the failure above. " + wayThrough)
	}

	for _, check := range evidence.Unchecked() {
		if check.ID == doctor.ClusterIDCheck {
			return fmt.Errorf("the cluster has volumes, and vCenter has not confirmed that their cluster ID is %q: %s. %s",
				cfg.ClusterID, check.Why, wayThrough)
		}
	}

	return nil
}
