package vcenter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/roles"
)

const addDisk = "VirtualMachine.Config.AddExistingDisk"

func (s *site) may(username, privilege string, on types.ManagedObjectReference) bool {
	return slices.Contains(s.vc.Privileges(username)[on], privilege)
}

func TestRolesForAnAccountWithNothing(t *testing.T) {
	s := newSite(t)
	at := s.addNodeInFolder()
	outsider := s.addNode("outsider", 0).VM
	s.cluster.Nodes.Value = s.cluster.Nodes.Value[:1]
	s.permit()

	logins := s.vc.Logins.Load()
	script, messages := s.runRoles(lab.Password)
	s.contains(messages, "fill in K8S_VM_FOLDERS", "fill in K8S_DATASTORES", "the account has no role")

	if tried := s.vc.Logins.Load() - logins; tried != 1 {
		t.Errorf("it tried %d logins", tried)
	}

	variables := []string{"K8S_VM_FOLDERS=" + nodeFolder, "K8S_DATASTORES=" + sharedDatastore}

	first := s.writesDuring(func() { s.runScript(script, 0, variables...) })
	second := s.writesDuring(func() { s.runScript(script, 0, variables...) })

	if first == 0 || second > 0 {
		t.Errorf("the first run made %d changes, and the second %d", first, second)
	}

	s.expect(s.check("privileges"), doctor.Pass)
	s.expect(s.check("provider-id"), doctor.Pass)

	if s.may(lab.Username, addDisk, outsider) || s.may(lab.Username, "Host.Config.Storage", at.Compute) {
		t.Error("it granted more than the settings need")
	}
}

func TestTheOfflineScriptChecksAllBeforeItWrites(t *testing.T) {
	s := newSite(t)
	at := s.addNodeInFolder()
	s.permit(ofGroup(at.Datastore, "ReadOnly"))

	requests := s.vc.Requests.Load()
	withoutPassword, _ := s.runRoles("")
	script, _ := s.runRoles(lab.Password, "--offline")

	if s.vc.Requests.Load() != requests {
		t.Error("it contacted vCenter")
	}

	s.contains(withoutPassword, "FILL IN", "VSPHERE_PASSWORD is not set")

	complete := []string{"K8S_VM_FOLDERS=" + nodeFolder, "K8S_DATASTORES=" + sharedDatastore, noGroups}

	for mistake, want := range map[string]string{
		"K8S_DATASTORES=":                          "K8S_DATASTORES is not set",
		"K8S_DATASTORES=" + sharedDatastore + "*":  "There is no",
		"K8S_DATASTORES=" + nodeFolder:             "There is no Datastore",
		"K8S_GROUPS=":                              `VSPHERE.LOCAL\operators`,
		`K8S_GROUPS=VSPHERE.LOCAL\operatros`:       "has no permission here",
		"GOVC_URL=" + s.address() + "0":            "run this script with GOVC_URL=" + s.address(),
		"GOVC_PASSWORD=not that of the admin user": "cannot log in",
	} {
		writes := s.writesDuring(func() {
			s.contains(s.runScript(script, 1, append(complete, mistake)...), want, "Nothing was changed")
		})
		if writes > 0 {
			t.Errorf("with %s it made %d changes", mistake, writes)
		}
	}

	s.runScript(script, 0, complete...)
	s.expect(s.check("privileges"), doctor.Pass)
}

func TestRolesKeepWhatTheAccountHas(t *testing.T) {
	const inOperators = `vsphere.local\operators`

	for name, test := range map[string]struct {
		permissions func(lab.Places) []lab.Permission
		groups      string
		// want is a part of the script's output.
		want string
		code int
	}{
		"an administrator": {
			permissions: func(at lab.Places) []lab.Permission {
				return []lab.Permission{propagating(own(at.Root, "Admin"))}
			},
			want: "kept: k8s@vsphere.local on / ",
		},
		"an inherited role, and another on the VM and on the pool": {
			permissions: func(at lab.Places) []lab.Permission {
				return []lab.Permission{propagating(own(at.Root, "Provision")), own(at.VM, "Backup"),
					propagating(own(at.Compute, "Backup"))}
			},
			want: "granted: CNS-VM-3",
		},
		"a group's role": {
			permissions: func(at lab.Places) []lab.Permission {
				return []lab.Permission{propagating(ofGroup(at.Root, "Provision")), ofGroup(at.Datastore, "Backup")}
			},
			groups: inOperators,
			want:   "granted: CNS-DATASTORE-2",
		},
		"an own permission that would hide a group's if it propagated": {
			permissions: func(at lab.Places) []lab.Permission {
				return []lab.Permission{own(at.Root, "ReadOnly"), propagating(ofGroup(at.Root, "Provision"))}
			},
			groups: inOperators,
			want:   "(Folder:group-d1, propagate=false)",
		},
		"less on the folder than below it": {
			permissions: func(at lab.Places) []lab.Permission {
				return []lab.Permission{propagating(own(at.Root, "Provision")), own(at.Folder, "ReadOnly")}
			},
			want: "one permission cannot keep both",
			code: 2,
		},
		"a permission that may be under an alias of the domain": {
			permissions: func(at lab.Places) []lab.Permission {
				alias := lab.Permission{On: at.Datastore, Principal: `ALIAS\k8s`, Role: "Backup"}

				return []lab.Permission{propagating(own(at.Root, "ReadOnly")), alias}
			},
			want: `ALIAS\k8s has permissions`,
			code: 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.vc.AddRole("Provision", "VirtualMachine.Interact.PowerOn", "Datastore.AllocateSpace")
			s.vc.AddRole("Backup", "VirtualMachine.State.CreateSnapshot")
			s.vc.AddGroup(operators, lab.Username)
			s.permit(test.permissions(s.addNodeInFolder())...)

			s.contains(s.runScript(s.rolesScript(roles.Options{}), test.code, "K8S_GROUPS="+test.groups), test.want)

			if test.code == 0 {
				s.expect(s.check("privileges"), doctor.Pass)
			}
		})
	}
}

// Every real vCenter has groups with permissions on its root.
func TestRolesAskOnlyForGroupsThatTheAccountMayBeIn(t *testing.T) {
	for name, test := range map[string]struct {
		ownRole  string
		isMember bool
		code     int
	}{
		"no role":            {},
		"ReadOnly":           {ownRole: "ReadOnly"},
		"another role":       {ownRole: "Backup"},
		"nothing to change":  {ownRole: "Admin"},
		"a member":           {isMember: true, code: 1},
		"the group's rights": {ownRole: "Provision", code: 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.vc.AddRole("Provision", "VirtualMachine.Interact.PowerOn")
			s.vc.AddRole("Backup", "VirtualMachine.State.CreateSnapshot")

			at := s.addNodeInFolder()
			permissions := []lab.Permission{propagating(ofGroup(at.Root, "Provision"))}

			if test.ownRole != "" {
				permissions = append(permissions, propagating(own(at.Root, test.ownRole)))
			}

			if test.isMember {
				s.vc.AddGroup(operators, lab.Username)
			}

			s.permit(permissions...)

			output := s.runScript(s.rolesScript(roles.Options{}), test.code,
				"K8S_VM_FOLDERS="+nodeFolder, "K8S_DATASTORES="+sharedDatastore)

			if test.code == 0 {
				s.expect(s.check("privileges"), doctor.Pass)
			} else {
				s.contains(output, "K8S_GROUPS is not set", "Nothing was changed")
			}
		})
	}
}

func TestRolesSeeThatAGroupHidesTheAccountsOwnRole(t *testing.T) {
	for _, role := range []string{"ReadOnly", "NoAccess"} {
		t.Run(role, func(t *testing.T) {
			s := newSite(t)
			at := s.addNodeInFolder()
			s.permit(propagating(own(at.Root, "Admin")))
			script := s.rolesScript(roles.Options{})

			s.vc.AddGroup(operators, lab.Username)
			s.permit(propagating(own(at.Root, "Admin")), ofGroup(at.Datastore, role))

			s.contains(s.runScript(script, 1), "K8S_GROUPS is not set", "Nothing was changed")
			s.contains(s.runScript(script, 0, `K8S_GROUPS=vsphere.local\operators`), "granted: CNS-DATASTORE ")
			s.expect(s.check("privileges"), doctor.Pass)
		})
	}
}

func TestRolesKeepWhatWasGrantedAfterTheyWerePrinted(t *testing.T) {
	s := newSite(t)
	at := s.addNodeInFolder()
	s.permit(propagating(own(at.Root, "ReadOnly")))
	script := s.rolesScript(roles.Options{})

	s.vc.AddRole("CNS-VM", addDisk, "Alarm.Edit")
	s.vc.AddRole("CNS-DATASTORE", "Datastore.FileManagement", "Datastore.Browse")
	s.permit(propagating(own(at.Root, "ReadOnly")), propagating(own(at.Folder, "CNS-VM")))
	before := s.govc("role.ls", "CNS-VM") + s.govc("role.ls", "CNS-DATASTORE")

	s.runScript(script, 0)
	s.expect(s.check("privileges"), doctor.Pass)

	if after := s.govc("role.ls", "CNS-VM") + s.govc("role.ls", "CNS-DATASTORE"); after != before {
		t.Errorf("the existing roles had\n%s\nand now have\n%s", before, after)
	}
}

func TestRolesForSeparateAccountsAndOddNames(t *testing.T) {
	const reader = `o'brien $(exit 1) & "co"@vsphere.local`

	s := newSite(t)
	at := s.addNodeInFolder()
	loose := s.addNode("worker-2", 0)
	s.vc.EnableFileService()

	s.vc.Rename(at.Folder, odd)
	s.vc.Rename(loose.VM, "-"+odd)
	s.vc.Rename(at.Datastore, odd)
	s.vc.Rename(at.Datacenter, "DC [1]")

	s.vc.SetPassword(reader, lab.Password)
	s.vc.SetPermissions(reader, lab.Permission{On: at.Root, Principal: reader, Role: "ReadOnly", Propagate: true})
	s.permit()

	s.settings = strings.Replace(s.settings, "["+lab.Datacenter+"]", `["DC [1]"]`, 1) +
		"    cpi: {passwordEnv: VSPHERE_PASSWORD, username: '" + strings.ReplaceAll(reader, "'", "''") + "'}\n"

	// The CPI's account sees the inventory, so nothing is left to fill in.
	script := s.rolesScript(roles.Options{FileVolumes: true})
	s.runScript(script, 0)
	s.expect(s.check("privileges"), doctor.Pass)

	if !s.may(lab.Username, "Host.Config.Storage", at.Compute) || s.may(reader, addDisk, at.VM) {
		t.Error("the CSI driver's roles went to the wrong account")
	}

	if writes := s.writesDuring(func() { s.runScript(script, 0) }); writes > 0 {
		t.Errorf("the second run made %d changes", writes)
	}
}

func TestRolesReachOnlyTheVCenterAtHand(t *testing.T) {
	first, second := newSite(t), newSite(t)
	at := second.addNode("worker-1", 0)
	first.permit()
	second.permit()

	_, entry, _ := strings.Cut(second.settings, "vcenters:\n")
	first.settings += strings.Replace(entry, "127.0.0.1", "localhost", 1)
	script, _ := first.runRoles("")
	script = strings.ReplaceAll(script, "localhost:", "127.0.0.1:") // The certificate has only that name.

	// The variables of the other vCenter need no value.
	output := second.runScript(script, 0, "K8S_VM_FOLDERS_2=/"+lab.Datacenter+"/vm", "K8S_DATASTORES_2=none")
	second.contains(output, "GOVC_URL="+first.address())

	if !second.may(lab.Username, addDisk, at.VM) || first.vc.Accepts(lab.Username, lab.Password) {
		t.Errorf("it did not grant in the second vCenter alone:\n%s", output)
	}
}
