package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
)

// directoryReport is one cluster in the output of "render --fleet -o json".
type directoryReport struct {
	Dir string `json:"dir"`
	// Changed is true if the directory was stale. With --check, Written and Removed name what would be.
	Changed bool     `json:"changed"`
	Written []string `json:"written,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Diff    string   `json:"diff,omitempty"`
	// OmittedSecrets are for the user to create. SecretsChanged is true if they must be applied again.
	OmittedSecrets []string `json:"omittedSecrets,omitempty"`
	SecretsChanged bool     `json:"secretsChanged,omitempty"`
	Steps          []string `json:"steps,omitempty"`
}

func directoryReportOf(m *fleet.Member, result *gitops.Result) (*directoryReport, error) {
	m.Warnings = slices.Concat(m.Warnings, result.Warnings)

	return &directoryReport{
		Dir:            m.ManifestsDir(),
		Changed:        result.Changed(),
		Written:        result.Written,
		Removed:        result.Removed,
		Diff:           result.Diff,
		OmittedSecrets: namesOf(result.Omitted),
		SecretsChanged: result.Stale,
		Steps:          result.Steps,
	}, nil
}

func (r *renderer) renderFleet(ctx context.Context) error {
	f, err := r.offlineFleet()
	if err != nil {
		return err
	}

	report, err := f.Render(ctx, r.planOptions, r.options)
	if err != nil {
		return err
	}

	warnOf(r.app, report)

	var changed []fleet.Outcome[gitops.Result]

	for _, o := range report.Clusters {
		if o.Value == nil || !o.Value.Changed() {
			continue
		}

		changed = append(changed, o)

		if err := r.reportDirectory(o.ManifestsDir(), *o.Value, r.memberInvocation(o.Member)); err != nil {
			return err
		}
	}

	if r.reportsOnFleet() {
		if err := r.printJSON(fleet.Convert(report, directoryReportOf)); err != nil {
			return err
		}
	}

	return r.summarizeFleet(report, changed)
}

// reportsOnFleet reports whether standard output is taken by a report on each cluster.
func (r *renderer) reportsOnFleet() bool { return r.flags.fleet != "" && r.flags.output == formatJSON }

// summarizeFleet counts the clusters, and returns the error for the exit code.
func (r *renderer) summarizeFleet(report fleet.Report[gitops.Result], changed []fleet.Outcome[gitops.Result]) error {
	state := "stale"
	if !r.options.Check {
		state = "written"

		r.explainWritten(changed, sharedIn(report))
		r.explainOmittedInFleet(changed)
	}

	failed := len(report.Failed())
	upToDate := len(report.Clusters) - len(changed) - failed
	r.ui.Say("Clusters: %d %s, %d up to date, %d failed.", len(changed), state, upToDate, failed)

	if err := failuresOf(report); err != nil {
		return fmt.Errorf("%w\nThey keep their old output", err)
	}

	return foundIf(r.options.Check && len(changed) > 0)
}

// explainWritten says each thing once, however many of the clusters it holds for.
func (r *renderer) explainWritten(written []fleet.Outcome[gitops.Result], notes *shared) {
	for _, o := range written {
		for _, assumption := range o.Assumptions {
			notes.add(o.Name, fmt.Sprintf(assumptionFormat, assumption))
		}

		if o.Value.Entry != "" {
			notes.add(o.Name, "External Secrets reads "+o.Value.Entry+".")
		}

		if o.Value.Notes != "" {
			notes.add(o.Name, "The NOTES.txt beside the files says where they go, and what the nodes need.")
		}
	}

	for _, line := range notes.lines() {
		r.ui.Say("%s", line)
	}
}

// explainOmittedInFleet shows how to create the Secrets, for the first cluster that lacks them.
func (r *renderer) explainOmittedInFleet(written []fleet.Outcome[gitops.Result]) {
	for _, o := range written {
		if len(o.Value.Omitted) > 0 {
			r.ui.Say("The Secrets are left out. Create those of each cluster%s, as for this one:\n  %s", r.where(),
				r.secretsCommand(r.memberInvocation(o.Member)))

			return
		}
	}
}

// memberInvocation always names the member's context. The current one must not get another cluster's Secrets.
func (r *renderer) memberInvocation(m *fleet.Member) invocation.Flags {
	in := r.member(m).invocation()
	in.Context = m.Context

	if yamlfile.Exists(m.FactsPath()) {
		in.Facts = m.FactsPath()
	}

	return in
}
