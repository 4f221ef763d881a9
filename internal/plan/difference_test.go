package plan

import (
	"slices"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func TestDifferences(t *testing.T) {
	reasons := []profiles.Reason{
		{Topic: "CPI", Why: "CPI reason"},
		{Topic: "CSI", Why: "CSI reason"},
		{Topic: "snapshotter", Why: "snapshot reason"},
	}
	older := profiles.Profile{
		VSphere: profiles.VSphereVersion{Major: 6, Minor: 7, Update: 3},
		CPI:     profiles.Driver{Version: "1.27.0"},
		CSI:     profiles.Driver{Version: "3.1.2"},
		Reasons: reasons,
	}
	newer := profiles.Profile{
		VSphere:  profiles.VSphereVersion{Major: 8},
		CPI:      profiles.Driver{Version: "1.28.1"},
		CSI:      profiles.Driver{Version: "3.3.1"},
		Features: profiles.Features{Resize: true, Snapshots: true},
		Reasons:  reasons,
	}

	newerCPIOnly := older
	newerCPIOnly.CPI = newer.CPI

	for name, tc := range map[string]struct {
		before, now profiles.Profile
		driver      driver.Name
		want        []string
		wantAspects []Aspect
	}{
		"the same profile":        {before: newer, now: newer, driver: driver.CSI},
		"only the other driver's": {before: older, now: newerCPIOnly, driver: driver.CSI},
		"the CPI has only a version": {
			before:      older,
			now:         newer,
			driver:      driver.CPI,
			want:        []string{"CPI 1.27.0 becomes 1.28.1 (CPI reason)"},
			wantAspects: []Aspect{AspectVersion},
		},
		"features are gained": {
			before: older,
			now:    newer,
			driver: driver.CSI,
			want: []string{
				"CSI 3.1.2 becomes 3.3.1 (CSI reason)",
				"the resizer and the StorageClasses' expansion are added (vSphere was 6.7U3 and is now 8.0)",
				"the snapshotter is added (snapshot reason)",
			},
			wantAspects: []Aspect{AspectVersion, AspectResizer, AspectSnapshotter},
		},
		"features are lost": {
			before: newer,
			now:    older,
			driver: driver.CSI,
			want: []string{
				"CSI 3.3.1 becomes 3.1.2 (CSI reason)",
				"the resizer and the StorageClasses' expansion are removed (vSphere was 8.0 and is now 6.7U3)",
				"the snapshotter is removed (snapshot reason)",
			},
			wantAspects: []Aspect{AspectVersion, AspectResizer, AspectSnapshotter},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				got     []string
				aspects []Aspect
			)

			for _, difference := range Differences(tc.before, tc.now, tc.driver) {
				got = append(got, difference.String())
				aspects = append(aspects, difference.Aspect)
			}

			if !slices.Equal(got, tc.want) || !slices.Equal(aspects, tc.wantAspects) {
				t.Errorf("got %q of %v, want %q of %v", got, aspects, tc.want, tc.wantAspects)
			}
		})
	}
}
