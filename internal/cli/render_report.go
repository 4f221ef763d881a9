package cli

import (
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/profiles"
	"github.com/vsphere-install/vsphere-install/render"
)

func (r *renderer) explainProfile(p profiles.Profile) {
	r.ui.Say("Profile: %s (for the reasons, run: vsphere-install detect)", profileTitle(p))
	r.ui.warnings(p)
	r.explainNamespaces(p)
}

// explainOmitted shows how to create the Secrets that the output lacks.
func (r *renderer) explainOmitted(secrets render.Objects) {
	if len(secrets) == 0 {
		return
	}

	r.ui.Say("Left out: %s. Create them with:\n  %s",
		strings.Join(namesOf(secrets), " and "), r.invocation().ApplySecrets(r.flags.sets...))
}

func namesOf(objects render.Objects) []string {
	var names []string
	for _, o := range objects {
		names = append(names, o.String())
	}

	return names
}

// explainRestart follows the CSI driver's Secret, if that is among the objects. Only install can restart the
// controller by itself, since nothing in the manifests may depend on the password.
func (r *renderer) explainRestart(objects render.Objects, in invocation.Flags) {
	for _, o := range objects {
		if o.GetKind() == "Secret" && o.GetName() == driver.CSI.SecretName() {
			restart := in.Kubectl("-n", o.GetNamespace(), "rollout", "restart", "deployment", "vsphere-csi-controller")

			r.ui.Say("If the password has changed, "+
				"restart the CSI controller once the cluster has the new Secret:\n  %s", restart)
		}
	}
}

// reportDirectory says what has happened to one directory, and what is left for the user to do.
func (r *renderer) reportDirectory(dir string, result gitops.Result, in invocation.Flags) error {
	for _, warning := range result.Warnings {
		r.ui.Warn("%s: %s", dir, warning)
	}

	switch {
	case !result.Changed():
		r.ui.Say("%s is up to date.", dir)
	case r.options.Check:
		if err := r.printDiff(result.Diff); err != nil {
			return err
		}

		r.ui.Say("%s is stale; run the same command without --check.", dir)
	default:
		r.ui.Say("%s: wrote %d files, removed %d.", dir, len(result.Written), len(result.Removed))
	}

	if result.Stale {
		r.ui.Warn("%s: a setting inside a Secret has changed. "+
			"Apply the Secrets again first, before the manifests:\n  %s", dir, in.ApplySecrets(r.flags.sets...))
	}

	for _, step := range result.Steps {
		r.ui.Warn("%s: %s", dir, step)
	}

	if !r.options.Check {
		r.explainRestart(result.ReplacedSecrets, in)
	}

	return nil
}

func (r *renderer) printDiff(diff string) error {
	if r.reportsOnFleet() { // The report has it.
		return nil
	}

	return r.print(r.palette().diff(diff))
}
