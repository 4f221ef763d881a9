package profiles

import (
	"encoding/json"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

// lookup holds the answers of Choose for the charts, which cannot call it.
type lookup struct {
	VSphere       []lookupVSphere               `json:"vsphere"`
	Minors        []lookupMinor                 `json:"minors"`
	Minimums      Minimums                      `json:"minimums"`
	EMS           lookupEMS                     `json:"ems"`
	CPI           []cpiLine                     `json:"cpi"`
	CSI           []csiLine                     `json:"csi"`
	SidecarPrefix string                        `json:"sidecarPrefix"`
	Distributions map[string]lookupDistribution `json:"distributions"`
}

type lookupVSphere struct {
	Since     string   `json:"since"`
	Name      string   `json:"name"`
	NewestCSI string   `json:"newestCSI,omitempty"`
	Features  Features `json:"features"`
	// CSI and Untested are keyed by Kubernetes minor.
	CSI      map[string]string `json:"csi"`
	Untested []string          `json:"untested,omitempty"`
}

type lookupEMS struct {
	// Since is the first vSphere version that has Extended Master Secret, and CSI the newest driver that needs none.
	Since string `json:"since"`
	CSI   string `json:"csi"`
}

type lookupMinor struct {
	Since string `json:"since"`
	Name  string `json:"name"`
	CPI   string `json:"cpi"`
}

type lookupDistribution struct {
	Title              string           `json:"title"`
	VersionSuffix      string           `json:"versionSuffix,omitempty"`
	Refusal            *problem.Problem `json:"refusal,omitempty"`
	KubeletDir         string           `json:"kubeletDir"`
	NodeDeletion       bool             `json:"nodeDeletion"`
	ControlPlaneOnly   bool             `json:"controlPlaneOnly"`
	ControlPlaneLabels []string         `json:"controlPlaneLabels"`
	PSPClusterRole     string           `json:"pspClusterRole,omitempty"`

	SnapshotControllerSince string `json:"snapshotControllerSince,omitempty"`
}

// ChartLookup returns every answer of Choose as the JSON document that the charts embed, so that
// plain Helm chooses alike. Its shape is private to the charts of the same version.
func ChartLookup() ([]byte, error) {
	vsphere, err := lookupVSphereRows()
	if err != nil {
		return nil, err
	}

	drivers := table().drivers

	return json.Marshal(lookup{
		VSphere:       vsphere,
		Minors:        lookupMinors(),
		Minimums:      FeatureMinimums(),
		EMS:           lookupEMS{Since: EMS().VSphere.dotted(), CSI: EMS().CSI},
		CPI:           drivers.CPI,
		CSI:           drivers.CSI,
		SidecarPrefix: drivers.SidecarPrefix,
		Distributions: lookupDistributions(),
	})
}

// lookupVSphereRows turns each column of Table into a row.
func lookupVSphereRows() ([]lookupVSphere, error) {
	profilesByMinor, err := Table()
	if err != nil {
		return nil, err
	}

	var rows []lookupVSphere
	for column, vsphere := range table().vsphere.Versions {
		row := lookupVSphere{
			Since:     vsphere.Since.dotted(),
			Name:      vsphere.Since.String(),
			NewestCSI: vsphere.NewestCSI,
			CSI:       map[string]string{},
		}

		for _, profiles := range profilesByMinor {
			p := profiles[column]

			row.CSI[p.Kubernetes] = p.CSI.Version
			if !p.Tested {
				row.Untested = append(row.Untested, p.Kubernetes)
			}
		}

		// The driver of the newest minor has every feature, so only vSphere limits them there.
		newestMinor := profilesByMinor[len(profilesByMinor)-1]
		row.Features = newestMinor[column].Features

		rows = append(rows, row)
	}

	return rows, nil
}

func lookupMinors() []lookupMinor {
	var rows []lookupMinor
	for _, minor := range table().minors {
		rows = append(rows, lookupMinor{Since: version.Core(minor.Minor), Name: minor.Minor, CPI: minor.CPI})
	}

	return rows
}

func lookupDistributions() map[string]lookupDistribution {
	byName := map[string]lookupDistribution{}

	for _, row := range table().distributions {
		byName[row.Name] = lookupDistribution{
			Title:              row.Title,
			VersionSuffix:      row.Signs.VersionSuffix,
			Refusal:            row.Unsupported,
			KubeletDir:         row.KubeletDir,
			NodeDeletion:       row.NodeDeletion,
			ControlPlaneOnly:   row.ControlPlaneOnly,
			ControlPlaneLabels: row.ControlPlaneLabels,
			PSPClusterRole:     row.PSPClusterRole,

			SnapshotControllerSince: row.SnapshotControllerSince,
		}
	}

	return byName
}
