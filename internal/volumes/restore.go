package volumes

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// RawBlock stands in for the filesystem of a disk that has none.
const RawBlock = "block"

// defaultFSType is the driver's own.
const defaultFSType = "ext4"

// FSTypes lists what a disk may hold.
func FSTypes() []string { return []string{defaultFSType, "ext3", "xfs", "ntfs", RawBlock} }

// Restore asks for a PV and a PVC that bring a disk back.
type Restore struct {
	DiskID string
	// Namespace and Name are the PVC's. Without a name it gets that of the PV.
	Namespace, Name string
	// StorageClass and FSType may be empty.
	StorageClass, FSType string
}

// Restored is the objects to create, and what to know before that.
type Restored struct {
	PV       *corev1.PersistentVolume
	PVC      *corev1.PersistentVolumeClaim
	Warnings []string
}

// Validate refuses what can be refused without a look at the site.
func (r Restore) Validate() error {
	isName := func(name string) bool { return name == "" || len(validation.IsDNS1123Subdomain(name)) == 0 }

	switch {
	case !evidence.IsDiskID(r.DiskID):
		return problem.New("--as-pv %q is not the ID of a disk", r.DiskID).
			WithFix("take one from: vsphere-install volumes --orphans")
	case len(validation.IsDNS1123Label(r.Namespace)) > 0 || !isName(r.Name):
		return problem.New("%q cannot name a PVC", r.Namespace+"/"+r.Name).
			WithFix("write --pvc NAMESPACE/NAME, with lower-case letters, digits and hyphens")
	case !isName(r.StorageClass):
		return problem.New("%q cannot name a StorageClass", r.StorageClass).WithFix("check --class")
	case r.FSType != "" && driver.IsFileVolume(r.DiskID):
		return problem.New("a file share is always mounted with NFS").WithFix("leave out --fs-type")
	case r.FSType != "" && !slices.Contains(FSTypes(), r.FSType):
		return problem.New("--fs-type cannot be %q", r.FSType).
			WithFix("use one of %s", strings.Join(FSTypes(), ", "))
	default:
		return nil
	}
}

// AsPV returns a PV with the policy Retain, and a PVC that can be bound to nothing else. It refuses a disk that is in
// use, or that may be: two users of one disk would corrupt it.
func AsPV(survey *evidence.Survey, r Restore) (*Restored, error) {
	s := newSite(survey)
	d := s.disk(r.DiskID)

	pvName := "restored-" + strings.ToLower(strings.ReplaceAll(r.DiskID, ":", "-"))
	r.Name = cmp.Or(r.Name, pvName)

	err := cmp.Or(
		s.refuseToRestore(d),
		s.refuseTakenNames(pvName, r),
		s.refuseClass(r.StorageClass),
		s.refuseToGuess(d, r),
	)
	if err != nil {
		return nil, err
	}

	affinity, err := s.nodeAffinityOf(d)
	if err != nil {
		return nil, err
	}

	pv := newPV(pvName, d, r)
	pv.Spec.NodeAffinity = affinity

	return &Restored{PV: pv, PVC: newPVC(pv), Warnings: s.warningsFor(d, r)}, nil
}

func (s *site) refuseToRestore(d disk) error {
	for _, u := range s.usersOf(d) {
		switch {
		case u.isRegistration:
			return problem.New("the disk %s may be another cluster's: %s", d.id, u.reason).
				WithFix("only if that cluster is gone, unregister the disk, which keeps its data, and try again:\n  %s",
					govc("volume.rm", "-keep", d.id))
		case !u.allowsPV:
			return problem.New("the disk %s is in use: %s", d.id, u.reason).
				WithFix("a second user could corrupt it, so end that use first")
		}
	}

	if d.home == nil {
		return s.notFound(d.id)
	}

	if gap := s.whyUsersUnseen(d); gap != nil {
		return problem.New("cannot tell whether the disk %s is free: %s", d.id, gap.Cause).WithFix("%s", gap.Fix)
	}

	if d.bytes() <= 0 {
		return problem.New("vCenter does not show the size of %s", d.id).WithFix("write its PV by hand")
	}

	return nil
}

// refuseTakenNames keeps "kubectl apply" from editing an object that exists.
func (s *site) refuseTakenNames(pvName string, r Restore) error {
	hasPVName := func(pv evidence.SurveyedPV) bool { return pv.Name == pvName }
	hasPVCName := func(pvc evidence.SurveyedPVC) bool { return pvc.Namespace == r.Namespace && pvc.Name == r.Name }

	switch {
	case slices.ContainsFunc(s.PVs, hasPVName):
		return problem.New("the PV %s exists, and has another disk", pvName).WithFix("write the new PV by hand")
	case slices.ContainsFunc(s.PVCs.Value, hasPVCName):
		return problem.New("the PVC %s/%s exists", r.Namespace, r.Name).WithFix("choose another name with --pvc")
	default:
		return nil
	}
}

// refuseClass fails for a StorageClass that could not expand the volume, since a PVC cannot change its class later.
func (s *site) refuseClass(name string) error {
	const listThem = "to list the StorageClasses, run: kubectl get storageclasses"

	switch provisioner, exists := s.Provisioners.Value[name]; {
	case name == "":
		return nil
	case !s.Provisioners.Seen:
		return s.Provisioners.Gap().Err()
	case !exists:
		return problem.New("the StorageClass %s does not exist", name).WithFix(listThem)
	case provisioner != driver.CSIDriverName:
		return problem.New("the StorageClass %s is of %s, not of the CSI driver", name, provisioner).WithFix(listThem)
	default:
		return nil
	}
}

// refuseToGuess fails where the disk may well be a raw one. The driver formats a disk on which it finds no filesystem.
func (s *site) refuseToGuess(d disk, r Restore) error {
	isRaw := func(pv evidence.SurveyedPV) bool { return pv.RawBlock }

	if r.FSType != "" || d.isShare() || !slices.ContainsFunc(s.PVs, isRaw) {
		return nil
	}

	return problem.New("this cluster has raw block volumes, and mounting one as a filesystem would format it").
		WithFix("say what is on the disk with --fs-type, one of %s", strings.Join(FSTypes(), ", "))
}

func (s *site) warningsFor(d disk, r Restore) []string {
	var warnings []string

	if r.FSType == "" && !d.isShare() {
		warnings = append(warnings, "vCenter does not know what is on the disk, so the PV says "+defaultFSType+
			"; if it was a raw block volume, pass --fs-type block, or its first mount formats it")
	}

	if owner := s.judgeOwnership(d); owner != (verdict{}) {
		warnings = append(warnings, "make sure that no other cluster has a PV for this disk: "+owner.reason)
	}

	return warnings
}

// newPV has no attribute that names a provisioner, so the syncer registers its disk at once. It has no annotation that
// names one either, so no change of the policy alone makes the driver delete the disk.
func newPV(name string, d disk, r Restore) *corev1.PersistentVolume {
	source := &corev1.CSIPersistentVolumeSource{
		Driver:           driver.CSIDriverName,
		VolumeHandle:     d.id,
		FSType:           cmp.Or(r.FSType, defaultFSType),
		VolumeAttributes: map[string]string{"type": "vSphere CNS Block Volume"},
	}
	accessMode, volumeMode := corev1.ReadWriteOnce, corev1.PersistentVolumeFilesystem

	switch {
	case d.isShare():
		source.FSType, source.VolumeAttributes["type"] = "nfs4", "vSphere CNS File Volume"
		accessMode = corev1.ReadWriteMany
	case r.FSType == RawBlock:
		source.FSType, volumeMode = "", corev1.PersistentVolumeBlock
	}

	size := resource.NewQuantity(d.bytes(), resource.BinarySI)

	return &corev1.PersistentVolume{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolume"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *size},
			AccessModes:                   []corev1.PersistentVolumeAccessMode{accessMode},
			VolumeMode:                    &volumeMode,
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimRetain,
			StorageClassName:              r.StorageClass,
			ClaimRef:                      &corev1.ObjectReference{Namespace: r.Namespace, Name: r.Name},
			PersistentVolumeSource:        corev1.PersistentVolumeSource{CSI: source},
		},
	}
}

// newPVC names the StorageClass even if that is empty, or else it would get the default one.
func newPVC(pv *corev1.PersistentVolume) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
		ObjectMeta: metav1.ObjectMeta{Namespace: pv.Spec.ClaimRef.Namespace, Name: pv.Spec.ClaimRef.Name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      pv.Spec.AccessModes,
			VolumeMode:       pv.Spec.VolumeMode,
			Resources:        corev1.VolumeResourceRequirements{Requests: pv.Spec.Capacity},
			StorageClassName: &pv.Spec.StorageClassName,
			VolumeName:       pv.Name,
		},
	}
}
