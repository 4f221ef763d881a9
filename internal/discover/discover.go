// Package discover asks vCenter and the cluster what they are, side by side. It needs no vCenter login.
package discover

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/release"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Systems reaches the vCenters and the cluster for one command. It asks each vCenter what it is only once.
type Systems struct {
	// Access.Timeout also bounds each request to vCenter.
	Access kube.Access

	mu    sync.Mutex
	dials map[endpoint]func() (*vcenter.Client, error)
}

type endpoint struct {
	address string
	trust   config.Trust
}

// Dial returns the verified connection to a vCenter.
func (s *Systems) Dial(ctx context.Context, vc config.VCenter) (*vcenter.Client, error) {
	key := endpoint{vc.Address(), vc.Trust}
	s.mu.Lock()
	if s.dials == nil {
		s.dials = map[endpoint]func() (*vcenter.Client, error){}
	}
	if s.dials[key] == nil {
		s.dials[key] = sync.OnceValues(func() (*vcenter.Client, error) { return vcenter.Dial(ctx, vc, s.Access.Timeout) })
	}
	dial := s.dials[key]
	s.mu.Unlock()
	return dial()
}

// Cluster is a connection and one look through it.
type Cluster struct {
	Client *kube.Client
	State  *kube.State
}

// Facts returns what rendering reads of the cluster. They are incomplete if there is an error.
func (c Cluster) Facts(distribution string) (facts.Facts, error) {
	f, err := c.State.Facts(distribution), c.State.Err()
	if err == nil && f.CSI.ClusterID == "" {
		f.CSI.ClusterID, err = release.RecordedClusterID(c.State)
	}

	return f, err
}

// Inspect reads the cluster as far as it can; see cluster.State.Err.
func (s *Systems) Inspect(ctx context.Context) (Cluster, error) {
	client, err := kube.Connect(s.Access)
	if err != nil {
		return Cluster{}, err
	}
	state, err := client.Inspect(ctx)
	if err != nil {
		return Cluster{}, err
	}
	return Cluster{client, state}, nil
}

// InspectAll fails unless it can read all of the cluster.
func (s *Systems) InspectAll(ctx context.Context) (Cluster, error) {
	c, err := s.Inspect(ctx)
	if err == nil {
		err = c.State.Err()
	}
	return c, err
}

// Found is the result of discovery. Cluster is zero if the cluster was not asked.
type Found struct {
	Facts facts.Facts
	Cluster
}

// Discover completes the given facts. What the configuration or those facts say is not asked for, unless
// needCluster is set: a command that writes must see the cluster, and vCenter's TLS, as they are. A failure
// to learn a version is an error, because a guess could remove the resizer from a working cluster.
func (s *Systems) Discover(ctx context.Context, cfg *config.Config, given facts.Facts, needCluster bool) (Found, error) {
	// The first failure is the answer, so the other side need not run into its time limit.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	found := Found{Facts: given}
	var wg sync.WaitGroup
	if needCluster || cmp.Or(cfg.KubeVersion, given.KubeVersion) == "" {
		wg.Go(func() {
			var err error
			if found.Cluster, err = s.InspectAll(ctx); err != nil {
				stop(err)
			}
		})
	}
	lowest, vcenters := given.VSphereVersion, given.VCenters
	if cmp.Or(cfg.VSphereVersion, lowest) == "" {
		var err error
		if lowest, vcenters, err = s.VSphereVersion(ctx, cfg); err != nil {
			stop(err)
		}
	} else if needCluster {
		vcenters = s.RefreshHandshakes(ctx, cfg, given)
	}
	wg.Wait()
	if err := context.Cause(ctx); err != nil {
		return Found{}, err
	}
	if found.State != nil {
		var err error
		if found.Facts, err = found.Cluster.Facts(cfg.Distribution); err != nil {
			return Found{}, err
		}
	}
	f := &found.Facts
	f.FormatVersion, f.VSphereVersion, f.VCenters = facts.FormatVersion, cmp.Or(cfg.VSphereVersion, lowest), vcenters
	f.KubeVersion, f.Distribution = cmp.Or(f.KubeVersion, cfg.KubeVersion), cmp.Or(cfg.Distribution, f.Distribution)

	if found.State != nil {
		f.CSI.Syncer = found.AskSyncer(ctx, *f)
	}

	// A syncer that an interrupt has kept from being read must not pass for an unknown one.
	err := context.Cause(ctx)
	if err != nil {
		return Found{}, err
	}

	return found, nil
}

// Releases asks every vCenter what it is, and returns the lowest release among them.
func (s *Systems) VSphereVersion(ctx context.Context, cfg *config.Config) (lowest string, all []facts.VCenter, err error) {
	if len(cfg.VCenters) == 0 {
		return "", nil, cfg.Problem("vcenters", "it is missing, so there is no vCenter to ask for its release; add it, or pass --vsphere-version")
	}

	all, err = s.VCenters(ctx, cfg)
	if err != nil {
		return "", nil, err
	}

	var oldest profiles.VSphereVersion
	for i, vc := range all {
		if its, _ := profiles.ParseVSphereVersion(vc.Version); i == 0 || its.Compare(oldest) < 0 {
			oldest = its
		}
	}
	return oldest.String(), all, nil
}

// VCenters asks every vCenter what it is. It returns the answers that it got, beside the others' errors.
func (s *Systems) VCenters(ctx context.Context, cfg *config.Config) ([]facts.VCenter, error) {
	answers := make([]facts.VCenter, len(cfg.VCenters))
	errs := make([]error, len(cfg.VCenters))

	var wg sync.WaitGroup
	for i, vc := range cfg.VCenters {
		wg.Go(func() {
			client, err := s.Dial(ctx, vc)
			if err != nil {
				errs[i] = err
				return
			}

			answers[i] = client.About
		})
	}
	wg.Wait()

	return slices.DeleteFunc(answers, func(vc facts.VCenter) bool { return vc.Server == "" }), errors.Join(errs...)
}
