package evidence

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestWhichInTreePVsNeedTheDriver(t *testing.T) {
	pv := func(name, annotation string, source corev1.PersistentVolumeSource) corev1.PersistentVolume {
		return corev1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{annotation: driver.CSIDriverName}},
			Spec:       corev1.PersistentVolumeSpec{PersistentVolumeSource: source},
		}
	}

	inTree := corev1.PersistentVolumeSource{VsphereVolume: &corev1.VsphereVirtualDiskVolumeSource{}}
	static := pv("static", "none", inTree)
	migrated := pv("migrated", MigratedToAnnotation, inTree)
	nfs := pv("nfs", "none", corev1.PersistentVolumeSource{NFS: &corev1.NFSVolumeSource{}})

	for _, c := range []struct {
		version string
		pvs     []corev1.PersistentVolume
		want    string
	}{
		{"v1.24.17", []corev1.PersistentVolume{static, nfs}, "[]"},
		{"v1.24.17", []corev1.PersistentVolume{static, migrated}, "[static migrated]"},
		{"v1.25.0+rke2r1", []corev1.PersistentVolume{static, nfs}, "[static]"},
	} {
		cluster := Cluster{API: Saw(API{Version: c.version}), PVs: Saw(c.pvs)}
		if got := fmt.Sprint(cluster.DriverPVs()); got != c.want {
			t.Errorf("on %s: got %s, want %s", c.version, got, c.want)
		}
	}
}
