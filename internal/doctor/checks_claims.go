package doctor

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

func pvcClassCheck() Check {
	return Check{
		ID:     "claim-class",
		Title:  "each PVC without a volume has a StorageClass that can make one",
		Idle:   "every PVC has a volume",
		Errors: []string{"Cloud provider not initialized properly", "no volume plugin matched"},
		Cause: "The StorageClass does not exist, its provisioner is misspelt, or it names the in-tree plugin " +
			driver.InTreeProvisioner + " where nothing serves that.",
		Fix: remedy("A PVC's StorageClass cannot be changed. Create the PVC again, with a StorageClass whose " +
			"provisioner is " + driver.CSIDriverName + "."),
		run: checkPVCClasses,
	}
}

func (v *view) unboundPVCs() []*corev1.PersistentVolumeClaim {
	var unbound []*corev1.PersistentVolumeClaim

	for i := range v.PVCs.Value {
		if pvc := &v.PVCs.Value[i]; pvc.Spec.VolumeName == "" {
			unbound = append(unbound, pvc)
		}
	}

	return unbound
}

func checkPVCClasses(v *view, r *recorder) {
	if !r.sees(v.PVCs.Gap(), v.Cluster.StorageClasses.Gap(), v.Cluster.PVs.Gap()) {
		return
	}

	// A free PV binds by the name of its StorageClass alone.
	isProvidedFor := map[string]bool{}

	for _, pv := range v.Cluster.PVs.Value {
		if pv.Status.Phase == corev1.VolumeAvailable {
			isProvidedFor[pv.Spec.StorageClassName] = true
		}
	}

	// An install is about to add the planned ones.
	classes := slices.Concat(v.Cluster.StorageClasses.Value, v.FromFile().StorageClasses)

	for _, pvc := range v.unboundPVCs() {
		r.judged()

		name := ptr.Deref(pvc.Spec.StorageClassName, "")
		i := slices.IndexFunc(classes, func(class storagev1.StorageClass) bool { return class.Name == name })

		switch {
		case isProvidedFor[name]:
		case pvc.Spec.StorageClassName == nil:
			reportNoDefault(r, pvc, classes)
		case name == "": // It asks for a PV that is made by hand.
		case i < 0:
			reportMissingClass(r, pvc, classes)
		case classes[i].Provisioner == driver.InTreeProvisioner:
			v.checkInTreePVC(r, pvc, classes[i])
		case isMisspeltProvisioner(classes[i].Provisioner):
			r.fail(pvcSubject(pvc), "its StorageClass %s names the provisioner %q, but the CSI driver's is %s",
				name, classes[i].Provisioner, driver.CSIDriverName).
				advise(recreateClass + "with that provisioner. The PVC then gets its volume.")
		}
	}
}

func driverClassNames(classes []storagev1.StorageClass) []string {
	var names []string

	for _, class := range classes {
		if class.Provisioner == driver.CSIDriverName && !driver.IsOfVerify(&class) {
			names = append(names, class.Name)
		}
	}

	return names
}

func reportNoDefault(r *recorder, pvc *corev1.PersistentVolumeClaim, classes []storagev1.StorageClass) {
	if slices.ContainsFunc(classes, evidence.IsDefaultClass) {
		return
	}

	r.warn(pvcSubject(pvc), "it has no storageClassName, and the cluster has no default StorageClass").
		advise("Create the PVC again with a StorageClass, or make one the default. The CSI driver's are: %s.",
			problem.FirstFew(driverClassNames(classes)))
}

// reportMissingClass only warns where the PVC may be meant for another driver.
func reportMissingClass(r *recorder, pvc *corev1.PersistentVolumeClaim, classes []storagev1.StorageClass) {
	name, ours := *pvc.Spec.StorageClassName, driverClassNames(classes)
	isMeantForVSphere := len(ours) == len(classes) || schema.Nearest(name, ours) != ""

	r.add(failIf(isMeantForVSphere), pvcSubject(pvc), "its StorageClass %q does not exist", name).
		advise("Create that StorageClass, or create the PVC again with another. The CSI driver's are: %s.",
			problem.FirstFew(ours))
}

var provisionerWord = regexp.MustCompile(`[a-z0-9]+`)

// isMisspeltProvisioner reports whether a name has "vsphere" and otherwise only the words of the two real names, in
// any order and allowing for typos. Another driver's name has a word of its own.
func isMisspeltProvisioner(name string) bool {
	if name == driver.CSIDriverName || name == driver.InTreeProvisioner {
		return false
	}

	known := []string{"vsphere", "csi", "vmware", "com", "kubernetes", "io", "volume", "block"}

	var meant []string
	for _, word := range provisionerWord.FindAllString(strings.ToLower(name), -1) {
		meant = append(meant, schema.Nearest(word, known))
	}

	return slices.Contains(meant, "vsphere") && !slices.Contains(meant, "")
}

// checkInTreePVC looks for the reason why neither the in-tree plugin nor the CSI driver has made a volume.
func (v *view) checkInTreePVC(r *recorder, pvc *corev1.PersistentVolumeClaim, class storagev1.StorageClass) {
	const namesInTree = "its StorageClass %s names the in-tree provisioner " + driver.InTreeProvisioner

	m, isKnown := v.migration(r)
	if !isKnown || !r.sees(v.ClassParameters.Gap(), v.PVCEvents.Gap()) {
		return
	}

	about, failure := pvcSubject(pvc), v.lastEvent(pvc, "ProvisioningFailed")
	waitsForPod := ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
	why := v.whyNotProvisioned(r, m, class.Name)

	switch {
	case why != "":
		r.fail(about, namesInTree+", which Kubernetes hands to the CSI driver, but %s", class.Name, why).
			explain(*about.object)
	case v.volumes.PVC(pvc.Namespace, pvc.Name) != nil: // The CSI driver has it, and so has claim-pending.
	case failure != "":
		r.fail(about, namesInTree+", and it gets no volume: %s", class.Name, shorten(failure))
	case waitsForPod:
	case !m.byKubernetes && v.cpi != nil && v.cpi.Runs:
		r.fail(about, namesInTree+", which needs the in-tree cloud provider, but this cluster runs the CPI", class.Name)
	default:
		r.warn(about, namesInTree+", and it has no volume so far", class.Name)
	}
}

// whyNotProvisioned returns "" unless the CSI driver is asked for the volumes of an in-tree StorageClass, and refuses.
func (v *view) whyNotProvisioned(r *recorder, m migration, class string) string {
	if !m.byKubernetes {
		return ""
	}

	why, _ := v.whyUnserved(r, m)
	if why != "" {
		return why
	}

	return v.whyNoMigratedVolume(r, class)
}
