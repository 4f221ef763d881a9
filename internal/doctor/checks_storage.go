package doctor

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func storageChecks() []Check {
	return []Check{{
		ID: ClusterIDCheck, Title: "the cluster ID has this cluster's volumes, and no others", Stage: Blocks, needs: driver.CSI, run: checkRegisteredVolumes,
		Errors: []string{"not found in QueryVolume", "not a CNS volume"},
		Cause:  "Two clusters with one ID unregister each other's volumes. After a change of ID, the driver no longer sees the cluster's own.",
		Fix:    "Give the newer cluster an ID of its own. Keep the ID that a cluster's volumes are registered under.",
	}, {
		ID: "shared-datastore", Title: "all nodes (of a zone) share a datastore", Stage: Advises, needs: driver.CSI, run: checkSharedDatastore,
		Errors: []string{"failed to get shared datastores", "No shared datastores found", "no shared datastores found"},
		Cause:  "The driver uses only datastores that the hosts of all nodes mount, the control plane's included.",
		Fix:    "Mount one datastore on all those hosts, or divide the nodes into zones with topology.",
	}, {
		ID: "class-datastore", Title: "each class's datastore is shared by the nodes", Stage: Advises, needs: driver.CSI, run: checkClassDatastores,
		Errors: []string{"is not accessible to all nodes"},
		Cause:  "datastoreurl is compared as text with the URLs of the shared datastores, so a name or a missing final slash fails.",
		Fix:    "Write the exact URL as datastoreURL, and run: vsphere-install install",
	}, {
		ID: "class-policy", Title: "each class's storage policy has a shared datastore", Stage: Advises, needs: driver.CSI, run: checkClassPolicies,
		Errors: []string{"no pbm profile found", "No compatible datastore"},
		Cause:  "No policy has that name, or none of its datastores is shared by the nodes.",
		Fix:    "Correct the name or the policy's rules. For a datastore cluster, use a policy that selects by tag.",
	}, {
		ID: "file-service", Title: "ReadWriteMany claims have vSAN File Service", needs: driver.CSI, run: checkFileService,
		Errors: []string{"no datastores found to create file volume"},
		Cause: "The driver serves ReadWriteMany and ReadOnlyMany only from vSAN File Service, " +
			"on vSphere 7.0 and later. It passes over a vSAN cluster on which the account lacks Host.Config.Storage.",
		Fix: "Turn on vSAN File Service, or ask for ReadWriteOnce.",
	}}
}

// zone is a set of nodes that must share a datastore. Without topology, that is all nodes.
type zone struct {
	name     string
	login    *Login
	machines []machine
	shared   []vcenter.Ref
}

// zones passes over the machines whose host or tags cannot be seen, which other checks report.
func (e *Evidence) zones(machines []machine) []*zone {
	var all []*zone
	for _, m := range machines {
		host := m.login.Inventory.Value.Entities[m.vm.Host]
		var tags []string
		for _, category := range e.csi().categories() {
			tags = append(tags, m.hostTag(category))
		}
		if !m.login.Inventory.Value.Readable(m.vm.Host) || slices.Contains(tags, "") {
			continue
		}
		name := strings.Join(tags, "/")
		i := slices.IndexFunc(all, func(z *zone) bool { return z.name == name && z.login == m.login })
		if i < 0 {
			i, all = len(all), append(all, &zone{name: name, login: m.login, shared: slices.Clone(host.Datastores)})
		}
		all[i].machines = append(all[i].machines, m)
		all[i].shared = slices.DeleteFunc(all[i].shared, func(ds vcenter.Ref) bool { return !slices.Contains(host.Datastores, ds) })
	}
	return all
}

const errHostUnreadable = reason("the account may not read the host of a node; follow the fix of the check privileges")

func (e *Evidence) seenZones(r *report) []*zone {
	for _, l := range e.loginsOf(driver.CSI) {
		if len(e.csi().categories()) > 0 && !r.sees(l.Tags.Err) {
			return nil
		}
	}

	machines := e.storageMachines(r)
	for _, m := range machines {
		if !m.login.Inventory.Value.Readable(m.vm.Host) {
			r.sees(errHostUnreadable)
		}
	}
	return e.zones(machines)
}

// The driver reads parameters in any case.
func parameter(class storagev1.StorageClass, name string) string {
	for key, value := range class.Parameters {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

func (e *Evidence) datastoreURLs() (urls []string) {
	for _, class := range e.Classes {
		if url := parameter(class, "datastoreurl"); url != "" {
			urls = append(urls, url)
		}
	}
	return urls
}

func checkSharedDatastore(e *Evidence, r *report) {
	for _, z := range e.seenZones(r) {
		if len(z.shared) > 0 {
			continue
		}
		inventory, mounts := z.login.Inventory.Value, map[string]bool{}
		for _, m := range z.machines {
			var names []string
			for _, ds := range inventory.Entities[m.vm.Host].Datastores {
				names = append(names, z.login.nameOf(ds))
			}
			mounts[inventory.Entities[m.vm.Host].Name+" has "+Some(names)] = true
		}
		r.fail(strings.TrimSuffix("the nodes of zone "+z.name, " of zone "), "their hosts have no datastore in common: %s", Some(slices.Sorted(maps.Keys(mounts))))
	}
}

func checkClassDatastores(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartClasses)) || len(e.datastoreURLs()) == 0 {
		return
	}

	shared := map[string]string{}
	var unreadable []string
	for _, z := range e.seenZones(r) {
		for _, ref := range z.shared {
			if datastore := z.login.Inventory.Value.Entities[ref]; z.login.Inventory.Value.Readable(ref) {
				shared[datastore.URL] = datastore.Name
			} else {
				unreadable = append(unreadable, z.login.nameOf(ref))
			}
		}
	}

	for _, class := range e.Classes {
		url := parameter(class, "datastoreurl")
		if _, ok := shared[url]; ok || url == "" || len(shared)+len(unreadable) == 0 {
			continue
		}

		subject := "StorageClass " + class.Name
		exact := intendedURL(shared, url)
		if exact == "" && len(unreadable) > 0 { // the driver cannot use it either way, but the URL may be right
			r.fail(subject, "%q is not the URL of a shared datastore that the account may read; it may not read %s",
				url, Some(unreadable)).
				fix("If it is one of those, give the account the role %s on it. If not, correct the URL.",
					datastoreRole.Name)
			continue
		}

		f := r.fail(subject, "%q is not the URL of a datastore that the nodes share; those are: %s",
			url, Some(slices.Sorted(maps.Keys(shared))))
		if exact != "" {
			f.fix("Write datastoreURL: %s, and run: vsphere-install install", exact)
		}
	}
}

// intendedURL returns the URL of the datastore that was given by its name or without the final slash, or "".
func intendedURL(namesByURL map[string]string, given string) string {
	for url, name := range namesByURL {
		if name == given || url == given+"/" {
			return url
		}
	}
	return ""
}

func checkClassPolicies(e *Evidence, r *report) {
	if !r.sees(e.unseen(kube.PartClasses)) || len(e.policies()) == 0 {
		return
	}
	zones := e.seenZones(r)
	for _, class := range e.Classes {
		name := parameter(class, "storagepolicyname")
		known, usable, shares := map[string][]vcenter.Ref{}, false, false
		for _, z := range zones {
			if !r.sees(z.login.Policies.Err) {
				return
			}
			maps.Copy(known, z.login.Policies.Value)
			shares = shares || len(z.shared) > 0
			usable = usable || slices.ContainsFunc(z.login.Policies.Value[name], func(ds vcenter.Ref) bool { return slices.Contains(z.shared, ds) })
		}
		switch _, found := known[name]; {
		case name == "" || len(zones) == 0:
		case !found:
			r.fail("StorageClass "+class.Name, "there is no storage policy %q; the policies are: %s", name, Some(slices.Sorted(maps.Keys(known))))
		case !usable && shares:
			r.fail("StorageClass "+class.Name, "no datastore that the nodes share satisfies the policy %q", name)
		}
	}
}

// fileClaims lists the unbound claims that ask the driver for a file volume.
func (e *Evidence) fileClaims() []corev1.PersistentVolumeClaim {
	return slices.DeleteFunc(slices.Clone(e.Claims.Value), func(claim corev1.PersistentVolumeClaim) bool {
		shared := slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
		ours := slices.ContainsFunc(e.Classes, func(c storagev1.StorageClass) bool { return c.Name == ptr.Deref(claim.Spec.StorageClassName, "") })
		return !shared || !ours || claim.Spec.VolumeName != ""
	})
}

func claimSubject(claim *corev1.PersistentVolumeClaim) string {
	return "claim " + claim.Namespace + "/" + claim.Name
}

func checkFileService(e *Evidence, r *report) {
	if !r.sees(e.Claims.Err) || len(e.fileClaims()) == 0 {
		return
	}
	release, err := e.vsphere()
	if !r.sees(err) {
		return
	}

	fault := "no vSAN cluster runs File Service, of those that the account can see"
	if since := profiles.FeatureMinimums().FileVolumes; !release.AtLeast(since) {
		fault = "that needs vSphere " + since.String()
	} else if !e.lacksFileService(r) {
		return
	}

	for _, claim := range e.fileClaims() {
		r.fail(claimSubject(&claim), "it asks for a file volume, but %s", fault)
	}
}

// lacksFileService reports whether every vSAN cluster was asked, and none runs File Service. It adds a finding
// for each that could not be asked.
func (e *Evidence) lacksFileService(r *report) bool {
	logins := e.loginsOf(driver.CSI)
	for _, l := range logins {
		if !r.sees(l.FileService.Err, l.Privileges.Err) || len(l.FileService.Value) > 0 {
			return false
		}
	}

	for _, l := range logins {
		for _, ref := range l.vsanClusters() {
			l.requireRole(r, "cluster "+l.nameOf(ref), ref, fileRole)
		}
	}
	return len(r.findings) == 0
}

func checkRegisteredVolumes(e *Evidence, r *report) {
	id := e.clusterID()
	if id == "" || !r.sees(e.unseen(kube.PartVolumes)) {
		return
	}

	e.compareRegisteredVolumes(r, id)

	// An install that keeps a live driver's ID makes nothing worse.
	for _, f := range r.findings {
		f.harmless = e.csi().Runs && e.LiveClusterID == id
	}
}

func (e *Evidence) compareRegisteredVolumes(r *report, id string) {
	own, inTree := e.volumesByHandle(), 0
	for _, pv := range e.Cluster.Volumes {
		if pv.Spec.VsphereVolume != nil {
			inTree++
		}
	}
	// A volume that is being made has no PersistentVolume yet.
	making := map[string]bool{}
	for _, claim := range e.Claims.Value {
		making["pvc-"+string(claim.UID)] = true
	}
	for _, l := range e.loginsOf(driver.CSI) {
		if !r.sees(l.Volumes.Err) {
			continue
		}
		var foreign []string
		for _, volume := range l.Volumes.Value {
			switch pv, underID := own[volume.ID], slices.Contains(volume.ClusterIDs, id); {
			case pv == nil && underID && !making[volume.Name]:
				foreign = append(foreign, volume.Name)
			case pv != nil && !underID:
				r.fail("volume "+pv.Name, "it is registered under the cluster ID %s, not %q", Some(volume.ClusterIDs), id).
					fix("If all volumes have that ID, write it as clusterID.")
			}
		}
		if len(foreign) > 0 && len(foreign) <= inTree {
			r.sees(reason("the volumes under the cluster ID that have no CSI PersistentVolume may be this cluster's migrated in-tree ones; compare them in vCenter"))
		} else if len(foreign) > 0 && r.sees(e.Claims.Err) {
			slices.Sort(foreign)
			r.fail("cluster ID "+id, "%s has volumes under it that this cluster lacks (%s), so another cluster uses it", l.Target.Server, Some(foreign)).
				fix("Write another clusterID in the newer cluster. If the volumes are left from a deleted cluster, pass --skip-checks %s.", r.check.ID)
		}
	}
}
