package gitops

import (
	"path/filepath"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/bootstrap"
	"github.com/vsphere-install/vsphere-install/internal/crd"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/render"
)

func isCRD(object render.Object) bool { return object.GetKind() == crd.Kind }

func isSnapshotClass(object render.Object) bool { return object.GetKind() == "VolumeSnapshotClass" }

// NeedsTwoApplies reports whether the output has both a VolumeSnapshotClass and its CRD. kubectl looks up all kinds
// before it applies anything, so it fails on the first if the second is new.
func (o Output) NeedsTwoApplies() bool {
	objects := o.Objects()

	return slices.ContainsFunc(objects, isCRD) && slices.ContainsFunc(objects, isSnapshotClass)
}

// keepNewerCRDs replaces each CRD among the objects by that of the previous output, if that is newer.
func keepNewerCRDs(objects render.Objects, previous func() render.Objects) {
	for i, next := range objects {
		if !isCRD(next) {
			continue
		}

		old, found := find(previous(), next)
		if found && crd.Upgrades(old, next) {
			objects[i] = old
		}
	}
}

// refuseDroppedCRDs is for the systems that cannot be told to keep a CRD.
func (d *directory) refuseDroppedCRDs() error {
	if bootstrap.PruningOf(d.options.For) != bootstrap.PrunesAll {
		return nil
	}

	if !slices.ContainsFunc(d.previousObjects(), isCRD) || slices.ContainsFunc(d.nextObjects(), isCRD) {
		return nil
	}

	return problem.New("%s has the snapshot CRDs, and without them %s would delete every VolumeSnapshot",
		d.path, d.options.For.Title()).
		WithFix("keep csi.snapshots.controller.enabled and its crds on; if no cluster runs that output, remove it")
}

// newCRDsSteps says how to apply plain manifests that have gained the CRDs, and have a VolumeSnapshotClass.
func (d *directory) newCRDsSteps() []string {
	var (
		files    []string
		hasClass bool
	)

	for _, name := range d.newIndex.Files {
		switch next := d.newFiles[name]; {
		case !next.isManifest() || d.options.For != "":
		case isSnapshotClass(next.Object):
			hasClass = true
		case isCRD(next.Object) && d.oldFiles[name] == nil:
			files = append(files, "-f", filepath.Join(d.path, name))
		}
	}

	if len(files) == 0 || !hasClass {
		return nil
	}

	step := "the VolumeSnapshotClass needs its CRD first. Argo CD and Flux see to that; " +
		"before the first kubectl apply, run:\n  " +
		kubectl(append([]string{"apply"}, files...)...) + "\n  " +
		kubectl("wait", "--for", "condition=established", "crd", "-l", "app.kubernetes.io/name=vsphere-snapshot-crds")

	return []string{step}
}
