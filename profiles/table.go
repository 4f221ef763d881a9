// Package profiles chooses driver versions, features and namespaces for a vSphere version, a
// Kubernetes minor and a distribution, and gives the reason for each choice.
//
// The tables are the YAML files in data/. Choosing is pure: it reads no network, clock or
// environment.
package profiles

import (
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

//go:embed data/*.yaml
var data embed.FS

// vsphereRow holds from one vSphere version until the next row. See data/vsphere.yaml.
type vsphereRow struct {
	Since      VSphereVersion `json:"since"`
	NewestCSI  string         `json:"newestCSI"`
	TestedFrom string         `json:"testedFrom"`
	TestedUpTo string         `json:"testedUpTo"`
	UpgradeVia VSphereVersion `json:"upgradeVia"`
}

type vsphereTable struct {
	Versions    []vsphereRow `json:"versions"`
	NewestMajor int          `json:"newestMajor"`
	Features    Minimums     `json:"features"`

	EarlierReleases []VSphereVersion `json:"earlierReleases"`
}

// Minimums holds the first vSphere version that has each feature.
type Minimums struct {
	Resize       Release `json:"resize"`
	OnlineResize Release `json:"onlineResize"`
	FileVolumes  Release `json:"fileVolumes"`
	Snapshots    Release `json:"snapshots"`
}

// minorRow has the drivers for one Kubernetes minor.
type minorRow struct {
	Minor string `json:"minor"`
	CPI   string `json:"cpi"`
	CSI   string `json:"csi"`
	// Note says why CSI is only the nearest driver. Untested is true if nobody is known to run that pair.
	Note     string `json:"note"`
	Untested bool   `json:"untested"`
}

// cpiLine says where the images of the CPI are, from one version until the next line.
type cpiLine struct {
	Since      string `json:"since"`
	Repository string `json:"repository"`
}

// csiLine says where the images of the CSI driver are and which sidecars go with them, until the next line.
type csiLine struct {
	Since    string            `json:"since"`
	Prefix   string            `json:"prefix"`
	Sidecars map[string]string `json:"sidecars"`
}

type driverTable struct {
	CPI             []cpiLine  `json:"cpi"`
	CSI             []csiLine  `json:"csi"`
	CSIRanges       []CSIRange `json:"csiRanges"`
	SidecarPrefix   string     `json:"sidecarPrefix"`
	CSIWithoutImage []string   `json:"csiWithoutImage"`
	CPIWithoutImage []string   `json:"cpiWithoutImage"`
	EMS             EMSRule    `json:"extendedMasterSecret"`
}

type distributionRow struct {
	Distribution
	// Unsupported is the distribution's Refusal, with cause and fix apart. It is nil where there is none.
	Unsupported *problem.Problem `json:"unsupported"`
}

type tables struct {
	vsphere       vsphereTable
	minors        []minorRow
	drivers       driverTable
	distributions []distributionRow
}

// table returns the contents of data/, which it reads once. Nothing may change them.
var table = sync.OnceValue(func() *tables {
	t := &tables{distributions: readDistributions()}

	decode(read("vsphere"), &t.vsphere)
	decode(read("kubernetes"), &t.minors)
	decode(read("drivers"), &t.drivers)

	return t
})

// readDistributions lays each row over the file's defaults.
func readDistributions() []distributionRow {
	var file struct {
		Defaults      json.RawMessage   `json:"defaults"`
		Distributions []json.RawMessage `json:"distributions"`
	}
	decode(read("distributions"), &file)

	var rows []distributionRow
	for _, text := range file.Distributions {
		var row distributionRow
		decode(file.Defaults, &row)
		decode(text, &row)

		if row.Unsupported != nil {
			row.Refusal = row.Unsupported.Error()
		}

		rows = append(rows, row)
	}

	return rows
}

// read returns a file of data/. Like decode, it panics: the tables are compiled in, so a fault in one is a bug that
// every test shows, and not an error to handle.
func read(name string) []byte {
	text, err := data.ReadFile("data/" + name + ".yaml")
	if err != nil {
		panic(err)
	}

	return text
}

func decode[T any](text []byte, into *T) {
	if err := yaml.UnmarshalStrict(text, into); err != nil {
		panic(fmt.Sprintf("profiles: bad table: %v", err))
	}
}

// VSphereVersions lists the vSphere versions at which a choice changes, oldest first.
func VSphereVersions() []Release {
	var all []Release
	for _, row := range table().vsphere.Versions {
		all = append(all, row.Since)
	}

	return all
}

// KubernetesMinors lists the supported minors, such as "1.34", oldest first.
func KubernetesMinors() []string {
	var all []string
	for _, row := range table().minors {
		all = append(all, row.Minor)
	}

	return all
}

// FeatureMinimums returns the first vSphere version that has each feature.
func FeatureMinimums() Minimums { return table().vsphere.Features }

// Sidecars returns the versions of the sidecars that go with a CSI driver, by their key under "images".
func Sidecars(csiVersion string) map[string]string {
	line, _ := lastSince(table().drivers.CSI, func(line csiLine) bool {
		return version.AtLeast(csiVersion, line.Since)
	})

	return maps.Clone(line.Sidecars)
}

// lastSince returns the last row that applies, in a table that is ordered oldest first.
func lastSince[T any](rows []T, applies func(T) bool) (row T, found bool) {
	for _, candidate := range rows {
		if applies(candidate) {
			row, found = candidate, true
		}
	}

	return row, found
}
