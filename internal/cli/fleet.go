package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func (r *renderer) renderFleet(ctx context.Context) error {
	base, err := r.readAll(r.flags.files)
	if err != nil {
		return err
	}

	clusters := fleet.Fleet{
		Dir:      r.fleet,
		Base:     base,
		Settings: r.settings(),
		Plan:     r.planOptions,
		Options:  r.options,
		Progress: func(started, total int) { r.ui.Working("Rendering cluster %d of %d", started, total) },
	}

	members, err := clusters.Sync(ctx)
	if err != nil {
		return err
	}

	for _, m := range members {
		if err := r.reportMember(m); err != nil {
			return err
		}
	}

	return r.summarizeFleet(members)
}

// reportMember says what has happened to one cluster's directory. A failure is left for the summary.
func (r *renderer) reportMember(m *fleet.Member) error {
	if m.Err != nil {
		return nil //nolint:nilerr // the summary has it
	}

	for _, warning := range m.Warnings {
		r.ui.Warn("%s: %s", m.Name, warning)
	}

	if !m.Result.Changed() {
		return nil
	}

	return r.reportDirectory(filepath.Join(r.fleet, m.Name, "manifests"), m.Result, r.memberInvocation(m))
}

// summarizeFleet counts the clusters, and returns the error for the exit code.
func (r *renderer) summarizeFleet(members []*fleet.Member) error {
	var (
		changed  []*fleet.Member
		failures []string
	)

	for _, m := range members {
		switch {
		case m.Err != nil:
			failures = append(failures, m.Name+": "+strings.ReplaceAll(m.Err.Error(), "\n", "\n    "))
		case m.Result.Changed():
			changed = append(changed, m)
		}
	}

	state := "stale"
	if !r.options.Check {
		state = "written"

		r.explainOmittedInFleet(changed)
	}

	upToDate := len(members) - len(changed) - len(failures)
	r.ui.Say("Clusters: %d %s, %d up to date, %d failed.", len(changed), state, upToDate, len(failures))

	switch {
	case len(failures) > 0:
		return problem.New("these clusters failed, and keep their old output:\n  %s", strings.Join(failures, "\n  "))
	case r.options.Check && len(changed) > 0:
		return errFound
	default:
		return nil
	}
}

// explainOmittedInFleet shows how to create the Secrets, for the first cluster that lacks them.
func (r *renderer) explainOmittedInFleet(written []*fleet.Member) {
	for _, m := range written {
		if len(m.Result.Omitted) > 0 {
			r.ui.Say("The Secrets are left out. Create them in each cluster, as for this one:\n  %s",
				r.memberInvocation(m).ApplySecrets(r.flags.sets...))

			return
		}
	}
}

// memberInvocation has a placeholder for the context. No member's is known, and the current one must not get another
// cluster's Secrets.
func (r *renderer) memberInvocation(m *fleet.Member) invocation.Flags {
	dir := filepath.Join(r.fleet, m.Name)

	in := r.invocation()
	in.Files = append(slices.Clone(in.Files), filepath.Join(dir, "vsphere.yaml"))
	in.Kubeconfig, in.Context = "", "ITS-CONTEXT"

	if facts := filepath.Join(dir, "facts.yaml"); yamlfile.Exists(facts) {
		in.Facts = facts
	}

	return in
}
