package driver

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Our marks on objects.
const (
	// Tool is our field manager, and the value of PartOfLabel and of a credential Secret's ManagedByLabel.
	Tool = "vsphere-install"
	// PartOfLabel is on every object of our charts.
	PartOfLabel = "app.kubernetes.io/part-of"
	// VersionAnnotation holds the driver's version, for images whose tag does not show it. It is also a label on
	// each release record that we write.
	VersionAnnotation = "vsphere-install/driver-version"
	// EarlierVersionLabel holds, on a release record, the version that was live before that run.
	EarlierVersionLabel = "vsphere-install/earlier-version"
	// SecretChecksum is the same on a credential Secret and on the workload that it was rendered with.
	SecretChecksum = "vsphere-install/secret-checksum"
	// VerifyLabel is on all that "verify" makes. Its value is the namespace of that run.
	VerifyLabel = "vsphere-install/verify"
)

// Helm's marks on objects.
const (
	ManagedByLabel             = "app.kubernetes.io/managed-by"
	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// The marks of the tools that keep applying an object.
const (
	FluxHelmReleaseLabel   = "helm.toolkit.fluxcd.io/name"
	FluxKustomizationLabel = "kustomize.toolkit.fluxcd.io/name"
	FluxPruneAnnotation    = "kustomize.toolkit.fluxcd.io/prune"

	ArgoTrackingAnnotation = "argocd.argoproj.io/tracking-id"
	ArgoInstanceLabel      = "argocd.argoproj.io/instance"
	InstanceLabel          = "app.kubernetes.io/instance"

	// AddonKindAnnotation is on the objects of an Addon. The servers of RKE2 and K3s apply each file in their manifests
	// directory as one.
	AddonKindAnnotation = "objectset.rio.cattle.io/owner-gvk"

	fluxHelmReleaseNamespaceLabel = "helm.toolkit.fluxcd.io/namespace"
	addonNameAnnotation           = "objectset.rio.cattle.io/owner-name"
	addonKind                     = "k3s.cattle.io/v1, Kind=Addon"
)

// NeverPrune returns the annotations with which Argo CD and Flux leave an object in the cluster.
func NeverPrune() map[string]string {
	return map[string]string{
		"argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
		FluxPruneAnnotation:               "disabled",
	}
}

// Owner is what an object's marks say about whose it is. Several fields can be set at once.
type Owner struct {
	// OurChart is true if one of our charts rendered the object, whoever applied it.
	OurChart bool
	// WrittenByUs is true if this tool has written to the object.
	WrittenByUs bool
	// OurCredentials is true for a credential Secret that install keeps beside the releases.
	OurCredentials bool
	// ReleaseName and ReleaseNamespace name the Helm release that has the object, if one does.
	ReleaseName, ReleaseNamespace string

	// FluxHelmRelease and FluxHelmReleaseNamespace name the HelmRelease that applies the object, if one does.
	FluxHelmRelease, FluxHelmReleaseNamespace string
	// FluxKustomization names the Kustomization that applies the object, if one does.
	FluxKustomization string
	// ArgoCD is true if Argo CD tracks the object.
	ArgoCD bool
	// FromAddon is true if RKE2 or K3s applies the object from a file, and AddonName then names that file's Addon.
	FromAddon bool
	AddonName string
	// Bootstrap is the system that has created the cluster, if it applies the object.
	Bootstrap Bootstrap
	// Controller is the object that controls this one and takes it along when it is deleted, or nil.
	Controller *metav1.OwnerReference
}

// OwnerOf reads an object's marks.
func OwnerOf(o metav1.Object) Owner {
	labels, annotations := o.GetLabels(), o.GetAnnotations()
	isOurManager := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == Tool }

	return Owner{
		OurChart:         labels[PartOfLabel] == Tool || annotations[VersionAnnotation] != "",
		WrittenByUs:      slices.ContainsFunc(o.GetManagedFields(), isOurManager),
		OurCredentials:   labels[ManagedByLabel] == Tool,
		ReleaseName:      annotations[ReleaseNameAnnotation],
		ReleaseNamespace: annotations[ReleaseNamespaceAnnotation],

		FluxHelmRelease:          labels[FluxHelmReleaseLabel],
		FluxHelmReleaseNamespace: labels[fluxHelmReleaseNamespaceLabel],
		FluxKustomization:        labels[FluxKustomizationLabel],
		ArgoCD:                   isTrackedByArgo(o),
		FromAddon:                annotations[AddonKindAnnotation] == addonKind,
		AddonName:                annotations[addonNameAnnotation],
		Bootstrap:                bootstrapOf(o),
		Controller:               metav1.GetControllerOf(o),
	}
}

// IsOfVerify reports whether "verify" has made an object.
func IsOfVerify(o metav1.Object) bool { return o.GetLabels()[VerifyLabel] != "" }

// IsRelease reports whether the object belongs to one Helm release, whatever its chart.
func (o Owner) IsRelease(namespace, name string) bool {
	return o.ReleaseNamespace == namespace && o.ReleaseName == name
}

// IsOtherRelease reports whether the object belongs to a Helm release that has another name.
func (o Owner) IsOtherRelease(name string) bool {
	return o.ReleaseName != "" && o.ReleaseName != name
}

// IsOurs reports whether the object is one of our credential Secrets, or is from our chart and in the Helm release of
// that name.
func (o Owner) IsOurs(releaseName string) bool {
	inOurRelease := o.OurChart && o.ReleaseName == releaseName

	return o.OurCredentials || inOurRelease
}

// isTrackedByArgo knows each of Argo CD's ways to track an object. Before 3.0, it tracks by a label that charts use
// too, and then only the field manager shows it.
func isTrackedByArgo(o metav1.Object) bool {
	labels := o.GetLabels()
	if o.GetAnnotations()[ArgoTrackingAnnotation] != "" || labels[ArgoInstanceLabel] != "" {
		return true
	}

	isArgo := func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, "argocd") }

	return labels[InstanceLabel] != "" && slices.ContainsFunc(o.GetManagedFields(), isArgo)
}
