package kube

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

func TestWhichInTreeVolumesNeedTheDriver(t *testing.T) {
	volume := func(name, annotation string, source corev1.PersistentVolumeSource) (pv corev1.PersistentVolume) {
		pv.Name, pv.Annotations, pv.Spec.PersistentVolumeSource = name, map[string]string{annotation: driver.CSIDriverName}, source

		return pv
	}

	inTree := corev1.PersistentVolumeSource{VsphereVolume: &corev1.VsphereVirtualDiskVolumeSource{}}
	static := volume("static", "none", inTree)
	migrated := volume("migrated", "pv.kubernetes.io/migrated-to", inTree)
	nfs := volume("nfs", "none", corev1.PersistentVolumeSource{NFS: &corev1.NFSVolumeSource{}})

	for _, c := range []struct {
		state State
		want  string
	}{
		{State{Version: "v1.24.17", Volumes: []corev1.PersistentVolume{static, nfs}}, "[]"},
		{State{Version: "v1.24.17", Volumes: []corev1.PersistentVolume{static, migrated}}, "[static migrated]"},
		{State{Version: "v1.25.0+rke2r1", Volumes: []corev1.PersistentVolume{static, nfs}}, "[static]"},
	} {
		if got := fmt.Sprint(c.state.DriverVolumes()); got != c.want {
			t.Errorf("on %s: got %s, want %s", c.state.Version, got, c.want)
		}
	}
}
