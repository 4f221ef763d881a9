// Package charts embeds the Helm charts vsphere-cpi and vsphere-csi.
package charts

import (
	"embed"
	"fmt"
	"io/fs"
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
var files embed.FS

// Load returns the chart of that name with the library's templates among its own. Helm's release
// records leave dependencies out, and a rollback must be able to render a recorded chart.
func Load(name string) (*chart.Chart, error) {
	var buffered []*loader.BufferedFile
	for _, dir := range []string{name, "vsphere-lib"} {
		err := fs.WalkDir(files, dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := files.ReadFile(path)
			buffered = append(buffered, &loader.BufferedFile{Name: strings.TrimPrefix(path, dir+"/"), Data: data})
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("reading the chart %s: %w", name, err)
		}
	}
	loaded, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, fmt.Errorf("loading the chart %s: %w", name, err)
	}
	loaded.Metadata.Dependencies = nil
	return loaded, nil
}
