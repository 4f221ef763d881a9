package importer

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/collect"
	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

const fsTypeParameter = "csi.storage.k8s.io/fstype"

// addStorageClasses carries over each live StorageClass of the CSI driver that vsphere.yaml can describe.
func (im *importer) addStorageClasses(cluster *collect.Cluster) {
	if !im.Config.Installs(driver.CSI) {
		return
	}

	defaults := cluster.Facts("").Cluster.DefaultClasses

	for _, live := range cluster.StorageClasses.Value {
		if live.Provisioner != driver.CSIDriverName {
			continue
		}

		if others := otherParameters(live); len(others) > 0 {
			im.drop("StorageClass "+live.Name, "all of it, for its parameter "+strings.Join(others, ", ")+
				"; it stays in the cluster as it is")
			im.Config.CSI.BuiltinClass.Enabled = new(false) // the cluster has a StorageClass already

			continue
		}

		class := im.describeStorageClass(live)
		class.Default = slices.Contains(defaults, live.Name)
		im.Config.StorageClasses = append(im.Config.StorageClasses, class)
	}
}

// otherParameters lists those for which vsphere.yaml has no key, or that are empty.
func otherParameters(class storagev1.StorageClass) []string {
	known := []string{evidence.StoragePolicyParameter, evidence.DatastoreURLParameter, fsTypeParameter}

	return slices.DeleteFunc(slices.Sorted(maps.Keys(class.Parameters)), func(key string) bool {
		return slices.Contains(known, key) && class.Parameters[key] != ""
	})
}

// describeStorageClass leaves out what our chart has by default.
func (im *importer) describeStorageClass(live storagev1.StorageClass) config.StorageClass {
	class := config.StorageClass{
		Name:                 live.Name,
		StoragePolicy:        live.Parameters[evidence.StoragePolicyParameter],
		DatastoreURL:         live.Parameters[evidence.DatastoreURLParameter],
		FSType:               live.Parameters[fsTypeParameter],
		AllowVolumeExpansion: onlyIfOff(live.AllowVolumeExpansion),
		AllowedTopologies:    live.AllowedTopologies,
		MountOptions:         live.MountOptions,
	}

	if ptr.Deref(live.ReclaimPolicy, "") == corev1.PersistentVolumeReclaimRetain {
		class.ReclaimPolicy = string(*live.ReclaimPolicy)
	}

	usualMode := storagev1.VolumeBindingImmediate
	if len(im.Config.Topology.AllCategories()) > 0 {
		usualMode = storagev1.VolumeBindingWaitForFirstConsumer
	}

	if mode := ptr.Deref(live.VolumeBindingMode, storagev1.VolumeBindingImmediate); mode != usualMode {
		class.VolumeBindingMode = string(mode)
	}

	return class
}
