// Package charts embeds the Helm charts vsphere-cpi and vsphere-csi.
package charts

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
)

// The names of the charts, which are also those of their releases.
const (
	CPI = "vsphere-cpi"
	CSI = "vsphere-csi"
)

// Mark is the chart annotation that tells our charts from others of the same name.
const Mark = "vsphere-install/chart"

// EditorSchema is the JSON Schema of vsphere.yaml by itself, without the charts' defaults.
//
//go:embed vsphere.schema.json
var EditorSchema string

//go:embed all:vsphere-lib/templates
//go:embed vsphere-cpi/Chart.yaml vsphere-cpi/values.yaml vsphere-cpi/values.schema.json all:vsphere-cpi/templates
//go:embed vsphere-csi/Chart.yaml vsphere-csi/values.yaml vsphere-csi/values.schema.json all:vsphere-csi/templates
//go:embed vsphere-csi/charts/vsphere-snapshot-crds/crds
var files embed.FS

// library is the chart whose templates both others share.
const library = "vsphere-lib"

// Load returns the chart of that name with the library's templates among its own. Helm's release
// records leave dependencies out, and a rollback must be able to render a recorded chart.
//
// So no template of a chart may have the file name of one in the library.
func Load(name string) (*chart.Chart, error) {
	own, err := readDir(name)
	if err != nil {
		return nil, fmt.Errorf("reading the chart %s: %w", name, err)
	}

	// The CRDs belong to no release. See SnapshotCRDs.
	own = slices.DeleteFunc(own, func(f *loader.BufferedFile) bool { return strings.HasPrefix(f.Name, "charts/") })

	shared, err := readDir(library)
	if err != nil {
		return nil, fmt.Errorf("reading the chart %s: %w", library, err)
	}

	loaded, err := loader.LoadFiles(append(own, shared...))
	if err != nil {
		return nil, fmt.Errorf("loading the chart %s: %w", name, err)
	}

	loaded.Metadata.Dependencies = nil

	return loaded, nil
}

// SnapshotCRDs returns the CRDs of the CSI chart's subchart, as one stream of YAML.
func SnapshotCRDs() ([]byte, error) {
	found, err := readDir(CSI + "/charts/vsphere-snapshot-crds")

	var stream []byte
	for _, file := range found {
		stream = append(stream, file.Data...)
	}

	return stream, err
}

// readDir returns the embedded files below a directory, named by their path within it.
func readDir(dir string) ([]*loader.BufferedFile, error) {
	var found []*loader.BufferedFile

	err := fs.WalkDir(files, dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		data, err := files.ReadFile(path)
		if err != nil {
			return err
		}

		found = append(found, &loader.BufferedFile{Name: strings.TrimPrefix(path, dir+"/"), Data: data})

		return nil
	})

	return found, err
}
