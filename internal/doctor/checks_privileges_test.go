package doctor

import (
	"slices"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

func TestPrivilegeChecks(t *testing.T) { privilegeTable().run(t) }

// lacksPrivileges leaves the account none of the driver's privileges on an object.
func lacksPrivileges(on evidence.Ref) change {
	return func(s site) {
		delete(s.login().Privileges.Value, on)
		s.login().Permissions = evidence.Saw(evidence.Permissions{On: map[evidence.Ref]evidence.Access{on: {}}})
	}
}

func hasAccess(on evidence.Ref, access evidence.Access) change {
	return func(s site) {
		s.login().Permissions = evidence.Saw(evidence.Permissions{On: map[evidence.Ref]evidence.Access{on: access}})
	}
}

func hasRole(name string, privileges ...string) change {
	return func(s site) { s.login().Permissions.Value.Roles = map[string][]string{name: privileges} }
}

func createRole(name, privileges string) string {
	return "govc role.ls " + name + " >/dev/null 2>&1 || govc role.create " + name + " " + privileges
}

func grant(role, flags string) string {
	return "govc permissions.set -principal " + user + " -role " + role + " " + flags
}

func privilegeTable() table {
	return table{"privileges": slices.Concat(roleScenarios(), hostScenarios())}
}

func roleScenarios() []scenario {
	const (
		addDisk   = "VirtualMachine.Config.AddExistingDisk"
		addDevice = "VirtualMachine.Config.AddRemoveDevice"
		lacksBoth = user + " lacks " + addDisk + " and " + addDevice + " on it"
		onlyOnVM  = "-propagate=false -i VirtualMachine:vm-worker-1"
	)

	root := target{subject: "the root of vCenter " + server, object: onVCenter().object}
	datastore := target{subject: "datastore shared", object: "Datastore shared"}
	onTheVM := lacksPrivileges(workerVM)
	alarms := hasAccess(workerVM, evidence.Access{Privileges: []string{"System.Read", "Alarm.Edit"}, Propagates: true})

	// The suffix of a role's name is the start of the SHA-256 of its privileges.
	return []scenario{
		given("a healthy site").passes(),
		given("none on the root", lacksPrivileges(rootFolder)).
			fails(root, user+" lacks Cns.Searchable and StorageProfile.View on it",
				createRole("CNS-SEARCH-AND-SPBM", "Cns.Searchable StorageProfile.View"),
				grant("CNS-SEARCH-AND-SPBM", "-propagate=false -i Folder:group-d1")),
		given("none on a VM", onTheVM).
			fails(onVM(), lacksBoth, createRole("CNS-VM", addDisk+" "+addDevice), grant("CNS-VM", onlyOnVM)),
		given("a role that exists", onTheVM, hasRole("CNS-VM", addDevice, addDisk, "System.View")).
			fails(onVM(), lacksBoth, grant("CNS-VM", onlyOnVM)),
		given("another role of that name", onTheVM, hasRole("CNS-VM", "Alarm.Edit")).
			fails(onVM(), lacksBoth,
				createRole("CNS-VM-db166ce8-1", addDisk+" "+addDevice),
				grant("CNS-VM-db166ce8-1", onlyOnVM)),
		given("other privileges to keep", onTheVM, alarms).
			fails(onVM(), lacksBoth,
				createRole("CNS-VM-050287cd", "Alarm.Edit "+addDisk+" "+addDevice),
				grant("CNS-VM-050287cd", "-propagate=true -i VirtualMachine:vm-worker-1")),
		given("permissions not seen", onTheVM, func(s site) { hide(&s.login().Permissions) }).
			fails(onVM(), lacksBoth).advising("No command is given, since this failed: " + refused),
		given("permissions not listed", onTheVM, hasAccess(rootFolder, evidence.Access{})).
			fails(onVM(), lacksBoth).advising("vCenter did not list its privileges"),
		given("none on the datastore", lacksPrivileges(sharedDatastore)).
			fails(datastore, user+" lacks Datastore.FileManagement on it",
				createRole("CNS-DATASTORE", "Datastore.FileManagement"),
				grant("CNS-DATASTORE", "-propagate=false -i Datastore:datastore-55")),
		given("no privileges seen", func(s site) { hide(&s.login().Privileges) }).isBlind(),
		given("no CSI driver", without(driver.CSI)).isIdle(),
	}
}

func hostScenarios() []scenario {
	const (
		mayNotRead = user + " may not read its host"
		findParent = `"$(on=$(govc object.collect -s HostSystem:host-27 parent); ` +
			`case $on in (Cluster*) on=HostSystem:host-27 ;; esac; echo "$on")"`
	)

	noRole := hasAccess(workerHost, evidence.Access{})
	readOnly := hasAccess(workerHost, evidence.Access{Privileges: []string{"System.Read"}})
	standalone := entity(workerHost, func(e *evidence.Entity) { e.Parent = "ComputeResource:domain-s1" })

	return []scenario{
		given("an unreadable host", unreadable(workerHost), noRole).
			fails(onVM(), mayNotRead, grant("ReadOnly", "-propagate=false -i HostSystem:host-27")),
		given("an unreadable standalone host", standalone, unreadable(workerHost), noRole).
			fails(onVM(), mayNotRead, grant("ReadOnly", "-propagate=false -i ComputeResource:domain-s1")),
		given("an invisible host", invisible(workerHost), noRole).
			fails(onVM(), mayNotRead, grant("ReadOnly", "-propagate=false -i "+findParent)),
		given("a host under what is invisible", invisible(workerHost), readOnly).
			fails(onVM(), mayNotRead).advising("has a role on the host"),
	}
}
