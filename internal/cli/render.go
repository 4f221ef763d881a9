package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

// renderer is one run of "render".
type renderer struct {
	*app

	options     gitops.Options
	planOptions plan.Options
	outDir      string
}

func (a *app) renderCommand() *cobra.Command {
	r := &renderer{app: a, options: gitops.Options{Getenv: a.Getenv}}
	c := &cobra.Command{
		Use:   "render",
		Short: "Print the manifests, or write them to a directory for Git",
		Long: `Prints the manifests that "install" would apply, or writes one file for each
object to a directory. By default it leaves the Secrets out, and needs no
password. With --facts, or with both --vsphere-version and --kube-version, it
contacts nothing.

With --for, it wraps the objects for the system that is to create the cluster,
and never asks a cluster.

With --fleet, it writes each cluster's manifests/ directory, and -o json prints
a report on each.`,
		Example: `  vsphere-install render --vsphere-version 7.0U3 --kube-version 1.34
  vsphere-install render --for capi --kube-version 1.34 --secrets inline
  vsphere-install render -f base.yaml --fleet clusters

  # Write a directory for Git, and check in CI that it is up to date
  vsphere-install render --facts facts.yaml --out-dir manifests
  vsphere-install render --facts facts.yaml --out-dir manifests --check

  # Apply the Secrets, which that directory lacks
  vsphere-install render --secrets only | kubectl apply --server-side -f -`,
		SuggestFor: []string{"template"},
		Args:       noArguments,
		RunE: func(c *cobra.Command, _ []string) error {
			if err := cmp.Or(r.validate(), r.validateSystem(c)); err != nil {
				return err
			}

			return r.run(c.Context())
		},
	}

	flags := c.Flags()
	flags.StringVar((*string)(&r.options.Mode), "secrets", "",
		"the `MODE` for the Secrets: "+anyOf(gitops.Modes())+
			" (default omit, but a directory remembers sops and external)")
	flags.StringVar((*string)(&r.options.For), "for", "",
		"wrap the objects for the `SYSTEM` that creates the cluster: "+anyOf(bootstrapNames()))
	flags.StringVar(&r.outDir, "out-dir", "",
		"write one file for each object, and a kustomization.yaml, to `DIR`")
	flags.BoolVar(&r.options.Check, "check", false,
		"write nothing; print the difference, and exit with 2 if the directory is stale")
	flags.BoolVar(&r.options.RotateSecrets, "rotate-secrets", false,
		"encrypt the Secrets again; pass it after you change a password")
	flags.BoolVar(&r.options.KSOPS, "ksops", false,
		"with \"--secrets sops\", list the Secrets through a KSOPS generator")
	flags.BoolVar(&r.planOptions.AllowDowngrade, "allow-downgrade", false,
		"allow a driver version below the running one, or the directory's")
	complete(c, "secrets", gitops.Modes())
	complete(c, "for", bootstrapNames())
	a.flags.addYes(c, "agree to write passwords into a directory, with \"--secrets inline\"")

	return withFlags(c, a.flags.addConfig, a.flags.addOffline, a.flags.addCluster, a.flags.addFleet, a.flags.addOutput)
}

func (r *renderer) run(ctx context.Context) error {
	if r.flags.fleet != "" {
		return r.renderFleet(ctx)
	}

	p, err := r.plan(ctx)
	if err != nil {
		return err
	}

	if r.outDir != "" {
		return r.syncDirectory(ctx, p)
	}

	return r.printStream(ctx, p)
}

// validate refuses the flags that contradict each other.
func (r *renderer) validate() error {
	options, mode := r.options, r.options.Mode

	if mode != "" {
		if err := requireOneOf("--secrets", string(mode), gitops.Modes()); err != nil {
			return err
		}
	}

	var (
		toDirectory    = r.outDir != "" || r.flags.fleet != ""
		needsDirectory = options.Check || options.RotateSecrets || options.KSOPS
		needsYAML      = toDirectory || mode == gitops.SOPS
		// Without --secrets, a directory keeps its encrypted Secrets.
		mayEncrypt = mode == gitops.SOPS || mode == ""
	)

	switch {
	case r.flags.fleet != "" && r.outDir != "":
		return problem.New("with --fleet, each cluster has its own manifests/").WithFix("leave out --out-dir")
	case needsDirectory && !toDirectory:
		return problem.New("--check, --rotate-secrets and --ksops work on a directory").
			WithFix("add --out-dir or --fleet")
	case options.KSOPS && mode != gitops.SOPS:
		return problem.New("--ksops needs --secrets sops on the same command line").
			WithFix("pass both once, and the directory remembers them")
	case options.RotateSecrets && !mayEncrypt:
		return problem.New("--rotate-secrets is for encrypted Secrets").WithFix("use --secrets sops")
	case toDirectory && mode == gitops.Only:
		return problem.New("--secrets only is for piping to kubectl").
			WithFix("leave out the directory, or use --secrets sops")
	case toDirectory && mode == gitops.Inline && !r.flags.yes && !options.Check:
		return problem.New("--secrets inline would write passwords into the directory, from where they may reach Git").
			WithFix("use --secrets sops, or pass --yes")
	case needsYAML && r.flags.output == formatJSON && !r.reportsOnFleet():
		return problem.New("a directory and sops take YAML").WithFix("leave out -o json")
	default:
		return nil
	}
}

func (r *renderer) plan(ctx context.Context) (*plan.Plan, error) {
	cfg, err := r.config()
	if err != nil {
		return nil, err
	}

	if err := r.refuseAskingACluster(cfg); err != nil {
		return nil, err
	}

	installer := r.installer()

	found, err := r.discover(ctx, installer, cfg)
	if err != nil {
		return nil, err
	}

	p, err := bootstrap.Plan(r.options.For, cfg, found.Facts, r.planOptions)
	if err != nil {
		return nil, err
	}

	if r.makesSecrets() {
		if err := installer.ConfirmClusterID(ctx, found, p, r.Getenv); err != nil {
			return nil, err
		}
	}

	return p, nil
}

// makesSecrets reports whether the output has a new Secret. A directory's old ones are guarded by its index.
func (r *renderer) makesSecrets() bool {
	return r.options.Mode != "" && r.options.Mode != gitops.Omit && !r.options.Check
}

func (r *renderer) syncDirectory(ctx context.Context, p *plan.Plan) error {
	result, err := gitops.Sync(ctx, r.outDir, p, r.options)
	if err != nil {
		return err
	}

	r.explainPlan(p)

	if err := r.reportDirectory(r.outDir, result, r.invocation()); err != nil {
		return err
	}

	if !r.options.Check {
		r.explainDelivery(result.Notes, result.Entry)
	}

	// For stale Secrets, the report has already shown the same command.
	if !r.options.Check && !result.Stale {
		r.explainOmitted(result.Omitted)
	}

	return foundIf(r.options.Check && result.Changed())
}

// objectList is a Kubernetes List, the output of "render -o json".
type objectList struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Items      render.Objects `json:"items"`
}

func (r *renderer) printStream(ctx context.Context, p *plan.Plan) error {
	out, err := gitops.Render(p, r.options)
	if err != nil {
		return err
	}

	var text []byte
	if r.options.Mode == gitops.SOPS {
		text, err = out.Encrypted(ctx)
	} else {
		text, err = out.Objects().YAML()
	}

	if err != nil {
		return err
	}

	r.explainPlan(p)

	switch {
	case r.flags.output != formatJSON:
		err = r.print(string(text))
	case r.options.For == driver.Talos: // Its one patch is no Kubernetes object.
		err = r.printJSON(out.Documents[0].Object)
	default:
		err = r.printJSON(objectList{APIVersion: "v1", Kind: "List", Items: out.Objects()})
	}

	if r.options.For == "" {
		r.explainApply(out)
	}

	r.explainDelivery(out.Notes, out.Entry)
	r.explainOmitted(out.Omitted)

	return err
}
