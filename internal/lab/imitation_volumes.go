package lab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// This file is what the leading csi-provisioner, csi-attacher and csi-resizer do in a cluster with Options.Volumes.
// They leave the API server's errors to the next round.

// retryPause is the time between two attempts at a call that fails.
const retryPause = 300 * time.Millisecond

// failures is how often a call for an object has failed, and when last.
type failures struct {
	count int32
	last  time.Time
}

// try makes a call of the driver for an object, unless that has just failed. It returns how often it has failed.
func (m *imitation) try(ctx context.Context, p *process, uid types.UID, call func(*volumeDriver) error) (int32, error) {
	past := m.failures[uid]
	if time.Since(past.last) < retryPause {
		return 0, nil
	}

	driver, err := m.driverOf(ctx, p)
	if err == nil {
		err = call(driver)
	}

	if err != nil {
		m.failures[uid] = failures{count: past.count + 1, last: time.Now()}
	}

	return past.count + 1, err
}

func (m *imitation) pvcs() []*corev1.PersistentVolumeClaim {
	pvcs, _ := m.cached.Core().V1().PersistentVolumeClaims().Lister().List(labels.Everything())
	return pvcs
}

// pv returns one of the driver's, or nil.
func (m *imitation) pv(name string) *corev1.PersistentVolume {
	pv, err := m.cached.Core().V1().PersistentVolumes().Lister().Get(name)
	if err != nil || pv.Spec.CSI == nil {
		return nil
	}

	return pv
}

func (m *imitation) provision(ctx context.Context, p *process) {
	for _, pvc := range m.pvcs() {
		isDue := pvc.Annotations["volume.kubernetes.io/storage-provisioner"] == DriverName && pvc.Spec.VolumeName == ""
		if !isDue || pvc.DeletionTimestamp != nil || m.pv("pvc-"+string(pvc.UID)) != nil {
			continue
		}

		count, err := m.try(ctx, p, pvc.UID, func(d *volumeDriver) error { return m.createPV(ctx, p, d, pvc) })
		if err != nil {
			m.cluster.warn(ctx, "PersistentVolumeClaim", pvc, count, "ProvisioningFailed",
				fmt.Sprintf("failed to provision volume with StorageClass %q: %v", *pvc.Spec.StorageClassName, err))
		}
	}
}

func (m *imitation) createPV(
	ctx context.Context, p *process, d *volumeDriver, pvc *corev1.PersistentVolumeClaim,
) error {
	name := "pvc-" + string(pvc.UID)

	class, err := m.cluster.StorageV1().StorageClasses().Get(ctx, *pvc.Spec.StorageClassName, metav1.GetOptions{})
	if err != nil {
		return err
	}

	source, err := m.sourceOf(ctx, pvc)
	if err != nil {
		return err
	}

	handle, err := d.create(ctx, name, pvc.Spec, source)
	if err != nil {
		return err
	}

	claim := &corev1.ObjectReference{Namespace: pvc.Namespace, Name: pvc.Name, UID: pvc.UID}
	pv := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{provisionedBy: DriverName}},
		Spec: corev1.PersistentVolumeSpec{
			AccessModes:                   pvc.Spec.AccessModes,
			Capacity:                      pvc.Spec.Resources.Requests,
			ClaimRef:                      claim,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: *class.ReclaimPolicy,
			NodeAffinity:                  affinityOf(class),
		},
	}
	pv.Spec.CSI = &corev1.CSIPersistentVolumeSource{
		Driver:       DriverName,
		VolumeHandle: handle,
		FSType:       cmp.Or(class.Parameters["csi.storage.k8s.io/fstype"], p.flag("default-fstype")),
	}

	_, _ = m.cluster.CoreV1().PersistentVolumes().Create(ctx, pv, metav1.CreateOptions{})

	return nil
}

const provisionedBy = "pv.kubernetes.io/provisioned-by"

// affinityOf binds a volume to the first topology that its StorageClass allows, if that names any.
func affinityOf(class *storagev1.StorageClass) *corev1.VolumeNodeAffinity {
	if len(class.AllowedTopologies) == 0 {
		return nil
	}

	var term corev1.NodeSelectorTerm
	for _, allowed := range class.AllowedTopologies[0].MatchLabelExpressions {
		requirement := corev1.NodeSelectorRequirement{Key: allowed.Key, Operator: "In", Values: allowed.Values}
		term.MatchExpressions = append(term.MatchExpressions, requirement)
	}

	required := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}

	return &corev1.VolumeNodeAffinity{Required: required}
}

// reclaim deletes the released volumes that are attached nowhere.
func (m *imitation) reclaim(ctx context.Context, p *process) {
	pvs, _ := m.cached.Core().V1().PersistentVolumes().Lister().List(labels.Everything())

	for _, pv := range pvs {
		isReleased := pv.Status.Phase == corev1.VolumeReleased && pv.Annotations[provisionedBy] == DriverName
		isAttached := slices.ContainsFunc(m.attachments(), func(a *storagev1.VolumeAttachment) bool {
			return *a.Spec.Source.PersistentVolumeName == pv.Name
		})

		if !isReleased || isAttached || pv.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete {
			continue
		}

		count, err := m.try(ctx, p, pv.UID, func(d *volumeDriver) error {
			if err := d.delete(ctx, pv); err != nil {
				return err
			}

			_ = m.cluster.CoreV1().PersistentVolumes().Delete(ctx, pv.Name, metav1.DeleteOptions{})

			return nil
		})
		if err != nil {
			m.cluster.warn(ctx, "PersistentVolume", pv, count, "VolumeFailedDelete", err.Error())
		}
	}
}

func (m *imitation) attachments() []*storagev1.VolumeAttachment {
	all, _ := m.cached.Storage().V1().VolumeAttachments().Lister().List(labels.Everything())
	return all
}

func (m *imitation) attach(ctx context.Context, p *process) {
	api := m.cluster.StorageV1().VolumeAttachments()

	for _, attachment := range m.attachments() {
		attachment = attachment.DeepCopy()
		pv := m.pv(ptr.Deref(attachment.Spec.Source.PersistentVolumeName, ""))
		isWanted := attachment.DeletionTimestamp == nil

		isDone := isWanted && attachment.Status.Attached
		if pv == nil || isDone {
			continue
		}

		if isWanted && len(attachment.Finalizers) == 0 {
			attachment.Finalizers = []string{Finalizer}
			_, _ = api.Update(ctx, attachment, metav1.UpdateOptions{})

			continue
		}

		count, err := m.try(ctx, p, attachment.UID, func(d *volumeDriver) error {
			return d.setAttached(ctx, pv.Spec.CSI.VolumeHandle, attachment.Spec.NodeName, isWanted)
		})

		switch {
		case count == 0:
			continue
		case err != nil && isWanted:
			attachment.Status.AttachError = &storagev1.VolumeError{Message: err.Error()}
		case err != nil:
			attachment.Status.DetachError = &storagev1.VolumeError{Message: err.Error()}
		case isWanted:
			attachment.Status = storagev1.VolumeAttachmentStatus{Attached: true}
		default:
			attachment.Finalizers = nil
			_, _ = api.Update(ctx, attachment, metav1.UpdateOptions{})

			continue
		}

		_, _ = api.UpdateStatus(ctx, attachment, metav1.UpdateOptions{})
	}
}

func (m *imitation) expand(ctx context.Context, p *process) {
	for _, pvc := range m.pvcs() {
		pv, size := m.pv(pvc.Spec.VolumeName), pvc.Spec.Resources.Requests

		asksForMore := pvc.Status.Phase == corev1.ClaimBound && size.Storage().Cmp(*pvc.Status.Capacity.Storage()) > 0
		if pv == nil || !asksForMore || len(pvc.Status.Conditions) > 0 {
			continue
		}

		count, err := m.try(ctx, p, pvc.UID, func(d *volumeDriver) error {
			if err := d.expand(ctx, pv, size); err != nil {
				return err
			}

			m.awaitFilesystem(ctx, pvc.DeepCopy(), pv.DeepCopy())

			return nil
		})
		if err != nil {
			m.cluster.warn(ctx, "PersistentVolumeClaim", pvc, count, "VolumeResizeFailed", err.Error())
		}
	}
}

// awaitFilesystem records that a disk has been expanded, and leaves the rest to the kubelet.
func (m *imitation) awaitFilesystem(
	ctx context.Context, pvc *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume,
) {
	pv.Spec.Capacity = pvc.Spec.Resources.Requests
	if _, err := m.cluster.CoreV1().PersistentVolumes().Update(ctx, pv, metav1.UpdateOptions{}); err != nil {
		return
	}

	pvc.Status.Conditions = []corev1.PersistentVolumeClaimCondition{
		{Type: corev1.PersistentVolumeClaimFileSystemResizePending, Status: corev1.ConditionTrue},
	}
	_, _ = m.cluster.CoreV1().PersistentVolumeClaims(pvc.Namespace).UpdateStatus(ctx, pvc, metav1.UpdateOptions{})
}
