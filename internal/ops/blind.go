package ops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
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

// stakesOf is called after Compare.
func (j *Job) stakesOf() (s stakes, err error) {
	for _, step := range j.run.Steps {
		s.reconnects = s.reconnects || step.ChangesConfig() || step.Restarts(driver.RoleController) || len(step.Found) > 0

		cpi, err := step.WorkloadAfter(driver.RoleCPI)
		if err != nil {
			return s, err
		}

		if cpi != nil && cpi.DeletesNodes() {
			s.turnsOnDeletion, s.redirectsDeletion = !deletesNodes(j.cluster.State), step.ChangesConfig()
			s.deletionWasOff = s.turnsOnDeletion && j.cluster.State.Drivers[driver.CPI] != nil
			s.providerIDRequired = j.requiresProviderIDs()
		}
	}

	return s, nil
}

// deletesNodes reports whether the live CPI does.
func deletesNodes(state *kube.State) bool {
	live := state.Drivers[driver.CPI].Workload(driver.RoleCPI)

	return live != nil && live.DeletesNodes()
}

// requiresProviderIDs reports whether, for a CPI that deletes nodes, provider-id must pass even if it is skipped.
// One that already deletes them must still be able to get a new password, or its old settings back.
func (j *Job) requiresProviderIDs() bool {
	isRepair := j.request.CredentialsOnly || j.request.RollbackTo != 0

	return !isRepair || !deletesNodes(j.cluster.State)
}

// needs reports whether a run must not go on without a check. docs/safety.md has this as a table.
func (s stakes) needs(check doctor.Unchecked, skip []string) bool {
	skipped := slices.Contains(skip, check.ID)
	// Skipping the login is how users say that they do without vCenter.
	withoutVCenter := check.Obstacle != doctor.ReadFailed && slices.Contains(skip, doctor.LoginCheck)

	if check.ID == doctor.ProviderIDCheck {
		switch {
		case check.Obstacle == doctor.VMUnavailable:
			return s.turnsOnDeletion
		case skipped && withoutVCenter:
			return s.deletionWasOff
		case s.turnsOnDeletion, s.providerIDRequired && check.Obstacle != doctor.NoAccess:
			return true
		case s.redirectsDeletion:
			return !skipped
		}
	}

	switch {
	case skipped, withoutVCenter:
		return false
	case check.Obstacle == doctor.NoAccess:
		return s.reconnects
	default:
		return true
	}
}

// refuseBlind returns an error if a run needs one of the checks that could not look.
func (s stakes) refuseBlind(unchecked []doctor.Unchecked, skip []string) error {
	needed := slices.DeleteFunc(slices.Clone(unchecked), func(check doctor.Unchecked) bool { return !s.needs(check, skip) })
	if len(needed) == 0 {
		return nil
	}

	// Without a session, the login stands for all the checks that need one.
	first := needed[max(slices.IndexFunc(needed, func(c doctor.Unchecked) bool { return c.ID == doctor.LoginCheck }), 0)]

	fix := "try again"
	if first.Obstacle == doctor.NoAccess {
		fix = "reach vCenter from here"
	}

	waiver := waiverOf(needed)
	if slices.ContainsFunc(needed, func(check doctor.Unchecked) bool { return s.needs(check, waiver) }) {
		fix += ", or install with cpi.nodeDeletion: false, since the CPI deletes a node whose VM it does not find"
	} else {
		fix += ", or pass --skip-checks " + strings.Join(waiver, ",")
	}

	return fmt.Errorf("nothing was changed: the check %s could not run (%s), and this change is not safe without it; %s",
		first.ID, first.Why, fix)
}

// waiverOf returns the checks to skip in order to do without some.
func waiverOf(checks []doctor.Unchecked) (ids []string) {
	for _, check := range checks {
		if check.Obstacle == doctor.ReadFailed {
			ids = append(ids, check.ID)
		} else {
			ids = append(ids, doctor.LoginCheck, doctor.ProviderIDCheck)
		}
	}

	slices.Sort(ids)

	return slices.Compact(ids)
}
