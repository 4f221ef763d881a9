package evidence

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// snapshotSite has all the parts, until a case takes one away.
type snapshotSite struct {
	Cluster
	SnapshotParts

	controller *driver.Workload
}

func newSnapshotSite() *snapshotSite {
	s := &snapshotSite{controller: &driver.Workload{Role: driver.RoleController, Ready: 1}}
	s.controller.Main.Image = "driver:v3.1.2"
	s.controller.Pod.Spec.Containers = []corev1.Container{{Name: "csi-snapshotter"}}

	s.API = Saw(API{Served: []string{driver.SnapshotAPI}})
	s.Installed = Saw([]*Installed{{Driver: driver.CSI, Workloads: []*driver.Workload{s.controller}}})
	s.SnapshotSupport = Saw(SnapshotSupport{Others: []SnapshotController{
		{Object: Object{Kind: "Deployment", Namespace: "kube-system", Name: "theirs"}, Ready: true},
	}})

	s.VSphere, s.HasClass = Saw(profiles.VSphereVersion{Major: 8}), Saw(true)
	s.FeatureStates = Saw(&FeatureStates{On: map[string]bool{driver.SnapshotFeature: true}})

	return s
}

func TestSnapshotReadiness(t *testing.T) {
	denied := NewGap(ReadFailed, "denied")

	for name, c := range map[string]struct {
		change func(*snapshotSite)
		want   string
	}{
		"all parts": {func(*snapshotSite) {}, "yes"},
		"vSphere 7.0U2": {
			func(s *snapshotSite) {
				s.VSphere.Value, s.API = profiles.VSphereVersion{Major: 7, Update: 2}, Saw(API{})
			},
			"no: snapshots need vSphere 7.0U3, and this is 7.0U2",
		},
		"no driver and no CRDs": {
			func(s *snapshotSite) { s.Installed.Value, s.API = nil, Saw(API{}) },
			"no: the CSI driver is not installed; the cluster has no snapshot CRDs",
		},
		"no sidecar": {
			func(s *snapshotSite) { s.controller.Pod.Spec.Containers = nil },
			"no: the CSI controller has no csi-snapshotter",
		},
		"the driver is down": {
			func(s *snapshotSite) { s.controller.Ready = 0 },
			"no: the CSI controller has no ready pod",
		},
		"the feature is off": {
			func(s *snapshotSite) { s.FeatureStates.Value.On = nil },
			"no: the CSI driver's feature state block-volume-snapshot is off",
		},
		"a driver that ignores the feature state": {
			func(s *snapshotSite) { s.FeatureStates.Value.On, s.controller.Main.Image = nil, "driver:v3.2.0" },
			"yes",
		},
		"no controller and no class": {
			func(s *snapshotSite) { s.SnapshotSupport.Value.Others, s.HasClass.Value = nil, false },
			"no: the cluster has no snapshot controller; the CSI driver has no VolumeSnapshotClass",
		},
		"the controller is down": {
			func(s *snapshotSite) { s.SnapshotSupport.Value.Others[0].Ready = false },
			"no: the snapshot controller (Deployment kube-system/theirs) is not ready",
		},
		"the controllers were not seen": {
			func(s *snapshotSite) { s.SnapshotSupport = Missed[SnapshotSupport](denied) },
			"unknown: denied",
		},
		"only ours was seen": {
			func(s *snapshotSite) {
				s.SnapshotSupport, s.OurSnapshotController = Missed[SnapshotSupport](denied), &driver.Workload{Ready: 1}
			},
			"yes",
		},
		"the classes were not seen": {func(s *snapshotSite) { s.HasClass = Missed[bool](denied) }, "unknown: denied"},
	} {
		t.Run(name, func(t *testing.T) {
			site := newSnapshotSite()
			c.change(site)

			readiness := site.SnapshotReadiness(site.SnapshotParts)

			got := "yes"
			if readiness.Ready == nil {
				got = "unknown: "
			} else if !*readiness.Ready {
				got = "no: "
			}

			if got += strings.Join(readiness.Reasons, "; "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
