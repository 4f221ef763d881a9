package golden

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// otherValue returns a value of a key that differs from the default and from that in TestEachValueChangesTheOutput.
func otherValue(path string, t *schema.Type) string {
	name := path[strings.LastIndex(path, ".")+1:]
	for _, key := range []string{path, name} {
		if value, ok := map[string]string{
			"volumeBindingMode": "Immediate", "kubeVersion": "1.35", "distribution": "k0s", "cpi.version": "1.33.1", "csi.version": "3.5.1",
			"thumbprint": strings.Repeat("AB", 20), "ca": ca, "digest": "sha256:" + strings.Repeat("0", 64), "datastoreURL": "ds:///x/", "ips": "192.0.2.0/24",
			"csi.kubeletDir": "/data", "kubeletDir": `'D:\k'`, "interval": "1m", "topology.labels": "{z: topology.kubernetes.io/zone}", "username": "c@d",
			"resources": "{}", "requests": "{cpu: 3}", "limits": "{cpu: 3}", "featureStates": "{x: true}", "dnsPolicy": "ClusterFirst", "ipFamilies": "[ipv6]",
			"affinity": "{podAffinity: {}}", "tolerations": "[{key: x}]", "env": "[{name: X}]", "hostAliases": "[{ip: 192.0.2.1}]",
			"podSecurityContext": "{fsGroup: 7}", "securityContext": "{runAsGroup: 7}",
			"allowedTopologies": "[{matchLabelExpressions: [{key: topology.csi.vmware.com/z, values: [a]}]}]",
		}[key]; ok {
			return value
		}
	}
	switch {
	case strings.HasSuffix(name, "Subnets"):
		return "[192.0.2.0/24]"
	case t.Kind == schema.List:
		return "[x]"
	case t.Kind == schema.Map:
		return "{x: y}"
	case t.Kind == schema.Int || t.Kind == schema.IntOrText:
		return "7"
	case t.Enum != nil:
		return t.Enum[len(t.Enum)-1]
	}
	return "x"
}

// assign returns a file that sets one key. An item of a list gets the keys that it must have.
func assign(path, value string) string {
	for _, key := range slices.Backward(strings.Split(path, ".")) {
		if list, isList := strings.CutSuffix(key, "[]"); isList {
			key, value = list, fmt.Sprintf("[{<<: %s, %s]", map[string]string{
				"vcenters": "{server: vc0, datacenters: [dc], username: a@b, password: p}", "storageClasses": "{name: c}", "netPermissions": "{ips: '*'}",
			}[list], value[1:])
		}
		value = fmt.Sprintf("{%s: %s}", key, value)
	}
	return value
}

func TestEachValueChangesTheOutput(t *testing.T) {
	// TestEveryCell and the tests of packages config and render cover these.
	elsewhere := func(path string) bool {
		return slices.ContainsFunc([]string{"vsphereVersion", "formatVersion", "passwordEnv", "passwordFile", "caFile", "patches"}, func(key string) bool { return strings.Contains(path, key) })
	}
	base := []string{on("8.0", "1.32", "kubeadm"), "{topology: {region: r, zone: z}, csi: {windows: {enabled: true}, snapshots: {enabled: true}, serviceMonitor: {enabled: true}}}"}
	tested := 0
	config.Schema().Walk("", func(path string, f schema.Field) {
		element := f.Type
		if element.Kind == schema.List {
			element = element.Elem
		}
		if elsewhere(path) || element.Kind == schema.Object && element.Kubernetes == "" {
			return
		}
		tested++
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			before, after := "{}", assign(path, otherValue(path, f.Type))
			account, key, _ := strings.Cut(strings.TrimPrefix(path, "vcenters[]."), ".")
			switch item := path[:max(strings.LastIndex(path, "[]"), 0)]; {
			case f.Type.Kind == schema.Bool:
				before, after = assign(path, "false"), assign(path, "true")
			case item == "vcenters" && key != "":
				before, after = vcenters(account+": {username: a@b, password: p}"), vcenters(fmt.Sprintf("%s: {<<: {username: a@b, password: p}, %s: c@d}", account, key))
			case path == "proxy.https": // the thumbprint of base.yaml does not work behind a proxy
				before, after = vcenters(""), vcenters("")+"proxy: {https: x}"
			case item != "":
				before = assign(item+"[].<<", "{}")
			}
			if of(t, append(base[:2:2], before)...).text() == of(t, append(base[:2:2], after)...).text() {
				t.Errorf("%s renders like %s", after, before)
			}
		})
	})
	if tested < 150 {
		t.Errorf("only %d keys were found", tested)
	}
}

func patch(kind, text string) string {
	return fmt.Sprintf("patches: [{target: {kind: %s}, patch: %q}]", kind, text)
}

func TestWhatIsDoubtfulGetsAWarning(t *testing.T) {
	for file, want := range map[string]string{
		"cpi: {version: 1.33.1}": "CPI 1.33.1 with Kubernetes 1.34 is untested",
		"csi: {version: 3.4.0}":  "CSI 3.4.0 with Kubernetes 1.34 is untested",
		"csi: {version: 3.6.3}":  "!untested",
		"csi: {existingSecret: own, fileVolumes: {netPermissions: [{ips: '*'}]}}": "write them in the Secret own",
	} {
		contains(t, fmt.Sprint(must(planOf(on("8.0", "1.34", "kubeadm"), file)).Profile.Warnings), want)
	}
}

func TestAFileClassIsNotExpandable(t *testing.T) {
	contains(t, of(t, newest, "storageClasses: [{name: a, fsType: nfs4}]").text(), "allowVolumeExpansion: false")
}

func TestWhatCannotWorkIsRefusedWithTheMinimum(t *testing.T) {
	const zones = "topology: {region: r, zone: z}\n"
	for _, c := range []struct{ vsphere, kube, file, want string }{
		{"7.0U2", "1.34", "csi: {snapshots: {enabled: true}}", "csi.snapshots.enabled: snapshots need vSphere 7.0U3 or later, and this is 7.0U2"},
		{"7.0U2", "1.34", "csi: {snapshots: {maxPerVolume: 2}}", "csi.snapshots.maxPerVolume: snapshots need vSphere 7.0U3"},
		{"8.0", "1.20", "csi: {snapshots: {enabled: true}}", "snapshots need CSI 2.5 or later"},
		{"6.7", "1.28", "csi: {resizer: {enabled: true}}", "expanding volumes needs vSphere 7.0 or later"},
		{"6.7", "1.28", "storageClasses: [{name: a, allowVolumeExpansion: true}]", "expanding volumes needs vSphere 7.0"},
		{"6.7", "1.28", "storageClasses: [{name: a, fsType: nfs4}]", "file volumes need vSphere 7.0"},
		{"6.7", "1.28", "csi: {fileVolumes: {netPermissions: [{ips: '*'}]}}", "file volumes need vSphere 7.0"},
		{"7.0", "1.26", zones + "csi: {fileVolumes: {netPermissions: [{ips: '*'}]}}", "with topology need CSI 3.2"},
		{"7.0", "1.26", zones + "storageClasses: [{name: a, fsType: nfs4}]", "with topology need CSI 3.2"},
		{"8.0", "1.20", "csi: {version: 3.7.3, windows: {enabled: true}}", "HostProcess pods of Kubernetes 1.23"},
		{"7.0U3", "1.34", "csi: {featureStates: {high-pv-node-density: true}}", "on a node need vSphere 8.0"},
		{"8.0", "1.30", "csi: {windows: {enabled: true}}", "Windows nodes need CSI 3.5"},
		{"7.0U3", "1.30", "csi: {maxVolumesPerNode: 200}", "more than 59 needs vSphere 8.0"},
		{"8.0", "1.34", "csi: {maxVolumesPerNode: 20}", "CSI 3.7.3 ignores it"},
		{"8.0", "1.24", "csi: {generatedClusterID: true}", "needs CSI 3.0"},
		{"8.0", "1.34", "csi: {featureStates: {list-volumes: false}}", "always has this feature on"},
		{"8.0", "1.24", zones + vcenters("", ""), "several vCenters need CSI 3.0"},
		{"8.0", "1.34", vcenters("", ""), "needs topology"},
		{"8.0", "1.34", zones + vcenters("", "", "", "", "", ""), "at most 5"},
		{"8.0", "1.34", zones + vcenters("", "server: vc0"), "vc0 is listed twice"},
		{"8.0", "1.34", zones + vcenters("ca: "+ca, thumbprint("AA", 20)), "give every vCenter a CA"},
		{"8.0", "1.26", zones + vcenters(thumbprint("AA", 20), thumbprint("BB", 20)), "one each needs CSI 3.3"},
		{"8.0", "1.29", vcenters(thumbprint("AA", 32)), "vsphere.yaml:2: vcenters[0].thumbprint: CPI 1.29.0 knows only SHA-1"},
		{"6.7", "1.30", vcenters(thumbprint("AA", 32)), "CSI 3.1.2 knows only SHA-1"},
		{"8.0", "1.23", vcenters("server: '2001:db8::1'"), "needs CPI 1.24.6"},
		{"8.0", "1.21", "cpi: {nodes: {excludeInternalSubnets: [192.0.2.1/32]}}", "needs CPI 1.22.8"},
		{"8.0", "1.34", vcenters("csi: {username: k8s, password: p}"), "vcenters[0].csi.username: \"k8s\" has no domain"},
		{"8.0", "1.34", "clusterID: " + strings.Repeat("é", 33), "it has 66 bytes"},
		{"8.0", "1.34", "clusterID: null", "clusterID: it is missing"},
		{"8.0", "1.34", "storageClasses: [{name: a}, {name: a}]", "two StorageClasses named"},
		{"8.0", "1.34", "storageClasses: [{name: a, default: true}, {name: b, default: true}]", "keep one default"},
		{"8.0", "1.34", "storageClasses: [{name: a, allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]}]", "set topology first"},
		{"8.0", "1.34", "topology: {categories: [a], labels: {a: topology.kubernetes.io/zone}}", "only with one vCenter, a region, a zone"},
		{"8.0", "1.34", "topology: {categories: [my rack]}", "cannot be part of a node label"},
		{"8.0", "1.34", "{cpi: {enabled: false}, csi: {enabled: false}}", "nothing to do"},
		{"8.0", "1.34", "patches: [{target: {kind: Deployment, name: typo}, patch: '[]'}]", "vsphere.yaml:1: patches[0]: its target matches no object; the objects of kind Deployment are vsphere-csi-controller"},
		{"8.0", "1.34", "patches: [{patch: '{apiVersion: v1, kind: Service, metadata: {name: typo}}'}]", "patches[0]: kustomize cannot apply it"},
		{"8.0", "1.34", patch("DaemonSet", "{$patch: delete, kind: any, metadata: {name: any}}"), "deletes, renames or moves DaemonSet kube-system/"},
		{"8.0", "1.34", patch("Deployment", "- {op: replace, path: /metadata/namespace, value: other}"), "deletes, renames or moves Deployment"},
		{"8.0", "1.34", patch("Deployment", "- {op: replace, path: /spec/template/spec/containers/0/image, value: driver:v3.3.1}"), "from 3.7.3 to 3.3.1; set csi.version"},
		{"8.0", "1.34", patch("ClusterRoleBinding", "{$patch: delete, kind: any, metadata: {name: any}}"), "deletes, renames or moves ClusterRoleBinding"},
		{"8.0", "1.34", patch("Secret", "- {op: add, path: /stringData, value: {a: b}}"), "changes the data of Secret"},
	} {
		_, err := try(on(c.vsphere, c.kube, "kubeadm"), c.file)
		contains(t, fmt.Sprint(err), c.want)
	}
}

func TestImages(t *testing.T) {
	p := must(planOf(newest, "{images: {registry: 'mirror:5000/k8s', driver: {tag: v3.3.1}}}"))
	images, text := must(p.Images()), string(must(must(p.Preview()).Objects().YAML()))
	var used []string
	for line := range strings.Lines(text) {
		if _, image, ok := strings.Cut(line, " image: "); ok {
			used = append(used, image)
		}
	}
	slices.Sort(used)
	if want := strings.Join(slices.Compact(used), ""); images.String() != want {
		t.Errorf("images lists\n%s\nbut the manifests use\n%s", images, want)
	}
	for _, image := range images.Images {
		if path, ok := strings.CutPrefix(image.Image, "mirror:5000/k8s/"); !ok || image.Source != "registry.k8s.io/"+path {
			t.Errorf("%s comes from %s", image.Image, image.Source)
		}
	}
	// The driver's tag selects its whole line.
	contains(t, text, "csi-vsphere/syncer:v3.3.1", "csi-attacher:v4.5.1", "!--enable-profile-server")
}

func TestEitherDriverCanBeLeftOut(t *testing.T) {
	contains(t, of(t, newest, "{clusterID: null, csi: {enabled: false}}", vcenters("username: no-domain")).text(), "vsphere-cpi", "!vsphere-csi")
	contains(t, of(t, newest, "cpi: {enabled: false}").text(), "vsphere-csi", "!vsphere-cpi")
}

func TestWhatTheAPIServerWouldRefuseIsNotRendered(t *testing.T) {
	const windows = "csi: {windows: {enabled: true, %s}}"

	for file, want := range map[string]string{
		"csi: {node: {maxUnavailable: 0}}":        "vsphere.yaml:1: csi.node.maxUnavailable: with 0 no pod could be replaced",
		"csi: {node: {maxUnavailable: 0%}}":       `with "0%" no pod`,
		"csi: {node: {maxUnavailable: -1}}":       "csi.node.maxUnavailable",
		"csi: {node: {maxUnavailable: 101%}}":     "csi.node.maxUnavailable",
		"csi: {node: {maxUnavailable: some}}":     "csi.node.maxUnavailable",
		fmt.Sprintf(windows, "maxUnavailable: 0"): "csi.windows.maxUnavailable",

		"cpi: {nodeSelector: {pool: my pool}}":                       `cpi.nodeSelector: "my pool" is not a label's value`,
		"csi: {node: {podLabels: {a/b/c: x}}}":                       `csi.node.podLabels: "a/b/c" is not a label's key`,
		"cpi: {tolerations: [{key: a, operator: exists}]}":           `cpi.tolerations[0]: there is no operator "exists"`,
		"cpi: {tolerations: [{key: a, effect: NoSchedul}]}":          "there is no effect",
		"cpi: {tolerations: [{key: a, operator: Exists, value: b}]}": "Exists takes no value",
		"cpi: {tolerations: [{effect: NoSchedule}]}":                 "it has no key",

		"cpi: {resources: {limits: {cpu: 100m}}}":                               "cpi.resources.limits.cpu: 100m is below the request of 200m",
		"cpi: {resources: {limits: {memory: 64M}}}":                             "64M is below the request of 64Mi",
		"cpi: {resources: {requests: {cpu: 1}, limits: {cpu: 999m}}}":           "lower cpi.resources.requests.cpu",
		"csi: {node: {resources: {limits: {memory: 1e3}}}}":                     "csi.node.resources.limits.memory",
		"csi: {controller: {sidecarResources: {limits: {memory: 16Mi}}}}":       "csi.controller.sidecarResources.limits.memory",
		fmt.Sprintf(windows, "sidecarResources: {limits: {memory: 16777215} }"): "csi.windows.sidecarResources.limits.memory",
	} {
		_, err := try(newest, file)
		contains(t, fmt.Sprint(err), want)
	}

	for _, file := range []string{
		"csi: {node: {maxUnavailable: 100%}}",
		"csi: {node: {maxUnavailable: 5000}}",
		"cpi: {resources: {limits: {cpu: 0.2, memory: 67108864, ephemeral-storage: 1Gi}}}",
		"cpi: {resources: {requests: {cpu: 300m, memory: 1Gi}, limits: {cpu: .3, memory: 1024Mi}}}",
	} {
		if _, err := try(newest, file); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}
