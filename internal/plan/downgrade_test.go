package plan

import (
	"strings"
	"testing"
)

func TestADowngradeNeedsConsent(t *testing.T) {
	testGuards(t, map[string]guardCase{
		"the user sets an older CPI": {
			config: "cpi: {version: 1.33.1}",
			facts:  "cpi: {version: 1.34.0}",
			key:    "cpi.version",
			cause:  "this would downgrade the CPI from 1.34.0 to 1.33.1",
			fix:    "pass --allow-downgrade",
		},
		"an image tag sets an older CSI driver": {
			config: "images: {driver: {tag: v3.5.1}}",
			facts:  "csi: {version: 3.7.3}",
			key:    "csi.version",
			cause:  "from 3.7.3 to 3.5.1",
		},
		"the profile leaves a version that has no image": {
			facts: "kubeVersion: '1.29', cpi: {version: 1.29.2}",
			key:   "cpi.version",
			cause: "from 1.29.2 to 1.29.0 (no public registry holds",
			fix:   "or set cpi.version to keep 1.29.2",
		},
		"the live driver connects with an older syncer": {
			facts: vsphere7 + "csi: {version: 3.7.3, syncer: older}",
			key:   "csi.version",
			fix:   "or set images.syncer.tag to keep 3.7.3",
		},
		"a syncer that runs is not rescued": {
			config: "csi: {version: 3.6.0}",
			facts:  vsphere7 + "csi: {version: 3.7.3, syncer: running}",
			key:    "csi.version",
		},
		"a rescue goes no lower than it must": {
			config: "csi: {version: 3.5.1}",
			facts:  vsphere7 + "csi: {version: 3.7.3, syncer: refused}",
			key:    "csi.version",
		},
		"a rescue of the CSI driver does not cover the CPI": {
			config: "cpi: {version: 1.33.1}",
			facts:  vsphere7 + "cpi: {version: 1.34.0}, csi: {version: 3.7.3, syncer: refused}",
			key:    "cpi.version",
		},
		"with consent": {
			config:  "cpi: {version: 1.33.1}",
			facts:   "cpi: {version: 1.34.0}",
			options: Options{AllowDowngrade: true},
		},
		"the syncer refuses vCenter":  {facts: vsphere7 + "csi: {version: 3.7.3, syncer: refused}"},
		"vCenter lacks the extension": {facts: withoutEMS + "csi: {version: 3.7.3}"},
		"an upgrade":                  {facts: "cpi: {version: 1.33.1}, csi: {version: 3.5.1}"},
		"the same version":            {config: "cpi: {version: 1.33.1}", facts: "cpi: {version: 1.33.1}"},
		"a newer driver is kept":      {facts: "cpi: {version: 1.35.1}"},
	})
}

func TestExplainMove(t *testing.T) {
	const (
		refused   = vsphere7 + "csi: {version: 3.7.3, syncer: refused}"
		movesDown = "CSI 3.7.3 moves down to 3.6.0"
		keptImage = "keeps the image as it is"
	)

	digest := "sha256:" + strings.Repeat("0", 64)

	for name, tc := range map[string]struct {
		config, facts, from string
		want                []string
	}{
		"up, and nobody has seen the handshake": {
			from: "3.6.0",
			want: []string{"was not seen; set csi.version to keep 3.6.0, or check it with:\n  vsphere-install doctor"},
		},
		"up, after a good handshake":         {facts: withEMS, from: "3.6.0"},
		"up, by the user's choice":           {config: "csi: {version: 3.7.3}", from: "3.6.0"},
		"up, from one that was not held":     {from: "3.5.1"},
		"a first install":                    {facts: vsphere7},
		"down, but CSI is disabled":          {config: "csi: {enabled: false}", facts: refused, from: "3.7.3"},
		"down, since the syncer has refused": {facts: refused, from: "3.7.3", want: []string{movesDown}},
		"down, though nobody has asked the syncer": {
			facts: vsphere7,
			from:  "3.7.3",
			want:  []string{"if it works through a TLS proxy, set csi.version to keep 3.7.3"},
		},
		"down, and the syncer that runs is another version's": {
			facts: vsphere7 + "csi: {version: 3.6.0, syncer: running}",
			from:  "3.7.3",
			want:  []string{movesDown},
		},
		"down, with a mirror": {
			config: "images: {registry: mirror.example.com}",
			facts:  refused,
			from:   "3.7.3",
			want:   []string{movesDown, "your registry needs the driver and the syncer of CSI 3.6.0"},
		},
		"down, with a tag that is no version": {
			config: "images: {syncer: {tag: stable}}",
			facts:  refused,
			from:   "3.7.3",
			want:   []string{movesDown, keptImage},
		},
		"down, with a digest": {
			config: "images: {driver: {digest: '" + digest + "'}}",
			facts:  refused,
			from:   "3.7.3",
			want:   []string{movesDown, keptImage},
		},
	} {
		t.Run(name, func(t *testing.T) {
			checkLines(t, choiceOf(t, tc.config, tc.facts).ExplainMove(tc.from), tc.want)
		})
	}
}
