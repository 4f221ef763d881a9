package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

const (
	namespacePrefix = "vsphere-verify-"
	// formatLabel holds the version of what a run leaves in the cluster, for the run that cleans up after it.
	formatLabel   = "vsphere-install/format"
	formatVersion = "1"
	// keepAnnotation is on the namespace of a run with --keep.
	keepAnnotation = "vsphere-install/keep"
	// copyAnnotation names the original on the copy of a class.
	copyAnnotation = "vsphere-install/copy-of"
)

// securityLevel is a level of Pod Security.
type securityLevel string

const (
	enforceLabel = "pod-security.kubernetes.io/enforce"

	restricted securityLevel = "restricted"
	baseline   securityLevel = "baseline"
	privileged securityLevel = "privileged"
)

// sandbox is a run's own namespace, and makes all that the run creates.
//
// An interrupt cancels no write here, since one that was cut off could still arrive after the clean-up.
type sandbox struct {
	*territory

	plan *Plan
	uid  types.UID
	// release ends the heartbeat.
	release     func()
	pullSecrets []corev1.LocalObjectReference
	// relaxing is held while the namespace admits more than restricted pods.
	relaxing sync.Mutex
}

func (r *run) openSandbox(ctx context.Context, plan *Plan) (*sandbox, error) {
	box := &sandbox{territory: r.territoryOf(namespacePrefix + rand.String(8)), plan: plan}

	namespace := &corev1.Namespace{ObjectMeta: box.meta(box.name)}
	namespace.Labels[formatLabel] = formatVersion
	namespace.Labels[enforceLabel] = string(restricted)

	if plan.Keep {
		namespace.Annotations = map[string]string{keepAnnotation: "true"}
	}

	created, err := create(ctx, box.client, "a namespace", box.client.CoreV1().Namespaces().Create, namespace)
	if err != nil {
		return nil, err
	}

	box.uid = created.UID

	// Without its Lease, the run would be taken for dead.
	box.release, err = box.occupy(ctx, nil)
	if err != nil {
		return nil, errors.Join(err, box.deleteNamespace(context.WithoutCancel(ctx)))
	}

	return box, nil
}

// furnish copies the node plugin's pull Secrets. A kubelet may ask for them even for an image that it has.
func (b *sandbox) furnish(ctx context.Context) error {
	originals, err := b.Cluster.PullSecrets(ctx, b.Cluster.Driver(driver.CSI).Workload(driver.RoleNode))
	if err != nil {
		return err
	}

	for i, original := range originals {
		secret := &corev1.Secret{ObjectMeta: b.meta(fmt.Sprint("pull-", i)), Type: original.Type, Data: original.Data}
		if err := b.createSecret(ctx, secret); err != nil {
			return err
		}

		b.pullSecrets = append(b.pullSecrets, corev1.LocalObjectReference{Name: secret.Name})
	}

	return nil
}

// close deletes all that the run has made, unless it is to be kept.
func (b *sandbox) close(ctx context.Context) []*Step {
	defer b.release()

	if b.plan.Keep {
		return b.conclude(ctx, &Step{ID: Delete}, skip("--keep leaves everything in the namespace %s", b.name).
			withFix("remove it with:\n  "+b.CleanupCommand))
	}

	return b.clear(ctx, "")
}

func create[T any](
	ctx context.Context, client *kube.Client, what string,
	post func(context.Context, T, metav1.CreateOptions) (T, error), object T,
) (T, error) {
	created, err := post(context.WithoutCancel(ctx), object, metav1.CreateOptions{FieldManager: driver.Tool})

	return created, client.Explain("create "+what, err)
}

func (b *sandbox) createSecret(ctx context.Context, secret *corev1.Secret) error {
	_, err := create(ctx, b.client, "a Secret", b.client.CoreV1().Secrets(b.name).Create, secret)

	return err
}

// copyMeta is that of a copy of a class. Its owner makes it go with the namespace, whoever deletes that.
func (b *sandbox) copyMeta(suffix, original string) metav1.ObjectMeta {
	meta := b.meta(b.name + "-" + suffix)
	meta.Annotations = map[string]string{copyAnnotation: original}
	meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: b.name, UID: b.uid}}

	return meta
}

// copyClass makes a StorageClass that differs from a trial's only in that it deletes, and is held to the trial's zone.
func (b *sandbox) copyClass(ctx context.Context, suffix string, t trial) (string, error) {
	class := t.class.DeepCopy()
	class.ObjectMeta = b.copyMeta(suffix, t.class.Name)
	class.ReclaimPolicy = new(corev1.PersistentVolumeReclaimDelete)

	if len(t.zone.labels) > 0 {
		class.AllowedTopologies = t.zone.topologies()
	}

	_, err := create(ctx, b.client, "a copy of the StorageClass "+t.class.Name,
		b.client.StorageV1().StorageClasses().Create, class)

	return class.Name, err
}

func (b *sandbox) copySnapshotClass(ctx context.Context, suffix string) (string, error) {
	original := b.plan.snapshotClass

	class := original.DeepCopy()
	class.ObjectMeta = b.copyMeta(suffix, original.Name)
	class.DeletionPolicy = snapshotv1.VolumeSnapshotContentDelete

	_, err := create(ctx, b.client, "a copy of the VolumeSnapshotClass "+original.Name,
		b.client.SnapshotV1.VolumeSnapshotClasses().Create, class)

	return class.Name, err
}

// createPod lets the namespace admit the pod's level only for as long as that takes.
func (b *sandbox) createPod(ctx context.Context, pod *corev1.Pod, level securityLevel) error {
	if level != restricted {
		b.relaxing.Lock()
		defer b.relaxing.Unlock()

		if err := b.enforce(ctx, level); err != nil {
			return err
		}

		// If this fails, the namespace stays open only until it is deleted.
		defer b.enforce(ctx, restricted) //nolint:errcheck // See above.
	}

	// Admission learns of the namespace's ServiceAccount and of its new level a moment later.
	isEarly := func(err error) bool {
		lacksAccount := strings.Contains(err.Error(), "service account")
		hasOldLevel := level != restricted && strings.Contains(err.Error(), "violates PodSecurity")

		return ctx.Err() == nil && !apierrors.IsAlreadyExists(err) && (lacksAccount || hasOldLevel)
	}

	return retry.OnError(wait.Backoff{Duration: 20 * time.Millisecond, Factor: 2, Steps: 10}, isEarly, func() error {
		_, err := create(ctx, b.client, "a test pod", b.client.CoreV1().Pods(b.name).Create, pod)

		return err
	})
}

func (b *sandbox) enforce(ctx context.Context, level securityLevel) error {
	labels := metav1.ObjectMeta{Labels: map[string]string{enforceLabel: string(level)}}

	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: labels})
	if err != nil {
		return err
	}

	_, err = b.client.CoreV1().Namespaces().
		Patch(context.WithoutCancel(ctx), b.name, types.MergePatchType, patch, metav1.PatchOptions{})

	return b.client.Explain("let the namespace admit a "+string(level)+" pod", err)
}
