package doctor

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/knownerror"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

const noBoundPVC = "no PVC is bound"

// boundPVC is a PVC and its PV.
type boundPVC struct {
	*corev1.PersistentVolumeClaim

	pv *corev1.PersistentVolume
}

// boundPVCs returns each PVC that has a PV, of any driver, and records what is missing.
func (v *view) boundPVCs(r *recorder) []boundPVC {
	if !r.sees(v.PVCs.Gap(), v.Cluster.PVs.Gap()) {
		return nil
	}

	pvs := map[string]*corev1.PersistentVolume{}
	for i, pv := range v.Cluster.PVs.Value {
		pvs[pv.Name] = &v.Cluster.PVs.Value[i]
	}

	var bound []boundPVC

	for i, pvc := range v.PVCs.Value {
		if pv := pvs[pvc.Spec.VolumeName]; pv != nil {
			bound = append(bound, boundPVC{PersistentVolumeClaim: &v.PVCs.Value[i], pv: pv})
		}
	}

	return bound
}

func (b boundPVC) subject() subject { return pvcSubject(b.PersistentVolumeClaim) }

func (b boundPVC) hasCondition(kind corev1.PersistentVolumeClaimConditionType) bool {
	return evidence.ConditionOf(b.PersistentVolumeClaim, kind) != nil
}

// lastEvent returns the message of a PVC's last warning with that reason, or "".
func (v *view) lastEvent(pvc *corev1.PersistentVolumeClaim, reason string) string {
	for _, event := range slices.Backward(v.PVCEvents.Value) {
		about := event.InvolvedObject
		if about.Namespace == pvc.Namespace && about.Name == pvc.Name && event.Reason == reason {
			return event.Message
		}
	}

	return ""
}

func expansionCheck() Check {
	return Check{
		ID:     "claim-resize",
		Title:  "no PVC is stuck expanding",
		Idle:   noBoundPVC,
		Errors: []string{"VolumeResizeFailed", "snapshots before expanding", "parse rbd info output failed"},
		Cause: "Expansion needs a StorageClass that allows it, csi-resizer and vSphere 7.0; while the volume is " +
			"attached, 7.0U2; and a volume without snapshots.",
		Fix:          remedy("The finding names the requirement that is not met. Fix that one."),
		quotesItself: true,
		run:          checkExpansions,
	}
}

func checkExpansions(v *view, r *recorder) {
	for _, pvc := range v.boundPVCs(r) {
		r.judged()

		isOurs := v.volumes.PV(pvc.pv.Name) != nil

		if !evidence.WaitsForLargerDisk(pvc.PersistentVolumeClaim, pvc.pv) {
			isOnNode := isOurs && pvc.hasCondition(corev1.PersistentVolumeClaimFileSystemResizePending)
			if isOnNode && r.sees(v.VolumeEvents.Gap()) {
				v.reportExpansion(r, pvc)
			}

			continue
		}

		if !r.sees(v.PVCEvents.Gap()) {
			continue
		}

		switch failure := v.lastEvent(pvc.PersistentVolumeClaim, "VolumeResizeFailed"); {
		case isOurs:
			v.checkExpansion(r, pvc, failure)
		case strings.Contains(failure, "parse rbd info output failed"):
			r.warn(pvc.subject(), "it is not this driver's: Kubernetes' in-tree Ceph RBD plugin misreads rbd's "+
				"output, a fault fixed in 1.20 (last event: %s)", shorten(failure)).
				advise("Upgrade Kubernetes to 1.20 or later, or move the volume to ceph-csi.")
		case failure != "":
			r.warn(pvc.subject(),
				"it cannot expand, but it is not this driver's: its provisioner is %s (last event: %s)",
				provisionerOf(pvc.pv), shorten(failure)).
				advise("Look at that provisioner's logs.")
		}
	}
}

// checkExpansion goes by the volume's error only if no link of the chain is broken.
func (v *view) checkExpansion(r *recorder, pvc boundPVC, failure string) {
	switch f := v.explainExpansion(r, pvc); {
	case f == nil:
		v.reportExpansion(r, pvc)
	case failure != "":
		f.addSymptom("VolumeResizeFailed: " + shorten(knownerror.Telling(failure)))
	}
}

func (v *view) reportExpansion(r *recorder, pvc boundPVC) {
	for _, failure := range v.failures {
		if failure.Operation == driver.Expand && failure.PVC == pvc.PersistentVolumeClaim {
			v.reportFailure(r, failure)
		}
	}
}

func provisionerOf(pv *corev1.PersistentVolume) string {
	if pv.Spec.CSI != nil {
		return pv.Spec.CSI.Driver
	}

	return cmp.Or(pv.Annotations[evidence.ProvisionedByAnnotation], "an in-tree plugin")
}

// explainExpansion follows the chain from the StorageClass to the disk. It returns the finding for the first broken
// link, or nil.
func (v *view) explainExpansion(r *recorder, pvc boundPVC) *Finding {
	if !r.sees(v.Cluster.StorageClasses.Gap(), v.Cluster.Installed.Gap()) {
		return nil
	}

	about, vsphere, since := pvc.subject(), v.VSphereVersion(), profiles.FeatureMinimums()
	className := ptr.Deref(pvc.Spec.StorageClassName, "")
	class := v.liveClass(className)

	switch {
	case vsphere.Seen && !vsphere.Value.AtLeast(since.Resize):
		return r.fail(about, "it cannot expand on vSphere %s; that needs %s", vsphere.Value, since.Resize).
			advise("Upgrade vSphere, then install again:").
			run(install())
	case class == nil:
		return r.fail(about, "its StorageClass %s is gone", className).
			advise("Create it again, with allowVolumeExpansion: true.")
	case !ptr.Deref(class.AllowVolumeExpansion, false):
		return r.fail(about, "its StorageClass %s does not allow expansion", className).
			advise("Allow it:").
			run(kubectl("patch", "storageclass", className, "-p", `{"allowVolumeExpansion":true}`).marked(harmless))
	case !v.Cluster.Driver(driver.CSI).Workload(driver.RoleController).HasSidecar("resizer"):
		return r.fail(about, "it waits for csi-resizer, which does not run").
			advise("Remove csi.resizer.enabled if it is set, and install again:").
			run(install())
	case !r.sees(vsphere.Gap(), v.Attachments.Gap(), v.Snapshots.Gap()):
		return nil
	case v.isAttached(pvc.pv) && !vsphere.Value.AtLeast(since.OnlineResize):
		return r.fail(about, "it is attached, and expanding an attached volume needs vSphere %s, not %s",
			since.OnlineResize, vsphere.Value).
			advise("Stop the pods that use it until it shows FileSystemResizePending, then start them again.")
	case v.hasSnapshots(pvc.pv):
		return r.fail(about, "its volume has snapshots, and cannot expand until they are gone").
			advise("Delete them. They are among these:").
			run(kubectlRead("-n", pvc.Namespace, "get", "volumesnapshots"))
	default:
		return nil
	}
}

func (v *view) liveClass(name string) *storagev1.StorageClass {
	for i, class := range v.Cluster.StorageClasses.Value {
		if class.Name == name {
			return &v.Cluster.StorageClasses.Value[i]
		}
	}

	return nil
}

func (v *view) hasSnapshots(pv *corev1.PersistentVolume) bool {
	return pv.Spec.CSI != nil && v.Snapshots.Value.ByVolume[pv.Spec.CSI.VolumeHandle] > 0
}

func (v *view) isAttached(pv *corev1.PersistentVolume) bool {
	return len(v.attachmentsOf(pv)) > 0
}

func filesystemResizeCheck() Check {
	return Check{
		ID:     "filesystem-resize",
		Title:  "no retained PV has a filesystem resize pending",
		Idle:   "no PV is retained",
		Errors: []string{"FileSystemResizePending"},
		Cause: "The disk has expanded, but its filesystem expands only when a pod mounts it. If the PVC is " +
			"deleted before that, the filesystem keeps its old size, unless Kubernetes is 1.21 or later " +
			"and csi-resizer has the feature gate AnnotateFsResize.",
		Fix: remedy("Start a pod that mounts the PVC, and wait until the PVC's capacity reaches its request."),
		run: checkFilesystemResizes,
	}
}

func checkFilesystemResizes(v *view, r *recorder) {
	for _, pvc := range v.boundPVCs(r) {
		if pvc.pv.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimRetain {
			continue
		}

		r.judged()

		if pvc.hasCondition(corev1.PersistentVolumeClaimFileSystemResizePending) && r.sees(v.Cluster.API.Gap()) {
			r.warn(pvc.subject(), "%s", "its filesystem has yet to expand"+v.fateOfPendingResize(pvc.pv)).
				advise("Start a pod that mounts it, and wait until this shows the new size:").
				run(kubectlRead("-n", pvc.Namespace, "get", "pvc", pvc.Name))
		}
	}

	for _, pv := range v.Cluster.PVs.Value {
		size := pv.Annotations[evidence.PreResizeAnnotation]
		if size == "" || pv.Status.Phase != corev1.VolumeReleased {
			continue
		}

		r.warn(pvSubject(pv.Name), "it is released and still carries pre-resize-capacity: its filesystem has %s of %s",
			size, pv.Spec.Capacity.Storage()).
			advise("Keep the annotation, and mount it once through a new PVC. This frees it for that:").
			run(kubectl("patch", "pv", pv.Name, "-p", `{"spec":{"claimRef":null}}`))
	}
}

// fateOfPendingResize ends a message with what deleting the PVC would do.
func (v *view) fateOfPendingResize(pv *corev1.PersistentVolume) string {
	resizer, _ := v.sidecar("resizer")
	gates := kubeapi.Flag(resizer, "feature-gates")
	annotates := driver.IsCSIVolume(pv) && strings.Contains(gates, "AnnotateFsResize=true")

	switch {
	case !version.AtLeast(v.Cluster.Version(), "1.21"):
		return ", and deleting the PVC now would lose that: only Kubernetes 1.21 and later remember it"
	case annotates || pv.Annotations[evidence.PreResizeAnnotation] != "":
		return "; with Kubernetes 1.21 and AnnotateFsResize, that survives deleting the PVC"
	default:
		return ", and deleting the PVC now can lose that, because the resizer lacks the gate AnnotateFsResize"
	}
}
