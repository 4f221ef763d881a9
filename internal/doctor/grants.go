package doctor

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// This file writes the govc commands that give an account more privileges.
//
// "govc permissions.set" replaces the user's permission on an object, and hides all that the user inherits there. So
// each command grants a role that also has what the account holds, and keeps the propagation. No existing role is
// changed, since other users may have it.

// FirstRoleFix is the fix for an account that has no role at all.
func FirstRoleFix(server, username string) Remedy {
	return firstRoleFix(evidence.VCenter{Server: server, Username: username})
}

// firstRoleFix propagates the role, because a CPI that can log in but sees no VM deletes the nodes that are NotReady.
// No permission of the account could be read, so the command is not known to be harmless.
func firstRoleFix(vc evidence.VCenter) Remedy {
	grant := permission{user: vc.Username, role: driver.ReadOnlyRole, propagates: true}

	return asAdministrator(vc, mayDisrupt, grant.setOn("/"))
}

// grantFix is the fix for an account that lacks some of a role's privileges on an object.
func grantFix(login *evidence.Login, on evidence.Ref, role driver.VCenterRole) Remedy {
	if gap := login.Permissions.Gap(); gap != nil {
		return grantByHand(login, gap.Cause)
	}

	access, known := login.Permissions.Value.On[on]
	if !known {
		return grantByHand(login, "vCenter did not list its privileges")
	}

	privileges := assignable(slices.Concat(role.Privileges, access.Privileges))
	name, exists := roleName(role, privileges, login.Permissions.Value.Roles)

	var lines []string

	if !exists { // by the time that it runs, the fix of another finding may have created the role
		lines = append(lines, fmt.Sprintf("govc role.ls %s >/dev/null 2>&1 || govc role.create %[1]s %s",
			name, shellescape.QuoteCommand(privileges)))
	}

	grant := permission{user: login.VCenter.Username, role: name, propagates: access.Propagates}

	return asAdministrator(login.VCenter, harmless, append(lines, grant.setOn(byRef(on)))...)
}

// readHostFix is the fix for an account that may not read a host.
func readHostFix(login *evidence.Login, host evidence.Ref) Remedy {
	vc, user := login.VCenter, login.VCenter.Username

	if gap := login.Permissions.Gap(); gap != nil {
		return grantByHand(login, gap.Cause)
	}

	if slices.Contains(login.Permissions.Value.On[host].Privileges, driver.ReadPrivilege) {
		return remedy(user + " has a role on the host. " +
			"Give it ReadOnly on those objects above the host where it has none.")
	}

	grant := permission{user: user, role: driver.ReadOnlyRole}

	// A standalone host refuses permissions, and has those of its ComputeResource.
	switch parent := login.Inventory.Value.Entities[host].Parent; parent.Type() {
	case evidence.TypeCluster:
		return asAdministrator(vc, harmless, grant.setOn(byRef(host)))
	case evidence.TypeStandalone:
		return asAdministrator(vc, harmless, grant.setOn(byRef(parent)))
	}

	// The account cannot see which kind of host this is, but the administrator can.
	const choose = `-i "$(on=$(govc object.collect -s %s parent); case $on in (Cluster*) on=%[1]s ;; esac; echo "$on")"`

	return asAdministrator(vc, harmless, grant.setOn(fmt.Sprintf(choose, shellescape.Quote(string(host)))))
}

// grantByHand is the fix where the account's present permissions could not be read.
func grantByHand(login *evidence.Login, why string) Remedy {
	return remedy(fmt.Sprintf("Add the missing privileges to the role that %s has there. A new permission would "+
		"replace that role. No command is given, since this failed: %s", login.VCenter.Username, why))
}

// assignable returns privileges sorted, each once, and without those that vCenter adds to every role.
func assignable(privileges []string) []string {
	sorted := slices.Compact(slices.Sorted(slices.Values(privileges)))

	return slices.DeleteFunc(sorted, driver.IsSystemPrivilege)
}

// roleName returns a name that is free, or that of a role with exactly these privileges. A role with more than the
// manual's privileges gets a suffix that depends on them, so that no two fixes differ about one name.
func roleName(role driver.VCenterRole, privileges []string, existing map[string][]string) (name string, exists bool) {
	sum := sha256.Sum256([]byte(strings.Join(privileges, " ")))
	suffixed := fmt.Sprintf("%s-%x", role.Name, sum[:4])

	name = suffixed
	if slices.Equal(privileges, assignable(role.Privileges)) {
		name = role.Name
	}

	for attempt := 1; ; attempt++ {
		has, taken := existing[name]
		if !taken || slices.Equal(assignable(has), privileges) {
			return name, taken
		}

		name = fmt.Sprintf("%s-%d", suffixed, attempt)
	}
}

// permission is a role for a user.
type permission struct {
	user, role string
	propagates bool
}

// setOn takes the object as shell text.
func (p permission) setOn(object string) string {
	return fmt.Sprintf("govc permissions.set -principal %s -role %s -propagate=%t %s",
		shellescape.Quote(p.user), p.role, p.propagates, object)
}

func byRef(ref evidence.Ref) string { return "-i " + shellescape.Quote(string(ref)) }

// asAdministrator names the vCenter, because the ID of an object means another object in another vCenter.
func asAdministrator(vc evidence.VCenter, e effect, lines ...string) Remedy {
	var commands []command
	for _, line := range lines {
		commands = append(commands, govcLine(vc.Address(), line).marked(e))
	}

	return remedy(fmt.Sprintf("With govc logged in to %s as an administrator, run:", vc.Server), commands...)
}
