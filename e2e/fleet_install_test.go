package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// TestChangingAFleet shares one site between its parts. Each starts from what the one before has left.
func TestChangingAFleet(t *testing.T) {
	s := newSite(t, "8.0U3")
	s.add("a", current)
	s.addRanchers("b")
	s.add("c", current)
	s.addDead("d", closedPort)
	s.addFromGit("e")

	s.requireRolloutToStopAndCarryOn()
	s.requireRotation()
	s.requireNewCertificate()
	s.requireRotationToNameWhatGitPutsBack()
}

func (s *site) requireRolloutToStopAndCarryOn() {
	s.onFleet("diff --only a,c").logsIn(0).exits(2).writesNothing().
		hasRow("a", "create ").has("In a, c:\n", "  create Deployment vmware-system-csi/vsphere-csi-controller\n")
	s.onFleet("diff --only b").exits(1).hasRow("b", "take them over with --adopt --only b")
	s.onFleet("install --dry-run --only a,c").exits(0).writesNothing().hasRow("c", "create ")

	s.onFleet("install").exits(1).writesNothing().has("It changes a, c, and stops at d", "pass --yes")

	// Two members with one cluster ID are refused, also if only one of them is chosen.
	s.write("fleet/c/vsphere.yaml", "clusterID: a")
	s.onFleet("install --yes --only c").exits(1).writesNothing().has(`also has the ID "a"`)
	s.describe("c", "")

	// Bad input stops no other, also if only the chart refuses it.
	s.write("fleet/a/vsphere.yaml", "clusterID: "+strings.Repeat("a", 65))
	s.onFleet("install").exits(1).writesNothing().has("It changes c, and stops at d")

	s.write("fleet/a/vsphere.yaml", strings.Replace(s.vc.Config(), lab.Datacenter, "Nowhere", 1))
	s.onFleet("install --yes").exits(1).writesNothing().
		has("FAIL [datacenters]").hasRow("c", "not started, since the run stops at a")
	s.describe("a", "")

	// The connection to c breaks in the middle of its install.
	s.clusters["c"].proxy.CutAt(5, lab.Delivered)
	s.onFleet("install --yes").exits(1).writesOnlyTo("a", "c").
		hasRow("a", "3.7.3 ready", "changed").hasRow("c", "error")
	s.clusters["c"].expireLock()

	s.onFleet("install --yes").exits(1).writesOnlyTo("c").
		hasRow("a", "unchanged").hasRow("b", "error").hasRow("c", "3.7.3 ready").hasRow("d", "cannot reach")
	s.clusters["c"].requireWorking("c-cp-1", "c-worker-1")

	s.onFleet("diff --only a,c").exits(0).has("No differences.")

	// Each cluster logs in by itself, so a rejection must end the run even if its check is skipped.
	s.vc.SetPassword(lab.Username, "changed")
	s.onFleet("install --yes --only a,c --skip-checks login,provider-id").logsIn(1).exits(1).hasRow("c", "not started")
	s.vc.SetPassword(lab.Username, lab.Password)
}

func (s *site) requireRotation() {
	const rotate = "install --credentials-only --yes"

	s.vars["VSPHERE_PASSWORD"] = `n3w "pass\word"`
	s.onFleet(rotate).logsIn(1).exits(1).writesNothing().
		hasRow("a", "rejected the login").hasRow("b", "rejected the login").hasRow("e", "rejected the login").
		has("not changed, since the login failed: a, b, c, e;", "missed: d;")

	s.rotatePassword(s.vars["VSPHERE_PASSWORD"])
	s.onFleet("install --credentials-only").logsIn(0).exits(1).writesNothing().has("all at once?", "pass --yes")

	controllers := map[string][]string{}
	for _, name := range []string{"a", "c", "e"} {
		controllers[name] = s.clusters[name].pods("app=vsphere-csi-controller")
	}

	s.onFleet(rotate).logsIn(1).exits(1).writesOnlyTo("a", "c", "e").
		hasRow("a", "updated").hasRow("e", "updated").
		hasRow("b", "Secret kube-system/vsphere-cpi-creds, which this tool does not write").
		has("missed: b, d; if their drivers have an old password, they can lock the account").
		lacks("not changed, since")

	for name, before := range controllers {
		e := s.clusters[name]
		e.requirePassword(s.vars["VSPHERE_PASSWORD"])

		if now := e.pods("app=vsphere-csi-controller"); slices.Equal(now, before) {
			s.Errorf("the controller of %s has not been restarted", name)
		}
	}

	s.onFleet(rotate+" --only a,c,e").logsIn(1).exits(0).writesNothing().hasRow("e", "up to date")
	s.onFleet("doctor --all-contexts --only a,c,e").exits(0)

	// The user's own way to apply the manifests and the Secrets still works, and restarts nothing.
	e := s.clusters["e"]
	generation := e.controller(csiNamespace).Generation

	e.kubectl(e.ok("render").stdout, "apply", "--server-side", "-f", "-").exits(0)

	if now := e.controller(csiNamespace).Generation; now != generation {
		s.Errorf("applying the manifests has changed the controller from generation %d to %d", generation, now)
	}

	s.rotatePassword("thirdpassword")
	e.kubectl(e.ok("render --secrets only").stdout, "apply", "--server-side", "-f", "-").exits(0)
	e.requirePassword("thirdpassword")
}

// requireNewCertificate follows the manual's steps for a thumbprint.
func (s *site) requireNewCertificate() {
	s.onFleet("install --credentials-only --yes --only a,e").exits(0)
	s.onFleet("detect --only e").exits(0)
	s.onFleet("render --only e").exits(0)

	s.vc.Renew(time.Now().AddDate(2, 0, 0))
	s.onFleet("install --credentials-only --yes --only a,e").logsIn(0).exits(1).writesNothing()

	s.write("base.yaml", s.vc.Config())
	s.onFleet("install --credentials-only --yes --only a,e").logsIn(1).exits(1).writesOnlyTo("a").
		hasRow("a", "updated").hasRow("e", "missed in part").has("another user or certificate", "missed: e;")

	e := s.clusters["e"]
	e.configure("", "clusterID: lab", "clusterID: e")

	s.onFleet("render --only e").exits(0).has("Apply the Secrets again first", "--kube-context e | kubectl")
	e.kubectl(e.ok("render --secrets only").stdout, "apply", "--server-side", "-f", "-").exits(0)
	e.kubectl("", "apply", "--server-side", "-k", s.path("fleet/e/manifests")).exits(0)
	e.settle(untilReady)

	s.onFleet("doctor --only a,e --fail-on unknown").exits(0)
}

func (s *site) requireRotationToNameWhatGitPutsBack() {
	const rotate = "install --credentials-only --yes --only e"

	e := s.clusters["e"]
	e.kubectl("", "label", "secret", "-n", csiNamespace, "vsphere-config-secret",
		"kustomize.toolkit.fluxcd.io/name=infra", "kustomize.toolkit.fluxcd.io/namespace=flux-system").exits(0)

	s.rotatePassword("fourthpassword")
	s.onFleet(rotate).exits(2).hasRow("e", "until the next sync").
		has("The old password will come back:\n  e: the Flux Kustomization", "vmware-system-csi/vsphere-config-secret")
	e.requirePassword("fourthpassword")
	s.onFleet(rotate).exits(0).has("the Flux Kustomization", "make sure that it has this password too")

	// Without marks on the Secret, the member's directory shows it.
	e.kubectl("", "label", "secret", "-n", csiNamespace, "vsphere-config-secret",
		"kustomize.toolkit.fluxcd.io/name-", "kustomize.toolkit.fluxcd.io/namespace-").exits(0)
	s.onFleet("render --only e --secrets inline --yes").exits(0)

	s.rotatePassword("fifthpassword")
	s.onFleet(rotate).exits(2).has("manifests has the Secrets, and its next apply will put the old password back")
	s.onFleet(rotate).exits(0).has("e: its manifests have the Secrets")

	// The driver would keep its old password, since the file has another name for its vCenter.
	s.rotatePassword("sixthpassword")
	s.write("base.yaml", strings.Replace(s.vc.Config(), "127.0.0.1", "localhost", 1))
	s.onFleet(rotate).exits(1).writesNothing().has("which vsphere.yaml does not name", "missed: e;")
}
