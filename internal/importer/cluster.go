package importer

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Cluster imports what the live drivers read, which is surer than the values that it was made from.
func Cluster(ctx context.Context, cluster *collect.Cluster) (*Result, error) {
	if len(cluster.Installed.Value) == 0 {
		return nil, problem.New("the cluster has no vSphere driver to import from").
			WithFix("write a new vsphere.yaml with: vsphere-install init")
	}

	im := newImporter()
	if generated := cluster.KeptIDs.Value.Generated; generated != nil {
		im.generatedID = generated.ID
	}

	for _, installed := range cluster.Installed.Value {
		im.addInstalled(installed, cluster.Configs[installed.Driver])
	}

	if err := im.merge(); err != nil {
		return nil, err
	}

	im.addPlacement(cluster)
	im.addLiveWorkloads(cluster)

	if im.Config.Installs(driver.CSI) {
		im.addLiveStorageClasses(cluster)
		im.addLiveSnapshotClasses(ctx, cluster)
	}

	return im.finish()
}

// addInstalled takes a live driver's config, which is nil if the file does not exist.
func (im *importer) addInstalled(installed *evidence.Installed, conf *driverconf.Conf) {
	file := installed.Config.Value
	name := file.Source.String()

	if conf == nil {
		workload, where := installed.Workloads[0].String(), name
		if file.Source == (evidence.Object{}) {
			name, where = workload, "in no Secret or ConfigMap"
		}

		im.fault(workload, "its config (%s) does not exist", where)
		im.sources = append(im.sources, source{name: name, driver: installed.Driver, cfg: &config.Config{}, lost: true})

		return
	}

	im.addConf(name, installed.Driver, conf)

	for _, faults := range []map[string]string{file.LoginFaults, file.CAFaults} {
		for _, server := range slices.Sorted(maps.Keys(faults)) {
			im.fault(name, "%s", faults[server])
		}
	}
}

// addPlacement says which drivers there are, and where, as far as that is not the distribution's default.
func (im *importer) addPlacement(cluster *collect.Cluster) {
	cfg, f := im.Config, cluster.Facts("")
	distribution, _ := profiles.FindDistribution(f.Distribution) // detection gives only known names

	for _, name := range driver.All() {
		switch installed := cluster.Driver(name); {
		case installed == nil:
			cfg.Section(name).Enabled = new(false)
		case installed.Namespace != usualNamespace(distribution, name):
			cfg.Section(name).Namespace = installed.Namespace
		}
	}

	hasWindowsNode := slices.ContainsFunc(
		cluster.Nodes.Value,
		func(n corev1.Node) bool { return kubeapi.IsWindows(&n) },
	)
	cfg.CSI.Windows.Enabled = hasWindowsNode && cluster.Driver(driver.CSI).Workload(driver.RoleWindows) != nil
	cfg.CSI.KubeletDir = f.Cluster.KubeletDir

	cpi := cluster.Driver(driver.CPI).Workload(driver.RoleCPI)
	if cpi != nil && !cpi.DeletesNodes() && distribution.NodeDeletion {
		cfg.CPI.NodeDeletion = new(false)
	}
}

func (im *importer) addLiveWorkloads(cluster *collect.Cluster) {
	var workloads []*driver.Workload

	for _, installed := range cluster.Installed.Value {
		workloads = append(workloads, installed.Workloads...)
	}

	im.addWorkloads(workloads)

	// The installer chooses one controller for each control-plane node by itself, up to three.
	controller := &im.Config.CSI.Controller
	controller.Replicas = unless(min(cluster.Facts("").Cluster.ControlPlaneNodes, usualReplicas), controller.Replicas)
}
