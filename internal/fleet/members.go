package fleet

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/gitops"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// These are the names in a member's directory.
const (
	configFileName   = "vsphere.yaml"
	factsFileName    = "facts.yaml"
	manifestsDirName = "manifests"
)

// Member is one cluster of a fleet.
type Member struct {
	Name     string
	Result   gitops.Result
	Warnings []string
	// Err is why the cluster has failed. No later step works on it.
	Err error

	dir  string
	plan *plan.Plan
}

// findMembers lists the clusters in a fleet's directory, by name.
func findMembers(dir string) ([]*Member, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, problem.New("cannot read the fleet: %w", err).WithFix("give --fleet a directory")
	}

	var members []*Member

	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if isMember(path) {
			members = append(members, &Member{Name: entry.Name(), dir: path})
		}
	}

	if len(members) == 0 {
		return nil, problem.New("no subdirectory of %s has a %s", dir, configFileName).
			WithFix("give --fleet the directory above the clusters' own")
	}

	return members, nil
}

// isMember reports whether an entry of a fleet's directory may be a cluster. One that cannot be looked at, such as
// a link that leads nowhere, is a cluster that fails, not one to pass over.
func isMember(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return true
	}

	return info.IsDir() && yamlfile.Exists(filepath.Join(path, configFileName))
}

func (m *Member) configPath() string { return filepath.Join(m.dir, configFileName) }

func (m *Member) factsPath() string { return filepath.Join(m.dir, factsFileName) }

// loadConfig merges the fleet's files, the member's own file and the settings, in that order.
func (m *Member) loadConfig(base []config.File, settings []config.Setting) (*config.Config, error) {
	data, err := yamlfile.Read(m.configPath(), yamlfile.MaxSize)
	if err != nil {
		return nil, err
	}

	own := config.File{Name: m.configPath(), Dir: m.dir, Data: data}

	return config.Load(append(slices.Clone(base), own), settings)
}

// loadFacts returns empty facts for a member that has no such file.
func (m *Member) loadFacts() (facts.Facts, error) {
	data, err := yamlfile.Read(m.factsPath(), facts.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return facts.Facts{}, nil
	}

	if err != nil {
		return facts.Facts{}, err
	}

	return facts.Load(m.factsPath(), data)
}

// requireVersions names the member's own files as the fix, where plan's error could name only the keys.
func (m *Member) requireVersions(versions plan.Versions) error {
	if versions.VSphere != "" && versions.Kubernetes != "" {
		return nil
	}

	return problem.New("its versions are not known").
		WithFix("set vsphereVersion and kubeVersion in %s, or run:\n  vsphere-install detect -o yaml > %s",
			m.configPath(), shellescape.Quote(m.factsPath()))
}
