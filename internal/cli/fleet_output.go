package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// fleetTable has a row for each cluster. That of one without a value says why.
func fleetTable[T any](report fleet.Report[T], header []string, cellsOf func(*T) []string) string {
	return table(func(w io.Writer) {
		writeRow(w, slices.Concat([]string{"CLUSTER"}, header)...)

		for _, o := range report.Clusters {
			cells := make([]string, len(header))
			if o.Value != nil {
				cells = cellsOf(o.Value)
			}

			if o.Err != nil {
				firstLine, _, _ := strings.Cut(o.Err.Error(), "\n")
				cells[len(cells)-1] = "error: " + firstLine
			}

			writeRow(w, slices.Concat([]string{o.Name}, cells)...)
		}
	})
}

// warnOf prints the members' warnings.
func warnOf[T any](a *app, report fleet.Report[T]) {
	warnings := sharedIn(report)
	for _, o := range report.Clusters {
		warnings.add(o.Name, o.Warnings...)
	}

	for _, line := range warnings.lines() {
		a.ui.Warn("%s", line)
	}
}

// failuresOf returns the error for the members that have failed, or nil.
func failuresOf[T any](report fleet.Report[T]) error {
	return failures(report, func(error) bool { return true })
}

// failuresBesideTable is failuresOf, but repeats no error that a fleetTable has in full.
func failuresBesideTable[T any](a *app, report fleet.Report[T]) error {
	return failures(report, func(err error) bool {
		return a.flags.output != formatText || strings.Contains(err.Error(), "\n")
	})
}

func failures[T any](report fleet.Report[T], isToExplain func(error) bool) error {
	var names []string

	causes := sharedIn(report)

	for _, m := range report.Failed() {
		names = append(names, m.Name)

		if isToExplain(m.Err) {
			causes.add(m.Name, m.Err.Error())
		}
	}

	if len(names) == 0 {
		return nil
	}

	title := fmt.Sprintf("%d of %d clusters failed: %s", len(names), len(report.Clusters), problem.FirstFew(names))

	return errors.New(cmp.Or(strings.TrimSuffix(causes.under(title), "\n"), title))
}

// printFleet prints the members' warnings and a report. It returns the error for those that have failed.
func printFleet[T any](a *app, report fleet.Report[T], text string) error {
	warnOf(a, report)

	return cmp.Or(a.output(report, a.hints(text)), failuresBesideTable(a, report))
}
