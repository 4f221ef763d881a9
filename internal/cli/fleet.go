package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
)

func (r *renderer) renderFleet(ctx context.Context) error {
	base, err := r.readAll(r.flags.files)
	if err != nil {
		return err
	}
	members, err := fleet.Fleet{
		Dir: r.fleet, Base: base, Settings: r.settings(), Plan: r.planOptions, Options: r.options,
		Progress: func(started, total int) { r.ui.Working("Rendering cluster %d of %d", started, total) },
	}.Sync(ctx)
	if err != nil {
		return err
	}
	var failures []string
	changed, omitted := 0, ""
	for _, m := range members {
		if m.Err != nil {
			failures = append(failures, m.Name+": "+strings.ReplaceAll(m.Err.Error(), "\n", "\n    "))
			continue
		}
		for _, warning := range m.Warnings {
			r.ui.Warn("%s: %s", m.Name, warning)
		}
		if !m.Result.Changed() {
			continue
		}
		changed++
		dir := filepath.Join(r.fleet, m.Name)
		if err := r.report(filepath.Join(dir, "manifests"), m.Result, r.memberInvocation(dir)); err != nil {
			return err
		}
		if len(m.Result.Omitted) > 0 && omitted == "" {
			omitted = dir
		}
	}
	if omitted != "" && !r.options.Check {
		r.ui.Say("The Secrets are left out. Create them in each cluster, as for this one:\n  %s", r.memberInvocation(omitted).ApplySecrets(r.flags.sets...))
	}
	r.ui.Say("Clusters: %d %s, %d up to date, %d failed.", changed, map[bool]string{true: "stale", false: "written"}[r.options.Check],
		len(members)-changed-len(failures), len(failures))
	switch {
	case len(failures) > 0:
		return fmt.Errorf("these clusters failed, and keep their old output:\n  %s", strings.Join(failures, "\n  "))
	case r.options.Check && changed > 0:
		return errFound
	}
	return nil
}

// memberInvocation has a placeholder for the context. No member's is known, and the current one must not get another
// cluster's Secrets.
func (r *renderer) memberInvocation(dir string) invocation.Flags {
	in := r.invocation()
	in.Files = append(slices.Clone(in.Files), filepath.Join(dir, "vsphere.yaml"))
	in.Kubeconfig, in.Context = "", "ITS-CONTEXT"

	if facts := filepath.Join(dir, "facts.yaml"); yamlfile.Exists(facts) {
		in.Facts = facts
	}

	return in
}
