package render

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// Object is one Kubernetes object.
type Object struct {
	*unstructured.Unstructured
}

// Objects is a list of them.
type Objects []Object

// String names the object, as in "DaemonSet kube-system/vsphere-csi-node". It is unique in an Output.
func (o Object) String() string {
	if o.GetNamespace() == "" {
		return o.GetKind() + " " + o.GetName()
	}

	return o.GetKind() + " " + o.GetNamespace() + "/" + o.GetName()
}

// YAML returns the object with its keys sorted.
func (o Object) YAML() ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()

	if err := encoder.Encode(o.Object); err != nil {
		return nil, fmt.Errorf("writing %s: %w", o, err)
	}

	if err := encoder.Close(); err != nil {
		return nil, fmt.Errorf("writing %s: %w", o, err)
	}

	return out.Bytes(), nil
}

// YAML returns the objects as one stream of documents.
func (all Objects) YAML() ([]byte, error) {
	documents, err := inParallel(all, Object.YAML)
	if err != nil {
		return nil, err
	}

	var out []byte
	for _, document := range documents {
		out = append(out, "---\n"...)
		out = append(out, document...)
	}

	return out, nil
}

func (all Objects) clone() Objects {
	clones := make(Objects, len(all))
	for i, o := range all {
		clones[i] = Object{Unstructured: o.DeepCopy()}
	}

	return clones
}

// Split separates the objects of one kind from the rest.
func (all Objects) Split(kind string) (matching, rest Objects) {
	for _, o := range all {
		if o.GetKind() == kind {
			matching = append(matching, o)
		} else {
			rest = append(rest, o)
		}
	}

	return matching, rest
}

// Parse reads a stream of YAML documents, such as Helm's output.
func Parse(manifest []byte) (Objects, error) {
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(manifest)))

	var all Objects
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return all, nil
		}

		if err != nil {
			return nil, fmt.Errorf("parsing a manifest: %w", err)
		}

		o := newObject()
		if err := utilyaml.Unmarshal(document, &o.Object); err != nil {
			return nil, fmt.Errorf("parsing a manifest: %w", err)
		}

		if len(o.Object) > 0 {
			all = append(all, o)
		}
	}
}

func newObject() Object { return Object{Unstructured: &unstructured.Unstructured{}} }

// sort puts what pods need before the pods, and a StorageClass after its driver. Within a kind, names decide.
func (all Objects) sort() {
	kinds := []string{
		"ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Secret", "ConfigMap",
		"CSIDriver", "Service", "Deployment", "DaemonSet", "StorageClass", "VolumeSnapshotClass", "ServiceMonitor",
		"PrometheusRule",
	}
	position := func(o Object) int { return slices.Index(kinds, o.GetKind()) }

	slices.SortStableFunc(all, func(a, b Object) int {
		byKind := cmp.Compare(position(a), position(b))
		byName := cmp.Compare(a.GetName(), b.GetName())

		return cmp.Or(byKind, byName)
	})
}

// namespace returns a Namespace that admits the drivers' pods, which use the host's network and, on nodes, are
// privileged. Argo CD and Flux must not prune it: it may hold the only copy of a generated cluster ID.
func namespace(name string) Object {
	o := newObject()
	o.SetGroupVersionKind(metav1.Unversioned.WithKind("Namespace"))
	o.SetName(name)

	o.SetLabels(map[string]string{
		"pod-security.kubernetes.io/enforce": "privileged",
		"pod-security.kubernetes.io/audit":   "privileged",
		"pod-security.kubernetes.io/warn":    "privileged",
	})
	o.SetAnnotations(map[string]string{
		"argocd.argoproj.io/sync-options":   "Prune=false,Delete=false",
		"kustomize.toolkit.fluxcd.io/prune": "disabled",
	})

	return o
}
