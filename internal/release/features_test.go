package release

import (
	"cmp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

func TestRefuseLostFeatures(t *testing.T) {
	windowsPlugin := workloads(workloadOf(object("DaemonSet", "windows"), driver.RoleWindows))
	windowsNodes := []corev1.Node{{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{corev1.LabelOSStable: "windows"}},
	}}

	snapshotter := workloads(csiController())
	snapshotter[0].Pod.Spec.Containers = []corev1.Container{{Name: "csi-snapshotter"}}

	onWindows := oldFeatures{workloads: windowsPlugin, nodes: windowsNodes}
	withSnapshots := oldFeatures{workloads: snapshotter, hasSnapshots: true}
	withZones := oldFeatures{conf: &driverconf.Conf{Config: config.Config{Topology: config.Topology{Zone: "zone"}}}}

	for name, c := range map[string]struct {
		old            oldFeatures
		driver         driver.Name
		planned        []*driver.Workload
		storageClass   Action
		existingSecret string
		want           string
	}{
		"a StorageClass is replaced":    {storageClass: Replace, want: "the settings of StorageClass fast"},
		"a StorageClass is updated":     {storageClass: Update},
		"Windows nodes lose the plugin": {old: onWindows, want: "Windows nodes"},
		"Windows nodes keep it":         {old: onWindows, planned: windowsPlugin},
		"there are no Windows nodes":    {old: oldFeatures{workloads: windowsPlugin}},
		"snapshots lose the sidecar":    {old: withSnapshots, want: "volume snapshots"},
		"snapshots keep it":             {old: withSnapshots, planned: snapshotter},
		"there are no snapshots":        {old: oldFeatures{workloads: snapshotter}},
		"our config lacks a setting":    {old: withZones, want: "the topology keys"},
		"the user's Secret keeps it":    {old: withZones, existingSecret: "theirs"},
		"the CPI's Secret has no config": {
			old:            withZones,
			driver:         driver.CPI,
			existingSecret: "theirs",
			want:           "zone labels",
		},
	} {
		s := csiStep(changeOf(c.storageClass, object("StorageClass", "fast")))
		s.Driver = cmp.Or(c.driver, driver.CSI)
		s.Workloads = c.planned
		s.Settings.Section(s.Driver).ExistingSecret = c.existingSecret

		requireRefusal(t, name, refuseLostFeatures(s, c.old), c.want)
	}
}

func TestLostSettings(t *testing.T) {
	zones := config.Config{Topology: config.Topology{Region: "region", Zone: "zone"}}
	addresses := config.Config{CPI: config.CPI{Nodes: config.NodeAddresses{InternalNetwork: "VM Network"}}}
	families := config.Config{CPI: config.CPI{IPFamilies: []string{"ipv6"}}}

	var limits config.Config
	limits.CSI.FileVolumes.NetPermissions = []config.NetPermission{{}}

	for want, c := range map[string]struct {
		driver  driver.Name
		setting config.Config
	}{
		"its other vCenters":         {driver.CSI, config.Config{VCenters: []config.VCenter{{}}}},
		"zone labels":                {driver.CPI, zones},
		"node addresses":             {driver.CPI, addresses},
		"IP families":                {driver.CPI, families},
		"the topology keys":          {driver.CSI, zones},
		"who may mount file volumes": {driver.CSI, limits},
	} {
		lost := func(old, planned config.Config) string {
			return strings.Join(lostSettings(c.driver, &driverconf.Conf{Config: old}, &planned), "\n")
		}

		requireText(t, want+", dropped", lost(c.setting, config.Config{}), want)
		requireText(t, want+", kept", lost(c.setting, c.setting), "")
		requireText(t, want+", added", lost(config.Config{}, c.setting), "")
	}
}

func TestLostUnsupportedSettings(t *testing.T) {
	for setting, want := range map[string]string{
		"[LoadBalancer]":                   "has no NSX-T",
		"targetvSANFileShareDatastoreURLs": "csi.existingSecret",
		"soap-roundtrip-count":             "",
	} {
		requireText(t, setting, strings.Join(lostUnsupportedSettings([]string{setting}), "\n"), want)
	}
}
