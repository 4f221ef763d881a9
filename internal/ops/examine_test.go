package ops

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestWhyUnplanned(t *testing.T) {
	var (
		noVCenter = evidence.NewGap(evidence.NoAccess, "vCenter does not answer")
		noCluster = evidence.NewGap(evidence.ReadFailed, "the cluster does not answer")
		noPVs     = evidence.NewGap(evidence.ReadFailed, "the PVs are forbidden")
	)

	whole, unreachable := healthy(t).Cluster, evidence.Unreachable(noCluster)

	half := whole
	half.PVs = evidence.Missed[[]corev1.PersistentVolume](noPVs)

	for name, c := range map[string]struct {
		settings      string
		cluster       evidence.Cluster
		vsphere, want *evidence.Gap
	}{
		"both answer":                       {"", whole, nil, nil},
		"no vCenter":                        {"", whole, noVCenter, noVCenter},
		"no vCenter, but its version":       {"vsphereVersion: 8.0U3", whole, noVCenter, nil},
		"no vCenter, and the other version": {`kubeVersion: "1.34"`, whole, noVCenter, noVCenter},
		"no cluster":                        {"", unreachable, nil, noCluster},
		"no cluster, but its version":       {`kubeVersion: "1.34"`, unreachable, nil, nil},
		"neither, and vCenter's version":    {"vsphereVersion: 8.0U3", unreachable, noVCenter, noCluster},
		"half a cluster":                    {"", half, nil, noPVs},
		"half a cluster, and its version":   {`kubeVersion: "1.34"`, half, nil, noPVs},
	} {
		cfg := attempt{settings: c.settings}.config(t)

		if got := whyUnplanned(cfg, &c.cluster, c.vsphere); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestRefuseUnreadCluster(t *testing.T) {
	const refused = "the cluster was not checked"

	var (
		withoutFix = evidence.Unreachable(failedRead())
		withFix    = evidence.Unreachable(failedRead().WithFix("log in again"))
		onlyAPI    = evidence.Cluster{API: evidence.Saw(evidence.API{Version: "v1.34.3"})}
	)

	for name, c := range map[string]struct {
		cluster evidence.Cluster
		file    *evidence.File
		want    string
	}{
		"a whole cluster":       {healthy(t).Cluster, nil, ""},
		"a part of one":         {onlyAPI, nil, ""},
		"none":                  {withoutFix, nil, refused + ": the request failed"},
		"none, with a fix":      {withFix, nil, "log in again; or, to check only vCenter"},
		"none was collected":    {evidence.Cluster{}, nil, refused},
		"none, with a file":     {withoutFix, &evidence.File{VSphereVersion: "8.0"}, refused},
		"none, but its version": {withoutFix, &evidence.File{KubeVersion: "1.34"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			e := &evidence.Evidence{Cluster: c.cluster, File: evidence.Saw(c.file)}

			checkRefusal(t, RefuseUnreadCluster(e), c.want)
		})
	}
}
