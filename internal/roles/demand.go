package roles

import (
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// Demand is what a cluster asks of datastores.
type Demand struct {
	urls, policies []string
	// takesAny is true if some StorageClass leaves the choice of a datastore to the driver.
	takesAny bool
}

// DemandOf returns that of the CSI driver's StorageClasses.
func DemandOf(classes []storagev1.StorageClass) Demand {
	var d Demand

	for _, class := range classes {
		url := evidence.Parameter(class, evidence.DatastoreURLParameter)
		d.addClass(url, evidence.Parameter(class, evidence.StoragePolicyParameter))
	}

	return d
}

// wholeDemand adds the StorageClasses that have yet to be installed, and the datastores that hold volumes already.
func wholeDemand(cfg *config.Config, e *evidence.Evidence) Demand {
	d := DemandOf(e.StorageClasses())

	for _, class := range cfg.StorageClasses {
		d.addClass(class.DatastoreURL, class.StoragePolicy)
	}

	if len(d.urls) == 0 {
		d.takesAny = true
	}

	if csi := e.Driver(driver.CSI); csi != nil {
		d.addURL(csi.Settings.Value.MigrationDatastoreURL)
	}

	for _, login := range e.Logins {
		for _, disk := range login.Disks.Value {
			d.addURL(disk.DatastoreURL)
		}
	}

	return d
}

func (d *Demand) addClass(url, policy string) {
	if url != "" {
		d.addURL(url)

		return
	}

	d.takesAny = true

	if policy != "" && !slices.Contains(d.policies, policy) {
		d.policies = append(d.policies, policy)
	}
}

func (d *Demand) addURL(url string) {
	if url != "" && !slices.Contains(d.urls, url) {
		d.urls = append(d.urls, url)
	}
}

// Among returns those of a zone's shared datastores on which the CSI driver's login needs its role.
//
// The driver puts volumes on any datastore where it has the role, and an administrator may have withheld it on purpose.
// So a datastore is added to those that have it only if a StorageClass would have none otherwise.
func (d Demand) Among(shared []evidence.Ref, inventory evidence.Inventory, login *evidence.Login) []evidence.Ref {
	chosen := slices.DeleteFunc(slices.Clone(shared), func(ref evidence.Ref) bool {
		return !login.HasRole(ref, driver.DatastoreRole()) && !slices.Contains(d.urls, inventory.Entities[ref].URL)
	})

	for _, policy := range d.policies {
		compatible := compatibleWith(policy, shared, login)

		isServed := slices.ContainsFunc(compatible, func(ref evidence.Ref) bool { return slices.Contains(chosen, ref) })
		if !isServed {
			chosen = append(chosen, compatible...)
		}
	}

	if len(chosen) == 0 {
		return shared
	}

	return chosen
}

// compatibleWith lists those of some datastores that were seen to satisfy a storage policy.
func compatibleWith(policy string, datastores []evidence.Ref, login *evidence.Login) []evidence.Ref {
	return slices.DeleteFunc(slices.Clone(datastores), func(ref evidence.Ref) bool {
		return !slices.Contains(login.Policies.Value[policy], ref)
	})
}
