package gitops

import (
	"path/filepath"
	"slices"

	"github.com/vsphere-install/vsphere-install/internal/crd"
	"github.com/vsphere-install/vsphere-install/render"
)

func isCRD(object render.Object) bool { return object.GetKind() == crd.Kind }

func isSnapshotClass(object render.Object) bool { return object.GetKind() == "VolumeSnapshotClass" }

// NeedsTwoApplies reports whether the stream has both a VolumeSnapshotClass and its CRD. kubectl looks up all kinds
// before it applies anything, so it fails on the first if the second is new.
func (s Stream) NeedsTwoApplies() bool {
	return slices.ContainsFunc(s.Objects, isCRD) && slices.ContainsFunc(s.Objects, isSnapshotClass)
}

// keepNewerCRDs leaves the file of a CRD as it is if that is newer than what we would write.
func (d *directory) keepNewerCRDs() {
	for name, next := range d.newFiles {
		if !next.isManifest() || !isCRD(next.object) {
			continue
		}

		previous, isManifest := parseManifest(d.oldFiles[name])
		if isManifest && crd.Upgrades(previous, next.object) {
			d.newFiles[name] = file{data: d.oldFiles[name], object: previous}
		}
	}
}

// newCRDsStep says how to apply a directory that has gained the CRDs, and has a VolumeSnapshotClass. Otherwise it
// returns "".
func (d *directory) newCRDsStep() string {
	var (
		files    []string
		hasClass bool
	)

	for _, name := range d.newIndex.Files {
		switch next := d.newFiles[name]; {
		case !next.isManifest():
		case isSnapshotClass(next.object):
			hasClass = true
		case isCRD(next.object) && d.oldFiles[name] == nil:
			files = append(files, "-f", filepath.Join(d.path, name))
		}
	}

	if len(files) == 0 || !hasClass {
		return ""
	}

	return "the VolumeSnapshotClass needs its CRD first. Argo CD and Flux see to that; " +
		"before the first kubectl apply, run:\n  " +
		kubectl(append([]string{"apply"}, files...)...) + "\n  " +
		kubectl("wait", "--for", "condition=established", "crd", "-l", "app.kubernetes.io/name=vsphere-snapshot-crds")
}
