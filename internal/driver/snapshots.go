package driver

import (
	"cmp"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/profiles"
)

// SnapshotAPI is the API that the snapshot CRDs bring.
const SnapshotAPI = "snapshot.storage.k8s.io/v1"

// SnapshotSupport says what to do where a cluster lacks the snapshot CRDs and controller: a sentence, and any kubectl
// commands.
func SnapshotSupport(distribution, csiVersion string) (how string, commands []string) {
	if distribution == "rke2" {
		return `RKE2 ships them from 1.25: remove rke2-snapshot-controller and rke2-snapshot-controller-crd from ` +
			`"disable" in /etc/rancher/rke2/config.yaml, and restart the servers.`, nil
	}

	tag := "v" + cmp.Or(profiles.Sidecars(csiVersion)["snapshotter"], "5.0.1")

	for _, directory := range []string{"client/config/crd", "deploy/kubernetes/snapshot-controller"} {
		source := "https://github.com/kubernetes-csi/external-snapshotter//" + directory + "?ref=" + tag
		commands = append(commands, "kubectl apply -k "+shellescape.Quote(source))
	}

	return "Install the CRDs and their controller:", commands
}
