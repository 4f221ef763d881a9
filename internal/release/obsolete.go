package release

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/render"
)

// findObsolete adds the deletion of what earlier revisions had and this one has not.
func (r *Run) findObsolete(ctx context.Context, s *Step) error {
	var candidates []ref
	for _, o := range s.earlier {
		candidates = append(candidates, refOf(o))
	}
	if theirs := s.Settings.Section(s.Driver).ExistingSecret; theirs != "" && theirs != s.Driver.SecretName() && len(s.earlier) > 0 {
		candidates = append(candidates, ref{"v1", "Secret", s.Rendered.Namespace, s.Driver.SecretName()})
	}
	for _, candidate := range candidates {
		if s.has(candidate) {
			continue
		}
		live, err := r.api.get(ctx, candidate)
		switch {
		case err != nil:
			return err
		case !exists(live) || !markedAsOurs(live, s.Rendered.Name):
		case isKept(live):
			if err := r.keep(ctx, s, live, keptNote(candidate)); err != nil {
				return err
			}
		case candidate.Kind == "StorageClass" && classInUse(r.state, candidate.Name):
			note := fmt.Sprintf("%s stays, because volumes use it and could not grow without it", live)
			if err := r.keep(ctx, s, live, note); err != nil {
				return err
			}
		default:
			s.Changes = append(s.Changes, Change{Action: Delete, ref: candidate, live: live})
		}
	}
	return nil
}

// keep leaves an object in the cluster. A default StorageClass gives way to a new one, since two defaults would make
// Kubernetes before 1.26 reject PVCs.
func (r *Run) keep(ctx context.Context, s *Step, live render.Object, note string) error {
	s.Notes = appendNew(s.Notes, note)
	isDefault := func(o render.Object) bool { return o.GetAnnotations()[facts.DefaultClassAnnotation] == "true" }
	if !isDefault(live) || !slices.ContainsFunc(s.Rendered.Objects, isDefault) {
		return nil
	}
	c := Change{ref: refOf(live), want: essence(live), dropped: func(key string) bool { return key == facts.DefaultClassAnnotation }}
	unstructured.RemoveNestedField(c.want.Object, "metadata", "annotations", facts.DefaultClassAnnotation)
	err := r.api.compare(ctx, &c)
	s.Changes = append(s.Changes, c)
	return err
}

func markedAsOurs(live render.Object, releaseName string) bool {
	return live.GetLabels()[managedByLabel] == fieldManager || driver.OwnerOf(live).OurChart && live.GetAnnotations()[releaseNameKey] == releaseName
}

func classInUse(state *kube.State, name string) bool {
	return slices.ContainsFunc(state.Volumes, func(pv corev1.PersistentVolume) bool { return pv.Spec.StorageClassName == name })
}
