package doctor

import (
	"fmt"
	"maps"
	"slices"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// recreateClass is the way to change a StorageClass's provisioner or parameters, which are immutable.
const recreateClass = "Delete the StorageClass, which leaves its volumes as they are, and create it again "

const migrationURLKeys = "migration-datastore-url in csi-vsphere.conf (in vsphere.yaml, csi.migration.datastoreURL)"

func classParametersCheck() Check {
	return Check{
		ID:     "class-parameters",
		Title:  "the CSI driver knows every parameter of its StorageClasses",
		Idle:   "the cluster has no StorageClass of the CSI driver",
		Errors: []string{"invalid param: ", "invalid parameters :", "is not a valid Vanilla CSI parameter"},
		Cause: "The driver makes no volume for a StorageClass with a parameter that it does not know, such as the " +
			"in-tree plugin's datastore or diskformat.",
		Fix:   remedy(recreateClass + "with only storagepolicyname, datastoreurl and csi.storage.k8s.io/fstype."),
		needs: driver.CSI,
		run:   checkClassParameters,
	}
}

func checkClassParameters(v *view, r *recorder) {
	if !r.sees(v.Cluster.StorageClasses.Gap(), v.ClassParameters.Gap()) {
		return
	}

	for _, class := range v.Cluster.StorageClasses.Value {
		parameters := v.ClassParameters.Value[class.Name]

		// With csimigration, the driver also takes the parameters that Kubernetes makes of in-tree ones.
		_, imitatesInTree := parameters["csimigration"]
		if class.Provisioner != driver.CSIDriverName || imitatesInTree {
			continue
		}

		r.judged()

		unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(parameters)), driver.KnowsParameter)
		if len(unknown) == 0 {
			continue
		}

		f := r.fail(classSubject(class.Name), "the driver does not know its parameters %s, and makes no volume for it",
			problem.FirstFew(unknown))
		v.blameForPendingPVCs(f, class.Name)
	}
}

// blameForPendingPVCs makes a finding the cause of the symptoms of a StorageClass's unbound PVCs.
func (v *view) blameForPendingPVCs(f *Finding, class string) {
	for _, pvc := range v.unboundPVCs() {
		if ptr.Deref(pvc.Spec.StorageClassName, "") == class {
			f.explain(*pvcSubject(pvc).object)
		}
	}
}

func inTreeClassesCheck() Check {
	return Check{
		ID:    "in-tree-classes",
		Title: "the CSI driver can make volumes for each in-tree StorageClass",
		Idle:  "there is no in-tree StorageClass",
		Errors: []string{
			"in-tree vSphere volume plugin parameter key", "failed to find datastoreURL for datastore name",
			"cannot expand migrated vSphere volume",
		},
		Cause: "The CSI driver refuses a diskformat other than thin, and the in-tree plugin's vSAN parameters. It " +
			"does not read the in-tree provider's default-datastore.",
		Fix: remedy(recreateClass + "with the provisioner " + driver.CSIDriverName + ", and a storage policy in " +
			"place of the in-tree parameters."),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkInTreeClasses,
	}
}

func checkInTreeClasses(v *view, r *recorder) {
	classes := slices.DeleteFunc(slices.Clone(v.Cluster.StorageClasses.Value), func(c storagev1.StorageClass) bool {
		return c.Provisioner != driver.InTreeProvisioner
	})
	if !r.sees(v.Cluster.StorageClasses.Gap()) || len(classes) == 0 || !r.sees(v.ClassParameters.Gap()) {
		return
	}

	r.judged()

	for _, class := range classes {
		about, canExpand := classSubject(class.Name), !driver.Predates(v.csi.Version, driver.CSIExpandsMigrated)

		why := v.whyNoMigratedVolume(r, class.Name)
		if why != "" {
			r.warn(about, "the CSI driver makes no volume for it once it is migrated: %s", why)
		}

		if ptr.Deref(class.AllowVolumeExpansion, false) && !canExpand {
			r.warn(about, "it allows expansion, but CSI %s expands no in-tree volume", v.csi.Version).
				advise("Upgrade the driver to %s or later before you expand one.", driver.CSIExpandsMigrated)
		}
	}

	v.checkMigrationDatastore(r, classes)
}

// whyNoMigratedVolume says what the CSI driver refuses in an in-tree StorageClass, or returns "".
func (v *view) whyNoMigratedVolume(r *recorder, class string) string {
	parameters, names := v.ClassParameters.Value[class], v.storageNames()

	refused := slices.DeleteFunc(driver.VSANParameters(), func(name string) bool {
		_, isSet := parameters[name]

		return !isSet
	})

	format, hasFormat := parameters[evidence.DiskFormatParameter]
	if hasFormat && format != "thin" {
		refused = append(refused, "diskformat: "+format)
	}

	datastore, policy := parameters[evidence.DatastoreParameter], parameters[evidence.StoragePolicyParameter]

	switch {
	case len(refused) > 0:
		return "the driver refuses " + problem.FirstFew(refused)
	case lacks(r, names.datastores, datastore):
		return fmt.Sprintf("its datastore is %q, but the driver takes only a plain name, and finds only %s",
			datastore, problem.FirstFew(names.datastores.Value))
	case lacks(r, names.policies, policy):
		return fmt.Sprintf("its storage policy %q does not exist", policy)
	default:
		return ""
	}
}

// checkMigrationDatastore judges where the volumes of the in-tree StorageClasses go that name no datastore.
func (v *view) checkMigrationDatastore(r *recorder, classes []storagev1.StorageClass) {
	classes = slices.DeleteFunc(slices.Clone(classes), func(class storagev1.StorageClass) bool {
		return v.ClassParameters.Value[class.Name][evidence.DatastoreParameter] != ""
	})
	if len(classes) == 0 || !r.sees(v.csi.Settings.Gap()) {
		return
	}

	url := v.csi.Settings.Value.MigrationDatastoreURL
	if url == "" {
		if !v.csi.Runs {
			v.warnOfLostDefaultDatastore(r, classes)
		}

		return
	}

	zones := v.zones(r)
	if !sharesDatastore(r, zones) {
		return
	}

	shared := sharedIn(zones)
	if _, isShared := shared.namesByURL[url]; !isShared {
		r.fail(topic("migration-datastore-url"), "%q is not the URL of a datastore that the nodes share and the "+
			"account may read; those are: %s", url, problem.FirstFew(shared.urls())).
			advise("Write the exact URL as %s.", migrationURLKeys)
	}
}

// warnOfLostDefaultDatastore is for a first install, after which new volumes may land elsewhere than so far.
func (v *view) warnOfLostDefaultDatastore(r *recorder, classes []storagev1.StorageClass) {
	for _, class := range classes {
		if v.ClassParameters.Value[class.Name][evidence.StoragePolicyParameter] == "" {
			r.warn(classSubject(class.Name), "once it is migrated, its new volumes go to any datastore that the "+
				"nodes share, and not to the in-tree provider's default-datastore").
				advise("To keep them in one place, set %s. That needs CSI 3.0.", migrationURLKeys)
		}
	}
}
