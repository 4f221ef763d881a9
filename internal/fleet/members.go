package fleet

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kube"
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
	Name string
	// Context is its kubeContext, or else its name. It is empty if its settings cannot be read.
	Context  string
	Warnings []string
	// Assumptions are those of its plan, if it was rendered.
	Assumptions []string
	// Err is why the cluster has failed. No later step works on it.
	Err error

	// dir is empty, and config nil, for a member that is only a context.
	dir    string
	config *config.Config
	// ballot has the logins of its file, if they were read.
	ballot collect.Ballot

	access   kube.Access
	endpoint kube.Endpoint
}

// isOffline reports whether its cluster is not contacted: the command has no need to, or its context leads nowhere.
func (m *Member) isOffline() bool { return m.endpoint == kube.Endpoint{} }

// isOnlyContext reports whether it has no directory.
func (m *Member) isOnlyContext() bool { return m.dir == "" }

// healthy returns the members that have no error so far.
func healthy(members []*Member) []*Member {
	return slices.DeleteFunc(slices.Clone(members), func(m *Member) bool { return m.Err != nil })
}

func namesOf(members []*Member) []string {
	var names []string
	for _, m := range members {
		names = append(names, m.Name)
	}

	return names
}

// loadDirectory returns the members in Dir with their settings.
func (f Fleet) loadDirectory() ([]*Member, error) {
	members, err := findMembers(f.Dir)

	for _, m := range members {
		m.config, m.Err = m.loadConfig(f.Base, f.Settings)
		if m.Err == nil {
			m.Context = cmp.Or(m.config.KubeContext, m.Name)
		}
	}

	return members, err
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

// ConfigPath returns that of its own vsphere.yaml. It is "" for a member that is only a context.
func (m *Member) ConfigPath() string {
	if m.isOnlyContext() {
		return ""
	}

	return filepath.Join(m.dir, configFileName)
}

// FactsPath returns where its facts are, or would be.
func (m *Member) FactsPath() string { return filepath.Join(m.dir, factsFileName) }

// ManifestsDir returns where its manifests are, or would be.
func (m *Member) ManifestsDir() string { return filepath.Join(m.dir, manifestsDirName) }

// loadConfig merges the fleet's files, the member's own file and the settings, in that order.
func (m *Member) loadConfig(base []config.File, settings []config.Setting) (*config.Config, error) {
	data, err := yamlfile.Read(m.ConfigPath(), yamlfile.MaxSize)
	if err != nil {
		return nil, err
	}

	own := config.File{Name: m.ConfigPath(), Dir: m.dir, Data: data}

	return config.Load(append(slices.Clone(base), own), settings)
}

// loadFacts returns empty facts for a member that has no such file.
func (m *Member) loadFacts() (facts.Facts, error) {
	data, err := yamlfile.Read(m.FactsPath(), facts.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return facts.Facts{}, nil
	}

	if err != nil {
		return facts.Facts{}, err
	}

	return facts.Load(m.FactsPath(), data)
}

func (m *Member) readPasswords(getenv func(string) string) error {
	if m.config == nil {
		return nil
	}

	withPasswords, err := m.config.ReadPasswords(getenv)
	if err != nil {
		return err
	}

	m.ballot = collect.BallotOfFile(withPasswords)

	return nil
}

// hasOwnLogins reports whether some login of the member is only in its cluster.
func (m *Member) hasOwnLogins() bool {
	hasSecret := func(name driver.Name) bool { return m.config.Section(name).ExistingSecret != "" }

	return m.config == nil || slices.ContainsFunc(m.config.Enabled(), hasSecret)
}
