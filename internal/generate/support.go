package main

import "github.com/vsphere-install/vsphere-install/profiles"

// supportPage is what pages/support.md.tmpl shows.
type supportPage struct {
	VSphereVersions []profiles.VSphereVersion
	Minors          []supportedMinor
	EMS             profiles.EMSRule
	Minimums        profiles.Minimums
	Distributions   []profiles.Distribution
}

// supportedMinor is a row of the table of driver versions. It has a profile for each vSphere version.
type supportedMinor struct {
	Kubernetes, CPI string
	Profiles        []profiles.Profile
}

// support writes the support table from package profiles.
func support(_ string, files map[string][]byte) error {
	rows, err := profiles.Table()
	if err != nil {
		return err
	}

	page := supportPage{
		VSphereVersions: profiles.VSphereVersions(),
		EMS:             profiles.EMS(),
		Minimums:        profiles.FeatureMinimums(),
		Distributions:   profiles.Distributions(),
	}

	for _, row := range rows {
		// The CPI does not depend on vSphere, so any profile of the row has its version.
		first := row[0]
		page.Minors = append(page.Minors, supportedMinor{
			Kubernetes: first.Kubernetes,
			CPI:        first.CPI.Version,
			Profiles:   row,
		})
	}

	files["docs/support.md"], err = renderPage("support.md.tmpl", page)

	return err
}
