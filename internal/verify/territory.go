package verify

import (
	"context"
	"slices"
	"strings"
	"sync"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

// territory is all that belongs to one run, this one or another: its namespace, its copies of classes, and what those
// have made.
type territory struct {
	*run

	client *kube.Client
	// name is the namespace's.
	name string

	mu sync.Mutex
	// disks holds what is to be gone in the end, by the name of its PV.
	disks map[string]diskRecord
}

func (r *run) territoryOf(namespace string) *territory {
	return &territory{run: r, client: r.Cluster.Client, name: namespace, disks: map[string]diskRecord{}}
}

func (t *territory) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{driver.VerifyLabel: t.name}}
}

// own selects the objects that the run has created.
func (t *territory) own() metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: driver.VerifyLabel + "=" + t.name}
}

// isOwnClass reports whether a name is that of one of the run's copies.
func (t *territory) isOwnClass(name string) bool { return strings.HasPrefix(name, t.name+"-") }

// remains is what a territory still has.
type remains struct {
	pods      []corev1.Pod
	pvcs      []corev1.PersistentVolumeClaim
	pvs       []corev1.PersistentVolume
	snapshots []snapshotv1.VolumeSnapshot
	contents  []snapshotv1.VolumeSnapshotContent
	// foreignPVCs are those that someone else has put into the namespace.
	foreignPVCs []string
	// provisioning names those of pvcs whose disk is being made.
	provisioning []string
}

func (t *territory) survey(ctx context.Context) (remains, error) {
	var found remains

	pods, err := t.client.CoreV1().Pods(t.name).List(ctx, t.own())
	if err != nil {
		return found, t.client.Explain("list the test pods", err)
	}

	found.pods = pods.Items

	if err := t.surveyPVCs(ctx, &found); err != nil {
		return found, err
	}

	found.pvs, err = t.client.PVs(ctx)
	found.pvs = slices.DeleteFunc(found.pvs, func(pv corev1.PersistentVolume) bool {
		return !t.isOwnClass(pv.Spec.StorageClassName)
	})

	if err != nil || !t.Cluster.Serves(driver.SnapshotAPI) {
		return found, err
	}

	return found, t.surveySnapshots(ctx, &found)
}

func (t *territory) surveyPVCs(ctx context.Context, found *remains) error {
	pvcs, err := t.client.CoreV1().PersistentVolumeClaims(t.name).List(ctx, metav1.ListOptions{})
	if err != nil {
		return t.client.Explain("list the PVCs", err)
	}

	for _, pvc := range pvcs.Items {
		if !driver.IsOfVerify(&pvc) {
			found.foreignPVCs = append(found.foreignPVCs, pvc.Name)

			continue
		}

		found.pvcs = append(found.pvcs, pvc)

		if pvc.Spec.VolumeName != "" {
			continue
		}

		events, err := t.client.Events(ctx, t.name, "involvedObject.uid="+string(pvc.UID))
		if err != nil {
			return err
		}

		if isProvisioning(events) {
			found.provisioning = append(found.provisioning, pvc.Name)
		}
	}

	return nil
}

// isProvisioning reports whether the provisioner has asked the driver for a PVC's disk, and has had no final answer.
// The events are oldest first.
func isProvisioning(events []corev1.Event) bool {
	for _, event := range slices.Backward(events) {
		if event.Reason == "ProvisioningFailed" {
			return isDriverBusy(event.Message)
		}
	}

	return slices.ContainsFunc(events, func(event corev1.Event) bool { return event.Reason == "Provisioning" })
}

func (t *territory) surveySnapshots(ctx context.Context, found *remains) error {
	snapshots, err := t.client.SnapshotV1.VolumeSnapshots(t.name).List(ctx, t.own())
	if err != nil {
		return t.client.Explain("list the VolumeSnapshots", err)
	}

	contents, err := t.client.SnapshotContents(ctx)

	found.snapshots = snapshots.Items
	found.contents = slices.DeleteFunc(contents, func(content snapshotv1.VolumeSnapshotContent) bool {
		return !t.isOwnClass(ptr.Deref(content.Spec.VolumeSnapshotClassName, ""))
	})

	return err
}
