package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

const (
	emsError  = "tls: FIPS 140-3 requires the use of Extended Master Secret"
	movesDown = "CSI 3.7.3 moves down to 3.6.0: its syncer cannot connect"
)

func isNewSyncer(c corev1.Container) bool { return strings.HasSuffix(c.Image, "syncer:v3.7.3") }

// crashNewSyncers makes every syncer of CSI 3.7.3 exit with a log line, and waits until one has.
func (e *env) crashNewSyncers(line string) {
	e.Helper()

	crashing("vsphere-syncer", line)(e)
	e.Kubelet.Crash(func(_ *corev1.Pod, c corev1.Container) string {
		if isNewSyncer(c) {
			return line
		}

		return ""
	})
}

// loseEMS takes the extension from vCenter, with the effect that this has on a syncer of CSI 3.7.3.
func (e *env) loseEMS() {
	e.Helper()

	e.vc.SetExtendedMasterSecret(false)
	e.crashNewSyncers(emsError)
}

// behindATLSProxy has CSI 3.7.3 working on vSphere 7.0U3, with no version in vsphere.yaml.
func behindATLSProxy(t *testing.T) *env {
	t.Helper()

	e := newEnv(t, setup{vsphere: "7.0U3"})
	e.vc.SetExtendedMasterSecret(true)
	e.addVolume("data")
	e.ok("install --set csi.version=3.7.3").has("warning: the syncer of CSI 3.7.3, which the configuration sets")

	return e
}

func (e *env) requireSyncer(version string) {
	e.Helper()

	if got := images(e.controller(csiNamespace).Spec.Template.Spec); !strings.Contains(got, "syncer:v"+version) {
		e.Errorf("want the syncer of CSI %s, got %s", version, got)
	}
}

func tlsFaults() []fault {
	return []fault{
		{
			check: "extended-master-secret",
			want:  "127.0.0.1 does not offer Extended Master Secret",
			cause: func(e *env) {
				crashing("vsphere-syncer", "panic: of an unknown kind")(e)
				e.vc.SetExtendedMasterSecret(false)
			},
		},
		{
			check: "extended-master-secret",
			want:  "its syncer refuses vCenter's TLS",
			cause: (*env).loseEMS,
		},
		{
			check: "extended-master-secret",
			want:  "offers the extension to this machine",
			cause: func(e *env) { e.vc.SetExtendedMasterSecret(true) },
		},
	}
}

func TestVSphere7GetsADriverThatConnects(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{vsphere: "7.0U3"})
	e.ok("install").has("vsphere-csi 3.6.0", "the newest driver that can connect").lacks("warning")
	e.ok("status").has("No upgrade is due")
	e.ok("doctor").has("0 failed, 0 warned, 0 unknown")

	e.vc.SetVersion("8.0U3")
	e.ok("status").has("CSI 3.6.0 becomes 3.7.3")
	e.ok("install").has("vsphere-csi 3.7.3")
}

func TestTheHandshakeDecidesOnVSphere8(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	for _, offered := range []bool{true, false} {
		e.vc.SetExtendedMasterSecret(offered)
		stored := e.ok("detect -o yaml").has(fmt.Sprint("extendedMasterSecret: ", offered)).stdout
		e.write(fmt.Sprintf("facts-%t.yaml", offered), stored)
	}

	e.ok("detect").has("its TLS lacks Extended Master Secret")
	e.ok("render --facts " + e.path("facts-true.yaml")).has("syncer:v3.7.3")
	e.ok("render --facts " + e.path("facts-false.yaml")).has("syncer:v3.6.0")

	// Neither a given vSphere version nor stale facts keep a command that writes from looking.
	e.ok("install --dry-run --facts " + e.path("facts-true.yaml")).has("syncer:v3.6.0").lacks("syncer:v3.7.3")

	e.configure("vsphereVersion: '8.0'\n")
	e.ok("install").has("vsphere-csi 3.6.0", "vCenter does not offer the TLS extension")
	e.ok("diff")
	e.ok("status").has("No upgrade is due")

	e.vc.Close()
	e.ok("status").has("Whether an upgrade is due is unknown")
}

func TestOneVCenterWithoutEMSDecidesForAll(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	second := get(lab.StartVCenter("8.0U3"))(e)
	defer second.Close()

	second.SetExtendedMasterSecret(false)

	e.configure(asSecondVCenter(second) + "topology: {zone: zone}\n")

	e.ok("images").has("syncer:v3.6.0")
}

func TestALiveDriverThatWorksKeepsItsVersion(t *testing.T) {
	e := behindATLSProxy(t)
	e.ok("install").has("vsphere-csi 3.7.3", "Nothing to change").lacks("warning")
	e.ok("status").has("No upgrade is due")
	e.ok("doctor").has("0 failed, 0 warned, 0 unknown")
	e.refuses("install --set csi.version=3.6.0", "--allow-downgrade")

	e.write("facts.yaml", e.ok("detect -o yaml").has("syncer: running").stdout)
	e.ok("render --facts " + e.path("facts.yaml")).has("syncer:v3.7.3")

	// A restart for another reason proves nothing, also where our own handshake lacks the extension.
	e.crashNewSyncers("failed to renew lease vmware-system-csi/vsphere-syncer")
	e.ok("diff").lacks("warning")

	e.vc.SetExtendedMasterSecret(false)
	e.ok("diff").has("CSI 3.7.3 stays, but its syncer has not shown whether it can connect")
	e.ok("status").has("Whether an upgrade is due is unknown")
}

func TestALiveDriverThatCannotConnectMovesDown(t *testing.T) {
	e := behindATLSProxy(t)
	e.loseEMS()

	e.ok("detect -o yaml").has("syncer: refused")
	e.ok("status").has("An upgrade is due", "CSI 3.7.3 becomes 3.6.0 (the newest driver that can connect")
	e.run("doctor").exits(2).has("FAIL [extended-master-secret]", emsError, "Checks: 1 failed").lacks("allow-downgrade")
	e.ok("diff --set csi.version=3.7.3").has("which the configuration sets, cannot connect")
	e.refuses("install --set csi.version=3.5.1", "--allow-downgrade")

	e.ok("install").has(movesDown, "vsphere-csi 3.6.0")
	e.requireSyncer("3.6.0")
	e.ok("install").has("Nothing to change").lacks("moves down")

	const goesBack = "warning: this goes back to CSI 3.7.3, whose syncer cannot connect"
	e.ok("rollback --dry-run").has(goesBack)

	e.vc.SetVersion("8.0U3")
	e.ok("rollback --dry-run").lacks(goesBack)
}

func TestAMoveDownToAMirrorWithOnlyTheOldTag(t *testing.T) {
	e := behindATLSProxy(t)
	e.loseEMS()

	const mirror = "mirror.example.com/" + lab.MissingImage + "/syncer"
	e.run("install --timeout 2s --set images.syncer.repository="+mirror).exits(1).
		has(movesDown, "your registry needs the driver and the syncer of CSI 3.6.0", "this goes back to CSI 3.7.3")

	e.requireSyncer("3.7.3")

	e.settle(untilCalm)
	e.ok("install").has("vsphere-csi 3.6.0")
}

// Once the controller has been written, its pods no longer show why the driver had to move.
func TestAnInterruptedMoveDownIsFinished(t *testing.T) {
	e := behindATLSProxy(t)
	e.loseEMS()
	writes := e.ok("install").writes
	controllerWrite := slices.IndexFunc(writes, func(w string) bool { return strings.Contains(w, "/deployments/") })

	e.emptyCluster()
	e.vc.SetExtendedMasterSecret(true)
	e.addVolume("data")
	e.ok("install --set csi.version=3.7.3")

	e.loseEMS()

	// The first run has shown which write changes the controller. No new pod comes up after the cut.
	e.Kubelet.Crash(func(_ *corev1.Pod, c corev1.Container) string {
		switch {
		case isNewSyncer(c):
			return emsError
		case strings.HasSuffix(c.Image, ":v3.6.0"):
			return "not yet"
		default:
			return ""
		}
	})

	e.proxy.CutAt(controllerWrite+1, lab.Delivered)
	e.run("install").exits(1)

	e.expireLock()
	e.requireSyncer("3.6.0")

	e.ok("detect").has("3.6.0").lacks("3.7.3")

	e.Kubelet.Crash(nil)
	e.ok("install").has("vsphere-csi 3.6.0")
}

func TestAnotherInstallersSyncerThatCannotConnect(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{vsphere: "7.0U3"})
	e.installOld(upstreamCPI)
	e.installOld(upstreamCSI.with(func(o *old) { o.Version = "3.7.3" }))

	// The usual workaround, an older syncer, is neither a fault nor replaced without consent.
	editingContainer(controllerKey, `{"name":"vsphere-syncer","image":"registry.k8s.io/csi-vsphere/syncer:v3.6.0"}`)(e)
	e.settle(untilReady)
	e.run("doctor").lacks("[extended-master-secret]")
	e.refuses("install --adopt", "set images.syncer.tag to keep 3.7.3")

	editingContainer(controllerKey, `{"name":"vsphere-syncer","image":"registry.k8s.io/csi-vsphere/syncer:v3.7.3"}`)(e)
	e.crashNewSyncers(emsError)
	e.settle(untilCalm)

	e.withoutConfig()
	e.run("doctor").exits(2).has("FAIL [extended-master-secret]", emsError, "with the tool that installed them")

	e.configure("")
	e.ok("install --adopt").has(movesDown, "vsphere-csi 3.6.0")
}

func TestAReleasedDirectoryMovesDown(t *testing.T) {
	e := recording("6513195").copySite(t, recordedSite70)
	render := "render --out-dir " + e.path("manifests")

	e.runFromFacts(render+" --check").exits(2).has(movesDown, "syncer:v3.6.0")
	e.runFromFacts(render).exits(0).has(movesDown).lacks("is immutable")
	e.runFromFacts(render + " --check").exits(0).lacks("moves down")

	for _, name := range []string{"deployment-vsphere-csi-controller.yaml", "daemonset-vsphere-csi-node.yaml"} {
		text := e.read("manifests/" + name)
		if !strings.Contains(text, "driver:v3.6.0") || strings.Contains(text, "3.7.3") {
			t.Errorf("%s has not moved down:\n%s", name, text)
		}
	}
}
