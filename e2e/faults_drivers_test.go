package e2e

import (
	"fmt"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

func logFaults() []fault {
	return []fault{
		{"node-registration", "does not list the driver", patching("csinodes.v1.storage.k8s.io//worker-1", `{"spec":{"drivers":null}}`)},
		{"pods", "panic: of an unknown kind", crashing("vsphere-csi-controller", "panic: of an unknown kind")},
		{"pod-network", "its pods cannot reach 127.0.0.1", crashing("vsphere-csi-controller", "dial tcp 127.0.0.1:443: i/o timeout")},
		{"driver-logs", "session has expired", crashing("vsphere-syncer", "listview not ready")},
		{"driver-logs", "vSAN health", crashing("vsphere-syncer", `POST "/vsanHealth": 503 Service Unavailable`)},
		{"kubelet-dir", "which is not the kubelet's directory", func(e *env) {
			crashing("vsphere-csi-node", "it never started")(e)
			e.eventually("no node pod is ready", func() bool { return e.daemonSet(csiNamespace, "vsphere-csi-node").Status.NumberReady == 0 })
			e.create(fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: mount, namespace: %s}, type: Warning, involvedObject: {kind: Pod, namespace: %[1]s, name: %s},
				message: "hostPath type check failed: /var/lib/kubelet/plugins_registry is not a directory"}`, csiNamespace, e.pods("app=vsphere-csi-node")[0]))
		}},
	}
}

// contactFaults leave every pod ready.
func contactFaults() []fault {
	untilTheCPILogs := func(e *env, text string) {
		e.eventually("the CPI logs "+text, func() bool { return strings.Contains(e.cpiLog(), text) })
	}
	return []fault{
		{"driver-logs", "its last attempt to connect to vCenter failed", func(e *env) {
			other := get(lab.StartVCenter("8.0U3"))(e)
			e.Cleanup(other.Close)
			e.Kubelet.Route(e.vc.Port(), other)
			untilTheCPILogs(e, "thumbprint does not match")
		}},
		{"pod-network", "its pods cannot reach 127.0.0.1", func(e *env) {
			e.Kubelet.Route(e.vc.Port(), nil)
			untilTheCPILogs(e, "connection refused")
		}},
	}
}

func topologyFaults() []fault {
	return []fault{
		{"topology-keys", "node worker-1: the topology keys in its CSINode are old/zone, but the config's are none", func(e *env) {
			e.must(e.RegisterPlugin(e.Context(), "worker-1", lab.UUID("worker-1"), map[string]string{"old/zone": "a"}))
		}},
		{"zone-labels", "node worker-1: it has no label topology.kubernetes.io/zone", func(e *env) {
			e.must(e.RegisterPlugin(e.Context(), "worker-1", lab.UUID("worker-1"), nil))
			e.tagHosts()
			e.configure(zones + "csi: {enabled: false}\n")
		}},
		{"topology-change", "PVs (1) that were made without it", func(e *env) { e.configure(zones) }},
	}
}

func configFaults() []fault {
	return []fault{
		{"secret-current", "rendered from other settings", patching(controllerKey, `{"metadata":{"annotations":{"vsphere-install/secret-checksum":"newer"}}}`)},
		{"config-agreement", "the CSI driver uses 127.0.0.1 (Annex)", editingCSIConfig(lab.Datacenter, "Annex")},
		{"username", "such as k8s@vsphere.local", editingCSIConfig("@vsphere.local", "")},
		{"topology-flags", "it has topology off", editingCSIConfig("[Global]", "[Labels]\ntopology-categories = z\n[Global]")},
		{"cluster-id", "the driver exits when it has both",
			creating("{apiVersion: v1, kind: ConfigMap, metadata: {name: vsphere-csi-cluster-id, namespace: " + csiNamespace + "}, data: {clusterID: lab}}")},
		{"cluster-id", "65 bytes", editingCSIConfig(`"lab"`, strings.Repeat("x", 65))},
		{"config-syntax", "unknown escape sequence", editingCSIConfig(`\\`, `\`)},
		{"cpi-secret", "has the key ca.pem", patching("secrets.v1./kube-system/vsphere-cloud-secret", `{"stringData":{"ca.pem":"x"}}`)},
		{"config-present", "wait for it; Install again:\nvsphere-install install", removing("secrets.v1./" + csiNamespace + "/vsphere-config-secret")},
	}
}

func partFaults() []fault {
	return []fault{
		{"login", "the live CPI: it has another password", patching("secrets.v1./kube-system/vsphere-cloud-secret", `{"stringData":{"127.0.0.1.password":"st4le"}}`)},
		{"login", "the live CSI logs in as other@vsphere.local", editingCSIConfig("k8s@", "other@")},
		{"certificate", "its thumbprint is not that of the certificate", func(e *env) { editingCSIConfig(e.vc.Thumbprint(), "AA"+strings.Repeat(":AA", 19))(e) }},
		{"parts", "CSIDriver csi.vsphere.vmware.com: it does not exist; Install again:\nvsphere-install install", removing("csidrivers.v1.storage.k8s.io//csi.vsphere.vmware.com")},
		{"parts", "scaled to 0", patching(controllerKey, `{"spec":{"replicas":0}}`)},
		{"parts", "it has no controller", removing(controllerKey)},
		{"parts", "its PVs (1) cannot be mounted", removing(nodePluginKey)},
	}
}

func workloadFaults() []fault {
	return []fault{
		{"rbac", "may not create persistentvolumes", removing("clusterrolebindings.v1.rbac.authorization.k8s.io//vsphere-csi-controller-binding")},
		{"authentication-reader", "create rolebinding", removing("rolebindings.v1.rbac.authorization.k8s.io/kube-system/vsphere-cpi:apiserver-authentication-reader")},
		{"vsphere-version", "CSI 3.7.3 exits at start on vSphere 6.7U3", func(e *env) { e.vc.SetVersion("6.7U3") }},
		{"resizer", "it allows expansion, but no csi-resizer runs", editingContainer(controllerKey, `{"name":"csi-resizer","$patch":"delete"}`)},
		{"topology-flags", "it has topology on", editingContainer(controllerKey, `{"name":"csi-provisioner","image":"csi-provisioner:v5.0.1"}`)},
		{"versions", "no longer has the flag --use-gocsi", editingContainer(nodePluginKey, `{"name":"vsphere-csi-node","args":["--use-gocsi=false"]}`)},
		{"versions", "feature states does not exist", removing("configmaps.v1./" + csiNamespace + "/internal-feature-states.csi.vsphere.vmware.com")},
		{"images", "its registry has been deleted", editingContainer(controllerKey, `{"name":"vsphere-syncer","image":"gcr.io/cloud-provider-vsphere/csi/release/syncer:v3.7.3"}`)},
		{"placement", "no node has the labels", patching(cpiKey, `{"spec":{"template":{"spec":{"nodeSelector":{"node-role.kubernetes.io/control-plane":"true"}}}}}`)},
		{"placement", "3 replicas may not share a node", patching(controllerKey, `{"spec":{"replicas":3,"template":{"spec":{"affinity":{"podAntiAffinity":
			{"requiredDuringSchedulingIgnoredDuringExecution":[{"topologyKey":"kubernetes.io/hostname"}]}}}}}}`)},
		{"single-install", "it is a second CPI", func(e *env) { e.installOld(tmmCPI.with(func(o *old) { o.Broken = true })) }},
		{"pod-security", "enforces Pod Security", patching("namespaces.v1.//"+csiNamespace, `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"baseline"}}}`)},
	}
}
