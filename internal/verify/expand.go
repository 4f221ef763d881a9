package verify

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// expand doubles the volume. It goes by the filesystem that a pod sees, whatever the PVC says.
func (a *attempt) expand(ctx context.Context) (string, error) {
	a.step.Node = a.nodes[0]

	// A filesystem keeps some of its disk for itself.
	grown := a.written.kibibytes * 3 / 2

	expand, how := a.expandDetached, "while it was detached"
	if a.expandsOnline {
		expand, how = a.expandOnline, "while it was mounted"
	}

	found, err := expand(ctx, grown)
	if err != nil {
		return "", err
	}

	if found.kibibytes < grown {
		return "", failure("the disk has %s, but its filesystem still has %d MiB", expandedSize, found.kibibytes/1024)
	}

	return fmt.Sprintf("expanded it to %s %s; its filesystem grew from %d to %d MiB",
		expandedSize, how, a.written.kibibytes/1024, found.kibibytes/1024), a.compare(found)
}

func (a *attempt) expandDetached(ctx context.Context, _ int64) (contents, error) {
	if err := a.volume.expandDisk(ctx); err != nil {
		return contents{}, err
	}

	return a.volume.read(ctx, a.nodes[0], "read")
}

func (a *attempt) expandOnline(ctx context.Context, grown int64) (contents, error) {
	v, node := a.volume, a.nodes[0]

	pod, err := v.start(ctx, node, "await-growth", strconv.FormatInt(grown, 10))
	if err != nil {
		return contents{}, err
	}

	if err := v.awaitStart(ctx, pod, node); err != nil {
		return contents{}, err
	}

	if err := v.expandDisk(ctx); err != nil {
		return contents{}, err
	}

	if _, err := v.awaitEnd(ctx, pod, func() (*unmet, error) { return v.whyNotGrown(ctx, pod) }); err != nil {
		return contents{}, err
	}

	return a.collect(ctx, v, pod)
}

// expandDisk asks for more, and waits until only the filesystem is left to grow.
func (v *volume) expandDisk(ctx context.Context) error {
	patch := fmt.Appendf(nil, `{"spec":{"resources":{"requests":{"storage":%q}}}}`, expandedSize)

	_, err := v.client.CoreV1().PersistentVolumeClaims(v.name).
		Patch(ctx, v.pvc, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return v.client.Explain("expand the PVC", err)
	}

	return v.await(ctx, func() (*unmet, error) {
		pvc, err := v.readPVC(ctx)
		if err != nil || waitsForFilesystem(pvc) || isExpanded(pvc) {
			return nil, err
		}

		warnings, err := v.warningsAbout(ctx, v.name, kindPVC, v.pvc)

		return explainedBy(failure("the disk is not expanded"), warnings), err
	})
}

func (v *volume) whyNotGrown(ctx context.Context, pod string) (*unmet, error) {
	pvc, err := v.readPVC(ctx)
	if err != nil {
		return nil, err
	}

	if isExpanded(pvc) {
		untrue := failure("the PVC has %s, but its filesystem has not grown", expandedSize)

		return &unmet{outcome: untrue, isDefinite: true}, nil
	}

	warnings, err := v.warningsAbout(ctx, v.name, "Pod", pod)

	return explainedBy(failure("the filesystem has not grown"), warnings), err
}

func waitsForFilesystem(pvc *corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(pvc.Status.Conditions, func(c corev1.PersistentVolumeClaimCondition) bool {
		return c.Type == corev1.PersistentVolumeClaimFileSystemResizePending
	})
}

func isExpanded(pvc *corev1.PersistentVolumeClaim) bool {
	return pvc.Status.Capacity.Storage().Cmp(resource.MustParse(expandedSize)) >= 0
}
