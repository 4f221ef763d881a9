package e2e

import (
	"fmt"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func logFaults() []fault {
	return []fault{{
		check: "kubelet-dir",
		want:  "its registrar sends the kubelet to /data/csi.sock, but the socket is at /var/lib/kubelet/plugins/",
		cause: editingContainer(nodePluginKey, `{"name":"node-driver-registrar",
			"args":["--kubelet-registration-path=$(SOCKET)"],"env":[{"name":"SOCKET","value":"/data/csi.sock"}]}`),
	}, {
		check: "node-registration",
		want:  "does not list the driver",
		cause: patching("csinodes.v1.storage.k8s.io//worker-1", `{"spec":{"drivers":null}}`),
	}, {
		check: "pods",
		want:  "panic: of an unknown kind",
		cause: crashing("vsphere-csi-controller", "panic: of an unknown kind"),
	}, {
		check: "pod-network",
		want:  "its pods cannot reach 127.0.0.1",
		cause: crashing("vsphere-csi-controller", "dial tcp 127.0.0.1:443: i/o timeout"),
	}, {
		check: "driver-logs",
		want:  "session has expired",
		cause: crashing("vsphere-syncer", "listview not ready"),
	}, {
		check: "kubelet-dir",
		want:  "which is not the kubelet's directory",
		cause: func(e *env) {
			crashing("vsphere-csi-node", "it never started")(e)
			e.eventually(
				"no node pod is ready",
				func() bool { return e.daemonSet(csiNamespace, "vsphere-csi-node").Status.NumberReady == 0 },
			)
			e.create(
				fmt.Sprintf(
					`{apiVersion: v1, kind: Event, metadata: {name: mount, namespace: %s}, type: Warning,
				involvedObject: {kind: Pod, namespace: %[1]s, name: %s},
				message: "hostPath type check failed: /var/lib/kubelet/plugins_registry is not a directory"}`,
					csiNamespace,
					e.pods("app=vsphere-csi-node")[0],
				),
			)
		},
	}}
}

// contactFaults leave every pod ready.
func contactFaults() []fault {
	untilTheCPILogs := func(e *env, text string) {
		e.eventually("the CPI logs "+text, func() bool { return strings.Contains(e.cpiLog(), text) })
	}

	return []fault{{
		check: "driver-logs",
		want:  "its last attempt to connect to vCenter failed",
		cause: func(e *env) {
			other := get(lab.StartVCenter("8.0U3"))(e)
			e.Cleanup(other.Close)
			e.Kubelet.Route(e.vc.Port(), other)
			untilTheCPILogs(e, "thumbprint does not match")
		},
	}, {
		check: "pod-network",
		want:  "its pods cannot reach 127.0.0.1",
		cause: func(e *env) {
			e.Kubelet.Route(e.vc.Port(), nil)
			untilTheCPILogs(e, "connection refused")
		},
	}}
}

func topologyFaults() []fault {
	return []fault{{
		check: "topology-keys",
		want:  "node worker-1: the topology keys in its CSINode are old/zone, but the config's are none",
		cause: func(e *env) {
			e.must(e.RegisterPlugin(e.Context(), "worker-1", lab.UUID("worker-1"), map[string]string{"old/zone": "a"}))
		},
	}, {
		check: "zone-labels",
		want:  "node worker-1: it has no label topology.kubernetes.io/zone",
		cause: func(e *env) {
			e.must(e.RegisterPlugin(e.Context(), "worker-1", lab.UUID("worker-1"), nil))
			e.tagHosts()
			e.configure(zones + "csi: {enabled: false}\n")
		},
	}, {
		check: "topology-change",
		want:  "PVs (1) that were made without it",
		cause: func(e *env) { e.configure(zones) },
	}}
}

func configFaults() []fault {
	return []fault{
		{
			check: "secret-current",
			want:  "rendered from other settings",
			cause: patching(controllerKey, `{"metadata":{"annotations":{"vsphere-install/secret-checksum":"newer"}}}`),
		},
		{
			check: "config-agreement",
			want:  "the CSI driver uses 127.0.0.1 (Annex)",
			cause: editingCSIConfig(lab.Datacenter, "Annex"),
		},
		{
			check: "username",
			want:  "such as k8s@vsphere.local",
			cause: editingCSIConfig("@vsphere.local", ""),
		},
		{
			check: "topology-flags",
			want:  "it has topology off",
			cause: editingCSIConfig("[Global]", "[Labels]\ntopology-categories = z\n[Global]"),
		},
		{
			"cluster-id",
			"the driver exits when it has both",
			creating(
				"{apiVersion: v1, kind: ConfigMap, metadata: {name: vsphere-csi-cluster-id, namespace: " +
					csiNamespace + "}, data: {clusterID: lab}}",
			),
		},
		{
			check: "config-syntax",
			want:  "unknown escape sequence",
			cause: editingCSIConfig(`\\`, `\`),
		},
		{
			check: "cpi-secret",
			want:  "has the key ca.pem",
			cause: patching("secrets.v1./kube-system/vsphere-cloud-secret", `{"stringData":{"ca.pem":"x"}}`),
		},
		{
			check: "config-present",
			want:  "wait for it; Install again:\nvsphere-install install",
			cause: removing("secrets.v1./" + csiNamespace + "/vsphere-config-secret"),
		},
	}
}

func partFaults() []fault {
	return []fault{
		{
			check: "login",
			want:  "the live CPI: it has another password",
			cause: patching(
				"secrets.v1./kube-system/vsphere-cloud-secret",
				`{"stringData":{"127.0.0.1.password":"st4le"}}`,
			),
		},
		{
			check: "login",
			want:  "the live CSI driver logs in as other@vsphere.local",
			cause: editingCSIConfig("k8s@", "other@"),
		},
		{
			check: "certificate",
			want:  "its thumbprint is not that of the certificate",
			cause: func(e *env) { editingCSIConfig(e.vc.Thumbprint(), "AA"+strings.Repeat(":AA", 19))(e) },
		},
		{
			check: "parts",
			want:  "CSIDriver csi.vsphere.vmware.com: it does not exist; Install again:\nvsphere-install install",
			cause: removing("csidrivers.v1.storage.k8s.io//csi.vsphere.vmware.com"),
		},
		{
			check: "parts",
			want:  "scaled to 0",
			cause: patching(controllerKey, `{"spec":{"replicas":0}}`),
		},
		{
			check: "parts",
			want:  "it has no controller",
			cause: removing(controllerKey),
		},
		{
			check: "parts",
			want:  "its PVs (1) cannot be mounted",
			cause: removing(nodePluginKey),
		},
	}
}

func workloadFaults() []fault {
	return []fault{
		{
			check: "rbac",
			want:  "may not create persistentvolumes",
			cause: removing("clusterrolebindings.v1.rbac.authorization.k8s.io//vsphere-csi-controller-binding"),
		},
		{
			check: "authentication-reader",
			want:  "create rolebinding",
			cause: removing(
				"rolebindings.v1.rbac.authorization.k8s.io/kube-system/vsphere-cpi:apiserver-authentication-reader",
			),
		},
		{
			check: "vsphere-version",
			want:  "CSI 3.7.3 exits at start on vSphere 6.7U3",
			cause: func(e *env) { e.vc.SetVersion("6.7U3") },
		},
		{
			check: "resizer",
			want:  "it allows expansion, but no csi-resizer runs",
			cause: editingContainer(controllerKey, `{"name":"csi-resizer","$patch":"delete"}`),
		},
		{
			check: "topology-flags",
			want:  "it has topology on",
			cause: editingContainer(controllerKey, `{"name":"csi-provisioner","image":"csi-provisioner:v5.0.1"}`),
		},
		{
			check: "versions",
			want:  "no longer has the flag --use-gocsi",
			cause: editingContainer(nodePluginKey, `{"name":"vsphere-csi-node","args":["--use-gocsi=false"]}`),
		},
		{
			check: "versions",
			want:  "feature states does not exist",
			cause: removing("configmaps.v1./" + csiNamespace + "/internal-feature-states.csi.vsphere.vmware.com"),
		},
		{
			check: "images",
			want:  "its registry has been deleted",
			cause: editingContainer(
				controllerKey,
				`{"name":"vsphere-syncer","image":"gcr.io/cloud-provider-vsphere/csi/release/syncer:v3.7.3"}`,
			),
		},
		{
			check: "placement",
			want:  "no node has the labels",
			cause: patching(
				cpiKey,
				`{"spec":{"template":{"spec":{"nodeSelector":{"node-role.kubernetes.io/control-plane":"true"}}}}}`,
			),
		},
		{
			check: "placement",
			want:  "3 replicas may not share a node",
			cause: patching(controllerKey, `{"spec":{"replicas":3,"template":{"spec":{"affinity":{"podAntiAffinity":
			{"requiredDuringSchedulingIgnoredDuringExecution":[{"topologyKey":"kubernetes.io/hostname"}]}}}}}}`),
		},
		{
			check: "single-install",
			want:  "it is a second CPI",
			cause: func(e *env) { e.installOld(tmmCPI.with(func(o *old) { o.Broken = true })) },
		},
		{
			check: "pod-security",
			want:  "enforces Pod Security",
			cause: patching(
				"namespaces.v1.//"+csiNamespace,
				`{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"baseline"}}}`,
			),
		},
	}
}
