package release

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// refuseLostFeatures stops an adoption whose settings lack something that the old install provides.
func (r *Run) refuseLostFeatures(ctx context.Context, s *Step) error {
	var lost []string
	for _, c := range s.Changes {
		if c.ref.Kind == "StorageClass" && c.Action == Replace {
			lost = append(lost, "the settings of "+c.ref.String()+": take it out of storageClasses, and it stays as it is")
		}
	}
	old := r.state.Drivers[s.Driver]
	if old != nil && old.Conf != nil && (s.Driver == driver.CPI || s.ownSecret()) {
		lost = append(lost, lostSettings(old.Conf, s.Settings, s.Driver)...)
	}
	if old != nil && old.Source == "" {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the live %s reads its config from no Secret or ConfigMap, so we cannot tell "+
			"whether these settings drop something that it uses; compare them with: vsphere-install import FILE", s.Driver.Title()))
	}
	planned := &kube.Installed{Workloads: s.Workloads}
	windowsNodes := slices.ContainsFunc(r.state.Nodes, func(n corev1.Node) bool { return kubeapi.IsWindows(&n) })
	if windowsNodes && old.Workload(driver.RoleWindows) != nil && planned.Workload(driver.RoleWindows) == nil {
		lost = append(lost, "Windows nodes: set csi.windows.enabled to true")
	}
	if old.Runs("snapshotter") && !planned.Runs("snapshotter") && r.state.Serves(driver.SnapshotAPI) {
		snapshots, err := r.api.Snapshots(ctx)
		if err != nil {
			return err
		}
		if len(snapshots) > 0 {
			lost = append(lost, "volume snapshots: set csi.snapshots.enabled to true")
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("adopting the %s with these settings would drop what it uses:\n  %s\nimport --from-cluster prints settings that keep all that can be kept",
		s.Driver.Title(), strings.Join(lost, "\n  "))
}

func lostSettings(conf *driverconf.Conf, planned *config.Config, d driver.Name) (lost []string) {
	old := &conf.Config
	lose := func(had, has bool, what string) {
		if had && !has {
			lost = append(lost, what)
		}
	}
	lose(len(old.VCenters) > len(planned.VCenters), false, "its other vCenters: list them under vcenters")
	if d == driver.CPI {
		lose(old.Topology.Zone != "", planned.Topology.Zone != "" && planned.Topology.Region != "", "zone labels: set topology.region and topology.zone")
		lose(!reflect.ValueOf(old.CPI.Nodes).IsZero(), !reflect.ValueOf(planned.CPI.Nodes).IsZero(), "its choice of node addresses: set cpi.nodes")
		lose(len(old.CPI.IPFamilies) > 0, len(planned.CPI.IPFamilies) > 0, "its IP families: set cpi.ipFamilies")
	} else {
		keys := old.Topology.Keys()
		lose(len(keys) > 0, !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(planned.Topology.Keys(), key) }),
			"the topology keys "+strings.Join(keys, ", ")+": set topology")
		lose(len(old.CSI.FileVolumes.NetPermissions) > 0, len(planned.CSI.FileVolumes.NetPermissions) > 0,
			"its limits on who may mount file volumes: set csi.fileVolumes.netPermissions")
	}
	for _, setting := range conf.Unsupported {
		switch name := strings.ToLower(setting); {
		case strings.Contains(name, "loadbalancer"), strings.Contains(name, "nsxt"), strings.Contains(name, "route"):
			lost = append(lost, setting+": our CPI chart has no NSX-T; set cpi.enabled to false, and keep your CPI")
		case strings.Contains(name, "targetvsanfileshare"), strings.Contains(name, "migration-datastore-url"):
			lost = append(lost, setting+": vsphere.yaml has no key for it; keep your config with csi.existingSecret")
		}
	}
	return lost
}
