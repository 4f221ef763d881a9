package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

func nextYear() time.Time { return time.Now().AddDate(1, 0, 0) }

// notReadyStatus is a patch for the status of a node or a pod.
const notReadyStatus = `{"status":{"conditions":[{"type":"Ready","status":"False"}]}}`

// installed returns a lab with both drivers and one volume.
func installed(t *testing.T, s setup) *env {
	t.Helper()

	e := newEnv(t, s)
	e.addVolume("data")
	e.ok("install")

	return e
}

func TestDiffShowsAndInstallRepairsDrift(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.run("diff").exits(2).has("create Deployment vmware-system-csi/vsphere-csi-controller", "(hidden)").writesNothing()
	e.ok("install --dry-run").has("create Namespace", "nothing was written").writesNothing()
	e.ok("install")
	want := e.snapshot()

	e.patch(controllerKey, `{"spec":{"template":{"spec":{"containers":[{"name":"stowaway","image":"busybox"}]}}}}`)
	e.patch("secrets.v1./kube-system/vsphere-cloud-secret", `{"stringData":{"127.0.0.1.password":"tampered"}}`)
	e.remove("clusterrolebindings.v1.rbac.authorization.k8s.io//vsphere-csi-controller-binding")
	e.run("diff").exits(2).
		has("name: stowaway", "(hidden, changed)", "create ClusterRoleBinding", "3 objects would change").
		lacks("tampered", "dGFtcGVyZWQ").
		writesNothing()

	e.ok("install").has("revision 1")
	e.sameAs(want, "after the repair")

	// Neither a restart nor somebody's label is drift.
	e.kubectl("", "-n", csiNamespace, "rollout", "restart", "deployment/vsphere-csi-controller").exits(0)
	e.patch(controllerKey, `{"metadata":{"labels":{"team":"storage"}}}`)
	e.ok("diff")
}

func TestUpgradesFollowTheFacts(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{vsphere: "6.7U3"})
	e.proxy.ReportVersion("v1.26.15")
	e.ok("install")
	e.ok("status").has("No upgrade is due")

	e.vc.SetVersion("7.0")
	e.ok("status --set vsphereVersion=6.7U3").has("No upgrade is due")

	status := decode[ops.Status](e.ok("status -o json"))

	csi := status.Releases[1]
	if !*status.UpgradeDue || !csi.Ready || csi.Version != "3.1.2" {
		t.Errorf("status: %+v", status)
	}

	e.ok("install").has(
		"the resizer and the StorageClasses' expansion are added (vSphere was 6.7U3 and is now 7.0)",
		"vsphere-cpi 1.26.2 in kube-system, revision 1",
	)

	hasResizer := strings.Contains(images(e.controller(csiNamespace).Spec.Template.Spec), "csi-resizer")
	if !hasResizer || !*e.class("vsphere-csi").AllowVolumeExpansion {
		t.Error("there is no resizer, or the StorageClass is not expandable")
	}

	e.proxy.ReportVersion("v1.32.1")
	e.ok("install").has("CPI 1.26.2 becomes 1.32.3", "CSI 3.1.2 becomes 3.6.0 (the newest driver that can connect")
	e.ok("diff")

	e.vc.Close()
	e.ok("status").has("Whether an upgrade is due is unknown")
}

func TestAChangedSettingRestartsThePodsThatReadIt(t *testing.T) {
	t.Parallel()

	const cpiPods = "name=" + cpiName

	e := installed(t, setup{})

	// restartedBy runs a command line, and returns the labels of the pods that it has replaced.
	restartedBy := func(line string) []string {
		labels := []string{cpiPods, controllerPods, nodePods}

		before := map[string][]string{}
		for _, label := range labels {
			before[label] = e.pods(label)
		}

		e.ok(line)

		return slices.DeleteFunc(labels, func(label string) bool { return slices.Equal(before[label], e.pods(label)) })
	}

	e.configure("", "[Lab Datacenter]", "[Lab Datacenter, Annex]")

	restarted := restartedBy("install")
	if !slices.Equal(restarted, []string{cpiPods, controllerPods}) {
		t.Errorf("another datacenter restarted %v", restarted)
	}

	restarted = restartedBy("install --set csi.featureStates.trigger-csi-fullsync=true")
	if !slices.Equal(restarted, []string{controllerPods, nodePods}) {
		t.Errorf("a feature state restarted %v", restarted)
	}
}

func TestImmutableFieldsAreReplaced(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	e.configure(`
storageClasses: [{name: vsphere-csi, storagePolicy: Gold}]
patches:
  - {target: {kind: CSIDriver}, patch: '[{"op": "replace", "path": "/spec/attachRequired", "value": false}]'}
  - target: {name: vsphere-csi-node-binding}
    patch: '[{"op": "replace", "path": "/roleRef/name", "value": "vsphere-csi-controller-role"}]'
  - target: {kind: Deployment}
    patch: '[{"op": "add", "path": "/spec/selector/matchLabels/role", "value": "vsphere-csi"}]'
`)

	e.run("diff").exits(2).has(
		"replace StorageClass",
		"replace CSIDriver",
		"replace RoleBinding",
		"replace Deployment",
		"+  storagepolicyname: Gold",
	)

	e.ok("install")
	e.ok("diff")
	e.ok("rollback").has("replaced StorageClass")

	if got := e.class("vsphere-csi").Parameters; len(got) > 0 {
		t.Errorf("after the rollback the StorageClass has %v", got)
	}
}

func TestStorageClassesLeaveUnlessInUse(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})
	e.ok("install --set storageClasses[0].name=a,storageClasses[0].default=true").
		has("StorageClass vsphere-csi stays, because volumes use it")

	e.ok("install --set storageClasses[0].name=b").has("deleted StorageClass a")

	if e.class("vsphere-csi").Annotations[facts.DefaultClassAnnotation] != "" {
		t.Error("the StorageClass stayed a default beside the new one")
	}
}

// rotatePassword changes the password in vCenter and for the commands, but not in the drivers' Secrets.
func (e *env) rotatePassword(password string) {
	e.vc.SetPassword(lab.Username, password)
	e.vars["VSPHERE_PASSWORD"] = password
}

// requirePassword expects a password in the Secrets of both drivers.
func (e *env) requirePassword(password string) {
	e.Helper()

	cpi := string(e.secret("kube-system", "vsphere-cloud-secret").Data["127.0.0.1.password"])

	csi := e.csiConfig(csiNamespace).VirtualCenter["127.0.0.1"].Password
	if cpi != password || csi != password {
		e.Errorf("the passwords are %q and %q, want %q", cpi, csi, password)
	}
}

func TestCredentialsOnly(t *testing.T) {
	e := installed(t, setup{})
	e.vars["VSPHERE_PASSWORD"] = "s3cond"
	e.refuses("install --credentials-only", "rejected the login")

	e.rotatePassword("s3cond")
	e.vc.SetVersion("8.0U3")
	e.configure("csi: {controller: {replicas: 2}}\n")
	e.patch(nodePluginKey, `{"spec":{"minReadySeconds":1}}`)
	r := e.ok("install --credentials-only")

	changed := slices.DeleteFunc(r.writes, func(w string) bool { return strings.Contains(w, "/leases") })
	if len(changed) != 3 {
		t.Errorf("it wrote %q, want the two Secrets and the controller's restart", changed)
	}

	e.requirePassword("s3cond")

	e.vc.Renew(nextYear())
	e.configure("csi: {controller: {replicas: 2}}\n")
	e.ok("install --credentials-only").
		has("updated ConfigMap kube-system/vsphere-cloud-config", "updated Deployment").
		lacks("vsphere-csi-node")

	if n := *e.controller(csiNamespace).Spec.Replicas; n != 1 {
		t.Errorf("it set %d replicas", n)
	}

	e.refuses("rollback", "nothing to roll back to")

	e.rotatePassword("th1rd")
	e.Kubelet.Crash(func(_ *corev1.Pod, c corev1.Container) string {
		if c.Name == cpiName {
			return "panic"
		}

		return ""
	})

	e.eventually("the CPI is down", func() bool { return e.daemonSet("kube-system", cpiName).Status.NumberReady == 0 })
	e.run("install --credentials-only --timeout 2s").exits(1).has("the CPI did not come up")
	e.requirePassword("th1rd")
}

func TestADeadNodeIsNamedAndNotRolledBackFor(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{workers: 2})
	e.patch("nodes.v1.//worker-2", `{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}`, "status")

	for _, pod := range e.pods(nodePods) {
		node := e.kubectl("", "-n", csiNamespace, "get", "pod", pod, "-o", "jsonpath={.spec.nodeName}").stdout
		if strings.Contains(node, "worker-2") {
			e.patch("pods.v1./"+csiNamespace+"/"+pod, notReadyStatus, "status")
		}
	}

	e.ok("install --set csi.node.logLevel=2").
		has("the NotReady node worker-2 holds up the rollout", "revision 2: applied, not verified").
		lacks("roll back", "rolling back")
}

func TestRefusalsBeforeAnyWrite(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.must(e.vc.Tag(t.Context(), "zone", "a", 0, 1))
	e.configure("topology: {categories: [zone]}\n")
	e.ok("install")

	const term = "{matchExpressions: [{key: topology.csi.vmware.com/zone, operator: In, values: [a]}]}"
	e.addVolume("zonal", "#volume", "nodeAffinity: {required: {nodeSelectorTerms: ["+term+"]}}")

	e.refuses("install --set clusterID=other", `registered under "lab"`)
	e.refuses("install -n elsewhere", "the CPI is in kube-system", "the CSI driver is in vmware-system-csi")
	e.refuses("install --set topology.categories=null", "topology.csi.vmware.com/zone")
	e.refuses("install --set csi.version=3.6.3", "from 3.7.3 to 3.6.3", "--allow-downgrade")
	e.ok("install --set csi.enabled=false").writesNothing()

	nobody := " --kubeconfig " + get(e.WriteKubeconfig(e.Server(), lab.NobodyToken))(e)
	e.refuses("install"+nobody, "forbidden", "cluster-admin")

	e.create(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: no-delete}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list, create, update, bind, escalate]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: no-delete}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: no-delete}
subjects: [{kind: User, name: nobody}]
`)

	before := e.snapshot()
	e.refuses(
		"install --set storageClasses[0].name=vsphere-csi --set storageClasses[0].fsType=xfs"+nobody,
		"may not",
		"delete storageclasses",
	)

	e.sameAs(before, "after the refusal")

	e.ok("install --set csi.version=3.6.3 --allow-downgrade").has("vsphere-csi 3.6.3")

	e.remove("secrets.v1./" + csiNamespace + "/vsphere-config-secret")
	e.refuses("install --set clusterID=other", `registered under "lab"`)
}

func TestUninstall(t *testing.T) {
	t.Parallel()

	e := newEnv(t, setup{})
	e.addVolume("data")
	e.create("{apiVersion: v1, kind: Namespace, metadata: {name: " + csiNamespace + "}}")
	e.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: mine, namespace: " + csiNamespace + "}}")
	before := e.snapshot()

	e.ok("install")
	e.refuses("uninstall --yes", "has volumes (1, such as pv-data)", "--force")
	e.refuses("uninstall --force", "pass --yes")

	e.ok("install --set cpi.existingSecret=vsphere-cloud-secret")
	e.ok("uninstall cpi --yes").lacks("vsphere-csi")
	e.remove("secrets.v1./kube-system/vsphere-cloud-secret") // It has become the user's.

	e.proxy.CutAt(6, lab.Delivered)
	e.run("uninstall --force --yes").exits(1)

	e.expireLock()
	e.ok("uninstall --force --yes")

	// The drivers have done their work on the nodes, which an uninstall does not undo.
	for key, text := range e.snapshot() {
		if strings.HasPrefix(key, "nodes/") || strings.HasPrefix(key, "csinodes/") {
			before[key] = text
		}
	}

	e.sameAs(before, "after the uninstall")
	e.ok("uninstall").has("no release from vsphere-install").writesNothing()
	e.refuses("status", "no vSphere driver")
}

func TestALostVMDoesNotKeepThePasswordFromChanging(t *testing.T) {
	t.Parallel()

	e := installed(t, setup{})

	// The password changes first, since a CPI that can log in deletes the node.
	e.rotatePassword("s3cond")
	e.addLostNode()
	e.refuses("install --credentials-only", "[provider-id]")
	e.ok("install --credentials-only --skip-checks provider-id")
	e.requirePassword("s3cond")
}
