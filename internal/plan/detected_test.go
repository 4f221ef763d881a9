package plan

import "testing"

// clusterWith returns the facts of a cluster with one control-plane node and some more keys.
func clusterWith(keys string) string { return "cluster: {controlPlaneNodes: 1, " + keys + "}" }

func TestDetectionFillsInOnlyWhatIsNotSet(t *testing.T) {
	const withoutCSI = "csi: {enabled: false}"

	testPrecedence(t, "controlPlaneOnly", []precedenceCase{
		{"not asked", "", "", nil},
		{"a control plane", "", "cluster: {controlPlaneNodes: 1}", nil},
		{"no control plane", "", "cluster: {controlPlaneNodes: 0}", false},
		{"set", "controlPlaneOnly: true", "cluster: {controlPlaneNodes: 0}", true},
	})
	testPrecedence(t, "csi.controller.replicas", []precedenceCase{
		{"not asked", "", "", nil},
		{"no control plane", "", "cluster: {controlPlaneNodes: 0}", 1.0},
		{"two nodes", "", "cluster: {controlPlaneNodes: 2}", 2.0},
		{"five nodes", "", "cluster: {controlPlaneNodes: 5}", 3.0},
		{"set", "csi: {controller: {replicas: 4}}", "cluster: {controlPlaneNodes: 2}", 4.0},
		{"without CSI", withoutCSI, "cluster: {controlPlaneNodes: 2}", nil},
	})
	testPrecedence(t, "csi.kubeletDir", []precedenceCase{
		{"the usual one", "", clusterWith(""), nil},
		{"detected", "", clusterWith("kubeletDir: /data"), "/data"},
		{"set", "csi: {kubeletDir: /mine}", clusterWith("kubeletDir: /data"), "/mine"},
	})
	testPrecedence(t, "csi.seLinux", []precedenceCase{
		{"not in use", "", clusterWith(""), nil},
		{"detected", "", clusterWith("seLinux: true"), true},
		{"set", "csi: {seLinux: false}", clusterWith("seLinux: true"), false},
	})
	testPrecedence(t, "clusterID", []precedenceCase{
		{"never made up", "", "", nil},
		{"live", "", "csi: {clusterID: live}", "live"},
		{"set", "clusterID: mine", "csi: {clusterID: live}", "mine"},
		{"without CSI", withoutCSI, "csi: {clusterID: live}", nil},
	})
	testPrecedence(t, "csi.generatedClusterID", []precedenceCase{
		{"configured", "", "csi: {clusterID: live}", nil},
		{"generated", "", "csi: {generatedClusterID: true}", true},
		{"set", "csi: {generatedClusterID: false}", "csi: {generatedClusterID: true}", false},
	})
}

func TestTheBuiltinStorageClassMovesNoDefault(t *testing.T) {
	const ours = "driverClasses: [vsphere-csi], "

	testPrecedence(t, "csi.builtinClass.default", []precedenceCase{
		{"not asked", "", "", nil},
		{"no other default", "", clusterWith(""), true},
		{"another default", "", clusterWith("defaultClasses: [local]"), false},
		{"it exists, and is none", "", clusterWith(ours), false},
		{"it exists, and is one of two", "", clusterWith(ours + "defaultClasses: [local, vsphere-csi]"), true},
		{"set", "csi: {builtinClass: {default: true}}", clusterWith("defaultClasses: [local]"), true},
		{"others are configured", "storageClasses: [{name: gold}]", clusterWith(""), nil},
	})
	testPrecedence(t, "csi.builtinClass.enabled", []precedenceCase{
		{"it is ours", "", clusterWith(ours), nil},
		{"someone else made it", "", clusterWith(ours + "foreignClasses: [vsphere-csi]"), false},
		{"renamed", "csi: {builtinClass: {name: mine}}", clusterWith(ours + "foreignClasses: [vsphere-csi]"), nil},
	})
}

func TestWarnings(t *testing.T) {
	const goldIsDefault = "storageClasses: [{name: gold, default: true}]"

	for name, tc := range map[string]struct {
		config, facts string
		want          []string
	}{
		"a plain cluster": {facts: clusterWith("")},
		"a second default StorageClass": {
			config: goldIsDefault,
			facts:  clusterWith("defaultClasses: [gold, local, 'a b']"),
			want:   []string{"run:\n  kubectl annotate storageclass local 'a b' storageclass.kubernetes.io/is-default"},
		},
		"only our own are defaults": {
			config: goldIsDefault,
			facts:  clusterWith("defaultClasses: [gold, vsphere-csi]"),
		},
		"snapshots without their CRDs": {
			config: "csi: {snapshots: {enabled: true}}",
			facts:  clusterWith(""),
			want:   []string{"the cluster has no snapshot CRDs"},
		},
		"snapshots with their CRDs": {
			config: "csi: {snapshots: {enabled: true}}",
			facts:  clusterWith("snapshotAPI: true"),
		},
		"a limit beside an existing Secret": {
			config: "csi: {existingSecret: mine, snapshots: {maxPerVolume: 5}}",
			want:   []string{"write them in the Secret mine"},
		},
		"only an existing Secret": {config: "csi: {existingSecret: mine}"},
		"an insecure vCenter": {
			config: "vcenters: [{server: vc, datacenters: [dc], insecure: true}]",
			want:   []string{"the certificate of vc is not verified"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			checkLines(t, choiceOf(t, tc.config, tc.facts).Profile.Warnings, tc.want)
		})
	}
}
