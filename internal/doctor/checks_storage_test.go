package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestStorageChecks(t *testing.T) { storageTable().run(t) }

func nothingShared(s site) {
	entity(workerHost, func(host *evidence.Entity) { host.Datastores = []evidence.Ref{annexDatastore} })(s)
}

func storageTable() table {
	return table{
		"shared-datastore": sharedDatastoreScenarios(),
		"class-datastore":  classDatastoreScenarios(),
		"class-policy":     classPolicyScenarios(),
		"file-service":     fileServiceScenarios(),
	}
}

func sharedDatastoreScenarios() []scenario {
	const mounts = "their hosts have no datastore in common: DC0_C0_H0 has shared, DC0_C0_H1 has LocalDS_0"

	ownZone := func(s site) { s.login().Tags.Value["zone"][workerHost] = "b" }

	return []scenario{
		given("a healthy site").passes(),
		given("none in a zone", nothingShared).fails(onTopic("the nodes of zone r/a"), mounts),
		given("none without topology", nothingShared, allSettings(noTopology)).fails(onTopic("the nodes"), mounts),
		given("one in each zone", nothingShared, ownZone).passes(),
		given("an untagged host", workerUntagged).cannotTell("the zone of some node is not known"),
		given("an unreadable host", unreadable(workerHost)).cannotTell("the account may not read the host of a node"),
		given("no inventory seen", inventoryUnseen).isBlind(),
		given("no nodes", noNodes).isIdle(),
	}
}

func classDatastoreScenarios() []scenario {
	const exact = "ds:///vmfs/volumes/shared/"

	class := onObject("StorageClass fixed")
	url := func(text string) change {
		return func(s site) { s.Cluster.StorageClasses.Value[0].Parameters = map[string]string{"datastoreURL": text} }
	}

	return []scenario{
		given("a healthy site").passes(),
		given("a name", url("shared")).
			fails(class, `"shared" is not the URL of a datastore that the nodes share; those are: `+exact, runInstall).
			advising("Write datastoreURL: " + exact),
		given("no final slash", url("ds:///vmfs/volumes/shared")).
			fails(class, "is not the URL", runInstall).advising("Write datastoreURL: " + exact),
		given("another URL in vsphere.yaml", url("ds:///other/"), notInstalled, noStorageClasses).
			fails(class, "is not the URL", runInstall).advising("Write the exact URL"),
		given("an unreadable datastore", unreadable(sharedDatastore)).
			fails(class, "it may not read shared").advising("the role CNS-DATASTORE"),
		given("nothing shared", nothingShared).cannotTell("the nodes share no datastore"),
		given("no inventory seen", inventoryUnseen).isBlind(),
		given("no StorageClass", noStorageClasses).isIdle(),
	}
}

func classPolicyScenarios() []scenario {
	class := onObject("StorageClass vsphere-csi")
	policy := func(name string) change {
		return func(s site) { s.Cluster.StorageClasses.Value[1].Parameters[evidence.StoragePolicyParameter] = name }
	}

	return []scenario{
		given("a healthy site").passes(),
		given("a misspelled policy", policy("gold")).
			fails(class, `there is no storage policy "gold"; the policies are: Gold, Platinum`),
		given("a misspelled policy, before an install", policy("gold"), beforeInstall).
			fails(class, `there is no storage policy "gold"`),
		given("a policy without a datastore", policy("Platinum")).
			fails(class, `no datastore that the nodes share satisfies the policy "Platinum"`),
		given("nothing shared", nothingShared).cannotTell("the nodes share no datastore"),
		given("no policies seen", func(s site) { hide(&s.login().Policies) }).isBlind(),
		given("no StorageClass", noStorageClasses).isIdle(),
	}
}

func fileServiceScenarios() []scenario {
	waits := together(pvcUnbound, func(s site) { s.pvc().Spec.AccessModes[0] = corev1.ReadWriteMany })
	runsOn := func(clusters ...evidence.Ref) change {
		return func(s site) { s.login().FileService = evidence.Saw(clusters) }
	}
	vsan := entity(sharedDatastore, func(datastore *evidence.Entity) { datastore.VSAN = true })
	cluster := target{subject: "cluster DC0_C0", object: "ClusterComputeResource DC0_C0"}

	return []scenario{
		given("File Service", waits, vsan, runsOn(labCluster)).passes(),
		given("vSphere 6.7", waits, vsphere("6.7U3")).
			fails(onPVC(), "it asks for a file volume, but that needs vSphere 7.0"),
		given("no vSAN", waits, runsOn()).fails(onPVC(), "no vSAN cluster runs File Service"),
		given("vSAN without it", waits, vsan, runsOn()).fails(onPVC(), "no vSAN cluster runs File Service"),
		given("vSAN without the privilege", waits, vsan, runsOn(), lacksPrivileges(labCluster)).
			fails(cluster, user+" lacks Host.Config.Storage on it",
				createRole("CNS-HOST-CONFIG-STORAGE", "Host.Config.Storage"),
				grant("CNS-HOST-CONFIG-STORAGE", "-propagate=false -i ClusterComputeResource:domain-c9")),
		given("no File Service seen", waits, func(s site) { hide(&s.login().FileService) }).isBlind(),
		given("no PVCs seen", pvcsUnseen).isBlind(),
		given("no PVC waits").isIdle(),
	}
}
