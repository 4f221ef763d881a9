package release

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

const (
	// handedOverAnnotation is the user's word that Cluster API has stopped applying a workload, which this cluster
	// cannot show by itself.
	handedOverAnnotation = "vsphere-install/handed-over"

	clusterAPIMachineAnnotation = "cluster.x-k8s.io/machine"
	// clusterAPISecretName is that of the CPI's Secret in Cluster API's templates.
	clusterAPISecretName = "cloud-provider-vsphere-credentials"
)

// checkClusterAPI stops at a workload from a ClusterResourceSet. That leaves no mark, but its Secret gives it away.
func (r *Run) checkClusterAPI(ctx context.Context, w *driver.Workload) error {
	if !mayBeFromClusterAPI(w, r.cluster.Nodes.Value) {
		return nil
	}

	secret, err := r.api.get(ctx, secretRef(metav1.NamespaceSystem, clusterAPISecretName))
	if err != nil || !exists(secret) {
		return err
	}

	return managedByClusterAPI(w, r.cluster.Version())
}

// mayBeFromClusterAPI reports whether a workload has no other origin, in a cluster whose nodes Cluster API has made.
func mayBeFromClusterAPI(w *driver.Workload, nodes []corev1.Node) bool {
	owner := driver.OwnerOf(w)
	if owner.ReleaseName != "" || owner.OurChart || w.Annotations[handedOverAnnotation] != "" {
		return false
	}

	return slices.ContainsFunc(nodes, func(node corev1.Node) bool {
		return metav1.HasAnnotation(node.ObjectMeta, clusterAPIMachineAnnotation)
	})
}

// managedByClusterAPI returns the refusal for a workload from a ClusterResourceSet.
func managedByClusterAPI(w *driver.Workload, kubeVersion string) error {
	confirm := instruction("Say so on each of the driver's workloads:",
		kubectlOn(w, "annotate", handedOverAnnotation+"=true"))

	// EKS Anywhere writes its ClusterResourceSets anew, so an edit of one does not last.
	isEKSAnywhere := strings.Contains(kubeVersion, "-eks-")

	switch {
	case isEKSAnywhere && w.Role == driver.RoleCPI:
		return problem.New("EKS Anywhere manages %s, and would undo vsphere-install's changes", w).
			WithFix("set cpi.enabled to false, which installs the CSI driver beside its CPI").
			Wrapping(&managerError{manager: "EKS Anywhere"})
	case isEKSAnywhere:
		return managedBy("EKS Anywhere", w.String(),
			instruction("If it installed the CSI driver, set \"disableCSI: true\" in the VSphereDatacenterConfig, "+
				"and upgrade the\ncluster. An edit of its ClusterResourceSet would not last."),
			confirm,
		)
	default:
		return managedBy("Cluster API", w.String(),
			instruction("In the management cluster, take the driver's resources out of the ClusterResourceSet "+
				"CLUSTER-crs-0. That deletes nothing here."),
			confirm,
		)
	}
}
