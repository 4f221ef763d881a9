package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/cluster"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

func (j *Job) sources(state *cluster.State, preflight bool) doctor.Sources {
	from := doctor.Sources{Client: j.cluster.Client, State: state, Settings: map[config.Driver]*config.Config{}, Preflight: preflight, Dial: j.Systems.Dial}
	for _, target := range j.request.Targets {
		from.Settings[target.Driver], from.Planned = target.Settings, append(from.Planned, target.Release)
	}
	return from
}

// Check runs the checks that apply before an install, then Compare.
func (j *Job) Check(ctx context.Context) ([]release.Change, error) {
	j.UI.Working("Checking vCenter and the nodes")
	evidence, err := doctor.Gather(ctx, j.sources(j.cluster.State, true))
	if err != nil {
		return nil, err
	}
	report := doctor.Diagnose(evidence, j.SkipChecks)
	if blocking := report.Only((*doctor.Finding).Blocks); len(blocking.Checks) > 0 {
		j.UI.Findings(blocking)
		return nil, errors.New("nothing was changed, because of the failure above")
	}
	// Skipping cannot make it safe to install a CPI that would delete nodes. One that already does must still get a new password.
	live := j.cluster.State.Drivers[config.DriverCPI].Workload(cluster.RoleCPI)
	alreadyDoes := (j.request.CredentialsOnly || j.request.RollbackTo != 0) && live != nil && live.DeletesNodes()
	if slices.Contains(j.SkipChecks, doctor.ProviderIDCheck) && evidence.DeletesNodes() && !alreadyDoes {
		failed := doctor.Diagnose(evidence, nil).Only(func(f *doctor.Finding) bool { return f.ID == doctor.ProviderIDCheck && f.Status == doctor.Fail })
		if len(failed.Checks) > 0 {
			j.UI.Findings(failed)
			return nil, errors.New("nothing was changed: this failure can be skipped only with cpi.nodeDeletion: false")
		}
	}
	j.UI.Findings(report)

	changes, err := j.Compare(ctx)
	if err != nil {
		return nil, err
	}
	for _, step := range j.run.Steps {
		firstCPI := step.Driver == config.DriverCPI && j.cluster.State.Drivers[config.DriverCPI] == nil
		for _, id := range []string{doctor.LoginCheck, doctor.ProviderIDCheck} {
			blind := firstCPI || id == doctor.LoginCheck && (step.Restarts(cluster.RoleController) || step.ChangesSecret())
			if blind && report.Has(id, doctor.Unknown) {
				return nil, fmt.Errorf("nothing was changed: the check %s could not run, and changing the %s is not safe without it; reach vCenter from here, or pass --skip-checks %s,%s",
					id, step.Driver.Title(), doctor.LoginCheck, doctor.ProviderIDCheck)
			}
		}
	}
	return changes, nil
}
