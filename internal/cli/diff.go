package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/release"
)

func (a *app) diffCommand() *cobra.Command {
	options := ops.Options{Preview: true}

	c := &cobra.Command{
		Use:   "diff",
		Short: "Show what install would change, drift included",
		Long: `Compares the objects in the cluster with what "install" would make of them,
given the same flags. It writes nothing, and hides the values of Secrets.

It exits with 2 if anything would change.`,
		Example: `  vsphere-install diff
  vsphere-install diff --set csi.controller.logLevel=5 --summary
  vsphere-install diff -f base.yaml --fleet clusters`,
		Args: noArguments,
		RunE: func(c *cobra.Command, _ []string) error { return a.diff(c.Context(), options) },
	}

	addInstallFlags(c, &options)
	c.Flags().BoolVar(&a.flags.summary, "summary", false, "show one line for each object that would change")

	return withFlags(c, a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addFleet, a.flags.addOutput)
}

func (a *app) diff(ctx context.Context, options ops.Options) error {
	if a.flags.isFleet() {
		return a.diffFleet(ctx, options)
	}

	job, err := a.planInstall(ctx, options)
	if err != nil {
		return err
	}

	changes, err := job.Compare(ctx)
	if err != nil {
		return err
	}

	if err := a.printChanges(changes, job.HandOvers()); err != nil {
		return err
	}

	if len(changes) == 0 {
		a.ui.Say("No differences.")

		return nil
	}

	a.ui.Say("%s.", countChanges(changes))

	return errFound
}

// changeList is the output of "diff" and of a dry run.
type changeList struct {
	Changes []changeEntry `json:"changes"`
	// HandOvers must be done before install can adopt the drivers.
	HandOvers []string `json:"handOvers,omitempty"`
}

type changeEntry struct {
	Action release.Action `json:"action"`
	Object string         `json:"object"`
	Diff   string         `json:"diff,omitempty"`
}

func (e changeEntry) String() string { return string(e.Action) + " " + e.Object }

func (a *app) listChanges(changes []release.Change, handOvers []string) (*changeList, error) {
	list := &changeList{Changes: []changeEntry{}, HandOvers: handOvers}

	for _, change := range changes {
		entry := changeEntry{Action: change.Action, Object: change.Object()}

		if !a.flags.summary {
			var err error

			entry.Diff, err = change.Diff()
			if err != nil {
				return nil, err
			}
		}

		list.Changes = append(list.Changes, entry)
	}

	return list, nil
}

// printChanges prints the hand-overs last, so that the diff does not scroll them away.
func (a *app) printChanges(changes []release.Change, handOvers []string) error {
	list, err := a.listChanges(changes, handOvers)
	if err != nil {
		return err
	}

	var text strings.Builder
	for _, entry := range list.Changes {
		fmt.Fprintf(&text, "%s\n%s", entry, a.palette().diff(entry.Diff))
	}

	err = a.output(list, text.String())

	for _, handOver := range handOvers {
		a.ui.Say("Note: install --adopt refuses while %s", handOver)
	}

	return err
}

func countChanges(changes []release.Change) string {
	if len(changes) == 1 {
		return "1 object would change"
	}

	return fmt.Sprintf("%d objects would change", len(changes))
}
