package doctor

import (
	"maps"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func sharedDatastoreCheck() Check {
	return Check{
		ID:     "shared-datastore",
		Title:  "all nodes (of a zone) share a datastore",
		Idle:   noStorageNode,
		Errors: []string{"failed to get shared datastores", "No shared datastores found", "no shared datastores found"},
		Cause:  "The driver uses only datastores that the hosts of all nodes mount, the control plane's included.",
		Fix:    remedy("Mount one datastore on all those hosts, or divide the nodes into zones with topology."),
		Stage:  Advises,
		needs:  driver.CSI,
		run:    checkSharedDatastore,
	}
}

func checkSharedDatastore(v *view, r *recorder) {
	for _, z := range v.zones(r) {
		r.judged()

		if len(z.shared) > 0 {
			continue
		}

		nodes := "the nodes"
		if z.name != "" {
			nodes += " of zone " + z.name
		}

		r.fail(topic(nodes), "their hosts have no datastore in common: %s", problem.FirstFew(z.describeMounts()))
	}
}

// describeMounts says for each host which datastores it has.
func (z *zone) describeMounts() []string {
	var mounts []string

	for ref := range z.hosts {
		host := z.inventory().Entities[ref]

		var names []string
		for _, datastore := range host.Datastores {
			names = append(names, z.inventory().NameOf(datastore))
		}

		mounts = append(mounts, host.Name+" has "+problem.FirstFew(names))
	}

	slices.Sort(mounts)

	return mounts
}

func classDatastoreCheck() Check {
	return Check{
		ID:     "class-datastore",
		Title:  "each StorageClass's datastore is shared by the nodes",
		Idle:   "no StorageClass names a datastore, or there is no node",
		Errors: []string{"is not accessible to all nodes"},
		Cause: "datastoreurl is compared as text with the URLs of the shared datastores, " +
			"so a name or a missing final slash fails.",
		Fix:   remedy("Write the exact URL as datastoreURL, and install again:", install()),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkClassDatastores,
	}
}

// naming returns the StorageClasses that have a parameter.
func naming(classes []storagev1.StorageClass, parameter string) []storagev1.StorageClass {
	return slices.DeleteFunc(slices.Clone(classes), func(class storagev1.StorageClass) bool {
		return evidence.Parameter(class, parameter) == ""
	})
}

// sharedDatastores are those that the nodes of some zone share.
type sharedDatastores struct {
	namesByURL map[string]string
	// unreadable names those whose URL the account may not read.
	unreadable []string
}

func sharedIn(zones []*zone) sharedDatastores {
	shared := sharedDatastores{namesByURL: map[string]string{}}

	for _, z := range zones {
		for _, ref := range z.shared {
			if datastore := z.inventory().Entities[ref]; z.inventory().Readable(ref) {
				shared.namesByURL[datastore.URL] = datastore.Name
			} else {
				shared.unreadable = append(shared.unreadable, z.inventory().NameOf(ref))
			}
		}
	}

	return shared
}

func (s sharedDatastores) urls() []string { return slices.Sorted(maps.Keys(s.namesByURL)) }

// intendedURL returns the URL of the datastore that was given by its name or without the final slash, or "".
func (s sharedDatastores) intendedURL(given string) string {
	for _, url := range s.urls() {
		if s.namesByURL[url] == given || url == given+"/" {
			return url
		}
	}

	return ""
}

// sharesDatastore reports whether some zone has a shared datastore. Without one, no StorageClass can be judged.
func sharesDatastore(r *recorder, zones []*zone) bool {
	shares := slices.ContainsFunc(zones, func(z *zone) bool { return len(z.shared) > 0 })
	if len(zones) > 0 && !shares {
		r.cannotTell("the nodes share no datastore").advise("See the check shared-datastore.")
	}

	return shares
}

func checkClassDatastores(v *view, r *recorder) {
	classes := naming(v.storageClasses(r), evidence.DatastoreURLParameter)
	if len(classes) == 0 {
		return
	}

	zones := v.zones(r)
	if !sharesDatastore(r, zones) {
		return
	}

	shared := sharedIn(zones)

	for _, class := range classes {
		r.judged()

		url := evidence.Parameter(class, evidence.DatastoreURLParameter)
		if _, isShared := shared.namesByURL[url]; !isShared {
			reportUnshared(r, classSubject(class.Name), url, shared)
		}
	}
}

func reportUnshared(r *recorder, class subject, url string, shared sharedDatastores) {
	exact := shared.intendedURL(url)

	if exact == "" && len(shared.unreadable) > 0 { // the driver cannot use it either way, but the URL may be right
		r.fail(class, "%q is not the URL of a shared datastore that the account may read; it may not read %s",
			url, problem.FirstFew(shared.unreadable)).
			advise("If it is one of those, give the account the role %s on it. If not, correct the URL.",
				driver.DatastoreRole().Name)

		return
	}

	f := r.fail(class, "%q is not the URL of a datastore that the nodes share; those are: %s",
		url, problem.FirstFew(shared.urls()))
	if exact != "" {
		f.advise("Write datastoreURL: %s, and install again:", exact).run(install())
	}
}

func classPolicyCheck() Check {
	return Check{
		ID:     "class-policy",
		Title:  "each StorageClass's storage policy has a shared datastore",
		Idle:   "no StorageClass names a storage policy, or there is no node",
		Errors: []string{"no pbm profile found", "No compatible datastore"},
		Cause:  "No policy has that name, or none of its datastores is shared by the nodes.",
		Fix: remedy("Correct the policy's name in the StorageClass, or its rules in vCenter. For a datastore " +
			"cluster, use a policy that selects by tag."),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkClassPolicies,
	}
}

func checkClassPolicies(v *view, r *recorder) {
	classes := naming(v.storageClasses(r), evidence.StoragePolicyParameter)
	if len(classes) == 0 {
		return
	}

	zones, known := v.zones(r), map[string][]evidence.Ref{}

	for _, z := range zones {
		if !r.sees(z.login.Policies.Gap()) {
			return
		}

		maps.Copy(known, z.login.Policies.Value)
	}

	for _, class := range classes {
		policy := evidence.Parameter(class, evidence.StoragePolicyParameter)
		_, exists := known[policy]

		switch {
		case len(zones) == 0:
		case !exists:
			r.fail(classSubject(class.Name), "there is no storage policy %q; the policies are: %s",
				policy, problem.FirstFew(slices.Sorted(maps.Keys(known))))
		case slices.ContainsFunc(zones, func(z *zone) bool { return z.satisfies(policy) }):
			r.judged()
		case sharesDatastore(r, zones):
			r.fail(classSubject(class.Name), "no datastore that the nodes share satisfies the policy %q", policy)
		}
	}
}

func (z *zone) satisfies(policy string) bool {
	return slices.ContainsFunc(z.login.Policies.Value[policy], func(datastore evidence.Ref) bool {
		return slices.Contains(z.shared, datastore)
	})
}

func fileServiceCheck() Check {
	return Check{
		ID:     "file-service",
		Title:  "ReadWriteMany PVCs have vSAN File Service",
		Idle:   "no PVC waits for a file volume",
		Errors: []string{"no datastores found to create file volume"},
		Cause: "The driver serves ReadWriteMany and ReadOnlyMany only from vSAN File Service, on vSphere 7.0 " +
			"and later. It ignores a vSAN cluster on which the account lacks Host.Config.Storage.",
		Fix:   remedy("Turn on vSAN File Service, or ask for ReadWriteOnce."),
		needs: driver.CSI,
		run:   checkFileService,
	}
}

func checkFileService(v *view, r *recorder) {
	pending, vsphere := v.PendingFilePVCs(), v.VSphereVersion()
	if !r.sees(v.PVCs.Gap(), v.Cluster.StorageClasses.Gap()) || len(pending) == 0 || !r.sees(vsphere.Gap()) {
		return
	}

	var fault string

	switch since := profiles.FeatureMinimums().FileVolumes; {
	case !vsphere.Value.AtLeast(since):
		fault = "that needs vSphere " + since.String()
	case v.lacksFileService(r):
		fault = "no vSAN cluster runs File Service, of those that the account can see"
	default:
		return
	}

	for _, pvc := range pending {
		r.fail(pvcSubject(pvc), "it asks for a file volume, but %s", fault)
	}
}

// lacksFileService reports whether every vSAN cluster was asked, and none runs File Service. It adds a finding for each
// that could not be asked.
func (v *view) lacksFileService(r *recorder) bool {
	logins := v.loginsOf(r, v.csi)

	for _, login := range logins {
		if !r.sees(login.Inventory.Gap(), login.Privileges.Gap(), login.FileService.Gap()) {
			return false
		}

		if len(login.FileService.Value) > 0 {
			r.judged()

			return false
		}
	}

	for _, login := range logins {
		for _, cluster := range login.Inventory.Value.VSANClusters() {
			requireRole(r, login, entitySubject("cluster", login, cluster), cluster, driver.FileServiceRole())
		}
	}

	return len(r.findings) == 0
}
