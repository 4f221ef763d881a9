package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// managerError is behind each refusal to work against something that keeps applying an install.
type managerError struct {
	manager string
	// letsGo is false if there is no way to hand the install over.
	letsGo bool
}

func (e *managerError) Error() string { return e.manager + " manages it" }

// unlessPreviewed keeps a refusal that a hand-over would end as a note, if the run only shows an adoption.
func (r *Run) unlessPreviewed(refusal error) error {
	managed, isManaged := errors.AsType[*managerError](refusal)
	if !isManaged || !managed.letsGo || !r.previewsAdoption {
		return refusal
	}

	r.HandOvers = appendMissing(r.HandOvers, refusal.Error())

	return nil
}

// checkNotManaged stops an adoption where something in the cluster would put the old install back.
func (r *Run) checkNotManaged(ctx context.Context, install foreignInstall) error {
	for _, h := range install.releases {
		if err := refuseFleetRelease(h); err != nil {
			return err
		}
	}

	for _, w := range install.workloads {
		if err := refuseGitOpsWorkload(w); err != nil {
			return err
		}

		if err := refuseOperatorWorkload(w); err != nil {
			return err
		}

		if err := r.refuseBootstrapWorkload(w); err != nil {
			return err
		}

		if err := r.checkAddon(ctx, w); err != nil {
			return err
		}

		if err := r.checkClusterAPI(ctx, w); err != nil {
			return err
		}
	}

	return nil
}

// refuseOperatorWorkload stops at a workload that belongs to another object, and would be deleted with it.
func refuseOperatorWorkload(w *driver.Workload) error {
	controller := driver.OwnerOf(w).Controller
	if controller == nil {
		return nil
	}

	return managedBy(fmt.Sprintf("the %s %s", controller.Kind, controller.Name), w.String(),
		instruction("Stop the operator that acts on it, so that it cleans nothing up."),
		instruction("Delete that object but not what it owns, with kubectl's --cascade=orphan."),
	)
}

// managedBy returns the refusal that lists the instructions by which a manager lets go of what it manages.
func managedBy(manager, managed string, instructions ...string) *problem.Problem {
	save := instruction("Save the settings, unless they are from your own vsphere.yaml:",
		"vsphere-install import --from-cluster > vsphere.yaml")

	all := slices.Concat(
		[]string{save},
		instructions,
		[]string{instruction("Run:", adoptCommand)},
	)

	var list strings.Builder
	for i, text := range all {
		fmt.Fprintf(&list, "\n  %d. %s", i+1, strings.ReplaceAll(text, "\n", "\n     "))
	}

	return problem.New("%s manages %s, and would undo vsphere-install's changes", manager, managed).
		WithFix("to hand over, with no downtime:%s", list.String()).
		Wrapping(&managerError{manager: manager, letsGo: true})
}

// instruction returns one item for managedBy, with each of its commands on a line of its own.
func instruction(text string, commands ...string) string {
	return strings.Join(append([]string{text}, commands...), "\n  ")
}

func removeMarkInstruction(command string) string {
	return instruction("Take its mark off each of the driver's workloads:", command)
}
