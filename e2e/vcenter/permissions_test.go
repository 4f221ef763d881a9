package vcenter_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/invocation"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

const (
	administrator = "administrator@vsphere.local"
	operators     = "operators@vsphere.local"
)

// shell runs commands with govc logged in as an administrator, and stops at the first that fails.
func (s *site) shell(commands string) (string, error) {
	const password = "of the administrator"
	s.vc.SetPassword(administrator, password)

	command := exec.CommandContext(s.Context(), "sh", "-ec", commands)
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + s.TempDir(), "GOVC_PERSIST_SESSION=false",
		"GOVC_URL=" + s.address(), "GOVC_TLS_CA_CERTS=" + s.write("ca.pem", []byte(s.vc.CA.PEM)),
		"GOVC_USERNAME=" + administrator, "GOVC_PASSWORD=" + password,
	}
	output, err := command.CombinedOutput()

	return string(output), err
}

// lostBy runs commands, and lists the privileges that an account had before and lacks afterwards.
func (s *site) lostBy(username, commands string) []string {
	s.Helper()
	before := s.vc.Privileges(username)

	output, err := s.shell(commands)
	if err != nil {
		s.Fatalf("%s\nfailed with %v: %s", commands, err, output)
	}

	return s.lostSince(before, username)
}

// lostSince lists the privileges that an account had before and lacks now.
func (s *site) lostSince(before map[types.ManagedObjectReference][]string, username string) []string {
	var lost []string
	for object, after := range s.vc.Privileges(username) {
		for _, privilege := range before[object] {
			if !slices.Contains(after, privilege) {
				lost = append(lost, fmt.Sprintf("%s on %s", privilege, object))
			}
		}
	}

	return lost
}

// follow runs the commands of each fix as they are printed, and requires that the account loses nothing.
func (s *site) follow(found findings) {
	s.Helper()

	var script []string
	for _, f := range found {
		if len(f.Commands) == 0 {
			s.Fatalf("this has no commands: %s", findings{f})
		}
		script = append(script, f.Commands...)
	}

	lost := s.lostBy(lab.Username, strings.Join(script, "\n"))
	if len(lost) > 0 {
		s.Errorf("%stakes away %q", found, lost)
	}
}

// own and ofGroup are permissions that stop at their object.
func own(on types.ManagedObjectReference, role string) lab.Permission {
	return lab.Permission{On: on, Principal: lab.Username, Role: role}
}

func ofGroup(on types.ManagedObjectReference, role string) lab.Permission {
	return lab.Permission{On: on, Principal: operators, Role: role, Group: true}
}

func propagating(p lab.Permission) lab.Permission {
	p.Propagate = true
	return p
}

func (s *site) permit(permissions ...lab.Permission) {
	s.vc.SetPermissions(lab.Username, permissions...)
}

func TestThePrivilegesFixLosesNothing(t *testing.T) {
	onlyTheVMs := func(s *site, at lab.Places) {
		other := s.vc.PlacesOf("worker-2")
		s.permit(own(at.Datacenter, "ReadOnly"), own(at.VM, "Provision"), own(other.VM, "Provision"))
	}

	for name, test := range map[string]struct {
		standalone bool
		arrange    func(*site, lab.Places)
		// want is a part of the first report.
		want string
	}{
		"ReadOnly that propagates from the root": {
			arrange: func(s *site, at lab.Places) { s.permit(propagating(own(at.Root, "ReadOnly"))) },
			want:    "-role CNS-SEARCH-AND-SPBM -propagate=true",
		},
		"an inherited role with other privileges": {
			arrange: func(s *site, at lab.Places) { s.permit(propagating(own(at.Root, "Provision"))) },
			want:    "VirtualMachine.Interact.PowerOn",
		},
		"a role through a group": {
			arrange: func(s *site, at lab.Places) { s.permit(propagating(ofGroup(at.Root, "Provision"))) },
			want:    "-propagate=true",
		},
		"roles from both the folder and the pool": {
			arrange: func(s *site, at lab.Places) {
				s.vc.AddRole("Backup", "VirtualMachine.State.CreateSnapshot")
				s.permit(propagating(own(at.Datacenter, "Provision")), propagating(own(at.Compute, "Backup")))
			},
			want: "VirtualMachine.Interact.PowerOn VirtualMachine.State.CreateSnapshot",
		},
		"a root permission that would hide a group's if it propagated": {
			arrange: func(s *site, at lab.Places) {
				s.permit(own(at.Root, "ReadOnly"), propagating(ofGroup(at.Root, "Provision")))
			},
			want: "-role CNS-SEARCH-AND-SPBM -propagate=false",
		},
		"a permission that may be under an alias of the domain": {
			arrange: func(s *site, at lab.Places) {
				alias := lab.Permission{On: at.Root, Principal: `ALIAS\k8s`, Role: "ReadOnly", Propagate: true}
				s.permit(alias, propagating(own(at.Datacenter, "ReadOnly")), ofGroup(at.Root, "ReadOnly"))
			},
			want: "-role CNS-SEARCH-AND-SPBM -propagate=true",
		},
		"our role names, taken by roles with less": {
			arrange: func(s *site, at lab.Places) {
				s.vc.AddRole("CNS-VM", "VirtualMachine.Config.AddExistingDisk")
				s.vc.AddRole("CNS-DATASTORE", "Datastore.FileManagement")
				s.permit(propagating(own(at.Root, "ReadOnly")))
			},
			want: "-role CNS-VM-",
		},
		"a hidden host in a cluster, and a hidden datastore": {
			arrange: onlyTheVMs,
			want:    "may not read its host",
		},
		"a hidden standalone host": {
			standalone: true,
			arrange:    onlyTheVMs,
			want:       "may not read its host",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)

			host := 0
			if test.standalone {
				host = s.vc.AddStandaloneHost()
			}
			s.addNode("worker-2", host)
			s.vc.AddRole("Provision", "VirtualMachine.Interact.PowerOn", "Datastore.AllocateSpace")
			s.vc.AddGroup(operators, lab.Username)
			test.arrange(s, s.addNode("worker-1", host))

			found := s.check("privileges")
			s.expect(found, doctor.Fail, test.want)
			s.follow(found)

			// A host's datastores show only once the host can be read.
			found = s.check("privileges")
			if strings.Contains(test.want, "host") {
				s.expect(found, doctor.Fail, "lacks Datastore.FileManagement")
				s.follow(found)
				found = s.check("privileges")
			}
			s.expect(found, doctor.Pass)
		})
	}
}

func TestTheLabHasVCentersRules(t *testing.T) {
	s := newSite(t)
	at := s.addNode("worker-1", s.vc.AddStandaloneHost())
	s.permit(propagating(own(at.Root, "ReadOnly")))
	set := "govc permissions.set -principal " + lab.Username + " -role ReadOnly -propagate=false -i "

	output, err := s.shell(set + at.Host.String())
	if err == nil {
		t.Error("a standalone host took a permission")
	}
	s.contains(output, "parameter was not correct")

	lost := s.lostBy(lab.Username, set+at.Root.String())
	if !slices.Contains(lost, "System.Read on "+at.VM.String()) {
		t.Errorf("replacing the root's permission lost only %q", lost)
	}
}

func TestAUserNameStaysOneWord(t *testing.T) {
	const username = `o'brien $(exit 1)@vsphere.local`

	s := newSite(t)
	s.vc.SetPassword(username, lab.Password)
	s.vc.SetPermissions(username)

	commands := doctor.FirstRoleFix("vc", username).Commands(invocation.Flags{})[0]
	s.lostBy(username, commands)

	if !s.vc.Accepts(username, lab.Password) {
		t.Errorf("%s gave the role to somebody else", commands)
	}
}

func TestNoCommandWithoutThePresentPermissions(t *testing.T) {
	s := newSite(t)
	s.permit(propagating(own(s.addNode("worker-1", 0).Root, "ReadOnly")))
	s.intercept(func(w http.ResponseWriter, _ *http.Request, body string) bool {
		refused := strings.Contains(body, "RetrieveAllPermissions")
		if refused {
			w.WriteHeader(http.StatusServiceUnavailable)
		}

		return refused
	})

	found := s.check("privileges")
	s.expect(found, doctor.Fail, "lacks Cns.Searchable", "A new permission would replace that role", "503")

	if strings.Contains(found.String(), "govc") {
		t.Errorf("it advises blindly:\n%s", found)
	}
}

func TestAnAccountWithoutARole(t *testing.T) {
	s := newSite(t)
	s.addNode("worker-1", 0)
	s.permit()

	_, messages := s.runInit("--thumbprint", s.vc.Thumbprint())
	s.contains(messages, "the password is right, but the account has no role", "govc permissions.set")

	found := s.check("login")
	s.expect(found, doctor.Fail, "the password is right, but the account has no role")

	if logins := s.vc.Logins.Load(); logins != 2 {
		t.Errorf("two commands tried %d logins", logins)
	}

	s.follow(found)
	s.expect(s.check("login"), doctor.Pass)
	s.expect(s.check("provider-id"), doctor.Pass)
}

// checkFileService judges a pending ReadWriteMany PVC.
func (s *site) checkFileService() findings {
	s.Helper()
	seen := s.gather()

	var pvc corev1.PersistentVolumeClaim
	pvc.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}
	pvc.Spec.StorageClassName = &seen.StorageClasses()[0].Name
	seen.PVCs = evidence.Saw([]corev1.PersistentVolumeClaim{pvc})
	seen.Logins[0].FileService = evidence.Saw[[]evidence.Ref](nil)

	return judge(seen, "file-service")
}

func TestTheFileServiceFixLosesNothing(t *testing.T) {
	s := newSite(t)
	at := s.addNode("worker-1", 0)
	s.vc.EnableFileService()
	s.vc.AddRole("Provision", "Resource.AssignVMToPool")
	s.permit(propagating(own(at.Root, "ReadOnly")), propagating(own(at.Compute, "Provision")))

	found := s.checkFileService()
	s.expect(found, doctor.Fail, "lacks Host.Config.Storage")

	if len(found) != 1 {
		t.Errorf("only one cluster has vSAN:\n%s", found)
	}

	s.follow(found)

	if !slices.Contains(s.vc.Privileges(lab.Username)[at.Compute], "Host.Config.Storage") {
		t.Errorf("this did not grant it:\n%s", found)
	}
}
