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
	for _, release := range profiles.VSphereVersions() {
		fmt.Fprintf(&b, " CSI on %s |", release)
	}
	b.WriteString("\n|---|---|" + strings.Repeat("---|", len(profiles.VSphereVersions())) + "\n")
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
Upstream deleted its gcr.io project, so CPI images before 1.28 and CSI images before 3.1.2 come from Rancher's
mirror of them. All images are built for amd64 only.
%s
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
`, emsSection(), since.Resize, since.OnlineResize, since.FileVolumes, since.Snapshots)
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

// emsSection describes the rule for Extended Master Secret. In its text, a tilde stands for a backtick.
func emsSection() string {
	const text = `
## Extended Master Secret

After CSI %[1]s, the syncer in the CSI controller refuses TLS 1.2 without the extension Extended Master Secret.
It exits with ~tls: FIPS 140-3 requires the use of Extended Master Secret~, and no new node can register the driver.
~insecure~ does not help. So no driver after %[1]s is chosen in these cases:

| vSphere | Condition |
|---|---|
| Before %[2]s | Always, also offline and with plain Helm |
| %[2]s and later | The handshake of any vCenter lacks the extension. ~detect~ stores that in the facts |

~install~, ~diff~ and ~status~ look at the handshake even if ~vsphereVersion~ is set. ~render~ and ~detect~ look at it
only if that key is not set, so detect your facts without it. Plain Helm never sees the handshake. Where it is not seen
and vCenter lacks the extension, set ~csi.version: %[1]s~.
Upstream tests CSI %[1]s on Kubernetes %[3]s to %[4]s.

Where the rule holds, a later driver that is already there is treated like this:

| The later driver | Result |
|---|---|
| Runs, and its syncer's log shows that error | It moves down to %[1]s, without ~--allow-downgrade~ |
| Runs without that error, as behind a TLS proxy | It stays |
| Does not run, or restarts for another reason | It stays, with a warning unless the handshake has the extension |
| Is only in a directory, or in facts without ~csi.syncer~ | It moves down, unless the handshake has the extension |
| Runs with an older syncer | It stays if ~images.syncer.tag~ says so; otherwise it needs ~--allow-downgrade~ |
| Is set by ~csi.version~ or an image tag | It stays, with a warning |
| Is in a plain Helm release without ~csi.version~ | It moves down at the next ~helm upgrade~ |
| Is the target of a rollback | The rollback warns, unless the handshake has the extension |

If you use a mirror, copy the images of CSI %[1]s to it first; ~vsphere-install images~ lists them.
`
	rule := profiles.EMS()

	return fmt.Sprintf(strings.ReplaceAll(text, "~", "`"), rule.CSI, rule.VSphere, rule.TestedFrom, rule.TestedUpTo)
}
