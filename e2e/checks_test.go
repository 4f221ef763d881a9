package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// fault breaks one thing. The check must be quiet about it before, and report it afterwards.
type fault struct {
	check, want string
	cause       func(*env)
}

func patching(key, patch string) func(*env) {
	return func(e *env) { e.patch(key, patch); e.settle(false) }
}

func creating(manifest string) func(*env) { return func(e *env) { e.create(manifest) } }

func removing(key string) func(*env) { return func(e *env) { e.remove(key) } }

func editingVM(edit func(*mo.VirtualMachine)) func(*env) {
	return func(e *env) { e.vc.EditVM("cp-1", edit) }
}

func editingContainer(key, container string) func(*env) {
	return patching(key, `{"spec":{"template":{"spec":{"containers":[`+container+`]}}}}`)
}

// editingCSIConfig replaces pairs of old and new text in the live config.
func editingCSIConfig(pairs ...string) func(*env) {
	return func(e *env) {
		text := strings.NewReplacer(pairs...).Replace(string(e.secret(csiNamespace, "vsphere-config-secret").Data["csi-vsphere.conf"]))
		e.patch("secrets.v1./"+csiNamespace+"/vsphere-config-secret", `{"stringData":{"csi-vsphere.conf":`+string(get(json.Marshal(text))(e))+`}}`)
	}
}

// joining adds a tainted node whose VM has a fault. The CPI's stand-in finds a VM only by its host name.
func joining(name string, edit func(*mo.VirtualMachine)) func(*env) {
	return func(e *env) {
		if edit != nil {
			e.vc.AddVM(name, 0)
			e.vc.EditVM(name, edit)
		}
		e.must(e.AddNode(e.Context(), lab.Node(name, "kubeadm", false)))
	}
}

func addingNode(name string, host int, providerID string) func(*env) {
	return func(e *env) {
		node := lab.Node(name, "kubeadm", false)
		node.Spec = corev1.NodeSpec{ProviderID: providerID}
		e.vc.AddVM(name, host)
		e.must(e.AddNode(e.Context(), node))
	}
}

func crashing(container, line string) func(*env) {
	return func(e *env) {
		e.Kubelet.Crash(func(_ *corev1.Pod, c corev1.Container) string { return map[string]string{container: line}[c.Name] })
		e.eventually(container+" has crashed", func() bool {
			pods := get(e.CoreV1().Pods("").List(e.Context(), metav1.ListOptions{}))(e).Items
			return slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
				log, _ := e.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: container, Previous: true}).DoRaw(e.Context())
				return strings.Contains(string(log), line) && strings.Contains(pod.Status.String(), "CrashLoopBackOff")
			})
		})
	}
}

func class(name, parameter, value string) string {
	return fmt.Sprintf("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: csi.vsphere.vmware.com, parameters: {%s: %q}}", name, parameter, value)
}

// faults are in runs that share one install. No fault hides a later one of its run.
func faults() map[string][]fault {
	return map[string][]fault{
		"VMs": {
			{"disk-uuid", "VM cp-1: disk.EnableUUID is not set", editingVM(func(vm *mo.VirtualMachine) { vm.Config.ExtraConfig = nil })},
			{"vm-hardware", "hardware version 13", editingVM(func(vm *mo.VirtualMachine) { vm.Config.Version = "vmx-13" })},
			{"change-tracking", "VM worker-1: change tracking is off here", editingVM(func(vm *mo.VirtualMachine) { vm.Config.ChangeTrackingEnabled = new(true) })},
			{"vm-snapshots", "it has a snapshot", editingVM(func(vm *mo.VirtualMachine) {
				vm.Snapshot = &types.VirtualMachineSnapshotInfo{RootSnapshotList: []types.VirtualMachineSnapshotTree{{Name: "backup"}}}
			})},
			{"disk-slots", "all 60 slots", editingVM(func(vm *mo.VirtualMachine) {
				devices := []types.BaseVirtualDevice{&types.ParaVirtualSCSIController{}}
				for range 60 {
					devices = append(devices, &types.VirtualDisk{})
				}
				vm.Config.Hardware.Device = devices
			})},
			{"esxi-version", "cannot grow", func(e *env) { e.vc.SetHostRelease(0, "6.7U3") }},
			{"esxi-version", "volumes need 6.7U3", func(e *env) { e.vc.SetHostRelease(1, "6.5") }},
			{"privileges", "lacks Cns.Searchable", func(e *env) { e.vc.Deny("Folder", "Cns.Searchable") }},
			{"privileges", "lacks VirtualMachine.Config.AddExistingDisk", func(e *env) { e.vc.Deny("VirtualMachine", "VirtualMachine.Config.AddExistingDisk") }},
			{"privileges", "datastore shared: k8s@vsphere.local lacks Datastore.FileManagement", func(e *env) { e.vc.Deny("Datastore", "Datastore.FileManagement") }},
			{"class-datastore", "Write datastoreURL: " + lab.DatastoreURL, creating(class("a", "datastoreurl", "shared"))},
			{"class-policy", `no storage policy "gold"; the policies are: Gold`, creating(class("b", "storagepolicyname", "gold"))},
			{"class-policy", "no datastore that the nodes share satisfies", creating(class("c", "StoragePolicyName", lab.UnusablePolicy))},
			{"file-service", "no vSAN cluster runs File Service", creating(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: rwx, namespace: default},
				spec: {accessModes: [ReadWriteMany], storageClassName: vsphere-csi, resources: {requests: {storage: 1Gi}}}}`)},
			{"file-service", "lacks Host.Config.Storage", func(e *env) { e.vc.EnableFileService(); e.vc.Deny("ClusterComputeResource", "Host.Config.Storage") }},
			{"shared-datastore", "no datastore in common", func(e *env) { e.vc.Unmount(1) }},
			{"cluster-id-unique", "(pvc-theirs), so another cluster uses it", func(e *env) { e.vc.AddVolume("theirs", "lab") }},
			{"cluster-id-unique", `registered under the cluster ID old, not "lab"`, func(e *env) { e.vc.AddVolume("moved", "old"); e.addVolume("pv", "Handle: pv", "Handle: moved") }},
			{"fs-group", "names no filesystem", func(e *env) { e.addVolume("bare", ", fsType: ext4", "") }},
			{"attachments", "still attached to gone", creating(`{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: a},
				spec: {attacher: csi.vsphere.vmware.com, nodeName: gone, source: {persistentVolumeName: pv-data}}}`)},
			{"claim-resize", "all allow it to grow, yet it fails", func(e *env) { e.addResize("full", "Resizing", "no space") }},
			{"filesystem-resize", "survives deleting the claim", func(e *env) { e.addResize("kept", "FileSystemResizePending", "", "Delete", "Retain") }},
			{"claim-pending", "it gets no volume: NoPermission", creating(`{apiVersion: v1, kind: Event, metadata: {name: rwx, namespace: default}, type: Warning,
				reason: ProvisioningFailed, message: NoPermission, involvedObject: {kind: PersistentVolumeClaim, namespace: default, name: rwx}}`)},
			{"secret-current", "another password", func(e *env) {
				e.vc.SetPassword("new@vsphere.local", lab.Password)
				e.configure("", lab.Username, "new@vsphere.local")
			}},
			{"snapshots", "no snapshot CRDs", func(e *env) { e.configure("csi: {snapshots: {enabled: true}}") }},
			{"snapshots", "no snapshot controller", (*env).addSnapshotCRDs},
			{"topology-tags", "no such tag category", func(e *env) { e.configure("topology: {region: r, zone: z}") }},
			{"topology-tags", "node worker-1: neither its host", func(e *env) { e.must(e.vc.Tag(e.Context(), "z", "a", 0)) }},
			{"settings", "vsphere.yaml:1: clusterID", func(e *env) { e.configure("", "clusterID: lab", "clusterID: other") }},
			{"datacenters", "datacenter 'Lab'", func(e *env) { e.configure("", lab.Datacenter, "Lab") }},
			{"login", "rejected the login", func(e *env) { e.vc.SetPassword(lab.Username, "th1rd") }},
			{"certificate", "does not match the configured thumbprint", func(e *env) { e.vc.Renew(time.Now().AddDate(0, 0, 9)) }},
			{"certificate", "its certificate expires on", func(e *env) { e.configure("") }},
			{"certificate", "expired on", func(e *env) { e.vc.Renew(time.Now().AddDate(0, 0, -1)) }},
		},
		"dead nodes": {
			{"pods", "all its pods are on nodes that are not Ready", func(e *env) {
				e.patch("nodes.v1.//cp-1", `{"status":{"conditions":[{"type":"Ready","status":"False"}]}}`, "status")
			}},
			{"parts", "no DaemonSet for its node plugin", removing(nodePluginKey)},
		},
		"nodes": {
			{"node-waiting", "tainted and waiting", joining("192.0.2.10", func(vm *mo.VirtualMachine) { vm.Guest.HostName = "named-by-address" })},
			{"guest-info", "no host name for its VM silent", joining("silent", func(vm *mo.VirtualMachine) { vm.Guest.HostName = "" })},
			{"guest-info", "no NIC", joining("crowded", func(vm *mo.VirtualMachine) { vm.Guest.Net = nil })},
			{"node-name", `reports the host name "Loud.example.com"`, joining("loud", func(vm *mo.VirtualMachine) { vm.Guest.HostName = "Loud.example.com" })},
			{"node-vm", "node metal: the account sees no VM", joining("metal", nil)},
			{"node-initialized", "node early: it has neither", addingNode("early", 0, "")},
			{"node-name", "clone reports this host name", func(e *env) {
				e.vc.AddVM("clone", 1)
				e.vc.EditVM("clone", func(vm *mo.VirtualMachine) { vm.Guest.HostName = "early" })
			}},
			{"provider-id", "in the datacenter 'Annex', which is not listed", addingNode("far", 2, "vsphere://"+lab.UUID("far"))},
			{"node-address", "report only 192.0.2.10", patching("nodes.v1.//worker-1", `{"metadata":{"annotations":{"alpha.kubernetes.io/provided-node-ip":"192.0.2.11"}}}`)},
			{"node-address", "but the CPI chooses 192.0.2.10", func(e *env) {
				e.vc.EditVM("worker-1", func(vm *mo.VirtualMachine) { vm.Guest.Net[0].IpAddress = []string{"192.0.2.10", "192.0.2.11"} })
			}},
			{"kubelet-dir", "its kubelet uses /data", patching("nodes.v1.//cp-1", `{"metadata":{"annotations":{"k3s.io/node-args":"[\"--kubelet-arg=root-dir=/data\"]"}}}`)},
			{"cloud-controller", "holds port 10258", func(e *env) {
				e.create("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: k3s-cloud-controller-manager, namespace: kube-system}, spec: {renewTime: '" +
					time.Now().Format(metav1.RFC3339Micro) + "'}}")
			}},
		},
		"logs": {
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
		},
		"configs": {
			{"secret-current", "rendered from other settings", patching(controllerKey, `{"metadata":{"annotations":{"vsphere-install/secret-checksum":"newer"}}}`)},
			{"config-agreement", "the CSI driver uses 127.0.0.1 (Annex)", editingCSIConfig(lab.Datacenter, "Annex")},
			{"username", "such as k8s@vsphere.local", editingCSIConfig("@vsphere.local", "")},
			{"topology-flags", "it has topology off", editingCSIConfig("[Global]", "[Labels]\ntopology-categories = z\n[Global]")},
			{"cluster-id", "the driver exits when it has both",
				creating("{apiVersion: v1, kind: ConfigMap, metadata: {name: vsphere-csi-cluster-id, namespace: " + csiNamespace + "}, data: {clusterID: lab}}")},
			{"cluster-id", "65 bytes", editingCSIConfig(`"lab"`, strings.Repeat("x", 65))},
			{"config-syntax", "unknown escape sequence", editingCSIConfig(`\\`, `\`)},
			{"cpi-secret", "has the key ca.pem", patching("secrets.v1./kube-system/vsphere-cloud-secret", `{"stringData":{"ca.pem":"x"}}`)},
			{"config-present", "wait for it; vsphere-install install", removing("secrets.v1./" + csiNamespace + "/vsphere-config-secret")},
		},
		"parts": {
			{"login", "the live CPI: it has another password", patching("secrets.v1./kube-system/vsphere-cloud-secret", `{"stringData":{"127.0.0.1.password":"st4le"}}`)},
			{"login", "the live CSI logs in as other@vsphere.local", editingCSIConfig("k8s@", "other@")},
			{"certificate", "its thumbprint is not that of the certificate", func(e *env) { editingCSIConfig(e.vc.Thumbprint(), "AA"+strings.Repeat(":AA", 19))(e) }},
			{"parts", "CSIDriver csi.vsphere.vmware.com: it does not exist; vsphere-install install", removing("csidrivers.v1.storage.k8s.io//csi.vsphere.vmware.com")},
			{"parts", "scaled to 0", patching(controllerKey, `{"spec":{"replicas":0}}`)},
			{"parts", "it has no controller", removing(controllerKey)},
			{"parts", "its 1 volumes cannot be mounted", removing(nodePluginKey)},
		},
		"workloads": {
			{"rbac", "may not create persistentvolumes", removing("clusterrolebindings.v1.rbac.authorization.k8s.io//vsphere-csi-controller-binding")},
			{"authentication-reader", "create rolebinding", removing("rolebindings.v1.rbac.authorization.k8s.io/kube-system/vsphere-cpi:apiserver-authentication-reader")},
			{"vsphere-version", "CSI 3.7.3 exits at start on vSphere 6.7U3", func(e *env) { e.vc.SetRelease("6.7U3") }},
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
		},
	}
}

func (e *env) diagnose(flags string) doctor.Report {
	e.Helper()
	r := e.run("doctor -o json " + flags)
	report := decode[doctor.Report](r)
	r.exits(map[bool]int{true: 2}[report.Has("", doctor.Fail)])
	return report
}

// said returns what a check has found, or with "" what all have.
func said(report doctor.Report, check string) (text string) {
	for _, f := range report.Checks {
		if (check == "" || f.ID == check) && f.Status != doctor.Pass && f.Status != doctor.Unknown && f.Remedy != "" && f.Subject != "" {
			text += fmt.Sprintf("[%s] %s: %s; %s %s\n", f.ID, f.Subject, f.Message, f.Remedy, f.Symptoms)
		}
	}
	return text
}

func TestEveryCheckHasAFault(t *testing.T) {
	tested := map[string]bool{}
	for _, run := range faults() {
		for _, f := range run {
			tested[f.check] = true
		}
	}
	for _, check := range doctor.Checks() {
		if !tested[check.ID] {
			t.Errorf("no fault makes %s fire", check.ID)
		}
	}
}

func TestEachCheckIsQuietThenFires(t *testing.T) {
	t.Parallel()
	for name, run := range faults() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := installed(t, setup{})
			e.settle(true)
			before := e.diagnose("")
			if passed := before.Only(func(f *doctor.Finding) bool { return f.Status == doctor.Pass }); len(passed.Checks) != len(doctor.Checks()) {
				t.Fatalf("%d checks pass on a healthy install:\n%s", len(passed.Checks), said(before, ""))
			}
			for _, f := range run {
				f.cause(e)
				after := e.diagnose("")
				if strings.Contains(said(before, f.check), f.want) || !strings.Contains(said(after, f.check), f.want) {
					t.Errorf("%s should now say %q. Before:\n%sAfter:\n%s", f.check, f.want, said(before, f.check), said(after, ""))
				}
				before = after
			}
		})
	}
}
