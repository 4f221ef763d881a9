package doctor

import (
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/roles"
)

func privilegesCheck() Check {
	return Check{
		ID:     "privileges",
		Title:  "the CSI account has its privileges",
		Idle:   "the CSI driver has no account",
		Errors: []string{"ServerFaultCode: NoPermission", "auth service: no shared datastore found"},
		Cause: "A role is missing on vCenter's root, a node's VM or a datastore, or the account may not read " +
			"the hosts. The driver silently ignores a datastore on which it has no role.",
		Fix: remedy("Run the govc commands that doctor prints, which keep the rights that the account has. " +
			"For a new account, vsphere-install roles prints a whole script."),
		Stage: Advises,
		needs: driver.CSI,
		run:   checkPrivileges,
	}
}

func checkPrivileges(v *view, r *recorder) {
	for _, login := range v.loginsOf(r, v.csi) {
		if !r.sees(login.Inventory.Gap(), login.Privileges.Gap()) {
			return
		}

		root := vcenterSubject(login.VCenter.Server)
		root.text = "the root of " + root.text

		requireRole(r, login, root, login.Inventory.Value.Root, driver.RootRole())
	}

	machines := v.storageMachines(r)

	for _, m := range machines {
		requireRole(r, m.Login, vmSubject(m.VM), m.VM.Ref, driver.VMRole())

		if !m.Login.Inventory.Value.Readable(m.VM.Host) {
			r.fail(vmSubject(m.VM), "%s may not read its host", m.Login.VCenter.Username).
				of(driver.CSI).
				use(readHostFix(m.Login, m.VM.Host))
		}
	}

	demand := roles.DemandOf(v.storageClasses(r))

	for _, z := range v.zonesOf(r, machines) {
		for _, ref := range demand.Among(z.shared, z.inventory(), z.login) {
			requireRole(r, z.login, entitySubject("datastore", z.login, ref), ref, driver.DatastoreRole())
		}
	}
}

func requireRole(r *recorder, login *evidence.Login, about subject, on evidence.Ref, role driver.VCenterRole) {
	r.judged()

	missing := strings.Join(login.Lacks(on, role), " and ")
	if missing == "" {
		return
	}

	f := r.fail(about, "%s lacks %s on it", login.VCenter.Username, missing)
	f.of(driver.CSI).use(grantFix(login, on, role))
	f.pattern = missing
}
