// Package fleet finds the clusters of a fleet, and works on them in parallel.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/plan"
)

// Fleet is a directory with a subdirectory for each cluster. It is rendered without any network.
type Fleet struct {
	Dir string
	// Base comes before each cluster's own file, and Settings after it.
	Base     []config.File
	Settings []config.Setting
	Plan     plan.Options
	Options  gitops.Options
	// Progress, if set, is called as each cluster is started.
	Progress func(started, total int)
}

// Member is one cluster of a fleet.
type Member struct {
	Name     string
	Result   gitops.Result
	Warnings []string
	Err      error

	plan *plan.Plan
}

// Sync renders every cluster, in parallel. One that fails has an Err, and keeps its old output.
func (f Fleet) Sync(ctx context.Context) ([]*Member, error) {
	entries, err := os.ReadDir(f.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the fleet: %w; give --fleet a directory", err)
	}
	var members []*Member
	for _, entry := range entries {
		if isMember(filepath.Join(f.Dir, entry.Name())) {
			members = append(members, &Member{Name: entry.Name()})
		}
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("no subdirectory of %s has a vsphere.yaml; give --fleet the directory above the clusters' own", f.Dir)
	}
	each := func(progress func(started, total int), work func(*Member) error) {
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, m := range members {
			if m.Err == nil && ctx.Err() == nil {
				group.Go(func() error { m.Err = work(m); return nil })
			}
			if progress != nil {
				progress(i+1, len(members))
			}
		}
		_ = group.Wait() // each member has its own error
	}
	each(nil, f.plan)
	refuseSharedIDs(members)
	each(f.Progress, func(m *Member) (err error) {
		m.Result, err = gitops.Sync(ctx, filepath.Join(f.Dir, m.Name, "manifests"), m.plan, f.Options)
		m.plan = nil
		return err
	})
	return members, context.Cause(ctx)
}

// isMember reports whether an entry of a fleet's directory may be a cluster. One that cannot be looked at, such as
// a link that leads nowhere, is a cluster that fails, not one to pass over.
func isMember(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return true
	}

	return info.IsDir() && yamlfile.Exists(filepath.Join(path, "vsphere.yaml"))
}

func (f Fleet) plan(m *Member) error {
	dir := filepath.Join(f.Dir, m.Name)
	own := config.File{Name: filepath.Join(dir, "vsphere.yaml"), Dir: dir}
	var err error
	if own.Data, err = yamlfile.Read(own.Name, yamlfile.MaxSize); err != nil {
		return err
	}
	cfg, err := config.Load(append(slices.Clone(f.Base), own), f.Settings)
	if err != nil {
		return err
	}
	var known facts.Facts
	factsFile := filepath.Join(dir, "facts.yaml")
	data, err := yamlfile.Read(factsFile, facts.MaxSize)
	if err == nil {
		known, err = facts.Load(factsFile, data)
	}
	versions := plan.VersionsOf(cfg, known)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case versions.VSphere == "" || versions.Kubernetes == "":
		return fmt.Errorf("its versions are not known; set vsphereVersion and kubeVersion in %s, or run: vsphere-install detect -o yaml > %s", own.Name, factsFile)
	}
	if m.plan, err = plan.New(cfg, known, f.Plan); err != nil {
		return err
	}
	m.Warnings = m.plan.Profile.Warnings
	return nil
}

// refuseSharedIDs fails the clusters that would unregister each other's volumes.
func refuseSharedIDs(members []*Member) {
	type use struct{ id, vcenter string }
	users := map[use][]*Member{}
	for _, m := range members {
		if m.plan == nil || !m.plan.Config.Installs(driver.CSI) || m.plan.Config.ClusterID == "" {
			continue
		}
		for _, vc := range m.plan.Config.VCenters {
			vc.Server = strings.TrimSuffix(strings.ToLower(vc.Server), ".")
			if u := (use{m.plan.Config.ClusterID, vc.Address()}); !slices.Contains(users[u], m) {
				users[u] = append(users[u], m)
			}
		}
	}
	for u, sharing := range users {
		for i := 0; len(sharing) > 1 && i < len(sharing); i++ {
			m, other := sharing[i], sharing[(i+1)%len(sharing)]
			m.Err = m.plan.Config.Problem("clusterID", "the cluster %s also has the ID %q on %s, and they would unregister each other's volumes; give the newer one its own",
				other.Name, u.id, u.vcenter)
		}
	}
}
