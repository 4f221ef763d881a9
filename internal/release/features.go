package release

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// oldFeatures is what shows which features the install to adopt provides.
type oldFeatures struct {
	// conf is nil if the config could not be found.
	conf      *driverconf.Conf
	workloads []*driver.Workload
	nodes     []corev1.Node
	// hasSnapshots is looked up only if the step drops the snapshotter.
	hasSnapshots bool
}

// checkLostFeatures stops an adoption whose settings lack something that the old install provides.
func (r *Run) checkLostFeatures(ctx context.Context, s *Step) error {
	oldConfig := r.liveConfigOf(s.Driver)
	old := oldFeatures{conf: oldConfig.conf, workloads: r.liveWorkloads(s.Driver), nodes: r.cluster.Nodes.Value}

	if len(old.workloads) > 0 && oldConfig.source == (evidence.Object{}) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the live %s reads its config from no Secret or ConfigMap, "+
			"so it is not known whether these settings drop something that it uses; compare them with:\n"+
			"  vsphere-install import FILE", s.Driver.Noun()))
	}

	if dropsSnapshotter(old.workloads, s.Workloads) && r.cluster.Serves(driver.SnapshotAPI) {
		snapshots, err := r.api.Snapshots(ctx)
		if err != nil {
			return err
		}

		old.hasSnapshots = len(snapshots) > 0
	}

	return refuseLostFeatures(s, old)
}

func refuseLostFeatures(s *Step, old oldFeatures) error {
	var lost []string

	for _, c := range s.Changes {
		if c.ref.Kind == "StorageClass" && c.Action == Replace {
			lost = append(lost, "the settings of "+c.Object()+": take it out of storageClasses, and it stays as it is")
		}
	}

	keepsUsersConfig := s.Driver.ConfigInSecret() && !s.hasOwnSecret()
	if old.conf != nil && !keepsUsersConfig {
		lost = append(lost, lostSettings(s.Driver, old.conf, s.Settings)...)
	}

	if dropsWindowsPlugin(old.workloads, s.Workloads) && hasWindowsNode(old.nodes) {
		lost = append(lost, "Windows nodes: set csi.windows.enabled to true")
	}

	if dropsSnapshotter(old.workloads, s.Workloads) && old.hasSnapshots {
		lost = append(lost, "volume snapshots: set csi.snapshots.enabled to true")
	}

	if len(lost) == 0 {
		return nil
	}

	return problem.New("adopting the %s with these settings would drop what it uses:\n  %s\n"+
		"import --from-cluster prints settings that keep all that can be kept",
		s.Driver.Noun(), strings.Join(lost, "\n  "))
}

func dropsSnapshotter(old, planned []*driver.Workload) bool {
	had := driver.WithRole(old, driver.RoleController).HasSidecar("snapshotter")
	has := driver.WithRole(planned, driver.RoleController).HasSidecar("snapshotter")

	return had && !has
}

func dropsWindowsPlugin(old, planned []*driver.Workload) bool {
	return driver.WithRole(old, driver.RoleWindows) != nil && driver.WithRole(planned, driver.RoleWindows) == nil
}

func hasWindowsNode(nodes []corev1.Node) bool {
	return slices.ContainsFunc(nodes, func(node corev1.Node) bool { return kubeapi.IsWindows(&node) })
}

// lostSettings lists what the old config has and the planned settings lack, each with the way to keep it.
func lostSettings(d driver.Name, old *driverconf.Conf, planned *config.Config) []string {
	var lost []string

	if len(old.Config.VCenters) > len(planned.VCenters) {
		lost = append(lost, "its other vCenters: list them under vcenters")
	}

	switch d {
	case driver.CPI:
		lost = append(lost, lostCPISettings(&old.Config, planned)...)
	case driver.CSI:
		lost = append(lost, lostCSISettings(&old.Config, planned)...)
	}

	return append(lost, lostUnsupportedSettings(old.Unsupported)...)
}

func lostCPISettings(old, planned *config.Config) []string {
	var lost []string

	labelsZones := planned.Topology.Zone != "" && planned.Topology.Region != ""
	if old.Topology.Zone != "" && !labelsZones {
		lost = append(lost, "zone labels: set topology.region and topology.zone")
	}

	if choosesNodeAddresses(old) && !choosesNodeAddresses(planned) {
		lost = append(lost, "its choice of node addresses: set cpi.nodes")
	}

	if len(old.CPI.IPFamilies) > 0 && len(planned.CPI.IPFamilies) == 0 {
		lost = append(lost, "its IP families: set cpi.ipFamilies")
	}

	return lost
}

func choosesNodeAddresses(settings *config.Config) bool {
	return !reflect.ValueOf(settings.CPI.Nodes).IsZero()
}

func lostCSISettings(old, planned *config.Config) []string {
	var lost []string

	oldKeys := old.Topology.Keys()
	if !sets.New(planned.Topology.Keys()...).HasAll(oldKeys...) {
		lost = append(lost, "the topology keys "+strings.Join(oldKeys, ", ")+": set topology")
	}

	if len(old.CSI.FileVolumes.NetPermissions) > 0 && len(planned.CSI.FileVolumes.NetPermissions) == 0 {
		lost = append(lost, "its limits on who may mount file volumes: set csi.fileVolumes.netPermissions")
	}

	if old.CSI.Migration.DatastoreURL != "" && planned.CSI.Migration.DatastoreURL == "" {
		lost = append(lost, "its datastore for in-tree StorageClasses: set csi.migration.datastoreURL")
	}

	return lost
}

// lostUnsupportedSettings picks, of the settings that vsphere.yaml has no key for, those that a cluster depends on.
func lostUnsupportedSettings(unsupported []string) []string {
	var lost []string

	for _, setting := range unsupported {
		name := strings.ToLower(setting)

		switch {
		case containsAny(name, "loadbalancer", "nsxt", "route"):
			lost = append(lost, setting+": vsphere-install's CPI chart has no NSX-T; "+
				"set cpi.enabled to false, and keep your CPI")
		case strings.Contains(name, "targetvsanfileshare"):
			lost = append(lost, setting+": vsphere.yaml has no key for it; keep your config with csi.existingSecret")
		}
	}

	return lost
}
