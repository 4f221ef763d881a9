package verify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

const (
	kindPVC = "PersistentVolumeClaim"
	// pvcLabel names the PVC of a pod.
	pvcLabel = "vsphere-install/pvc"
)

// volume is a PVC, and runs pods on it.
type volume struct {
	*sandbox

	pvc string
	// pv and handle are set once it is bound.
	pv, handle string
	// asRoot is true once it has turned out that no other user may write to it.
	asRoot bool
}

// contents is what a pod has found in a volume.
type contents struct {
	checksum  string
	kibibytes int64
}

func (b *sandbox) createVolume(
	ctx context.Context, name string, spec corev1.PersistentVolumeClaimSpec,
) (*volume, error) {
	pvc := &corev1.PersistentVolumeClaim{ObjectMeta: b.meta(name), Spec: spec}
	_, err := create(ctx, b.client, "a PVC", b.client.CoreV1().PersistentVolumeClaims(b.name).Create, pvc)

	return &volume{sandbox: b, pvc: name}, err
}

func requestFor(size resource.Quantity) corev1.VolumeResourceRequirements {
	return corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}}
}

func (v *volume) readPVC(ctx context.Context) (*corev1.PersistentVolumeClaim, error) {
	pvc, err := v.client.CoreV1().PersistentVolumeClaims(v.name).Get(ctx, v.pvc, metav1.GetOptions{})

	return pvc, v.client.Explain("read the PVC "+v.pvc, err)
}

// awaitBound takes the pod that a StorageClass with WaitForFirstConsumer waits for, or "".
func (v *volume) awaitBound(ctx context.Context, consumer string) error {
	return v.await(ctx, func() (*unmet, error) {
		pvc, err := v.readPVC(ctx)
		if err != nil {
			return nil, err
		}

		if pvc.Status.Phase == corev1.ClaimBound {
			return nil, v.notePV(ctx, pvc.Spec.VolumeName)
		}

		if consumer != "" {
			pod, err := v.pod(ctx, consumer)
			if err != nil || obstacleOf(pod) != nil {
				return obstacleOf(pod), err
			}
		}

		warnings, err := v.warningsAbout(ctx, v.name, kindPVC, v.pvc)

		return explainedBy(failure("the PVC is not bound"), warnings), err
	})
}

func (v *volume) notePV(ctx context.Context, name string) error {
	pv, err := v.client.CoreV1().PersistentVolumes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return v.client.Explain("read the PV "+name, err)
	}

	if !driver.IsCSIVolume(pv) {
		return inability("the PVC is bound to %s, which is not the CSI driver's", name)
	}

	v.pv, v.handle = name, pv.Spec.CSI.VolumeHandle

	return nil
}

// start creates a pod that runs an action of the volume script on a node, and returns its name.
func (v *volume) start(ctx context.Context, node, action string, args ...string) (string, error) {
	const mountPath = "/volume"

	name, level := v.podName(action, node), restricted
	pod := v.newPod(name, volumeScript, append([]string{action}, args...)...)

	if v.asRoot {
		security := pod.Spec.SecurityContext
		security.RunAsNonRoot, security.RunAsUser, level = nil, new(int64(0)), baseline
	}

	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: v.pvc}}
	pod.Labels[pvcLabel] = v.pvc
	pod.Spec.Affinity = onNode(node)
	pod.Spec.Volumes = []corev1.Volume{{Name: "volume", VolumeSource: source}}
	pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "volume", MountPath: mountPath}}
	pod.Spec.Containers[0].WorkingDir = mountPath

	return name, v.createPod(ctx, pod, level)
}

// podName is unique, since no volume has the same action twice on one node, unless the second time is as root.
func (v *volume) podName(action, node string) string {
	return fmt.Sprintf("%s-%s-%.3x", v.pvc, action, sha256.Sum256(fmt.Append(nil, node, v.asRoot)))
}

// awaitStart waits until a pod has the volume mounted.
func (v *volume) awaitStart(ctx context.Context, name, node string) error {
	return v.await(ctx, func() (*unmet, error) {
		pod, err := v.pod(ctx, name)
		if err != nil || hasStarted(pod) {
			return nil, err
		}

		if obstacle := obstacleOf(pod); obstacle != nil {
			return obstacle, nil
		}

		attachment, err := v.attachment(ctx, node)
		if err != nil {
			return nil, err
		}

		if attachment != nil && !attachment.Status.Attached {
			return explainedByStatus(failure("the volume is not attached"), attachment.Status.AttachError), nil
		}

		warnings, err := v.warningsAbout(ctx, v.name, "Pod", name)

		return whyNotMounted(warnings), err
	})
}

// whyNotMounted tells a pod that has its volume, and no network, from one that waits for its volume.
func whyNotMounted(warnings []corev1.Event) *unmet {
	if last := len(warnings) - 1; last >= 0 && warnings[last].Reason == "FailedCreatePodSandBox" {
		return explainedBy(inability("the test pod has no network"), warnings[last:])
	}

	return explainedBy(failure("the volume is not mounted"), warnings)
}

// explainedByStatus quotes the error of a VolumeAttachment, which the attacher removes once it is past.
func explainedByStatus(o *outcome, err *storagev1.VolumeError) *unmet {
	if err == nil {
		return &unmet{outcome: o}
	}

	return &unmet{outcome: o.quoting(err.Message), isDefinite: isDriversRefusal(err.Message)}
}

// attachment returns the volume's VolumeAttachment to a node, or nil. Kubernetes derives its name like this.
func (v *volume) attachment(ctx context.Context, node string) (*storagev1.VolumeAttachment, error) {
	name := fmt.Sprintf("csi-%x", sha256.Sum256([]byte(v.handle+driver.CSIDriverName+node)))
	found, err := kube.Optional(v.client.StorageV1().VolumeAttachments().Get(ctx, name, metav1.GetOptions{}))

	return found, v.client.Explain("read the VolumeAttachment "+name, err)
}

// awaitEnd returns a pod's result. While the pod runs, running says what it is that has not happened yet.
func (t *territory) awaitEnd(ctx context.Context, name string, running func() (*unmet, error)) (result, error) {
	var pod *corev1.Pod

	err := t.await(ctx, func() (missing *unmet, err error) {
		pod, err = t.pod(ctx, name)
		if err != nil || hasEnded(pod) {
			return nil, err
		}

		if obstacle := obstacleOf(pod); obstacle != nil {
			return obstacle, nil
		}

		return running()
	})
	if err != nil {
		return result{}, err
	}

	return resultOf(pod)
}

// finish waits for a pod that was started, and then until the volume has left its node.
func (v *volume) finish(ctx context.Context, name, node string) (result, error) {
	if err := v.awaitStart(ctx, name, node); err != nil {
		return result{}, err
	}

	ended, err := v.awaitEnd(ctx, name, func() (*unmet, error) {
		return &unmet{outcome: failure("the test pod has not finished with the volume")}, nil
	})
	if err != nil {
		return result{}, err
	}

	return ended, v.awaitDetached(ctx, node)
}

func (v *volume) awaitDetached(ctx context.Context, node string) error {
	return v.await(ctx, func() (*unmet, error) {
		attachment, err := v.attachment(ctx, node)
		if attachment == nil {
			return nil, err
		}

		return explainedByStatus(failure("the volume is not detached"), attachment.Status.DetachError), nil
	})
}

// read mounts the volume on a node, and returns what is in it.
func (v *volume) read(ctx context.Context, node, action string) (contents, error) {
	name, err := v.start(ctx, node, action)
	if err != nil {
		return contents{}, err
	}

	ended, err := v.finish(ctx, name, node)
	if err != nil {
		return contents{}, err
	}

	return contentsOf(ended)
}

func contentsOf(ended result) (contents, error) {
	if ended.exitCode != 0 {
		return contents{}, failure("the test pod could not use the mounted volume").quoting(ended.text)
	}

	size, err := strconv.ParseInt(ended.value("kibibytes"), 10, 64)
	if err != nil || ended.value("checksum") == "" {
		return contents{}, inability("the test pod has left no result").quoting(ended.text).withFix(imageFix)
	}

	return contents{checksum: ended.value("checksum"), kibibytes: size}, nil
}
