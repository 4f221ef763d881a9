package release

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/render"
)

// planObsolete adds the deletion of what earlier revisions had and this one has not.
func (r *Run) planObsolete(ctx context.Context, s *Step) error {
	for _, o := range earlierObjects(s) {
		if s.has(o) {
			continue
		}

		live, err := r.api.get(ctx, o)
		if err != nil {
			return err
		}

		if !exists(live) || !driver.OwnerOf(live).IsOurs(s.Rendered.Name) {
			continue
		}

		note := whyObsoleteStays(live, r.cluster.PVs.Value)
		if note == "" {
			s.Changes = append(s.Changes, Change{Action: Delete, ref: o, live: live})
			r.warnOfLastSnapshotController(s, o)

			continue
		}

		s.Notes = appendMissing(s.Notes, note)

		if err := r.planDefaultGivesWay(ctx, s, live); err != nil {
			return err
		}
	}

	return nil
}

// warnOfLastSnapshotController speaks up if an object that is to be deleted is the cluster's only one.
func (r *Run) warnOfLastSnapshotController(s *Step, deleted ref) {
	ours := r.cluster.OurSnapshotController

	if ours != nil && refOfWorkload(ours) == deleted && len(r.cluster.SnapshotControllers()) == 1 {
		s.Warnings = appendMissing(s.Warnings, "this removes the only snapshot controller, so no driver's snapshots "+
			"can be taken or deleted until there is another; the CRDs and the snapshots stay")
	}
}

// earlierObjects lists what earlier revisions have applied. No revision records our credential Secret, which is among
// them once the user has named another.
func earlierObjects(s *Step) []ref {
	var all []ref
	for _, o := range s.earlier {
		all = append(all, refOf(o))
	}

	usesOtherSecret := !s.hasOwnSecret() && s.existingSecretRef() != s.ownSecretRef()
	if usesOtherSecret && len(s.earlier) > 0 {
		all = append(all, s.ownSecretRef())
	}

	return all
}

// whyObsoleteStays returns the note for an object of ours that must not be deleted, or "".
func whyObsoleteStays(live render.Object, volumes []corev1.PersistentVolume) string {
	usesIt := func(pv corev1.PersistentVolume) bool { return pv.Spec.StorageClassName == live.GetName() }

	switch {
	case hasKeepPolicy(live):
		return keepPolicyNote(refOf(live))
	case live.GetKind() == "StorageClass" && slices.ContainsFunc(volumes, usesIt):
		return live.String() + " stays, because volumes use it and could not be expanded without it"
	default:
		return ""
	}
}

// planDefaultGivesWay takes the default mark off a StorageClass that stays, if the step brings a new default. Two
// defaults would make Kubernetes before 1.26 reject PVCs.
func (r *Run) planDefaultGivesWay(ctx context.Context, s *Step, staying render.Object) error {
	if !isDefaultStorageClass(staying) || !slices.ContainsFunc(s.Rendered.Objects, isDefaultStorageClass) {
		return nil
	}

	want := withoutServerFields(staying)
	unstructured.RemoveNestedField(want.Object, annotationPath(facts.DefaultClassAnnotation)...)

	c := Change{
		ref:        refOf(staying),
		want:       want,
		isStaleKey: func(key string) bool { return key == facts.DefaultClassAnnotation },
	}

	if err := r.api.compare(ctx, &c); err != nil {
		return err
	}

	s.Changes = append(s.Changes, c)

	return nil
}

func isDefaultStorageClass(o render.Object) bool {
	return o.GetAnnotations()[facts.DefaultClassAnnotation] == "true"
}
