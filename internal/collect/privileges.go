package collect

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// readPrivileges reads what the CSI driver's account may do and, where that is too little, what a fix must preserve.
// Without the nodes it still asks about vCenter's root, so that a cluster need not exist for that check.
func readPrivileges(ctx context.Context, session *vcenter.Session, login *evidence.Login) {
	if !login.Inventory.Seen {
		login.Privileges.Failure, login.Permissions.Failure = login.Inventory.Gap(), login.Inventory.Gap()

		return
	}

	var needed []string
	for _, role := range driver.VCenterRoles() {
		if !role.IsBuiltIn() {
			needed = append(needed, role.Privileges...)
		}
	}

	login.Privileges = evidence.Read(session.Privileges(ctx, securedObjects(login), needed))
	if !login.Privileges.Seen {
		login.Permissions.Failure = login.Privileges.Gap()

		return
	}

	visible, hidden := underprivileged(login)
	if len(visible)+len(hidden) > 0 {
		login.Permissions = evidence.Read(session.Permissions(ctx, visible, hidden))
	}
}

// securedObjects lists what the CSI driver needs privileges on, as far as the account can see it.
func securedObjects(login *evidence.Login) []evidence.Ref {
	inventory := login.Inventory.Value

	objects := sets.New(inventory.Root)
	objects.Insert(inventory.OfType(evidence.TypeCluster)...)

	for _, vm := range login.VMs.Value {
		objects.Insert(vm.Ref)

		for _, datastore := range inventory.Entities[vm.Host].Datastores {
			if inventory.Visible(datastore) {
				objects.Insert(datastore)
			}
		}
	}

	return sets.List(objects)
}

// grantableObjects lists all that the account can see, and on which "roles" may have a permission set.
func grantableObjects(login *evidence.Login) []evidence.Ref {
	objects := sets.New(securedObjects(login)...)

	for _, kind := range []string{evidence.TypeFolder, evidence.TypeDatacenter, evidence.TypeDatastore} {
		objects.Insert(login.Inventory.Value.OfType(kind)...)
	}

	return sets.List(objects)
}

// underprivileged lists the objects on which a fix may have to set a permission. The hidden ones are those that the
// inventory does not show.
func underprivileged(login *evidence.Login) (visible, hidden []evidence.Ref) {
	inventory, lacking := login.Inventory.Value, sets.New[evidence.Ref]()

	require := func(on evidence.Ref, role driver.VCenterRole) {
		if !login.HasRole(on, role) {
			lacking.Insert(on)
		}
	}

	require(inventory.Root, driver.RootRole())

	for _, cluster := range inventory.VSANClusters() {
		require(cluster, driver.FileServiceRole())
	}

	for _, vm := range login.VMs.Value {
		require(vm.Ref, driver.VMRole())

		if vm.Host != "" && !inventory.Readable(vm.Host) {
			lacking.Insert(vm.Host)
		}

		for _, datastore := range inventory.Entities[vm.Host].Datastores {
			require(datastore, driver.DatastoreRole())
		}
	}

	for _, ref := range sets.List(lacking) {
		if inventory.Visible(ref) || ref == inventory.Root || ref.Type() == evidence.TypeVM {
			visible = append(visible, ref)
		} else {
			hidden = append(hidden, ref)
		}
	}

	return visible, hidden
}
