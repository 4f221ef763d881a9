package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vsphere-install/vsphere-install/internal/fleet"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/ops"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// validateFleet refuses the flags that contradict those of a fleet.
func (f *flags) validateFleet(c *cobra.Command) error {
	switch {
	case c.Flags().Changed("fleet") && f.fleet == "":
		return problem.New("--fleet is empty").WithFix("give it the directory above the clusters' own")
	case c.Flags().Changed("only") && len(f.only) == 0:
		return problem.New("--only is empty").WithFix("name some clusters, or leave it out to work on all")
	case len(f.only) > 0 && !f.isFleet():
		return problem.New("--only chooses among the clusters of a fleet").WithFix("add --fleet DIR")
	case f.fleet != "" && f.allContexts:
		return problem.New("--fleet and --all-contexts each name a fleet").WithFix("pass one of them")
	case f.fleet != "" && f.facts != "":
		return problem.New("with --fleet, each cluster has its own facts.yaml").WithFix("leave out --facts")
	case f.allContexts && len(f.files)+len(f.sets) > 0:
		return problem.New("--all-contexts takes each cluster's settings from its drivers").
			WithFix("leave out -f and --set, or use --fleet DIR")
	default:
		return nil
	}
}

// offlineFleet returns the fleet that the flags name, for a command that contacts nothing.
func (a *app) offlineFleet() (fleet.Fleet, error) {
	var only []string
	for _, name := range a.flags.only {
		only = append(only, strings.TrimSpace(name))
	}

	base, err := a.readAll(a.flags.files)

	return fleet.Fleet{
		Dir:      a.flags.fleet,
		Only:     only,
		Base:     base,
		Settings: a.settings(),
		Getenv:   a.Getenv,
		Progress: func(done, total int) { a.ui.Working("Cluster %d of %d", done, total) },
	}, err
}

// fleet returns the fleet that the flags name.
func (a *app) fleet() (fleet.Fleet, error) {
	access := a.access()

	overrides := access.Overrides

	namesOneCluster := cmp.Or(overrides.CurrentContext, overrides.ClusterInfo.Server, overrides.AuthInfo.Token) != ""
	if namesOneCluster {
		return fleet.Fleet{}, problem.New("each cluster of a fleet has its own context, server and token").
			WithFix("leave out the flag that names one; to work on some of the clusters, pass --only")
	}

	f, err := a.offlineFleet()
	f.Access, f.Installer = access, a.quietInstaller

	a.ui.Working("Reading the clusters")

	return f, err
}

// member returns the run that the same flags would give for one cluster alone.
func (a *app) member(m *fleet.Member) *app {
	alone := &app{Env: a.Env, ui: a.ui, flags: a.flags, configuredContext: m.Context}

	if m.ConfigPath() != "" {
		alone.flags.files = append(slices.Clone(a.flags.files), m.ConfigPath())
	}

	return alone
}

// quietInstaller returns one that prints nothing, since many run at once.
func (a *app) quietInstaller(m *fleet.Member, access kube.Access) *ops.Installer {
	alone := a.member(m)
	access.Filter = &alone.filter

	in := alone.installer()
	in.Systems.Access = access
	in.Systems.Announcer = nil
	in.UI = &quietUI{member: m}

	return in
}
