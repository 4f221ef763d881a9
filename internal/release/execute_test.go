package release

import (
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestNodePluginsWaitForANewController(t *testing.T) {
	both := workloads(csiController(), nodePlugin())

	for name, c := range map[string]struct {
		live             []*driver.Workload
		history          string
		controller, node Action
		wantHeld         int
	}{
		"both change":                   {both, "+", Replace, Update, 1},
		"an interrupted run is resumed": {both, "+.", None, Update, 1},
		"the controller keeps its pods": {both, "+", Update, Update, 0},
		"only the controller changes":   {both, "+", Replace, None, 0},
		"a first install":               {nil, "", Create, Create, 0},
	} {
		s := csiStep(changeOf(c.controller, controllerObject()), changeOf(c.node, object("DaemonSet", "node")))
		s.Workloads, s.history = both, historyOf(c.history)

		first, afterController := splitAtController(s, c.live)

		requireEqual(t, name, len(afterController), c.wantHeld)
		requireEqual(t, name, len(first), 2-c.wantHeld)
		requireEqual(t, name, first[0].ref, refOf(controllerObject()))
	}
}

func TestOutcomeOf(t *testing.T) {
	for name, c := range map[string]struct {
		failed stepProgress
		want   Outcome
	}{
		"a first install":   {stepProgress{hasRevision: true}, LeftInPlace},
		"an upgrade":        {stepProgress{hasRevision: true, hasPrevious: true}, NeedsRollback},
		"a repair of drift": {stepProgress{hasPrevious: true}, LeftInPlace},
		"a rollback":        {stepProgress{hasRevision: true, hasPrevious: true, isRollback: true}, LeftInPlace},
		"an adoption":       {stepProgress{hasRevision: true, hasPrevious: true, adoptionUndone: true}, Restored},
	} {
		requireEqual(t, name, outcomeOf(c.failed), c.want)
	}
}

func TestRevisionFateOf(t *testing.T) {
	notReached := stepProgress{hasRevision: true, revisionIsNew: true}
	failed := stepProgress{hasRevision: true, revisionIsNew: true, started: true}
	installed := stepProgress{hasRevision: true, started: true, verified: true}
	upgraded := stepProgress{hasRevision: true, started: true, verified: true, hasPrevious: true}
	adopted := stepProgress{hasRevision: true, started: true, verified: true, adoptionUndone: true}

	for name, c := range map[string]struct {
		step    stepProgress
		outcome Outcome
		want    revisionFate
	}{
		"it had nothing to record":              {stepProgress{started: true}, NeedsRollback, noRevision},
		"it was not reached":                    {notReached, NeedsRollback, removeRevision},
		"an earlier attempt may have done so":   {stepProgress{hasRevision: true}, NeedsRollback, markFailed},
		"it has failed":                         {failed, LeftInPlace, markFailed},
		"it works, and stays":                   {upgraded, LeftInPlace, markDeployed},
		"it works, but is rolled back":          {upgraded, NeedsRollback, markFailed},
		"it works, and has no way back":         {installed, NeedsRollback, markDeployed},
		"it works, but the old install is back": {adopted, Restored, forgetAttempts},
	} {
		requireEqual(t, name, revisionFateOf(c.step, c.outcome), c.want)
	}
}

func TestPermissionsForRun(t *testing.T) {
	storageClass := object("StorageClass", "fast")

	for name, c := range map[string]struct {
		action Action
		found  []string
		want   string
	}{
		"an update":     {Update, nil, ""},
		"a creation":    {Create, nil, "create"},
		"a replacement": {Replace, nil, "create delete"},
		"an adoption":   {Update, []string{"an old install"}, "create delete"},
	} {
		s := csiStep(changeOf(c.action, storageClass))
		s.Found = c.found

		var verbs []string

		for _, p := range permissionsForRun([]*Step{s}) {
			if p.on.Kind == "StorageClass" {
				verbs = append(verbs, p.verb)
			}
		}

		requireEqual(t, name, strings.Join(verbs, " "), c.want)
	}
}
