package collect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Found is the result of discovery, which needs no vCenter login.
type Found struct {
	Facts facts.Facts
	// Cluster is nil if it was not asked.
	Cluster *Cluster
}

// Discover completes the given facts, and asks only for what they and the configuration leave open. A failure to learn
// a version is an error, because a guess could remove the resizer from a working cluster.
func (s *Systems) Discover(ctx context.Context, cfg *config.Config, given facts.Facts) (Found, error) {
	needsVersion := cmp.Or(cfg.KubeVersion, given.KubeVersion) == ""

	found, err := s.discover(ctx, cfg, given, questions{cluster: needsVersion})
	if err != nil && needsVersion {
		return found, cmp.Or(s.explainNoCluster(), err)
	}

	return found, err
}

// explainNoCluster is for a command that can do with a version in place of a cluster. It is nil if there is a cluster.
func (s *Systems) explainNoCluster() error {
	_, err := s.connect()
	if !errors.Is(err, kube.ErrNoCluster) {
		return nil
	}

	missing := problem.Of(err)

	return missing.WithFix("%s; or, to do without a cluster, pass --kube-version", missing.Fix)
}

// DiscoverLive is Discover for a command that writes, which must see the cluster and vCenter's TLS as they are.
func (s *Systems) DiscoverLive(ctx context.Context, cfg *config.Config, given facts.Facts) (Found, error) {
	return s.discover(ctx, cfg, given, questions{cluster: true, handshakes: true})
}

// questions says what discovery asks, besides a vSphere version that was not given.
type questions struct{ cluster, handshakes bool }

func (s *Systems) discover(ctx context.Context, cfg *config.Config, given facts.Facts, ask questions) (Found, error) {
	// The first failure is the answer, so the other side need not run into its time limit.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var (
		found   = Found{Facts: given}
		reading sync.WaitGroup
	)

	if ask.cluster {
		reading.Go(func() {
			var err error

			found.Cluster, err = s.InspectAll(ctx, cfg.VCenters)
			if err != nil {
				stop(err)
			}
		})
	}

	vsphere, err := s.discoverVSphere(ctx, cfg, given, ask)
	if err != nil {
		stop(err)
	}

	reading.Wait()

	if err := context.Cause(ctx); err != nil {
		return Found{}, err
	}

	if found.Cluster != nil {
		found.Facts = found.Cluster.Facts(cfg.Distribution)
	}

	f := &found.Facts
	f.FormatVersion = facts.FormatVersion
	f.VSphereVersion, f.VCenters = cmp.Or(cfg.VSphereVersion, vsphere.Version), vsphere.VCenters
	f.KubeVersion = cmp.Or(f.KubeVersion, cfg.KubeVersion)
	f.Distribution = cmp.Or(cfg.Distribution, f.Distribution)

	if found.Cluster != nil {
		f.CSI.Syncer = found.Cluster.AskSyncer(ctx, *f)
	}

	// A syncer that an interrupt has kept from being read must not pass for an unknown one.
	return found, context.Cause(ctx)
}

// VSphere is what the vCenters say of themselves.
type VSphere struct {
	// Version is the lowest among them.
	Version  string
	VCenters []facts.VCenter
}

func (s *Systems) discoverVSphere(
	ctx context.Context, cfg *config.Config, given facts.Facts, ask questions,
) (VSphere, error) {
	switch {
	case cmp.Or(cfg.VSphereVersion, given.VSphereVersion) == "":
		return s.AskVSphere(ctx, cfg)
	case ask.handshakes:
		return VSphere{Version: given.VSphereVersion, VCenters: s.RefreshHandshakes(ctx, cfg, given)}, nil
	default:
		return VSphere{Version: given.VSphereVersion, VCenters: given.VCenters}, nil
	}
}

// AskVSphere asks every vCenter what it is, and fails unless all of them answer.
func (s *Systems) AskVSphere(ctx context.Context, cfg *config.Config) (VSphere, error) {
	if len(cfg.VCenters) == 0 {
		return VSphere{}, cfg.Problem("vcenters", "it is missing, so there is no vCenter to ask for its version").
			WithFix("add it, or pass --vsphere-version")
	}

	all, err := s.VCenters(ctx, cfg)
	if err != nil {
		return VSphere{}, err
	}

	versions := make([]profiles.VSphereVersion, len(all))
	for i, vc := range all {
		versions[i], _ = profiles.ParseVSphereVersion(vc.Version) // Dial has written it from a parsed one
	}

	return VSphere{Version: slices.MinFunc(versions, profiles.VSphereVersion.Compare).String(), VCenters: all}, nil
}

// VCenters asks every vCenter what it is. It returns the answers that it got, beside the others' errors.
func (s *Systems) VCenters(ctx context.Context, cfg *config.Config) ([]facts.VCenter, error) {
	clients := make([]*vcenter.Client, len(cfg.VCenters))
	errs := make([]error, len(cfg.VCenters))

	var dials sync.WaitGroup
	for i, vc := range cfg.VCenters {
		dials.Go(func() { clients[i], errs[i] = s.Dial(ctx, vc) })
	}

	dials.Wait()

	var (
		answers  []facts.VCenter
		problems problem.List
	)

	for i, client := range clients {
		if errs[i] != nil {
			problems = append(problems, problem.Of(errs[i]))
		} else {
			answers = append(answers, client.About)
		}
	}

	return answers, problems.Err()
}

// RefreshHandshakes returns the given facts' vCenters, with a fresh answer from each that can be reached. It is for a
// vSphere version that was given, and asks only if the handshake can change the CSI driver's version. A vCenter that
// does not answer is no error here, since giving the version is how users do without it.
func (s *Systems) RefreshHandshakes(ctx context.Context, cfg *config.Config, given facts.Facts) []facts.VCenter {
	vsphere, _ := profiles.ParseVSphereVersion(cmp.Or(cfg.VSphereVersion, given.VSphereVersion))
	if !cfg.Installs(driver.CSI) || profiles.AvoidsEMS(vsphere, profiles.HandshakeNotSeen) {
		return given.VCenters
	}

	all, _ := s.VCenters(ctx, cfg)

	for _, old := range given.VCenters {
		answered := slices.ContainsFunc(all, func(vc facts.VCenter) bool { return vc.Server == old.Server })
		configured := slices.ContainsFunc(cfg.VCenters, func(vc config.VCenter) bool { return vc.Server == old.Server })

		if configured && !answered {
			all = append(all, old)
		}
	}

	return all
}
