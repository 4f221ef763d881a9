package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// clear deletes the territory, and confirms that its disks are gone. shownAs is the steps' Namespace.
func (t *territory) clear(ctx context.Context, shownAs string) []*Step {
	deletion := &Step{ID: Delete, Namespace: shownAs}
	steps := t.perform(ctx, deletion, func() (string, error) { return t.deleteAll(ctx) })

	return append(steps, t.perform(ctx, &Step{ID: Disks, Namespace: shownAs}, func() (string, error) {
		if deletion.Status != Pass {
			return "", skip("the step %s did not pass", Delete)
		}

		return t.confirmDisksGone(ctx)
	})...)
}

// deleteAll deletes the namespace last. If anything gets stuck, that leads the next run to it.
func (t *territory) deleteAll(ctx context.Context) (string, error) {
	found, err := t.survey(ctx)
	if err != nil {
		return "", err
	}

	if len(found.foreignPVCs) > 0 {
		return "", inability("the namespace %s has PVCs that verify did not make: %s", t.name,
			problem.FirstFew(found.foreignPVCs)).withFix("delete them, and run:\n  " + t.CleanupCommand)
	}

	summary := fmt.Sprintf("deleted the namespace, and in it: pods %d, PVCs %d, snapshots %d",
		len(found.pods), len(found.pvcs), len(found.snapshots))

	err = t.await(ctx, func() (*unmet, error) {
		found, err := t.survey(ctx)
		if err != nil {
			return nil, err
		}

		t.noteDisks(ctx, found)

		if err := t.deleteWhatIsDue(ctx, found); err != nil {
			return nil, err
		}

		return t.whatIsLeft(ctx, found)
	})
	if err != nil {
		return "", err
	}

	return summary, t.deleteShell(ctx)
}

// deleteWhatIsDue keeps the order that the driver needs: a restored volume goes before its snapshot, and a snapshot
// before its volume. The pods go first. A PVC stays while its disk is being made: without it and its StorageClass,
// nothing would lead to that disk.
func (t *territory) deleteWhatIsDue(ctx context.Context, found remains) error {
	core := t.client.CoreV1()
	isRestored := func(pvc corev1.PersistentVolumeClaim) bool { return strings.HasPrefix(pvc.Name, restoredPrefix) }

	var errs []error

	for _, pod := range found.pods {
		errs = append(errs, t.remove(ctx, &pod, core.Pods(t.name).Delete))
	}

	if len(found.pods) > 0 {
		return cmp.Or(errs...)
	}

	for _, pvc := range found.pvcs {
		isDue := isRestored(pvc) || len(found.snapshots)+len(found.contents) == 0
		if isDue && !slices.Contains(found.provisioning, pvc.Name) {
			errs = append(errs, t.remove(ctx, &pvc, core.PersistentVolumeClaims(t.name).Delete))
		}
	}

	if !slices.ContainsFunc(found.pvcs, isRestored) {
		for _, snapshot := range found.snapshots {
			errs = append(errs, t.remove(ctx, &snapshot, t.client.SnapshotV1.VolumeSnapshots(t.name).Delete))
		}
	}

	return cmp.Or(errs...)
}

// remove deletes an object, unless that is under way or done.
func (t *territory) remove(
	ctx context.Context, o metav1.Object, del func(context.Context, string, metav1.DeleteOptions) error,
) error {
	if o.GetDeletionTimestamp() != nil {
		return nil
	}

	err := del(ctx, o.GetName(), metav1.DeleteOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}

	return t.client.Explain("delete "+o.GetName(), err)
}

// whatIsLeft names the first thing that the rest waits for, or returns nil.
func (t *territory) whatIsLeft(ctx context.Context, found remains) (*unmet, error) {
	var kind, name, eventsIn string

	fix := "once that is fixed, run:\n  " + t.CleanupCommand

	switch {
	case len(found.provisioning) > 0:
		busy := failure("the driver is still making the disk of the PVC %s", found.provisioning[0])

		return &unmet{outcome: busy.withFix(fix)}, nil
	case len(found.pods) > 0:
		kind, name, eventsIn = "Pod", found.pods[0].Name, t.name
	case len(found.contents) > 0:
		kind, name, eventsIn = "VolumeSnapshotContent", found.contents[0].Name, metav1.NamespaceDefault
	case len(found.snapshots) > 0:
		kind, name, eventsIn = "VolumeSnapshot", found.snapshots[0].Name, t.name
	case len(found.pvcs) > 0:
		kind, name, eventsIn = kindPVC, found.pvcs[0].Name, t.name
	case len(found.pvs) > 0:
		// A PV's own event says only that it is still attached.
		held, err := t.whyNotDetached(ctx, found.pvs[0].Name, fix)
		if held != nil || err != nil {
			return held, err
		}

		kind, name, eventsIn = "PersistentVolume", found.pvs[0].Name, metav1.NamespaceDefault
	default:
		return nil, nil
	}

	warnings, err := t.warningsAbout(ctx, eventsIn, kind, name)

	// The others are from the object's earlier life.
	warnings = slices.DeleteFunc(warnings, func(event corev1.Event) bool {
		return !strings.Contains(event.Reason, "Delete") && !strings.Contains(event.Reason, "Kill")
	})

	return explainedBy(failure("the %s %s is not deleted", kind, name).withFix(fix), warnings), err
}

// whyNotDetached returns nil unless detaching a PV has failed.
func (t *territory) whyNotDetached(ctx context.Context, pv, fix string) (*unmet, error) {
	attachments, err := t.client.Attachments(ctx)
	if err != nil {
		return nil, err
	}

	for _, a := range attachments {
		if ptr.Deref(a.Spec.Source.PersistentVolumeName, "") == pv && a.Status.DetachError != nil {
			held := failure("the PersistentVolume %s is not detached from %s", pv, a.Spec.NodeName).withFix(fix)

			return explainedByStatus(held, a.Status.DetachError), nil
		}
	}

	return nil, nil
}

// deleteShell deletes the StorageClasses' copies, and the empty namespace. Kubernetes finishes that by itself.
func (t *territory) deleteShell(ctx context.Context) error {
	err := t.client.StorageV1().StorageClasses().DeleteCollection(ctx, metav1.DeleteOptions{}, t.own())
	if err == nil && t.Cluster.Serves(driver.SnapshotAPI) {
		err = t.client.SnapshotV1.VolumeSnapshotClasses().DeleteCollection(ctx, metav1.DeleteOptions{}, t.own())
	}

	if err != nil {
		return t.client.Explain("delete the copies of the StorageClasses", err)
	}

	return t.deleteNamespace(ctx)
}

func (t *territory) deleteNamespace(ctx context.Context) error {
	return t.remove(ctx, &metav1.ObjectMeta{Name: t.name}, t.client.CoreV1().Namespaces().Delete)
}

// discard starts the deletion of one volume that no pod has mounted. The clean-up waits for it.
func (t *territory) discard(ctx context.Context, v *volume) error {
	t.noteDisk(ctx, v.pv, v.handle)

	ofVolume := t.own()
	ofVolume.LabelSelector += "," + pvcLabel + "=" + v.pvc

	if err := t.client.CoreV1().Pods(t.name).DeleteCollection(ctx, metav1.DeleteOptions{}, ofVolume); err != nil {
		return t.client.Explain("delete the test pods", err)
	}

	return t.remove(ctx, &metav1.ObjectMeta{Name: v.pvc}, t.client.CoreV1().PersistentVolumeClaims(t.name).Delete)
}
