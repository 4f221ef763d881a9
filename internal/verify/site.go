package verify

import (
	"cmp"
	"context"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Site is all that a plan depends on.
type Site struct {
	Nodes []corev1.Node
	// Registered holds the driver's entry in each CSINode that has one.
	Registered map[string]storagev1.CSINodeDriver
	Classes    []storagev1.StorageClass
	PVs        []corev1.PersistentVolume
	// Controller is nil if it has been deleted.
	Controller, NodePlugin *driver.Workload
	FeatureStates          *evidence.FeatureStates

	// VSphere is missing if vCenter cannot be reached from here. ESXi has the version of each node's host, if known.
	VSphere evidence.Part[profiles.VSphereVersion]
	ESXi    map[string]profiles.VSphereVersion

	Snapshots       evidence.SnapshotReadiness
	SnapshotClasses []snapshotv1.VolumeSnapshotClass
}

// RequireDriver refuses a cluster that has nothing to verify.
func RequireDriver(cluster *evidence.Cluster) error {
	switch csi := cluster.Driver(driver.CSI); {
	case csi == nil:
		return problem.New("the cluster has no vSphere CSI driver").WithFix("install it with: vsphere-install install")
	case csi.Workload(driver.RoleNode) == nil:
		return problem.New("the CSI driver has no node plugin for Linux, so no test pod can mount a volume").
			WithFix("for the cause, run: vsphere-install doctor")
	default:
		return nil
	}
}

// ReadSite joins the first look, whose objects are whole, with the evidence. The cluster must pass RequireDriver.
func ReadSite(ctx context.Context, cluster *collect.Cluster, e *evidence.Evidence) (*Site, error) {
	snapshotClasses, err := cluster.SnapshotClasses(ctx)
	if err := cmp.Or(err, e.Registrations.Gap().Err(), e.FeatureStates.Gap().Err()); err != nil {
		return nil, err
	}

	csi := cluster.Driver(driver.CSI)

	return &Site{
		Nodes:           cluster.Nodes.Value,
		Registered:      e.Registrations.Value,
		Classes:         cluster.StorageClasses.Value,
		PVs:             cluster.PVs.Value,
		Controller:      csi.Workload(driver.RoleController),
		NodePlugin:      csi.Workload(driver.RoleNode),
		FeatureStates:   e.FeatureStates.Value,
		VSphere:         e.VSphereVersion(),
		ESXi:            hostVersions(e),
		SnapshotClasses: snapshotClasses,
		Snapshots: cluster.SnapshotReadiness(evidence.SnapshotParts{
			VSphere:       e.VSphereVersion(),
			HasClass:      evidence.Saw(len(snapshotClasses) > 0),
			FeatureStates: e.FeatureStates,
		}),
	}, nil
}

func hostVersions(e *evidence.Evidence) map[string]profiles.VSphereVersion {
	versions := map[string]profiles.VSphereVersion{}

	for _, m := range evidence.Machines(e.Cluster.Nodes.Value, e.Logins) {
		if m.VM == nil {
			continue
		}

		version, err := profiles.VSphereVersionOfAPI(m.Login.Inventory.Value.Entities[m.VM.Host].APIVersion)
		if err == nil {
			versions[m.Node.Name] = version
		}
	}

	return versions
}
