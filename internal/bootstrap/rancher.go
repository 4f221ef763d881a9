package bootstrap

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/verbatim"
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	authorizedClustersAnnotation = "rke.cattle.io/object-authorized-for-clusters"
	controlPlaneMachineLabel     = "rke.cattle.io/control-plane-role"
	// addonPruneLabel is "false" on what the servers of RKE2 and K3s must not delete.
	addonPruneLabel = "objectset.rio.cattle.io/prune"
)

// rancherCluster is our part of a provisioning Cluster. It has no name, so that kubectl cannot apply it: an apply would
// take the rest of the spec, and with it the machines, from a Cluster that exists.
type rancherCluster struct {
	metav1.TypeMeta `json:",inline"`

	Spec struct {
		RKEConfig rkeConfig `json:"rkeConfig"`
	} `json:"spec"`
}

type rkeConfig struct {
	MachineGlobalConfig  machineConfig  `json:"machineGlobalConfig,omitzero"`
	MachineSelectorFiles []machineFiles `json:"machineSelectorFiles,omitempty"`
	AdditionalManifest   string         `json:"additionalManifest"`
}

// machineConfig goes into config.yaml on each node. Rancher leaves out the keys that an agent does not take.
type machineConfig struct {
	CloudProviderName      string   `json:"cloud-provider-name,omitempty"`
	KubeletArgs            []string `json:"kubelet-arg,omitempty"`
	DisableCloudController bool     `json:"disable-cloud-controller"`
}

type machineFiles struct {
	MachineLabelSelector metav1.LabelSelector `json:"machineLabelSelector"`
	FileSources          []fileSource         `json:"fileSources"`
}

type fileSource struct {
	Secret secretFiles `json:"secret"`
}

type secretFiles struct {
	Name  string       `json:"name"`
	Items []secretFile `json:"items"`
}

type secretFile struct {
	Key         string `json:"key"`
	Path        string `json:"path"`
	Permissions string `json:"permissions"`
	// Dynamic keeps Rancher from draining and restarting the node when the file changes.
	Dynamic bool `json:"dynamic"`
}

func rancher() system {
	return system{
		distributions: []string{"rke2", "k3s"},
		namespace:     "fleet-default",
		pruning:       PrunesUnmarked,
		wrap:          wrapForRancher,
		contents: func(document render.Object) []string {
			return []string{decode[rancherCluster](document).Spec.RKEConfig.AdditionalManifest}
		},
	}
}

// wrapForRancher keeps the Secrets out of the Cluster, which many may read. They reach the servers as a second file,
// since Rancher's own sync of Secrets needs an agent that cannot start before the CPI.
func wrapForRancher(t Target, objects render.Objects) ([]Document, error) {
	secrets, rest := objects.Split(secretKind)
	protectFromPruning(rest)

	manifest, err := verbatim.YAML(rest)
	if err != nil {
		return nil, err
	}

	settings := rkeConfig{AdditionalManifest: manifest}
	if t.HasCPI {
		settings.MachineGlobalConfig = waitingForCPI(t.Distribution)
	}

	var documents []Document

	if len(secrets) > 0 {
		meta := t.objectMeta()
		meta.Annotations = map[string]string{authorizedClustersAnnotation: t.Cluster}

		secret, err := wrapInSecret(secrets, meta, corev1.SecretTypeOpaque)
		if err != nil {
			return nil, err
		}

		documents = append(documents, secret)
		settings.MachineSelectorFiles = []machineFiles{secretsOnServers(t)}
	}

	cluster := &rancherCluster{TypeMeta: metav1.TypeMeta{APIVersion: "provisioning.cattle.io/v1", Kind: "Cluster"}}
	cluster.Spec.RKEConfig = settings

	part, err := wrapping(rest, cluster)
	part.Patch = "cluster"

	return append(documents, part), err
}

// protectFromPruning tells the servers to keep what Argo CD and Flux are told to keep.
func protectFromPruning(objects render.Objects) {
	for _, object := range objects {
		if object.GetAnnotations()[driver.FluxPruneAnnotation] == "disabled" {
			object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{addonPruneLabel: "false"}))
		}
	}
}

// waitingForCPI returns the settings that turn the distribution's own cloud controller off, and make kubelets wait.
func waitingForCPI(distribution string) machineConfig {
	if distribution == "k3s" {
		return machineConfig{KubeletArgs: []string{"cloud-provider=external"}, DisableCloudController: true}
	}

	return machineConfig{CloudProviderName: "external", DisableCloudController: true}
}

func secretsOnServers(t Target) machineFiles {
	file := secretFile{
		Key:         secretsKey,
		Path:        driver.AddonFile(t.Distribution, driver.RancherSecretsAddon),
		Permissions: "0600",
		Dynamic:     true,
	}

	return machineFiles{
		MachineLabelSelector: metav1.LabelSelector{MatchLabels: map[string]string{controlPlaneMachineLabel: "true"}},
		FileSources:          []fileSource{{Secret: secretFiles{Name: t.ObjectName(), Items: []secretFile{file}}}},
	}
}
