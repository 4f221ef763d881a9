package verify

import (
	"cmp"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// chooseClasses returns the StorageClasses that the user has named, or else the driver's default one, or its only one.
func (s *Site) chooseClasses(options Options) ([]storagev1.StorageClass, error) {
	all := slices.DeleteFunc(slices.Clone(s.Classes), func(class storagev1.StorageClass) bool {
		return class.Provisioner != driver.CSIDriverName || driver.IsOfVerify(&class)
	})
	defaults := slices.DeleteFunc(slices.Clone(all), func(class storagev1.StorageClass) bool {
		return !evidence.IsDefaultClass(class)
	})

	switch {
	case len(options.Classes) > 0:
		return s.classesNamed(options.Classes, all)
	case len(defaults) > 0:
		return defaults, nil
	case len(all) == 0:
		return nil, problem.New("the CSI driver has no StorageClass").
			WithFix("create one whose provisioner is %s", driver.CSIDriverName)
	case len(all) == 1 || options.AllIfNoDefault:
		return all, nil
	default:
		return nil, problem.New("none of the CSI driver's StorageClasses is the default").
			WithFix("name some with --class; they are %s", problem.FirstFew(namesOf(all)))
	}
}

func (s *Site) classesNamed(names []string, ofDriver []storagev1.StorageClass) ([]storagev1.StorageClass, error) {
	var chosen []storagev1.StorageClass

	for _, name := range names {
		name = strings.TrimSpace(name)
		fix := "the CSI driver's are: " + problem.FirstFew(namesOf(ofDriver))

		switch i := slices.Index(namesOf(s.Classes), name); {
		case i < 0:
			return nil, problem.New("there is no StorageClass %q", name).WithFix("%s", fix)
		case s.Classes[i].Provisioner != driver.CSIDriverName:
			other := s.Classes[i].Provisioner

			return nil, problem.New("the StorageClass %s belongs to the provisioner %s", name, other).WithFix("%s", fix)
		case !slices.Contains(namesOf(chosen), name):
			chosen = append(chosen, s.Classes[i])
		}
	}

	return chosen, nil
}

func namesOf(classes []storagev1.StorageClass) []string {
	var names []string
	for _, class := range classes {
		names = append(names, class.Name)
	}

	return names
}

// fsTypeOf also knows the parameter's earlier name.
func fsTypeOf(class storagev1.StorageClass) string {
	typed := cmp.Or(evidence.Parameter(class, "csi.storage.k8s.io/fstype"), evidence.Parameter(class, "fstype"))

	return strings.ToLower(typed)
}

// isFileClass reports whether a StorageClass can make only file volumes, or is used only for those. Without a
// filesystem type, a PVC's access mode decides.
func (s *Site) isFileClass(class storagev1.StorageClass) bool {
	var files, blocks int

	for i := range s.PVs {
		switch pv := &s.PVs[i]; {
		case pv.Spec.StorageClassName != class.Name || !driver.IsCSIVolume(pv):
		case driver.IsFileVolume(pv.Spec.CSI.VolumeHandle):
			files++
		default:
			blocks++
		}
	}

	hasOnlyFiles := files > 0 && blocks == 0

	return hasOnlyFiles || strings.HasPrefix(fsTypeOf(class), "nfs")
}

func bindsAtOnce(class storagev1.StorageClass) bool {
	return ptr.Deref(class.VolumeBindingMode, storagev1.VolumeBindingImmediate) == storagev1.VolumeBindingImmediate
}

// snapshotClass returns the driver's default VolumeSnapshotClass, or else its first, or nil.
func (s *Site) snapshotClass() *snapshotv1.VolumeSnapshotClass {
	if len(s.SnapshotClasses) == 0 {
		return nil
	}

	i := slices.IndexFunc(s.SnapshotClasses, func(class snapshotv1.VolumeSnapshotClass) bool {
		return class.Annotations["snapshot.storage.kubernetes.io/is-default-class"] == "true"
	})

	return &s.SnapshotClasses[max(i, 0)]
}
