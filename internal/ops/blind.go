package ops

import (
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

// stakes is what a run could break if a check that could not look would have failed.
type stakes struct {
	// reconnects is true if a driver gets another view of vCenter, or must log in anew before it works.
	reconnects bool
	// turnsOnDeletion is true if the CPI will delete nodes, and does not now.
	turnsOnDeletion bool
	// deletionWasOff is true if that is because a live CPI has it off, for which someone has had a reason.
	deletionWasOff bool
	// redirectsDeletion is true if a CPI that deletes nodes gets another config, and so may find other VMs.
	redirectsDeletion bool
	// providerIDRequired is true if a failure of provider-id cannot be skipped.
	providerIDRequired bool
}

// stakes is called after Compare.
func (j *Job) stakes() (stakes, error) {
	var s stakes

	for _, step := range j.run.Steps {
		adopts := len(step.Found) > 0
		s.reconnects = s.reconnects || adopts || step.ChangesConfig() || step.Restarts(driver.RoleController)

		cpi, err := step.WorkloadAfter(driver.RoleCPI)
		if err != nil {
			return stakes{}, err
		}

		if cpi != nil && cpi.DeletesNodes() {
			s.turnsOnDeletion, s.redirectsDeletion = !deletesNodes(j.cluster), step.ChangesConfig()
			s.deletionWasOff = s.turnsOnDeletion && j.cluster.Driver(driver.CPI) != nil
			s.providerIDRequired = requiresProviderIDs(j.request, j.cluster)
		}
	}

	return s, nil
}

// deletesNodes reports whether the live CPI does.
func deletesNodes(c *collect.Cluster) bool {
	live := c.Driver(driver.CPI).Workload(driver.RoleCPI)

	return live != nil && live.DeletesNodes()
}

// requiresProviderIDs reports whether, for a CPI that deletes nodes, provider-id must pass even if it is skipped.
// One that already deletes them must still be able to get a new password, or its old settings back.
func requiresProviderIDs(request release.Request, c *collect.Cluster) bool {
	isRepair := request.CredentialsOnly || request.RollbackTo != 0

	return !isRepair || !deletesNodes(c)
}

// needs reports whether a run must not go on without a check. docs/safety.md has this as a table.
func (s stakes) needs(check doctor.Unchecked, skip []string) bool {
	skipped := slices.Contains(skip, check.ID)
	// Skipping the login is how users say that they do without vCenter.
	withoutVCenter := check.Obstacle != evidence.ReadFailed && slices.Contains(skip, doctor.LoginCheck)

	if check.ID == doctor.ProviderIDCheck {
		switch {
		case check.Obstacle == evidence.VMUnavailable:
			return s.turnsOnDeletion
		case skipped && withoutVCenter:
			return s.deletionWasOff
		case s.turnsOnDeletion, s.providerIDRequired && check.Obstacle != evidence.NoAccess:
			return true
		case s.redirectsDeletion:
			return !skipped
		}
	}

	switch {
	case skipped, withoutVCenter:
		return false
	case check.Obstacle == evidence.NoAccess:
		return s.reconnects
	default:
		return true
	}
}

// refuseBlind returns an error if a run needs one of the checks that could not look.
func (s stakes) refuseBlind(unchecked []doctor.Unchecked, skip []string) error {
	canDoWithout := func(check doctor.Unchecked) bool { return !s.needs(check, skip) }

	needed := slices.DeleteFunc(slices.Clone(unchecked), canDoWithout)
	if len(needed) == 0 {
		return nil
	}

	// Without a session, the login stands for all the checks that need one.
	first := needed[0]

	login := slices.IndexFunc(needed, func(check doctor.Unchecked) bool { return check.ID == doctor.LoginCheck })
	if login >= 0 {
		first = needed[login]
	}

	fix := "try again"
	if first.Obstacle == evidence.NoAccess {
		fix = "reach vCenter from here"
	}

	waiver := waiverOf(needed)
	if slices.ContainsFunc(needed, func(check doctor.Unchecked) bool { return s.needs(check, waiver) }) {
		fix += ", or install with cpi.nodeDeletion: false, since the CPI deletes a node whose VM it does not find"
	} else {
		fix += ", or pass --skip-checks " + strings.Join(waiver, ",")
	}

	return problem.New("nothing was changed: the check %s could not run (%s), and this change is not safe without it",
		first.ID, first.Why).WithFix("%s", fix)
}

// waiverOf returns the checks to skip in order to do without some.
func waiverOf(checks []doctor.Unchecked) []string {
	var ids []string

	for _, check := range checks {
		if check.Obstacle == evidence.ReadFailed {
			ids = append(ids, check.ID)
		} else {
			ids = append(ids, doctor.LoginCheck, doctor.ProviderIDCheck)
		}
	}

	slices.Sort(ids)

	return slices.Compact(ids)
}
