package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// findingsText writes a report for people.
type findingsText struct {
	palette palette
	// verbose adds the checks that have passed or do not apply, and names every check that is unknown.
	verbose bool
}

func (t findingsText) of(report doctor.Report) string {
	var text strings.Builder

	for _, group := range report.Groups() {
		if group[0].Status == doctor.Pass && !t.verbose {
			continue
		}

		// Names from vCenter and the cluster may hold anything, so only the label gets escape sequences.
		text.WriteString(t.label(group[0]) + " " + redact.Printable(t.groupText(group)))
	}

	return text.String()
}

func (t findingsText) label(f *doctor.Finding) string {
	if f.IsIdle() {
		return t.palette.paint(faint, "N/A")
	}

	colours := map[doctor.Status]colour{
		doctor.Fail:    red,
		doctor.Warn:    yellow,
		doctor.Unknown: faint,
		doctor.Pass:    green,
	}

	return t.palette.paint(colours[f.Status], strings.ToUpper(string(f.Status)))
}

// groupText describes findings that differ only in their subject, or unknown ones that have the same cause.
func (t findingsText) groupText(group []*doctor.Finding) string {
	const mostSymptoms = 6

	var (
		text                       strings.Builder
		labels, symptoms, clusters []string
	)

	for _, f := range group {
		labels = append(labels, f.Label())
		symptoms = append(symptoms, f.Symptoms...)

		if f.Cluster != "" && !slices.Contains(clusters, f.Cluster) {
			clusters = append(clusters, f.Cluster)
		}
	}

	if len(clusters) > 1 {
		labels = labelsInFleet(group)
	}

	first := group[0]

	switch first.Status {
	case doctor.Pass:
		fmt.Fprintf(&text, "[%s] %s\n", first.ID, first.Message)
	case doctor.Unknown:
		text.WriteString(first.Message + "\n" + t.uncheckedText(group))
	default:
		fmt.Fprintf(&text, "[%s] %s: %s\n", first.ID, first.Label(), first.Message)

		if len(labels) > 1 {
			fmt.Fprintf(&text, "    likewise: %s\n", problem.FirstFew(labels[1:]))
		}
	}

	if len(clusters) > 0 {
		fmt.Fprintf(&text, "    in: %s\n", strings.Join(clusters, ", "))
	}

	for _, symptom := range symptoms[:min(len(symptoms), mostSymptoms)] {
		fmt.Fprintf(&text, "    seen as: %s\n", symptom)
	}

	if first.Evidence != "" {
		fmt.Fprintf(&text, "    to confirm: %s\n", first.Evidence)
	}

	return text.String() + fixText(group)
}

// uncheckedText names the checks of some unknown findings. It sets apart those that could do a part of their job, such
// as "login" without a cluster, which logs in but cannot compare the live drivers' passwords.
func (t findingsText) uncheckedText(group []*doctor.Finding) string {
	var blind, partial []string

	for _, f := range group {
		if !f.IsPartial() && !slices.Contains(blind, f.ID) {
			blind = append(blind, f.ID)
		}
	}

	for _, f := range group {
		if !slices.Contains(blind, f.ID) && !slices.Contains(partial, f.ID) {
			partial = append(partial, f.ID)
		}
	}

	return t.checkList("not checked", blind) + t.checkList("checked in part", partial)
}

// checkList writes a few IDs on each line. Unless it is verbose, it only counts a long list.
func (t findingsText) checkList(heading string, ids []string) string {
	const idsPerLine, mostListed = 5, 15

	switch {
	case len(ids) == 0:
		return ""
	case len(ids) > mostListed && !t.verbose:
		return fmt.Sprintf("    %s: %d checks (doctor -v lists them)\n", heading, len(ids))
	}

	var lines []string
	for line := range slices.Chunk(ids, idsPerLine) {
		lines = append(lines, strings.Join(line, ", "))
	}

	return fmt.Sprintf("    %s: %s\n", heading, strings.Join(lines, ",\n      "))
}

// labelsInFleet names a subject that several clusters have only once, and any other with its cluster.
func labelsInFleet(group []*doctor.Finding) []string {
	labels := []string{group[0].Label()}

	for _, f := range group {
		if f.Label() != labels[0] {
			labels = append(labels, fmt.Sprintf("%s (%s)", f.Label(), f.Cluster))
		}
	}

	return labels
}

func fixText(group []*doctor.Finding) string {
	first := group[0]
	if first.Remedy == "" {
		return ""
	}

	heading := "fix"

	differs := slices.ContainsFunc(group, func(other *doctor.Finding) bool { return other.Remedy != first.Remedy })
	if differs && first.Status != doctor.Unknown {
		heading = "fix for the first (-o json has each)"
	}

	return fmt.Sprintf("    %s: %s\n", heading, strings.ReplaceAll(first.Remedy, "\n", "\n      "))
}

func summaryText(s doctor.Summary) string {
	return fmt.Sprintf("Checks: %d failed, %d warned, %d unknown, %d passed, %d not applicable.\n",
		s.Fail, s.Warn, s.Unknown, s.Pass, s.NotApplicable)
}
