package release

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/cluster"
	"github.com/vsphere-install/vsphere-install/render"
)

// findObsolete adds the deletion of what earlier revisions had and this one has not.
func (r *Run) findObsolete(ctx context.Context, s *Step) error {
	var candidates []ref
	for _, o := range s.earlier {
		candidates = append(candidates, refOf(o))
	}
	if theirs := s.Settings.Section(s.Driver).ExistingSecret; theirs != "" && theirs != s.Driver.Secret() && len(s.earlier) > 0 {
		candidates = append(candidates, ref{"v1", "Secret", s.Release.Namespace, s.Driver.Secret()})
	}
	for _, candidate := range candidates {
		if s.has(candidate) {
			continue
		}
		live, err := r.api.get(ctx, candidate)
		switch {
		case err != nil:
			return err
		case !exists(live) || !markedAsOurs(live, s.Release.Name):
		case candidate.Kind == "StorageClass" && classInUse(r.state, candidate.Name):
			if note := fmt.Sprintf("%s stays, because volumes use it and could not grow without it", candidate); !slices.Contains(s.Notes, note) {
				s.Notes = append(s.Notes, note)
			}
		default:
			s.Changes = append(s.Changes, Change{Action: Delete, ref: candidate, live: live})
		}
	}
	return nil
}

func markedAsOurs(live render.Object, releaseName string) bool {
	labels := live.GetLabels()
	return labels[managedByLabel] == fieldManager || labels[partOfLabel] == fieldManager && live.GetAnnotations()[releaseNameKey] == releaseName
}

func classInUse(state *cluster.State, name string) bool {
	return slices.ContainsFunc(state.Volumes, func(pv corev1.PersistentVolume) bool { return pv.Spec.StorageClassName == name })
}
