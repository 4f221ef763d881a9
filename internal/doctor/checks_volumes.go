package doctor

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

const preResizeCapacity = "volume.alpha.kubernetes.io/pre-resize-capacity"

func volumeChecks() []Check {
	return []Check{{
		ID: "claim-resize", Title: "no claim is stuck growing its disk", run: checkResizes,
		Errors: []string{"VolumeResizeFailed", "with existing snapshots", "parse rbd info output failed"},
		Cause:  "Growing needs an expandable class, csi-resizer and vSphere 7.0; while the volume is attached, 7.0U2; and a volume without snapshots.",
		Fix:    "Mend the link of that chain that the finding names.",
	}, {
		ID: "filesystem-resize", Title: "no retained volume has a filesystem resize pending", run: checkFilesystemResizes,
		Errors: []string{"FileSystemResizePending"},
		Cause:  "The disk has grown, and the filesystem follows when a pod mounts it. If the claim is deleted first, that is forgotten, unless Kubernetes is 1.21 or later and csi-resizer has the gate AnnotateFsResize.",
		Fix:    "Start a pod that mounts the claim, and wait until the claim's capacity reaches its request.",
	}, {
		ID: "attachments", Title: "no volume is attached to a node that is gone", needs: driver.CSI, run: checkAttachments,
		Errors: []string{"The resource 'volume' is in use", "Multi-Attach error"},
		Cause:  "A node's VM was deleted before its volumes were detached.",
		Fix:    "Make sure that no VM has the disk, then remove the VolumeAttachment. Drain nodes before deleting them.",
	}, {
		ID: "fs-group", Title: "a pod's fsGroup applies to every block volume", needs: driver.CSI, run: checkFSGroup,
		Errors: []string{"permission denied"},
		Cause:  "By default the kubelet applies fsGroup only to ReadWriteOnce volumes that name a filesystem.",
		Fix:    "Set csi.fsGroupPolicy to File, and run: vsphere-install install",
	}}
}

// bound visits each claim that has a volume.
func (e *Evidence) bound(r *report, visit func(*corev1.PersistentVolumeClaim, *corev1.PersistentVolume)) {
	if !r.sees(e.Claims.Err, e.unseen(kube.PartVolumes)) {
		return
	}
	volumes := map[string]*corev1.PersistentVolume{}
	for i := range e.Cluster.Volumes {
		volumes[e.Cluster.Volumes[i].Name] = &e.Cluster.Volumes[i]
	}
	for i := range e.Claims.Value {
		if claim := &e.Claims.Value[i]; volumes[claim.Spec.VolumeName] != nil {
			visit(claim, volumes[claim.Spec.VolumeName])
		}
	}
}

func hasCondition(claim *corev1.PersistentVolumeClaim, kind corev1.PersistentVolumeClaimConditionType) bool {
	return slices.ContainsFunc(claim.Status.Conditions, func(c corev1.PersistentVolumeClaimCondition) bool {
		return c.Type == kind && c.Status == corev1.ConditionTrue
	})
}

func (e *Evidence) lastEvent(claim *corev1.PersistentVolumeClaim, reason string) string {
	for _, event := range slices.Backward(e.ClaimEvents.Value) {
		if o := event.InvolvedObject; o.Namespace == claim.Namespace && o.Name == claim.Name && event.Reason == reason {
			return event.Message
		}
	}
	return ""
}

func checkResizes(e *Evidence, r *report) {
	e.bound(r, func(claim *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume) {
		growing := hasCondition(claim, corev1.PersistentVolumeClaimResizing) || claim.Spec.Resources.Requests.Storage().Cmp(*pv.Spec.Capacity.Storage()) > 0
		if !growing || hasCondition(claim, corev1.PersistentVolumeClaimFileSystemResizePending) || !r.sees(e.ClaimEvents.Err) {
			return
		}
		subject, failure := claimSubject(claim), e.lastEvent(claim, "VolumeResizeFailed")
		switch {
		case driver.IsCSIVolume(pv):
			if f := e.explainResize(r, claim, pv, failure); f != nil && failure != "" {
				f.Symptoms = append(f.Symptoms, "VolumeResizeFailed: "+e.quote(failure))
			}
		case strings.Contains(failure, "parse rbd info output failed"):
			r.warn(subject, "it is not this driver's: Kubernetes' in-tree Ceph RBD plugin misreads rbd's output, a fault fixed in 1.20 (last event: %s)", e.quote(failure)).
				fix("Upgrade Kubernetes to 1.20 or later, or move the volume to ceph-csi.")
		case failure != "":
			r.warn(subject, "it cannot grow, but it is not this driver's: its provisioner is %s (last event: %s)", provisionerOf(pv), e.quote(failure)).
				fix("Look at that provisioner's logs.")
		}
	})
}

func provisionerOf(pv *corev1.PersistentVolume) string {
	if pv.Spec.CSI != nil {
		return pv.Spec.CSI.Driver
	}
	if name := pv.Annotations["pv.kubernetes.io/provisioned-by"]; name != "" {
		return name
	}
	return "an in-tree plugin"
}

// explainResize follows the chain from the class to the disk, and reports the first broken link.
func (e *Evidence) explainResize(r *report, claim *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume, failure string) *Finding {
	subject, className, since := claimSubject(claim), ptr.Deref(claim.Spec.StorageClassName, ""), profiles.FeatureMinimums()
	expandable := slices.ContainsFunc(e.Cluster.Classes, func(c storagev1.StorageClass) bool {
		return c.Name == className && ptr.Deref(c.AllowVolumeExpansion, false)
	})
	attached := slices.ContainsFunc(e.Attachments.Value, func(a storagev1.VolumeAttachment) bool {
		return ptr.Deref(a.Spec.Source.PersistentVolumeName, "") == pv.Name
	})
	release, err := e.vsphere()
	switch _, resizer := e.sidecar("resizer"); {
	case !r.sees(e.unseen(kube.PartClasses), e.unseen(kube.PartWorkloads)):
	case err == nil && !release.AtLeast(since.Resize):
		return r.fail(subject, "it cannot grow on vSphere %s; that needs %s", release, since.Resize).fix("Upgrade vSphere, then run: vsphere-install install")
	case !expandable:
		return r.fail(subject, "its class %s is gone, or does not allow expansion", className).
			fix(`kubectl patch storageclass %s -p '{"allowVolumeExpansion":true}'`, className)
	case !resizer || !e.csi().Runs:
		return r.fail(subject, "it waits for csi-resizer, which does not run").fix("Remove csi.resizer.enabled if it is set, and run: vsphere-install install")
	case !r.sees(err, e.Attachments.Err, e.Snapshots.Err):
	case attached && !release.AtLeast(since.OnlineResize):
		return r.fail(subject, "it is attached, and growing an attached volume needs vSphere %s, not %s", since.OnlineResize, release).
			fix("Stop the pods that use it until it shows FileSystemResizePending, then start them again.")
	case e.Snapshots.Value[pv.Spec.CSI.VolumeHandle] > 0 || strings.Contains(failure, "with existing snapshots"):
		return r.fail(subject, "its volume has snapshots, and cannot grow until they are gone").
			fix("Delete them; they are among: kubectl -n %s get volumesnapshots", claim.Namespace)
	case failure != "":
		return r.fail(subject, "class, resizer, vSphere release and snapshots all allow it to grow, yet it fails").fix("Check the datastore's free space, and vCenter's recent tasks.")
	}
	return nil
}

func checkFilesystemResizes(e *Evidence, r *report) {
	resizer, _ := e.sidecar("resizer")
	gate := strings.Contains(kubeapi.Flag(resizer, "feature-gates"), "AnnotateFsResize=true")
	modern := version.AtLeast(e.Cluster.Version, "1.21")
	e.bound(r, func(claim *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume) {
		if !hasCondition(claim, corev1.PersistentVolumeClaimFileSystemResizePending) || pv.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimRetain {
			return
		}
		var f *Finding
		switch subject := claimSubject(claim); {
		case !modern:
			f = r.warn(subject, "its filesystem has yet to grow, and deleting the claim now would lose that: only Kubernetes 1.21 and later remember it")
		case pv.Annotations[preResizeCapacity] != "" || driver.IsCSIVolume(pv) && gate:
			f = r.warn(subject, "its filesystem has yet to grow; with Kubernetes 1.21 and AnnotateFsResize, that survives deleting the claim")
		default:
			f = r.warn(subject, "its filesystem has yet to grow, and deleting the claim now can lose that, because the resizer lacks the gate AnnotateFsResize")
		}
		f.fix("Start a pod that mounts it, and wait until this shows the new size: kubectl -n %s get pvc %s", claim.Namespace, claim.Name)
	})
	for _, pv := range e.Cluster.Volumes {
		if size := pv.Annotations[preResizeCapacity]; size != "" && pv.Status.Phase == corev1.VolumeReleased {
			r.warn("volume "+pv.Name, "it is released and still carries pre-resize-capacity: its filesystem has %s of %s", size, pv.Spec.Capacity.Storage()).
				fix(`Keep the annotation, and mount it once through a new claim. Free it for that with: kubectl patch pv %s -p '{"spec":{"claimRef":null}}'`, pv.Name)
		}
	}
}

func checkAttachments(e *Evidence, r *report) {
	if !r.sees(e.Attachments.Err, e.unseen(kube.PartNodes)) {
		return
	}
	nodes := map[string]bool{}
	for _, node := range e.Cluster.Nodes {
		nodes[node.Name] = true
	}
	for _, a := range e.Attachments.Value {
		if !nodes[a.Spec.NodeName] {
			r.fail("volume "+ptr.Deref(a.Spec.Source.PersistentVolumeName, a.Name), "it is still attached to %s, which is no longer a node", a.Spec.NodeName).
				fix(`Once no VM has the disk: kubectl delete volumeattachment %s --wait=false && kubectl patch volumeattachment %[1]s --type=merge -p '{"metadata":{"finalizers":null}}'`, a.Name)
		}
	}
}

func checkFSGroup(e *Evidence, r *report) {
	o := e.CSIDriver.Value
	if !r.sees(e.unseen(kube.PartVolumes), e.CSIDriver.Err) || o != nil && ptr.Deref(o.Spec.FSGroupPolicy, "") == storagev1.FileFSGroupPolicy {
		return
	}
	for _, pv := range e.Cluster.Volumes {
		switch modes := pv.Spec.AccessModes; {
		case !driver.IsCSIVolume(&pv) || ptr.Deref(pv.Spec.VolumeMode, "") == corev1.PersistentVolumeBlock:
		case slices.Contains(modes, corev1.ReadWriteOncePod):
			r.warn("volume "+pv.Name, "it is ReadWriteOncePod, so a pod's fsGroup may not be applied to it")
		case slices.Contains(modes, corev1.ReadWriteOnce) && pv.Spec.CSI.FSType == "":
			r.warn("volume "+pv.Name, "it names no filesystem, so a pod's fsGroup is not applied to it")
		}
	}
}
