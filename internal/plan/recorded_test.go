package plan

import (
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestUpgradeOf(t *testing.T) {
	for name, tc := range map[string]struct {
		driver driver.Name
		// recordedConfig and recordedFacts are those of the earlier install.
		recordedConfig, recordedFacts string
		pins, facts                   string

		want, wantDoubt []string
	}{
		"nothing has changed": {
			driver: driver.CSI,
			facts:  "csi: {version: 3.7.3}",
		},
		"Kubernetes was upgraded": {
			driver:        driver.CPI,
			recordedFacts: "kubeVersion: '1.33'",
			facts:         "cpi: {version: 1.33.1}",
			want:          []string{"CPI 1.33.1 becomes 1.34.0"},
		},
		"the user has pinned the version": {
			driver:        driver.CPI,
			recordedFacts: "kubeVersion: '1.33'",
			pins:          "cpi: {version: 1.33.1}",
			facts:         "cpi: {version: 1.33.1}",
		},
		"the record tells of a mirror that has the image": {
			driver:         driver.CPI,
			recordedConfig: "cpi: {version: 1.29.2}, images: {registry: mirror.example.com}",
			recordedFacts:  "kubeVersion: '1.29'",
			facts:          "kubeVersion: '1.29', cpi: {version: 1.29.2}",
		},
		"the record tells of an older syncer": {
			driver:         driver.CSI,
			recordedConfig: "csi: {version: 3.7.3}, images: {syncer: {tag: v3.6.0}}",
			recordedFacts:  vsphere7,
			facts:          vsphere7 + "csi: {version: 3.7.3, syncer: older}",
		},
		"a held driver, and vCenter has got the extension": {
			driver:        driver.CSI,
			recordedFacts: withoutEMS,
			facts:         withEMS + "csi: {version: 3.6.0}",
			want:          []string{"CSI 3.6.0 becomes 3.7.3"},
		},
		"a held driver, and vCenter did not answer": {
			driver:        driver.CSI,
			recordedFacts: withoutEMS,
			facts:         "csi: {version: 3.6.0}",
			wantDoubt:     []string{"vCenter did not answer"},
		},
		"a held driver on a vSphere version that never has the extension": {
			driver:        driver.CSI,
			recordedFacts: vsphere7,
			facts:         vsphere7 + "csi: {version: 3.6.0}",
		},
		"a held driver that the user has pinned": {
			driver:        driver.CSI,
			recordedFacts: withoutEMS,
			pins:          "csi: {version: 3.6.0}",
			facts:         "csi: {version: 3.6.0}",
		},
		"a held CSI driver is no doubt about the CPI": {
			driver:        driver.CPI,
			recordedFacts: withoutEMS,
			facts:         "csi: {version: 3.6.0}",
		},
		"the syncer has not shown whether it connects": {
			driver:    driver.CSI,
			facts:     "csi: {version: 3.7.3, syncer: unknown}",
			wantDoubt: []string{"the syncer of CSI 3.7.3 has not shown"},
		},
		"the handshake speaks for a silent syncer": {
			driver: driver.CSI,
			facts:  withEMS + "csi: {version: 3.7.3, syncer: unknown}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			recorded := choiceOf(t, tc.recordedConfig, tc.recordedFacts)

			upgrade, err := UpgradeOf(tc.driver, recorded, configOf(t, tc.pins), factsOf(t, tc.facts))
			if err != nil {
				t.Fatal(err)
			}

			var differences, doubt []string
			for _, difference := range upgrade.Differences {
				differences = append(differences, difference.String())
			}

			if upgrade.Doubt != nil {
				doubt = append(doubt, upgrade.Doubt.Error())
			}

			checkLines(t, differences, tc.want)
			checkLines(t, doubt, tc.wantDoubt)
		})
	}
}

func TestWarnOfRestoredSyncer(t *testing.T) {
	for name, tc := range map[string]struct {
		recordedFacts, today string
		allAnswered          bool
		// want is a part of the warning, or empty if there must be none.
		want string
	}{
		"vCenter lacks the extension":        {today: withoutEMS, allAnswered: true, want: "vCenter does not offer"},
		"one lacks it, another is silent":    {today: withoutEMS, want: "vCenter does not offer"},
		"vSphere 7 is silent":                {recordedFacts: vsphere7, want: "vSphere 7.0U3 lacks"},
		"one offers it, vSphere 7 is silent": {recordedFacts: vsphere7, today: withEMS, want: "vSphere 7.0U3 lacks"},
		"vSphere 7 has been upgraded":        {recordedFacts: vsphere7, today: withEMS, allAnswered: true},
		"vCenter offers the extension":       {today: withEMS, allAnswered: true},
		"vSphere 8 is silent":                {},
	} {
		t.Run(name, func(t *testing.T) {
			recorded := choiceOf(t, "csi: {version: 3.7.3}", tc.recordedFacts)

			got := recorded.WarnOfRestoredSyncer(factsOf(t, tc.today).VCenters, tc.allAnswered)

			warns, shouldWarn := got != "", tc.want != ""
			if warns != shouldWarn || !strings.Contains(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestSyncerVersion(t *testing.T) {
	for keys, want := range map[string]string{
		"":                                "3.7.3",
		"csi: {version: 3.5.1}":           "3.5.1",
		"images: {syncer: {tag: v3.6.0}}": "3.6.0",
		"images: {syncer: {tag: stable}}": "3.7.3",
	} {
		got := choiceOf(t, keys, "").SyncerVersion()
		if got != want {
			t.Errorf("with %q: got %s, want %s", keys, got, want)
		}
	}
}
