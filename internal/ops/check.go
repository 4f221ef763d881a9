package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

func (j *Job) sources(state *kube.State, preflight bool) doctor.Sources {
	from := doctor.Sources{Client: j.cluster.Client, State: state, Settings: map[driver.Name]*config.Config{}, Preflight: preflight, Dial: j.Systems.Dial}
	for _, target := range j.request.Targets {
		from.Settings[target.Driver], from.Planned = target.Settings, append(from.Planned, target.Rendered)
	}
	return from
}

// Check runs the checks that apply before an install, then Compare.
func (j *Job) Check(ctx context.Context) ([]release.Change, error) {
	j.UI.Working("Checking vCenter and the nodes")
	live, err := j.cluster.Facts("")
	if err != nil {
		return nil, err
	}

	from := j.sources(j.cluster.State, true)
	from.LiveClusterID = live.CSI.ClusterID

	evidence, err := doctor.Gather(ctx, from)
	if err != nil {
		return nil, err
	}

	report := doctor.Diagnose(evidence, j.SkipChecks)
	if blocking := report.Only((*doctor.Finding).Blocks); len(blocking.Checks) > 0 {
		j.UI.Findings(blocking)
		return nil, errors.New("nothing was changed, because of the failure above")
	}

	providerIDs := doctor.Diagnose(evidence, nil).Only(func(f *doctor.Finding) bool { return f.ID == doctor.ProviderIDCheck })
	j.providerIDsHold = providerIDs.Has("", doctor.Pass)

	if providerIDs.Has("", doctor.Fail) && evidence.DeletesNodes() && j.requiresProviderIDs() {
		j.UI.Findings(providerIDs)
		return nil, errors.New("nothing was changed: this failure can be skipped only with cpi.nodeDeletion: false")
	}

	j.UI.Findings(report)

	changes, err := j.Compare(ctx)
	if err != nil || !j.run.Alters() {
		return changes, err
	}

	stakes, err := j.stakesOf()
	if err != nil {
		return nil, err
	}

	return changes, cmp.Or(stakes.refuseBlind(evidence.Unchecked(), j.SkipChecks), j.refuseStranding())
}

// refuseStranding stops a run that takes the node plugin off nodes with attached volumes. Compare has named them.
func (j *Job) refuseStranding() error {
	strands := slices.ContainsFunc(j.run.Steps, func(s *release.Step) bool { return len(s.Stranded) > 0 })
	if !strands || slices.Contains(j.SkipChecks, doctor.PlacementCheck) {
		return nil
	}

	return fmt.Errorf("nothing was changed, because nodes with attached volumes would lose the node plugin; "+
		"drain them first, or pass --skip-checks %s", doctor.PlacementCheck)
}
