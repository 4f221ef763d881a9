package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
)

const (
	// indexName has no .yaml, so that no tool takes it for a manifest.
	indexName     = ".vsphere-install"
	formatVersion = 1
)

// index is a directory's record of what we wrote there.
type index struct {
	FormatVersion int  `json:"formatVersion"`
	Mode          Mode `json:"secrets"`
	KSOPS         bool `json:"ksops,omitempty"`
	// CPI and CSI are what the manifests install.
	CPI facts.Live `json:"cpi,omitzero"`
	CSI facts.Live `json:"csi,omitzero"`
	// Checksums cover each Secret without its passwords.
	Checksums map[string]string `json:"checksums,omitempty"`
	Files     []string          `json:"files"`
}

// readIndex returns an empty index for a directory that we have not written.
func readIndex(dir string) (old index, err error) {
	path := filepath.Join(dir, indexName)
	data, err := yamlfile.Read(path, yamlfile.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return old, nil
	} else if err != nil {
		return old, fmt.Errorf("%w; give --out-dir a directory that you may write to", err)
	}
	root, err := yamlfile.ParseOne(path, data)
	if n, _ := yamlfile.FormatVersion(root); n > formatVersion {
		return old, fmt.Errorf("%s has formatVersion %d, from a newer release; upgrade vsphere-install", path, n)
	}
	if err == nil {
		err = yaml.UnmarshalStrict(data, &old)
	}
	for _, name := range old.Files {
		if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
			err = fmt.Errorf("it lists %q, which is outside the directory", name)
		}
	}
	if err != nil || old.FormatVersion == 0 {
		return old, fmt.Errorf("%s is damaged; restore it from Git", path)
	}
	return old, nil
}

func (i index) bytes() ([]byte, error) {
	text, err := yaml.Marshal(i)
	return append([]byte("# What vsphere-install wrote here. It touches no other file.\n"), text...), err
}

func (i *index) describe(cfg *config.Config) {
	if cfg.Installs(driver.CPI) {
		i.CPI = facts.Live{Namespace: cfg.CPI.Namespace, Version: cfg.CPI.Version}
	}
	if cfg.Installs(driver.CSI) {
		i.CSI = facts.Live{
			Namespace: cfg.CSI.Namespace, Version: cfg.CSI.Version, ClusterID: cfg.ClusterID,
			GeneratedClusterID: ptr.Deref(cfg.CSI.GeneratedClusterID, false), TopologyKeys: cfg.Topology.Keys(),
		}
	}
}

// guard treats the previous output as a live driver, which is what it has become.
func (i index) guard(p *plan.Plan, dir string) error {
	before := facts.Facts{CPI: i.CPI, CSI: i.CSI}
	err := p.GuardAgainst(before)
	for _, d := range driver.All() {
		if err == nil && before.Live(d).Namespace != "" && !p.Config.Installs(d) {
			err = p.Config.Problem(string(d)+".enabled", "leaving the %s out would delete its manifests, and Argo CD or Flux would then remove it; keep it enabled", d.Title())
		}
	}
	if err != nil {
		return fmt.Errorf("%w\nThis is measured against the previous output. If no cluster runs that, or you mean it, delete those lines from %s",
			err, filepath.Join(dir, indexName))
	}
	return nil
}

// explainMove returns the warnings about leaving the previous output's CSI version. It leaves out those
// that the profile has already, as it does when the facts show the same version.
func (i index) explainMove(p *plan.Plan) []string {
	return slices.DeleteFunc(p.ExplainMove(i.CSI.Version), func(warning string) bool {
		return slices.Contains(p.Profile.Warnings, warning)
	})
}
