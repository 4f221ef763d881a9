package main

import (
	"fmt"
	"strings"

	"github.com/vsphere-install/vsphere-install/profiles"
)

const supportIntro = `# Support table

"Supported" means that upstream supports the pair and that its images are published. The driver versions
come from upstream's manifests and release notes; see the README for what our own tests prove.

## Driver versions

The vSphere release is the lowest among the vCenters. A star marks an untested pair, which gets the nearest
driver that can start, and a warning. So does a version newer than the table. Older ones are refused.

`

func support(_ string, files map[string][]byte) error {
	var b strings.Builder
	b.WriteString(generatedPage + supportIntro + "| Kubernetes | CPI |")
	for _, release := range profiles.Releases() {
		fmt.Fprintf(&b, " CSI on %s |", release)
	}
	b.WriteString("\n|---|---|" + strings.Repeat("---|", len(profiles.Releases())) + "\n")
	rows, err := profiles.Table()
	if err != nil {
		return err
	}
	for _, row := range rows {
		fmt.Fprintf(&b, "| %s | %s |", row[0].Kubernetes, row[0].CPI.Version)
		for _, p := range row {
			fmt.Fprintf(&b, " %s%s |", p.CSI.Version, map[bool]string{false: `\*`}[p.Tested])
		}
		b.WriteString("\n")
	}

	since := profiles.FeatureMinimums()
	fmt.Fprintf(&b, `
Upstream deleted its gcr.io project, so CPI images before 1.28 and CSI images before 3.1 come from Rancher's
mirror of them. All images are built for amd64 only.

## Features

| Feature | vSphere | Driver |
|---|---|---|
| Growing a detached volume | %s | |
| Growing an attached volume | %s | |
| File volumes (vSAN File Service) | %s | CSI 3.2 with topology |
| Snapshots | %s | CSI 2.5 |
| Several vCenters | | CSI 3.0; CSI 3.3 for a thumbprint each |
| SHA-256 thumbprints | | CPI 1.30, CSI 3.3 |
| Windows nodes | | CSI 3.5 |

## Distributions

| Name | CSI namespace | Kubelet directory | Node deletion | Before nodes join |
|---|---|---|---|---|
`, since.Resize, since.OnlineResize, since.FileVolumes, since.Snapshots)
	var refused strings.Builder
	for _, d := range profiles.Distributions() {
		if d.Refusal != "" {
			fmt.Fprintf(&refused, "\n%s is refused: %s.\n", d.Title, d.Refusal)
			continue
		}
		fmt.Fprintf(&b, "| `%s` | `%s` | `%s` | %s | %s |\n", d.Name, d.CSINamespace, d.KubeletDir,
			map[bool]string{true: "on", false: "off"}[d.NodeDeletion], d.ExternalProvider)
	}
	b.WriteString("\nThe CPI runs in `kube-system` everywhere. Node deletion is off where nodes often carry the providerID of a\n" +
		"built-in cloud controller, because the CPI would delete such a node once it is NotReady.\n" + refused.String())
	files["docs/support.md"] = []byte(b.String())
	return nil
}
