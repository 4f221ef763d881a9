package collect

import (
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// Any field of any object may hold a secret: an annotation, a variable, a flag, a mount option. So nothing is taken
// out of an object to make it safe. Each function here makes a new one, and copies only the fields that a check reads.
// Free text, such as a log line or a message, also goes through the filter.

// trimmer makes the copies that need the filter.
type trimmer struct{ filter *redact.Filter }

// each converts the items of a part.
func each[T any](part evidence.Part[[]T], trim func(T) T) evidence.Part[[]T] {
	return evidence.Map(part, func(items []T) []T { return trimAll(items, trim) })
}

func trimAll[T any](items []T, trim func(T) T) []T {
	if len(items) == 0 {
		return nil
	}

	trimmed := make([]T, len(items))
	for i, item := range items {
		trimmed[i] = trim(item)
	}

	return trimmed
}

// only returns the entries that have one of the keys.
func only(entries map[string]string, keys ...string) map[string]string {
	var kept map[string]string

	for _, key := range keys {
		if value, found := entries[key]; found {
			kept = with(kept, key, value)
		}
	}

	return kept
}

func with(entries map[string]string, key, value string) map[string]string {
	if entries == nil {
		entries = map[string]string{}
	}

	entries[key] = value

	return entries
}

// trimMeta keeps an object's name, the marks that say whose it is, and the given annotations.
func trimMeta(meta metav1.ObjectMeta, annotations ...string) metav1.ObjectMeta {
	labels := []string{driver.PartOfLabel, driver.ManagedByLabel, driver.VerifyLabel, driver.K0sStackLabel}
	marks := []string{
		driver.VersionAnnotation, driver.ReleaseNameAnnotation, driver.ReleaseNamespaceAnnotation,
		driver.BootstrapAnnotation,
	}

	return metav1.ObjectMeta{
		Name:        meta.Name,
		Namespace:   meta.Namespace,
		Labels:      only(meta.Labels, labels...),
		Annotations: only(meta.Annotations, append(marks, annotations...)...),
	}
}

func (t trimmer) cluster(whole evidence.Cluster) evidence.Cluster {
	return evidence.Cluster{
		Context:        whole.Context,
		Server:         whole.Server,
		API:            whole.API,
		Distribution:   whole.Distribution,
		Nodes:          each(whole.Nodes, trimNode),
		StorageClasses: each(whole.StorageClasses, trimStorageClass),
		PVs:            each(whole.PVs, trimPV),
		Installed:      each(whole.Installed, t.installed),
		Hosted:         trimAll(whole.Hosted, trimHosted),
		Revisions:      whole.Revisions,
		KeptIDs:        whole.KeptIDs,

		OurSnapshotController: t.optionalWorkload(whole.OurSnapshotController),
		SnapshotSupport:       whole.SnapshotSupport,
	}
}

func (t trimmer) optionalWorkload(whole *driver.Workload) *driver.Workload {
	if whole == nil {
		return nil
	}

	return t.workload(whole)
}

func (t trimmer) installed(whole *evidence.Installed) *evidence.Installed {
	return &evidence.Installed{
		Driver:    whole.Driver,
		Namespace: whole.Namespace,
		Workloads: trimAll(whole.Workloads, t.workload),
		Config:    evidence.Map(whole.Config, t.configFile),
	}
}

// trimNode keeps all labels, since any of them can decide where a pod runs.
func trimNode(node corev1.Node) corev1.Node {
	info := node.Status.NodeInfo

	trimmed := corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:        node.Name,
			Labels:      node.Labels,
			Annotations: only(node.Annotations, kubeapi.NodeIPAnnotation),
		},
		Spec: corev1.NodeSpec{ProviderID: node.Spec.ProviderID, Taints: slices.Clone(node.Spec.Taints)},
		Status: corev1.NodeStatus{
			Addresses: node.Status.Addresses,
			NodeInfo: corev1.NodeSystemInfo{
				SystemUUID:     info.SystemUUID,
				KubeletVersion: info.KubeletVersion,
				OSImage:        info.OSImage,
			},
		},
	}

	if key, command := kubeapi.CommandOf(&node).WithoutSecrets(); key != "" {
		trimmed.Annotations = with(trimmed.Annotations, key, command)
	}

	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			trimmed.Status.Conditions = []corev1.NodeCondition{{Type: condition.Type, Status: condition.Status}}
		}
	}

	return trimmed
}

func cloudControllerLeases(all []coordinationv1.Lease) []coordinationv1.Lease {
	var kept []coordinationv1.Lease

	for _, lease := range all {
		if strings.HasSuffix(lease.Name, "cloud-controller-manager") {
			kept = append(kept, coordinationv1.Lease{
				ObjectMeta: trimMeta(lease.ObjectMeta),
				Spec:       coordinationv1.LeaseSpec{RenewTime: lease.Spec.RenewTime},
			})
		}
	}

	return kept
}
