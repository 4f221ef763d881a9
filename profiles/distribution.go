package profiles

import (
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// UnknownDistribution names the profile for a cluster that shows no known sign. It equals kubeadm's.
const UnknownDistribution = "unknown"

// Distribution is what the drivers need to know about one way of building Kubernetes.
type Distribution struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Signs Signs  `json:"signs,omitzero"`
	// Refusal says why the drivers must not be installed here. It is empty where they may be.
	Refusal      string `json:"refusal,omitempty"`
	CPINamespace string `json:"cpiNamespace"`
	CSINamespace string `json:"csiNamespace"`
	KubeletDir   string `json:"kubeletDir"`
	// KubeletDirByOS replaces KubeletDir on nodes whose OS image starts with a key.
	KubeletDirByOS map[string]string `json:"kubeletDirByOS,omitempty"`
	// NodeDeletion is false where providerIDs of another controller are common.
	NodeDeletion bool `json:"nodeDeletion"`
	// ControlPlaneOnly is false where the control plane may have no Node.
	ControlPlaneOnly   bool     `json:"controlPlaneOnly"`
	ControlPlaneLabels []string `json:"controlPlaneLabels"`
	// PSPClusterRole grants the distribution's privileged PodSecurityPolicy, before Kubernetes 1.25.
	PSPClusterRole string `json:"pspClusterRole,omitempty"`
	// SnapshotControllerSince is the first Kubernetes minor for which the distribution brings a snapshot controller.
	SnapshotControllerSince string `json:"snapshotControllerSince,omitempty"`
	// ExternalProvider says how to make nodes wait for an external cloud provider.
	ExternalProvider string `json:"externalProvider"`
}

// Signs are the marks of a distribution on a cluster. Any one of them is enough.
type Signs struct {
	VersionSuffix  string   `json:"versionSuffix,omitempty"`
	NodeAnnotation string   `json:"nodeAnnotation,omitempty"`
	NodeLabel      string   `json:"nodeLabel,omitempty"`
	OSImagePrefix  string   `json:"osImagePrefix,omitempty"`
	APIGroups      []string `json:"apiGroups,omitempty"`
	Namespaces     []string `json:"namespaces,omitempty"`
	// ConfigMap is the name of one in kube-system.
	ConfigMap string `json:"configMap,omitempty"`
}

// Distributions lists the known distributions in the order of detection.
func Distributions() []Distribution {
	var all []Distribution
	for _, row := range table().distributions {
		all = append(all, row.Distribution)
	}

	return all
}

// FindDistribution returns the distribution of that name, in any case.
func FindDistribution(name string) (Distribution, error) {
	row, err := distributionRowFor(name)

	return row.Distribution, err
}

func distributionRowFor(name string) (distributionRow, error) {
	var supported []string

	for _, row := range table().distributions {
		if strings.EqualFold(row.Name, strings.TrimSpace(name)) {
			return row, nil
		}

		if row.Unsupported == nil {
			supported = append(supported, row.Name)
		}
	}

	return distributionRow{}, problem.New("%q is not a known distribution", name).
		WithFix("write one of %s", strings.Join(supported, ", "))
}

// supportedDistribution returns the distribution of that name, unless the drivers must not be installed there.
func supportedDistribution(name string) (Distribution, error) {
	row, err := distributionRowFor(name)
	if err != nil {
		return Distribution{}, err
	}

	if row.Unsupported != nil {
		return Distribution{}, problem.New("%s is not supported: %s", row.Title, row.Unsupported.Cause).
			WithFix("%s", row.Unsupported.Fix)
	}

	return row.Distribution, nil
}

// distributionOfVersion names the distribution whose suffix a Kubernetes version has.
func distributionOfVersion(kubeVersion string) string {
	for _, row := range table().distributions {
		suffix := row.Signs.VersionSuffix
		if suffix != "" && strings.Contains(kubeVersion, suffix) {
			return row.Name
		}
	}

	return UnknownDistribution
}
