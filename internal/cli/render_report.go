package cli

import (
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

// assumptionFormat shows one of a plan's assumptions.
const assumptionFormat = "Without a look at the cluster, this assumes %s."

func (r *renderer) explainPlan(p *plan.Plan) {
	r.ui.Say("Profile: %s (for the reasons, run: vsphere-install detect)", profileTitle(p.Profile))
	r.ui.warnings(p.Profile)
	r.explainNamespaces(p.Profile)

	if r.options.Mode == gitops.Only { // No assumption is about a Secret.
		return
	}

	for _, assumption := range p.Assumptions {
		r.ui.Say(assumptionFormat, assumption)
	}
}

// explainApply says what kubectl needs besides the printed manifests.
func (r *renderer) explainApply(out gitops.Output) {
	if out.NeedsTwoApplies() {
		r.ui.Say("Until the snapshot CRDs exist, kubectl apply fails on the VolumeSnapshotClass. Apply this twice.")
	}

	r.explainRestart(out.Objects(), r.invocation())
}

// explainDelivery shows the notes for a system, and what the ExternalSecrets read. Either may be empty.
func (r *renderer) explainDelivery(notes, entry string) {
	if notes != "" {
		r.ui.Say("\n%s", notes)
	}

	if entry != "" {
		r.ui.Say("External Secrets reads %s. To change that, set the keys under externalSecrets.", entry)
	}
}

// explainOmitted shows how to create the Secrets that the output lacks.
func (r *renderer) explainOmitted(secrets []bootstrap.Document) {
	if len(secrets) == 0 {
		return
	}

	pronoun := "them"
	if len(secrets) == 1 {
		pronoun = "it"
	}

	r.ui.Say("Left out: %s. Create %s%s with:\n  %s",
		strings.Join(namesOf(secrets), " and "), pronoun, r.where(), r.secretsCommand(r.invocation()))
}

func namesOf(documents []bootstrap.Document) []string {
	var names []string
	for _, document := range documents {
		names = append(names, document.String())
	}

	return names
}

// explainRestart follows the CSI driver's Secret, if that is among the objects. Only install can restart the
// controller by itself, since nothing in the manifests may depend on the password.
func (r *renderer) explainRestart(objects render.Objects, in invocation.Flags) {
	cluster := "cluster"
	if r.options.For.HasManagementCluster() {
		cluster = "workload cluster"
	}

	for _, o := range objects {
		if o.GetKind() == "Secret" && o.GetName() == driver.CSI.SecretName() {
			restart := in.Kubectl("-n", o.GetNamespace(), "rollout", "restart", "deployment", "vsphere-csi-controller")

			r.ui.Say("If the password has changed, "+
				"restart the CSI controller once the %s has the new Secret:\n  %s", cluster, restart)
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
			"Apply the Secrets again first%s, before the manifests:\n  %s", dir, r.where(), r.secretsCommand(in))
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
