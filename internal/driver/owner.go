package driver

import (
	"slices"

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
)

// Helm's marks on objects.
const (
	ManagedByLabel             = "app.kubernetes.io/managed-by"
	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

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
	}
}
