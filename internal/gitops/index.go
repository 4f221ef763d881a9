package gitops

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	// indexName has no .yaml, so that no tool takes it for a manifest.
	indexName = ".vsphere-install"

	// formatVersion is written only for what the first version cannot say, so that older releases can still work on
	// the other directories.
	formatVersion      = 2
	firstFormatVersion = 1
)

// index is a directory's record of what we wrote there.
type index struct {
	FormatVersion int  `json:"formatVersion"`
	Mode          Mode `json:"secrets"`
	KSOPS         bool `json:"ksops,omitempty"`
	// For is the system that the output is wrapped for.
	For driver.Bootstrap `json:"for,omitempty"`
	// Cluster names the object in a management cluster that the output is for.
	Cluster string `json:"cluster,omitempty"`
	// CPI and CSI are what the manifests install.
	CPI facts.Live `json:"cpi,omitzero"`
	CSI facts.Live `json:"csi,omitzero"`
	// Checksums cover each Secret without its passwords.
	Checksums map[string]string `json:"checksums,omitempty"`
	// Vital lists the CRDs and the Secrets, for a system that prunes all. Their files may be encrypted or damaged.
	Vital []objectName `json:"vital,omitempty"`
	Files []string     `json:"files"`
}

type objectName struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// object returns one that has nothing but its name.
func (n objectName) object() render.Object {
	o := render.Object{Unstructured: &unstructured.Unstructured{}}
	o.SetKind(n.Kind)
	o.SetNamespace(n.Namespace)
	o.SetName(n.Name)

	return o
}

func vitalAmong(objects render.Objects) []objectName {
	var names []objectName

	for _, o := range objects {
		if isCRD(o) || o.GetKind() == "Secret" {
			names = append(names, objectName{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()})
		}
	}

	return names
}

// newIndex describes what a configuration installs. Its files and checksums are added as they are rendered.
func newIndex(cfg *config.Config, storage secretStorage, target bootstrap.Target) index {
	described := index{
		FormatVersion: firstFormatVersion,
		Mode:          storage.mode,
		KSOPS:         storage.ksops,
		For:           target.System,
		Cluster:       target.ClusterKey(),
		Checksums:     map[string]string{},
	}

	if target.System != "" || storage.mode == External {
		described.FormatVersion = formatVersion
	}

	if cfg.Installs(driver.CPI) {
		described.CPI = facts.Live{Namespace: cfg.CPI.Namespace, Version: cfg.CPI.Version}
	}

	if cfg.Installs(driver.CSI) {
		described.CSI = facts.Live{
			Namespace:          cfg.CSI.Namespace,
			Version:            cfg.CSI.Version,
			ClusterID:          cfg.ClusterID,
			GeneratedClusterID: ptr.Deref(cfg.CSI.GeneratedClusterID, false),
			TopologyKeys:       cfg.Topology.Keys(),
		}
	}

	return described
}

// readIndex returns an empty index for a directory that we have not written.
func readIndex(dir string) (index, error) {
	path := filepath.Join(dir, indexName)

	data, err := yamlfile.Read(path, yamlfile.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return index{}, nil
	}

	if err != nil {
		return index{}, problem.Of(err).WithFix(giveWritableDir)
	}

	return parseIndex(path, data)
}

// HoldsSecrets reports whether we have written the Secrets into a directory, encrypted or not.
func HoldsSecrets(dir string) bool {
	written, _ := readIndex(dir) // A damaged one shows nothing.

	return written.Mode == SOPS || written.Mode == Inline
}

func parseIndex(path string, data []byte) (index, error) {
	damaged := problem.New("%s is damaged", path).WithFix("restore it from Git")

	// This parser holds the file to its limits, before the one below fills in the fields.
	root, err := yamlfile.ParseOne(path, data)
	if err != nil {
		return index{}, damaged
	}

	written, _ := yamlfile.FormatVersion(root)
	if written > formatVersion {
		return index{}, problem.New("%s has formatVersion %d, from a newer release", path, written).
			WithFix("upgrade vsphere-install")
	}

	var parsed index

	err = yaml.UnmarshalStrict(data, &parsed)
	if err != nil || parsed.FormatVersion == 0 || slices.ContainsFunc(parsed.Files, isOutsideDirectory) {
		return index{}, damaged
	}

	return parsed, nil
}

// isOutsideDirectory reports whether a name is anything but that of a file right inside a directory. An index with
// such a name would have us remove a file elsewhere.
func isOutsideDirectory(name string) bool {
	return !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`)
}

func (i index) marshal() ([]byte, error) {
	const comment = "# What vsphere-install wrote here. It touches no other file.\n"

	text, err := yaml.Marshal(i)
	if err != nil {
		return nil, err
	}

	return append([]byte(comment), text...), nil
}
