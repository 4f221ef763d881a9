package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/render"
)

type renderer struct {
	*app
	options       gitops.Options
	planOptions   plan.Options
	outDir, fleet string
}

func (a *app) renderCommand() *cobra.Command {
	r := &renderer{app: a}
	c := &cobra.Command{
		Use:   "render",
		Short: "Print the manifests, or write them to a directory for Git",
		Long: `Prints the manifests that "install" would apply, or writes one file for each to a directory.
With --facts, or with both versions given, it contacts nothing. By default it leaves the Secrets out,
and needs no password.`,
		Example: `  vsphere-install render --vsphere-version 7.0U3 --kube-version 1.34
  vsphere-install render --facts facts.yaml --out-dir manifests
  vsphere-install render --facts facts.yaml --out-dir manifests --check
  vsphere-install render --secrets only | kubectl apply --server-side -f -
  vsphere-install render -f base.yaml --fleet clusters`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			r.options.Getenv = a.Getenv
			if err := r.validate(); err != nil {
				return err
			}
			if r.fleet != "" {
				return r.renderFleet(c.Context())
			}
			return r.render(c.Context())
		},
	}
	c.Flags().StringVar((*string)(&r.options.Mode), "secrets", "", "`MODE` for the Secrets: omit, inline, only or sops (default omit; a directory keeps sops)")
	c.Flags().StringVar(&r.outDir, "out-dir", "", "write one file for each object, and a kustomization.yaml, to `DIR`")
	c.Flags().StringVar(&r.fleet, "fleet", "", "render each subdirectory of `DIR` that has a vsphere.yaml, into its manifests/")
	c.Flags().BoolVar(&r.options.Check, "check", false, "write nothing; print the difference, and exit with 2 if the directory is stale")
	c.Flags().BoolVar(&r.options.RotateSecrets, "rotate-secrets", false, "encrypt the Secrets anew, as after a change of password")
	c.Flags().BoolVar(&r.options.KSOPS, "ksops", false, "with --secrets sops, list the Secrets through a KSOPS generator")
	c.Flags().BoolVar(&r.planOptions.AllowDowngrade, "allow-downgrade", false, "allow a driver version below the live one, or the directory's")
	complete(c, "secrets", gitops.Modes())
	a.flags.addYes(c, "agree to write passwords into a directory, with --secrets inline")
	return with(c, a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addOutput)
}

func (r *renderer) validate() error {
	o, toDirectory := r.options, r.outDir != "" || r.fleet != ""
	switch {
	case o.Mode != "" && !slices.Contains(gitops.Modes(), string(o.Mode)):
		return fmt.Errorf("--secrets %s is not a mode; use omit, inline, only or sops", o.Mode)
	case r.fleet != "" && (r.outDir != "" || r.flags.facts != ""):
		return errors.New("with --fleet, each cluster has its own facts.yaml and manifests/; leave out --facts and --out-dir")
	case !toDirectory && (o.Check || o.RotateSecrets || o.KSOPS):
		return errors.New("--check, --rotate-secrets and --ksops work on a directory; add --out-dir or --fleet")
	case o.KSOPS && o.Mode != gitops.SOPS, o.RotateSecrets && o.Mode != gitops.SOPS && o.Mode != "":
		return errors.New("--ksops and --rotate-secrets are for encrypted Secrets; add --secrets sops")
	case toDirectory && o.Mode == gitops.Only:
		return errors.New("--secrets only is for piping to kubectl; leave out the directory, or use --secrets sops")
	case toDirectory && o.Mode == gitops.Inline && !r.flags.yes && !o.Check:
		return errors.New("--secrets inline would write passwords into the directory, from where they may reach Git; use --secrets sops, or pass --yes")
	case r.flags.output == "json" && (toDirectory || o.Mode == gitops.SOPS):
		return errors.New("a directory and sops take YAML; leave out -o json")
	}
	return nil
}

func (r *renderer) render(ctx context.Context) error {
	cfg, err := r.config()
	if err != nil {
		return err
	}
	installer := r.installer()

	found, err := r.discover(ctx, installer, cfg)
	if err != nil {
		return err
	}
	p, err := plan.New(cfg, found.Facts, r.planOptions)
	if err == nil && r.makesSecrets() {
		err = installer.ConfirmClusterID(ctx, found, p, r.Getenv)
	}
	if err != nil {
		return err
	}
	if r.outDir == "" {
		return r.printStream(ctx, p)
	}
	result, err := gitops.Sync(ctx, r.outDir, p, r.options)
	if err != nil {
		return err
	}
	r.explain(p)
	if err := r.report(r.outDir, result, r.invocation()); err != nil {
		return err
	}
	if !r.options.Check && !result.Stale {
		r.explainOmitted(result.Omitted)
	}
	if r.options.Check && result.Changed() {
		return errFound
	}
	return nil
}

// makesSecrets reports whether the output has a new Secret. A directory's old ones are guarded by its index.
func (r *renderer) makesSecrets() bool {
	return r.options.Mode != "" && r.options.Mode != gitops.Omit && !r.options.Check
}

func (r *renderer) explain(p *plan.Plan) {
	r.ui.Say("Profile: %s (for the reasons, run: vsphere-install detect)", profileTitle(p.Profile))
	r.ui.warnings(p.Profile)
	r.explainNamespaces(p.Profile.CPI.Namespace, p.Profile.CSI.Namespace)
}

func (r *renderer) printStream(ctx context.Context, p *plan.Plan) error {
	stream, err := gitops.Render(p, cmp.Or(r.options.Mode, gitops.Omit), r.Getenv)
	if err != nil {
		return err
	}
	var text []byte
	if r.options.Mode == gitops.SOPS {
		text, err = stream.Encrypted(ctx)
	} else {
		text, err = stream.Objects.YAML()
	}
	if err != nil {
		return err
	}
	r.explain(p)
	defer r.explainOmitted(stream.Omitted)
	defer r.explainRestart(stream.Objects, r.invocation())
	if r.flags.output != "json" {
		return r.print(string(text))
	}
	return output(r.app, struct {
		APIVersion string         `json:"apiVersion"`
		Kind       string         `json:"kind"`
		Items      render.Objects `json:"items"`
	}{"v1", "List", stream.Objects}, nil)
}

func (r *renderer) explainOmitted(secrets render.Objects) {
	var names []string
	for _, secret := range secrets {
		names = append(names, secret.String())
	}
	if len(names) > 0 {
		r.ui.Say("Left out: %s. Create them with:\n  %s", strings.Join(names, " and "), r.invocation().ApplySecrets(r.flags.sets...))
	}
}

// explainRestart follows the CSI driver's Secret, if that is among the objects. Only install can restart the
// controller by itself, since nothing in the manifests may depend on the password.
func (r *renderer) explainRestart(objects render.Objects, in invocation.Flags) {
	for _, o := range objects {
		if o.GetKind() == "Secret" && o.GetName() == driver.CSI.SecretName() {
			r.ui.Say("If the password has changed, restart the CSI controller once the cluster has the new Secret:\n  %s",
				in.Kubectl("-n", o.GetNamespace(), "rollout", "restart", "deployment", "vsphere-csi-controller"))
		}
	}
}

// report says what has happened to one directory.
func (r *renderer) report(dir string, result gitops.Result, in invocation.Flags) error {
	for _, warning := range result.Warnings {
		r.ui.Warn("%s: %s", dir, warning)
	}

	switch {
	case !result.Changed() && r.fleet == "":
		r.ui.Say("%s is up to date.", dir)
	case !result.Changed():
	case r.options.Check:
		if err := r.print(r.paintDiff(result.Diff)); err != nil {
			return err
		}
		r.ui.Say("%s is stale; run the same command without --check.", dir)
	default:
		r.ui.Say("%s: wrote %d files, removed %d.", dir, len(result.Written), len(result.Removed))
	}
	if result.Stale {
		r.ui.Warn("%s: a setting inside a Secret has changed. Apply the Secrets again first, before the manifests:\n  %s", dir, in.ApplySecrets(r.flags.sets...))
	}
	for _, step := range result.Steps {
		r.ui.Warn("%s: %s", dir, step)
	}
	if !r.options.Check {
		r.explainRestart(result.ReplacedSecrets, in)
	}
	return nil
}
