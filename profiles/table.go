// Package profiles chooses driver versions, features and namespaces for a vSphere release, a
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

	"github.com/vsphere-install/vsphere-install/internal/version"
)

//go:embed data/*.yaml
var data embed.FS

type releaseRow struct {
	Since      Release `json:"since"`
	NewestCSI  string  `json:"newestCSI"`
	TestedFrom string  `json:"testedFrom"`
	TestedUpTo string  `json:"testedUpTo"`
}

type vsphereTable struct {
	Releases    []releaseRow `json:"releases"`
	NewestMajor int          `json:"newestMajor"`
	Features    Minimums     `json:"features"`
}

// Minimums holds the first vSphere release that has each feature.
type Minimums struct {
	Resize       Release `json:"resize"`
	OnlineResize Release `json:"onlineResize"`
	FileVolumes  Release `json:"fileVolumes"`
	Snapshots    Release `json:"snapshots"`
}

type minorRow struct {
	Minor string `json:"minor"`
	CPI   string `json:"cpi"`
	CSI   string `json:"csi"`
	// Note says why CSI is only the nearest driver. Untested is true if nobody is known to run that pair.
	Note     string `json:"note"`
	Untested bool   `json:"untested"`
}

type cpiLine struct {
	Since      string `json:"since"`
	Repository string `json:"repository"`
}

type csiLine struct {
	Since    string            `json:"since"`
	Prefix   string            `json:"prefix"`
	Sidecars map[string]string `json:"sidecars"`
}

type driverTable struct {
	CPI             []cpiLine `json:"cpi"`
	CSI             []csiLine `json:"csi"`
	SidecarPrefix   string    `json:"sidecarPrefix"`
	CSIWithoutImage []string  `json:"csiWithoutImage"`
	CPIWithoutImage []string  `json:"cpiWithoutImage"`
	EMS             EMSRule   `json:"extendedMasterSecret"`
}

type tables struct {
	vsphere       vsphereTable
	minors        []minorRow
	drivers       driverTable
	distributions []Distribution
}

var table = sync.OnceValue(func() *tables {
	t := &tables{}
	decode(read("vsphere"), &t.vsphere)
	decode(read("kubernetes"), &t.minors)
	decode(read("drivers"), &t.drivers)

	var file struct {
		Defaults      json.RawMessage   `json:"defaults"`
		Distributions []json.RawMessage `json:"distributions"`
	}
	decode(read("distributions"), &file)
	for _, row := range file.Distributions {
		var d Distribution
		decode(file.Defaults, &d)
		decode(row, &d)
		t.distributions = append(t.distributions, d)
	}
	return t
})

// The tables are compiled in, so a fault in one is a bug that every test shows, not an error to handle.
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
	for _, row := range table().vsphere.Releases {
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

// FeatureMinimums returns the first vSphere release that has each feature.
func FeatureMinimums() Minimums { return table().vsphere.Features }

// Sidecars returns the versions of the sidecars that go with a CSI driver, by their key under "images".
func Sidecars(csiVersion string) map[string]string {
	line, _ := lastSince(table().drivers.CSI, func(l csiLine) bool { return version.AtLeast(csiVersion, l.Since) })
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
