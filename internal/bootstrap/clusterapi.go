package bootstrap

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/verbatim"
	"github.com/vsphere-install/vsphere-install/render"
)

const (
	// resourceSetSecretType is the only type of Secret that a ClusterResourceSet reads.
	resourceSetSecretType = "addons.cluster.x-k8s.io/resource-set"
	clusterNameLabel      = "cluster.x-k8s.io/cluster-name"
	manifestsKey          = "manifests.yaml"
)

type resourceSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec resourceSetSpec `json:"spec"`
}

type resourceSetSpec struct {
	ClusterSelector metav1.LabelSelector `json:"clusterSelector"`
	Resources       []resourceSetSource  `json:"resources"`
	Strategy        string               `json:"strategy"`
}

type resourceSetSource struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func clusterAPI() system {
	return system{
		// It has a bootstrap provider for each of these.
		distributions: []string{"kubeadm", "rke2", "k3s", "talos", "k0s", "microk8s"},
		namespace:     metav1.NamespaceDefault,
		pruning:       PrunesNothing,
		wrap:          wrapForClusterAPI,
		contents: func(document render.Object) []string {
			return []string{decode[corev1.ConfigMap](document).Data[manifestsKey]}
		},
	}
}

func wrapForClusterAPI(t Target, objects render.Objects) ([]Document, error) {
	sources, err := resourceSetSources(t, objects)
	if err != nil {
		return nil, err
	}

	spec := resourceSetSpec{
		ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{clusterNameLabel: t.Cluster}},
		// The default, ApplyOnce, would bring no upgrade.
		Strategy: "Reconcile",
	}

	for _, source := range sources {
		spec.Resources = append(spec.Resources, resourceSetSource{Kind: source.GetKind(), Name: source.GetName()})
	}

	set, err := wrapping(nil, &resourceSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: "addons.cluster.x-k8s.io/v1beta2", Kind: "ClusterResourceSet"},
		ObjectMeta: t.objectMeta(),
		Spec:       spec,
	})

	return append(sources, set), err
}

// resourceSetSources returns the sources in the order in which they are applied. The Secrets come first, so that new
// pods find a new config, and so they bring their namespaces along.
func resourceSetSources(t Target, objects render.Objects) ([]Document, error) {
	secrets, rest := objects.Split(secretKind)
	namespaces, _ := objects.Split("Namespace")

	manifest, err := verbatim.YAML(rest)
	if err != nil {
		return nil, err
	}

	configMap, err := wrapping(rest, &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: t.objectMeta(),
		Data:       map[string]string{manifestsKey: manifest},
	})
	if err != nil || len(secrets) == 0 {
		return []Document{configMap}, err
	}

	secret, err := wrapInSecret(slices.Concat(namespaces, secrets), t.objectMeta(), resourceSetSecretType)

	return []Document{secret, configMap}, err
}
