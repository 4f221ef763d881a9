package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/upgrade"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// flags holds the flags that several commands have.
type flags struct {
	files, sets []string
	namespace   string

	facts, vsphereVersion, kubeVersion, distribution string

	kubeconfig, kubeContext string
	timeout, settle         time.Duration
	skipChecks              []string

	fleet       string
	allContexts bool
	only        []string

	toKube, toVSphere string
	// target is what those two name.
	target upgrade.Target

	output                      string
	yes, dryRun, summary, debug bool
}

const (
	defaultTimeout = 5 * time.Minute
	defaultSettle  = 10 * time.Second
)

// formatsAnnotation holds, on the flag -o, the formats of its command.
const formatsAnnotation = "formats"

func (f *flags) validate(c *cobra.Command) error {
	return cmp.Or(
		f.validateOutput(c), f.validateDurations(), doctor.ValidateIDs(f.skipChecks), f.validateFleet(c),
		f.parseTarget(c))
}

func (f *flags) validateOutput(c *cobra.Command) error {
	output := c.Flags().Lookup("output")
	if output == nil {
		return nil
	}

	return requireOneOf("-o", f.output, output.Annotations[formatsAnnotation])
}

func (f *flags) validateDurations() error {
	switch {
	case f.timeout <= 0:
		return problem.New("--timeout must be more than zero").WithFix(durationFix)
	case f.settle < 0:
		return problem.New("--settle must not be less than zero").WithFix(durationFix)
	default:
		return nil
	}
}

// withFlags adds groups of flags to a command, and returns it.
func withFlags(c *cobra.Command, groups ...func(*cobra.Command)) *cobra.Command {
	for _, add := range groups {
		add(c)
	}

	return c
}

// complete gives the shell the values of a flag.
func complete(c *cobra.Command, flag string, values []string) {
	// This fails only for a flag that does not exist, which the test of completion would show.
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func (f *flags) addConfig(c *cobra.Command) {
	c.Flags().StringArrayVarP(&f.files, "config", "f", nil,
		"the settings' `FILE`, or - for standard input; repeat it to merge several (default ./vsphere.yaml)")
	c.Flags().StringArrayVar(&f.sets, "set", nil,
		"a `KEY=VALUE` that overrides the files, as in Helm; repeat it for several")
	c.Flags().StringVarP(&f.namespace, "namespace", "n", "",
		"the `NAMESPACE` of both drivers, instead of the usual ones for the distribution")
	listUnder(settingsFlags, c.Flags(), "config", "set", "namespace")
}

// addUnusedConfig accepts the flags of addConfig and hides them, so that a script can pass the same flags to every
// command. It is for the commands that find all they need in the Helm releases.
func (f *flags) addUnusedConfig(c *cobra.Command) {
	f.addConfig(c)

	for _, name := range []string{"config", "set", "namespace"} {
		c.Flags().Lookup(name).Hidden = true
	}
}

func (f *flags) addOffline(c *cobra.Command) {
	c.Flags().StringVar(&f.facts, "facts", "",
		"a `FILE` that \"detect -o yaml\" wrote, instead of asking vCenter and the cluster for the facts")
	listUnder(versionFlags, c.Flags(), "facts")
	f.addVersions(c)
}

func (f *flags) addVersions(c *cobra.Command) {
	c.Flags().StringVar(&f.vsphereVersion, "vsphere-version", "",
		"the vSphere `VERSION`, such as 7.0U3, instead of asking vCenter")
	c.Flags().StringVar(&f.kubeVersion, "kube-version", "",
		"the Kubernetes `VERSION`, such as 1.34, instead of asking the cluster")
	c.Flags().StringVar(&f.distribution, "distribution", "",
		"the distribution's `NAME`, such as rke2, instead of detecting it")
	listUnder(versionFlags, c.Flags(), "vsphere-version", "kube-version", "distribution")

	complete(c, "vsphere-version", vsphereVersions())
	complete(c, "kube-version", profiles.KubernetesMinors())
	complete(c, "distribution", supportedDistributions())
}

func vsphereVersions() []string {
	var versions []string
	for _, version := range profiles.VSphereVersions() {
		versions = append(versions, version.String())
	}

	return versions
}

func supportedDistributions() []string {
	var names []string

	for _, d := range profiles.Distributions() {
		if d.Refusal == "" {
			names = append(names, d.Name)
		}
	}

	return names
}

func (f *flags) addCluster(c *cobra.Command) {
	c.Flags().StringVar(&f.kubeconfig, "kubeconfig", "",
		"the kubeconfig `FILE` (default $KUBECONFIG, or ~/.kube/config)")
	c.Flags().StringVar(&f.kubeContext, "kube-context", "",
		"the kubeconfig's `CONTEXT` to use (default kubeContext in vsphere.yaml, or the current one)")
	c.Flags().DurationVar(&f.timeout, "timeout", defaultTimeout,
		"give up after this `DURATION` without progress; one request may take 20s, or a fifteenth of this if longer")
	listUnder(clusterFlags, c.Flags(), "kubeconfig", "kube-context", "timeout")
}

// addFleet is for a command that needs each cluster's vsphere.yaml.
func (f *flags) addFleet(c *cobra.Command) {
	c.Flags().StringVar(&f.fleet, "fleet", "", "work on each subdirectory of `DIR` that has a vsphere.yaml")
	c.Flags().StringSliceVar(&f.only, "only", nil, "work only on the clusters of these `NAMES`, comma-separated")
	listUnder(fleetFlags, c.Flags(), "fleet", "only")
}

// addAnyFleet is for a command that can do with the live drivers' config.
func (f *flags) addAnyFleet(c *cobra.Command) {
	f.addFleet(c)
	c.Flags().BoolVar(&f.allContexts, "all-contexts", false, "work on the cluster of each context in the kubeconfig")
	listUnder(fleetFlags, c.Flags(), "all-contexts")
}

func (f *flags) isFleet() bool { return f.fleet != "" || f.allContexts }

// addTarget takes the words with which the usage of each flag begins.
func (f *flags) addTarget(purpose string) func(*cobra.Command) {
	return func(c *cobra.Command) {
		c.Flags().StringVar(&f.toKube, "to-kube", "",
			purpose+" the upgrade to a Kubernetes `VERSION`, such as 1.35 or next")
		c.Flags().StringVar(&f.toVSphere, "to-vsphere", "",
			purpose+" the upgrade to a vSphere `VERSION`, such as 8.0U3")
		complete(c, "to-kube", append(profiles.KubernetesMinors(), "next"))
		complete(c, "to-vsphere", vsphereVersions())
	}
}

func (f *flags) parseTarget(c *cobra.Command) (err error) {
	// A script whose variable is not set must not get a report on today in place of the plan.
	for name, value := range map[string]string{"to-kube": f.toKube, "to-vsphere": f.toVSphere} {
		if c.Flags().Changed(name) && strings.TrimSpace(value) == "" {
			return problem.New("--%s is empty", name).WithFix("name a version from: vsphere-install profiles")
		}
	}

	f.target, err = upgrade.ParseTarget(f.toKube, f.toVSphere)

	return err
}

func (f *flags) addWait(c *cobra.Command) {
	c.Flags().DurationVar(&f.settle, "settle", defaultSettle, "the `DURATION` for which new pods must stay up")
	f.addSkipChecks(c)
}

func (f *flags) addSkipChecks(c *cobra.Command) {
	c.Flags().StringSliceVar(&f.skipChecks, "skip-checks", nil, "leave out the checks of these `IDS`, comma-separated")
	complete(c, "skip-checks", doctor.AllIDs())
}

func (f *flags) addOutput(c *cobra.Command) { f.addOutputWith()(c) }

// addOutputWith is addOutput for a command that has further formats.
func (f *flags) addOutputWith(more ...string) func(*cobra.Command) {
	return func(c *cobra.Command) {
		all := append(formats(), more...)

		c.Flags().StringVarP(&f.output, "output", "o", formatText, "the output's `FORMAT`: "+anyOf(all))
		c.Flags().Lookup("output").Annotations = map[string][]string{formatsAnnotation: all}
		complete(c, "output", all)
	}
}

// anyOf lists several words, as in "text, json or yaml".
func anyOf(words []string) string {
	last := len(words) - 1

	return strings.Join(words[:last], ", ") + " or " + words[last]
}

func (f *flags) addDryRun(c *cobra.Command) {
	c.Flags().BoolVar(&f.dryRun, "dry-run", false, "run the checks and show the changes, but write nothing")
}

func (f *flags) addYes(c *cobra.Command, usage string) {
	c.Flags().BoolVarP(&f.yes, "yes", "y", false, usage)
}
