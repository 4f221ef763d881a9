package doctor

import (
	"errors"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

func (l *Login) lacks(on vcenter.Ref, role Role) []string {
	return slices.DeleteFunc(slices.Clone(role.Privileges), func(privilege string) bool {
		return l.Privileges.Value[vcenter.Grant{On: on, Privilege: privilege}]
	})
}

func (l *Login) hasRole(on vcenter.Ref, role Role) bool { return len(l.lacks(on, role)) == 0 }

func (l *Login) requireRole(r *report, subject string, on vcenter.Ref, role Role) {
	if missing := l.lacks(on, role); len(missing) > 0 {
		r.fail(subject, "%s lacks "+strings.Join(missing, " and ")+" on it", l.Account.Username).
			of(driver.CSI).fix("%s", l.grantFix(on, role))
	}
}

func checkPrivileges(e *Evidence, r *report) {
	for _, l := range e.loginsOf(driver.CSI) {
		if !r.sees(l.Privileges.Err) {
			return
		}
		l.requireRole(r, "the root of "+l.subject(), l.Inventory.Value.Root, rootRole)
	}

	machines := e.storageMachines(r)
	for _, m := range machines {
		l, subject := m.login, "VM "+m.vm.Name
		l.requireRole(r, subject, m.vm.Ref, vmRole)
		if !l.Inventory.Value.Readable(m.vm.Host) {
			r.fail(subject, "%s may not read its host", l.Account.Username).
				of(driver.CSI).fix("%s", l.readHostFix(m.vm.Host))
		}
	}

	for _, z := range e.zones(machines) {
		e.checkDatastorePrivileges(r, z)
	}
}

// A zone needs one usable datastore, and each that a StorageClass names.
func (e *Evidence) checkDatastorePrivileges(r *report, z *zone) {
	l := z.login
	usable := slices.ContainsFunc(z.shared, func(ref vcenter.Ref) bool { return l.hasRole(ref, datastoreRole) })

	for _, ref := range z.shared {
		datastore := l.Inventory.Value.Entities[ref]
		if !usable || slices.Contains(e.datastoreURLs(), datastore.URL) {
			l.requireRole(r, "datastore "+l.nameOf(ref), ref, datastoreRole)
		}
	}
}

// nameOf falls back on the ID of an object that the account cannot see.
func (l *Login) nameOf(ref vcenter.Ref) string {
	if entity, visible := l.Inventory.Value.Entities[ref]; visible {
		return entity.Name
	}
	return ref.Value
}

func checkVMsReadable(e *Evidence, r *report) {
	for _, l := range e.logins(r) {
		unreadable, ok := errors.AsType[*vcenter.UnreadableError](l.VMs.Err)
		if !ok {
			r.sees(l.VMs.Err)
			continue
		}

		for _, node := range unreadable.Hostnames {
			l.stopsItsDrivers(r.fail("node "+node, "its VM exists, but %s may not read it", unreadable.Username))
		}
	}
}
