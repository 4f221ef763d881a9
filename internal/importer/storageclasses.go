package importer

import (
	"maps"
	"reflect"
	"regexp"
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

// addStorageClassObject keeps a StorageClass of a manifest until the topology is known, which decides its defaults.
func (im *importer) addStorageClassObject(at origin, object *tree) {
	var class storagev1.StorageClass

	switch object.text("provisioner") {
	case driver.CSIDriverName:
		isValid := im.decodeObject(at, object, &class)
		if isValid {
			im.noteRead(at.String(), "a StorageClass of the CSI driver")
			im.storageClasses = append(im.storageClasses, class)
		}
	case driver.InTreeProvisioner:
		im.noteRead(at.String(), "a StorageClass of the in-tree provider")
		im.noteMigration("the StorageClass %s stays as it is, and the CSI driver serves it (docs/migration.md)",
			object.text("metadata.name"))
	default:
		im.skipBecause(at, "it is of another provisioner")
	}
}

// addManifestClasses carries over the StorageClasses and the VolumeSnapshotClass of the files.
func (im *importer) addManifestClasses() {
	for _, class := range im.storageClasses {
		respelled := withOurSpelling(class.Parameters)
		needsRespelling := !maps.Equal(respelled, class.Parameters)
		class.Parameters = respelled

		isCarried := im.addStorageClass(class)
		if isCarried && needsRespelling {
			im.step("StorageClass %s: vsphere-install spells its parameters differently, and Kubernetes cannot "+
				"change them; if it exists already, remove it from the file, or delete it first (its volumes stay)",
				class.Name)
		}
	}

	im.addSnapshotClasses(im.snapshotClasses)
}

// withOurSpelling returns parameters as our chart writes them. The driver ignores their case, and takes an empty one
// for none.
func withOurSpelling(parameters map[string]string) map[string]string {
	respelled := map[string]string{}

	for key, value := range parameters {
		key = strings.ToLower(key)
		if key == "fstype" {
			key = fsTypeParameter
		}

		if value != "" {
			respelled[key] = value
		}
	}

	return respelled
}

func (im *importer) addLiveStorageClasses(cluster *collect.Cluster) {
	for _, class := range cluster.StorageClasses.Value {
		if class.Provisioner == driver.CSIDriverName {
			im.addStorageClass(class)
		}
	}
}

// addStorageClass carries over a StorageClass of the CSI driver, and reports whether vsphere.yaml can describe it.
func (im *importer) addStorageClass(class storagev1.StorageClass) (isCarried bool) {
	name := "StorageClass " + class.Name

	if others := otherParameters(class); len(others) > 0 {
		im.drop(name, "all of it, for its parameter "+strings.Join(others, ", ")+"; it stays in the cluster as it is")
		im.Config.CSI.BuiltinClass.Enabled = new(false) // the cluster has a StorageClass already

		return false
	}

	im.keepStorageClass(name, im.describeStorageClass(class))

	return true
}

// keepStorageClass adds a StorageClass unless there is one of its name. Only the first default stays one.
func (im *importer) keepStorageClass(name string, class config.StorageClass) {
	kept := im.Config.StorageClasses

	if i := slices.IndexFunc(kept, func(other config.StorageClass) bool { return other.Name == class.Name }); i >= 0 {
		if !reflect.DeepEqual(kept[i], class) {
			im.conflict("%s: an earlier source has another StorageClass %s; kept the earlier one", name, class.Name)
		}

		return
	}

	i := slices.IndexFunc(kept, func(other config.StorageClass) bool { return other.Default })
	if class.Default && i >= 0 {
		im.conflict("the StorageClasses %s and %s are both the default; kept the former", kept[i].Name, class.Name)

		class.Default = false
	}

	im.Config.StorageClasses = append(im.Config.StorageClasses, class)
}

// otherParameters lists those for which vsphere.yaml has no key, or that are empty.
func otherParameters(class storagev1.StorageClass) []string {
	known := []string{evidence.StoragePolicyParameter, evidence.DatastoreURLParameter, fsTypeParameter}

	return slices.DeleteFunc(slices.Sorted(maps.Keys(class.Parameters)), func(key string) bool {
		return slices.Contains(known, key) && class.Parameters[key] != ""
	})
}

// describeStorageClass leaves out what our chart has by default.
func (im *importer) describeStorageClass(object storagev1.StorageClass) config.StorageClass {
	class := config.StorageClass{
		Name:                 object.Name,
		Default:              evidence.IsDefaultClass(object),
		Annotations:          im.withoutSecrets("StorageClass "+object.Name, usersOwn(object.Annotations)),
		StoragePolicy:        object.Parameters[evidence.StoragePolicyParameter],
		DatastoreURL:         object.Parameters[evidence.DatastoreURLParameter],
		FSType:               object.Parameters[fsTypeParameter],
		AllowVolumeExpansion: onlyIfOff(object.AllowVolumeExpansion),
		AllowedTopologies:    object.AllowedTopologies,
		MountOptions:         object.MountOptions,
	}

	if ptr.Deref(object.ReclaimPolicy, "") == corev1.PersistentVolumeReclaimRetain {
		class.ReclaimPolicy = string(*object.ReclaimPolicy)
	}

	usualMode := storagev1.VolumeBindingImmediate
	if len(im.Config.Topology.AllCategories()) > 0 {
		usualMode = storagev1.VolumeBindingWaitForFirstConsumer
	}

	if mode := ptr.Deref(object.VolumeBindingMode, storagev1.VolumeBindingImmediate); mode != usualMode {
		class.VolumeBindingMode = string(mode)
	}

	return class
}

// toolsMark matches the labels and annotations that Kubernetes and the tools which apply objects keep for themselves.
var toolsMark = regexp.MustCompile(
	`^([^/]*\.)?(kubernetes\.io|k8s\.io|x-k8s\.io|helm\.sh|argoproj\.io|fluxcd\.io|cattle\.io|k14s\.io|` +
		`k0sproject\.io|vsphere-install)/`)

// usersOwn returns the labels or annotations that are not a tool's. It is nil if there are none.
func usersOwn(entries map[string]string) map[string]string {
	return without(entries, func(key, _ string) bool { return toolsMark.MatchString(key) })
}
