// Package crd holds the rules for the CRDs that we ship: how new one is, and what an old API server can take.
package crd

import (
	"golang.org/x/mod/semver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/version"
)

const (
	// Kind is that of a CRD.
	Kind = "CustomResourceDefinition"
	// Version is that of the module from which the CRDs of this release were generated.
	Version = "v8.4.0"
	// VersionAnnotation holds the version of the module that one of our CRDs was generated from.
	VersionAnnotation = "vsphere-install/crd-version"

	// rulesSince is the first Kubernetes that has validation rules in CEL turned on.
	rulesSince = "1.25"
)

// Upgrades reports whether a CRD is a newer one of ours than another. It is false if the other is someone else's.
func Upgrades(next, previous metav1.Object) bool {
	from, to := previous.GetAnnotations()[VersionAnnotation], next.GetAnnotations()[VersionAnnotation]

	return semver.IsValid(from) && semver.Compare(to, from) > 0
}

// IsFromLaterRelease reports whether a value of VersionAnnotation is newer than Version.
func IsFromLaterRelease(annotation string) bool { return semver.Compare(annotation, Version) > 0 }

// FitTo takes the validation rules out of a CRD if that version of Kubernetes does not know them. The result counts as
// older than the whole CRD, so the rules are added once Kubernetes has been upgraded.
func FitTo(kubeVersion string, crd *unstructured.Unstructured) {
	if version.AtLeast(kubeVersion, rulesSince) {
		return
	}

	RemoveKey(crd.Object, "x-kubernetes-validations")

	annotations := crd.GetAnnotations()
	annotations[VersionAnnotation] += "-without-rules"
	crd.SetAnnotations(annotations)
}

// RemoveKey removes a key from every map in a tree of JSON.
func RemoveKey(tree any, key string) {
	switch tree := tree.(type) {
	case map[string]any:
		delete(tree, key)

		for _, value := range tree {
			RemoveKey(value, key)
		}
	case []any:
		for _, item := range tree {
			RemoveKey(item, key)
		}
	}
}
