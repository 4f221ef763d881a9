package ops

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/discover"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
)

// Examine gathers the evidence for "doctor". cfg is nil if there is no vsphere.yaml. Unlike Plan, it goes
// on with whatever it can reach.
func (in *Installer) Examine(ctx context.Context, cfg *config.Config, getenv func(string) string) (*doctor.Evidence, discover.Cluster, error) {
	in.UI.Working("Reading vCenter and the cluster")
	var wg sync.WaitGroup
	var vsphere string
	var vcenters []facts.VCenter
	var vcenterErr error
	if cfg != nil {
		wg.Go(func() { vsphere, vcenters, vcenterErr = in.Systems.VSphereVersion(ctx, cfg) })
	}
	c, clusterErr := in.Systems.Inspect(ctx)
	wg.Wait()
	from := doctor.Sources{Client: c.Client, State: c.State, ClusterErr: clusterErr, Dial: in.Systems.Dial}
	switch {
	case cfg != nil:
		var f facts.Facts
		if clusterErr == nil {
			f, clusterErr = c.Facts(cfg.Distribution)
		}
		f.VSphereVersion, f.VCenters = cmp.Or(cfg.VSphereVersion, vsphere), vcenters
		if c.State != nil {
			f.CSI.Syncer = c.AskSyncer(ctx, f)
		}

		var unseen []error
		if cfg.VSphereVersion == "" {
			unseen = append(unseen, vcenterErr)
		}
		// Settings that were fitted to half of a cluster would be blamed for the other half.
		if cfg.KubeVersion == "" || c.State != nil {
			unseen = append(unseen, clusterErr)
		}
		addSettings(&from, cfg, f, cmp.Or(unseen...), getenv)
	case clusterErr != nil:
		return nil, c, clusterErr
	case len(c.State.Drivers) == 0:
		return nil, c, cmp.Or(c.State.Err(), errors.New("the cluster has no vSphere driver, and there is no vsphere.yaml; give one with -f, or write one with: vsphere-install init"))
	}
	evidence, err := doctor.Gather(ctx, from)
	return evidence, c, err
}

func addSettings(from *doctor.Sources, cfg *config.Config, f facts.Facts, unseen error, getenv func(string) string) {
	withPasswords, err := cfg.ReadPasswords(getenv)
	if from.PasswordErr = err; err == nil {
		cfg = withPasswords
	}
	from.SettingsErr = func() error {
		if unseen != nil {
			return &doctor.UnseenError{Err: unseen}
		}
		p, err := plan.New(cfg, f, plan.Options{})
		if err != nil {
			return err
		}
		cfg = p.Config
		rendered := cfg
		if from.PasswordErr != nil {
			rendered = cfg.WithPlaceholders()
		}
		out, err := p.Render(rendered)
		from.Planned = out.Releases
		return err
	}()
	from.Settings = map[driver.Name]*config.Config{}
	for _, d := range cfg.Enabled() {
		from.Settings[d] = cfg
	}
}
