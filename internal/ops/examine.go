package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Examination is the evidence for "doctor", and the cluster that it is from.
type Examination struct {
	Evidence *evidence.Evidence

	ui      UI
	cluster *collect.Cluster
}

// Examine collects the evidence for "doctor". cfg is nil if there is no vsphere.yaml. Unlike Plan, it goes on with
// whatever it can reach.
func (in *Installer) Examine(
	ctx context.Context, cfg *config.Config, getenv func(string) string,
) (*Examination, error) {
	in.UI.Working("Reading vCenter and the cluster")

	cluster, request, err := in.inspectLeniently(ctx, cfg, getenv)
	if err != nil {
		return nil, err
	}

	e, err := in.Systems.Evidence(ctx, cluster, request)

	return &Examination{Evidence: e, ui: in.UI, cluster: cluster}, err
}

// inspectLeniently reads the cluster, and returns the request for the rest of the evidence. cfg may be nil.
func (in *Installer) inspectLeniently(
	ctx context.Context, cfg *config.Config, getenv func(string) string,
) (*collect.Cluster, collect.Request, error) {
	if cfg != nil {
		return in.planLeniently(ctx, cfg, getenv)
	}

	cluster, err := in.inspectLiveDrivers(ctx)

	return cluster, collect.Request{}, err
}

// liveRequest asks for the evidence on the live drivers, by their own configs.
func (in *Installer) liveRequest() collect.Request {
	if in.skips(doctor.LoginCheck) {
		return collect.Request{NoLogin: evidence.NewGap(evidence.NoAccess, "the check login is skipped")}
	}

	return collect.Request{}
}

// examineAgain takes a fresh look at a cluster, for the cause of a failure.
func (in *Installer) examineAgain(
	ctx context.Context, before *collect.Cluster, request collect.Request,
) (*evidence.Evidence, error) {
	cluster := collect.Look(ctx, before.Client)
	if !cluster.API.Seen {
		return nil, cluster.Gap().Err()
	}

	return in.Systems.Evidence(ctx, cluster, request)
}

// inspectLiveDrivers fails unless the cluster has a driver, since without a file nothing else says what to check.
func (in *Installer) inspectLiveDrivers(ctx context.Context) (*collect.Cluster, error) {
	cluster, err := in.Systems.Inspect(ctx, nil)

	switch {
	case err != nil || len(cluster.Installed.Value) > 0:
		return cluster, err
	case cluster.Gap() != nil:
		return nil, cluster.Gap().Err()
	default:
		return nil, problem.New("the cluster has %w, and there is no vsphere.yaml", ErrNoDriver).
			WithFix("give one with -f, or write one with: vsphere-install init")
	}
}

// planLeniently does what Plan does, but turns each failure into a part of the request.
func (in *Installer) planLeniently(
	ctx context.Context, cfg *config.Config, getenv func(string) string,
) (*collect.Cluster, collect.Request, error) {
	var (
		vsphere    collect.VSphere
		vsphereErr error
		asking     sync.WaitGroup
	)

	asking.Go(func() { vsphere, vsphereErr = in.Systems.AskVSphere(ctx, cfg) })
	cluster, err := in.Systems.Inspect(ctx, cfg.VCenters)

	asking.Wait()

	if err != nil {
		return nil, collect.Request{}, err
	}

	var f facts.Facts
	if cluster.API.Seen {
		f = cluster.Facts(cfg.Distribution)
	}

	f.VSphereVersion, f.VCenters = cmp.Or(cfg.VSphereVersion, vsphere.Version), vsphere.VCenters
	f.CSI.Syncer = cluster.AskSyncer(ctx, f)

	unplanned := whyUnplanned(cfg, &cluster.Cluster, evidence.GapOf(evidence.NoAccess, vsphereErr))

	return cluster, requestFor(cfg, f, unplanned, getenv), nil
}

// whyUnplanned returns why settings cannot be fitted to the site, or nil. A version that was given stands in for a
// system that does not answer. But settings that were fitted to half of a cluster would be blamed for the other half.
func whyUnplanned(cfg *config.Config, cluster *evidence.Cluster, vsphere *evidence.Gap) *evidence.Gap {
	switch {
	case vsphere != nil && cfg.VSphereVersion == "":
		return vsphere
	case cluster.API.Seen || cfg.KubeVersion == "":
		return cluster.Gap()
	default:
		return nil
	}
}

func requestFor(
	cfg *config.Config, f facts.Facts, unplanned *evidence.Gap, getenv func(string) string,
) collect.Request {
	withPasswords, err := cfg.ReadPasswords(getenv)
	if err == nil {
		cfg = withPasswords
	}

	request := collect.Request{
		Settings:       map[driver.Name]*config.Config{},
		PinnedVersions: cfg.PinnedVersions(),
		Unplanned:      unplanned,
		NoPasswords:    evidence.GapOf(evidence.NoAccess, err),
	}

	if unplanned == nil {
		cfg = addRendered(&request, cfg, f)
	}

	for _, name := range cfg.Enabled() {
		request.Settings[name] = cfg
	}

	return request
}

// addRendered puts the objects into a request, or the problems. It returns the settings, completed if that was
// possible.
func addRendered(request *collect.Request, cfg *config.Config, f facts.Facts) *config.Config {
	p, err := plan.New(cfg, f, plan.Options{})
	if err != nil {
		request.Problems = problem.ListOf(err)

		return cfg
	}

	settings := p.Config
	if request.NoPasswords != nil {
		settings = settings.WithPlaceholders()
	}

	out, err := p.Render(settings)
	request.Rendered, request.Problems = out.Releases, problem.ListOf(err)

	return p.Config
}

// RefuseUnreadCluster returns an error for evidence that has nothing of the cluster, unless the user has given its
// version instead. A script must not take such a run for a healthy cluster.
func RefuseUnreadCluster(e *evidence.Evidence) error {
	gap := e.Cluster.API.Gap()
	if gap == nil || e.FromFile().KubeVersion != "" {
		return nil
	}

	fix := "to check only vCenter and vsphere.yaml, pass --kube-version"
	if gap.Fix != "" {
		fix = gap.Fix + "; or, " + fix
	}

	return problem.New("the cluster was not checked: %s", gap.Cause).WithFix("%s", fix)
}

// TaintEarlyNodes taints the nodes that joined before the CPI, once confirm has returned nil. It brings the evidence up
// to date, which spares a second login.
func (x *Examination) TaintEarlyNodes(ctx context.Context, confirm func(question string) error) error {
	names, refused := doctor.Taintable(x.Evidence)

	for _, name := range slices.Sorted(maps.Keys(refused)) {
		x.ui.Warn("not tainting %s: %s", name, refused[name])
	}

	if len(names) == 0 {
		x.ui.Say("There is no node that --fix can taint.")

		return nil
	}

	const question = "Taint %s as uninitialized? It evicts nothing, and the CPI removes it within seconds."
	if err := confirm(fmt.Sprintf(question, strings.Join(names, ", "))); err != nil {
		return err
	}

	for i := range x.Evidence.Cluster.Nodes.Value {
		node := &x.Evidence.Cluster.Nodes.Value[i]
		if !slices.Contains(names, node.Name) {
			continue
		}

		if err := x.cluster.Client.TaintAsUninitialized(ctx, node.Name); err != nil {
			return err
		}

		kubeapi.MarkUninitialized(node)
		x.ui.Say("tainted Node %s", node.Name)
	}

	return nil
}
