package ops

import (
	"cmp"
	"context"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// evidenceRequest asks for the evidence on what the job installs.
func (j *Job) evidenceRequest() collect.Request {
	request := collect.Request{Settings: map[driver.Name]*config.Config{}}

	for _, target := range j.request.Targets {
		request.Settings[target.Driver] = target.Settings
		request.Rendered = append(request.Rendered, target.Rendered)
	}

	return request
}

// Check runs the checks that apply before an install, then Compare.
func (j *Job) Check(ctx context.Context) ([]release.Change, error) {
	j.UI.Working("Checking vCenter and the nodes")

	if err := j.tryLogins(ctx); err != nil {
		return nil, err
	}

	if len(j.request.Targets) == 0 {
		return j.Compare(ctx)
	}

	request := j.evidenceRequest()
	request.Preflight = true

	e, err := j.Systems.Evidence(ctx, j.cluster, request)
	if err != nil {
		return nil, err
	}

	// Some checks count although they are skipped.
	all := doctor.Diagnose(e, nil)
	asked := all.Only(func(f *doctor.Finding) bool { return !j.skips(f.ID) })
	j.providerIDsHold = providerIDsHold(e, all)

	mustHold := doctor.DeletesNodes(e) && requiresProviderIDs(j.request, j.cluster)

	shown, err := refuseFailures(asked, all, mustHold)
	j.UI.Findings(shown)

	if err != nil {
		return nil, err
	}

	changes, err := j.Compare(ctx)
	if err != nil || !j.run.Alters() {
		return changes, err
	}

	stakes, err := j.stakes()
	if err != nil {
		return nil, err
	}

	return changes, cmp.Or(
		stakes.refuseBlind(all.Unchecked(), j.SkipChecks),
		refuseStranding(j.run.Steps, j.SkipChecks),
	)
}

// providerIDsHold reports whether it was seen that the planned CPI finds a VM for every providerID.
func providerIDsHold(e *evidence.Evidence, all doctor.Report) bool {
	return e.Driver(driver.CPI) != nil && all.Has(doctor.ProviderIDCheck, doctor.Pass)
}

// refuseFailures returns the findings to show, and an error if they stop the install. asked leaves out the checks that
// the user has skipped. With providerIDsMustHold, a failure of that check counts even so.
func refuseFailures(asked, all doctor.Report, providerIDsMustHold bool) (doctor.Report, error) {
	if blocking := asked.Only((*doctor.Finding).Blocks); len(blocking.Checks) > 0 {
		return blocking, problem.New("nothing was changed, because of the failure above")
	}

	if providerIDsMustHold && all.Has(doctor.ProviderIDCheck, doctor.Fail) {
		return all.Of(doctor.ProviderIDCheck),
			problem.New("nothing was changed: this failure can be skipped only with cpi.nodeDeletion: false")
	}

	return asked, nil
}

// refuseStranding stops a run that takes the node plugin off nodes with attached volumes. Compare has named them.
func refuseStranding(steps []*release.Step, skip []string) error {
	strands := slices.ContainsFunc(steps, func(s *release.Step) bool { return len(s.Stranded) > 0 })
	if !strands || slices.Contains(skip, doctor.PlacementCheck) {
		return nil
	}

	return problem.New("nothing was changed, because nodes with attached volumes would lose the node plugin").
		WithFix("drain them first, or pass --skip-checks %s", doctor.PlacementCheck)
}
