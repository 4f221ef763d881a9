package cli

import (
	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// This file is what "render --for" adds.

func bootstrapNames() []string {
	var names []string
	for _, system := range driver.Bootstraps() {
		names = append(names, string(system))
	}

	return names
}

// validateSystem refuses a system that is not known, and the modes that cannot work with it.
func (r *renderer) validateSystem(c *cobra.Command) error {
	if !c.Flags().Changed("for") {
		return nil
	}

	system := r.options.For
	if err := requireOneOf("--for", string(system), bootstrapNames()); err != nil {
		return err
	}

	switch {
	case system.HasManagementCluster():
		return nil
	case r.options.Mode == gitops.External:
		return problem.New("on a new cluster of %s, External Secrets cannot start before the CPI has its Secret",
			system.Title()).WithFix("use --secrets sops or inline")
	case r.options.KSOPS:
		return problem.New("--ksops is for kustomize, which %s does not run", system.Title()).WithFix("leave it out")
	default:
		return nil
	}
}

// refuseAskingACluster is for a cluster that does not exist yet. The current context leads to another one, whose
// version and cluster ID must not get into the output.
func (r *renderer) refuseAskingACluster(cfg *config.Config) error {
	if r.options.For == "" {
		return nil
	}

	given, err := r.givenFacts()
	if err != nil || plan.VersionsOf(cfg, given).Kubernetes != "" {
		return err
	}

	return problem.New("--for asks no cluster, so the Kubernetes version is not known").
		WithFix("pass --kube-version, or set kubeVersion")
}

// secretsCommand returns the line that delivers the Secrets which an output lacks.
func (r *renderer) secretsCommand(in invocation.Flags) string {
	system := r.options.For
	args := []string{"--for", string(system), "--secrets", "only"}

	for _, set := range r.flags.sets {
		args = append(args, "--set", set)
	}

	switch {
	case system == "":
		return in.ApplySecrets(r.flags.sets...)
	case system.HasManagementCluster():
		// The context of the settings is that of the new cluster.
		return in.Tool("render", args...) + " | kubectl apply --server-side -f -"
	default:
		// No context leads to the new cluster yet, and another cluster must not get its ID.
		return "(umask 077; " + in.Tool("render", args...) + " > vsphere-secrets.yaml)"
	}
}

// where says, for a sentence about the output, to which cluster it goes. It is empty if there is only one.
func (r *renderer) where() string {
	if r.options.For.HasManagementCluster() {
		return " in the management cluster"
	}

	return ""
}
