package collect

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/yaml"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// canary is a secret that nobody has told the filter of, so only trimming can keep it out.
const canary = "CANARY"

func parse[T any](t *testing.T, text string) T {
	t.Helper()

	var object T
	if err := yaml.UnmarshalStrict([]byte(text), &object); err != nil {
		t.Fatal(err)
	}

	return object
}

const (
	nodeWithSecrets = `
metadata:
  name: n
  labels: {node-role.kubernetes.io/control-plane: "true"}
  annotations:
    rke2.io/node-args: '["server", "--token", "CANARY", "--selinux", "--kubelet-arg", "root-dir=/data,key=CANARY"]'
    rke2.io/node-env: '{"RKE2_TOKEN": "CANARY", "RKE2_CIS_PROFILE": "cis"}'
    other: CANARY
status: {conditions: [{type: Ready, status: "True", message: CANARY}]}`

	classWithSecrets = `
metadata:
  name: gluster
  annotations: {storageclass.kubernetes.io/is-default-class: "true", last-applied: CANARY}
provisioner: kubernetes.io/glusterfs
parameters: {restuserkey: CANARY, datastoreurl: CANARY}
mountOptions: [key=CANARY]`

	pvsWithSecrets = `
- metadata: {name: smb, annotations: {last-applied: CANARY}}
  spec:
    mountOptions: [key=CANARY]
    csi: {driver: smb.csi.k8s.io, volumeHandle: CANARY, volumeAttributes: {key: CANARY}}
- metadata: {name: flex}
  spec: {flexVolume: {driver: cifs, options: {key: CANARY}}}
- metadata: {name: ours}
  spec:
    csi: {driver: csi.vsphere.vmware.com, volumeHandle: disk, volumeAttributes: {key: CANARY}}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.a/zone, operator: Exists}]}]}}`

	deploymentWithSecrets = `
metadata: {name: csi, namespace: ns, annotations: {last-applied: CANARY}, labels: {hash: CANARY}}
spec:
  template:
    metadata: {annotations: {checksum/secret: CANARY}}
    spec:
      initContainers: [{name: init, command: [login, CANARY]}]
      volumes: [{name: v, csi: {driver: vault, volumeAttributes: {key: CANARY}}}]
      containers:
        - name: vsphere-csi-controller
          image: driver:v3.3.1
          command: [sh, -c, CANARY]
          args: [--fss-name=states, --key=CANARY]
          livenessProbe: {httpGet: {port: 1, httpHeaders: [{name: key, value: CANARY}]}}
          env:
            - {name: X_CSI_MODE, value: controller}
            - {name: LOGIN, value: "me:CANARY"}
            - {name: HTTPS_PROXY, value: "http://$(LOGIN)@proxy:3128"}
            - {name: HTTP_PROXY, value: "http://me:CANARY@proxy:3128"}`
)

func TestTrimmingDropsSecretsAndKeepsTheFacts(t *testing.T) {
	controller := driver.OfDeployment(new(parse[appsv1.Deployment](t, deploymentWithSecrets)))
	csi := &evidence.Installed{Driver: driver.CSI, Namespace: "ns", Workloads: []*driver.Workload{controller}}

	whole := evidence.Cluster{
		API:            evidence.Saw(evidence.API{Version: "v1.34.1+rke2r1"}),
		Distribution:   evidence.Saw("rke2"),
		Nodes:          evidence.Saw([]corev1.Node{parse[corev1.Node](t, nodeWithSecrets)}),
		StorageClasses: evidence.Saw([]storagev1.StorageClass{parse[storagev1.StorageClass](t, classWithSecrets)}),
		PVs:            evidence.Saw(parse[[]corev1.PersistentVolume](t, pvsWithSecrets)),
		Installed:      evidence.Saw([]*evidence.Installed{csi}),
		Hosted:         []*driver.Workload{controller},
	}
	trimmed := trimmer{}.cluster(whole)

	text, err := json.Marshal(trimmed)
	if err != nil || strings.Contains(string(text), canary) {
		t.Errorf("the evidence is %s, %v", text, err)
	}

	got, want := trimmed.Facts(""), whole.Facts("")
	if !reflect.DeepEqual(got, want) || !want.Cluster.CISProfile || want.Cluster.KubeletDir != "/data" {
		t.Errorf("the facts are %+v and %+v, want %+v and %+v", got, got.Cluster, want, want.Cluster)
	}
}

func TestTrimmedVariablesSayTheSameOfTheProxy(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded on purpose

	names := []string{"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "OTHER", kubeapi.APIHostVariable}
	values := []string{"", "proxy:3128", "$(OTHER)", ".svc," + kubeapi.APIHostReference, "$(UNDEFINED)", "192.0.2.1"}

	for range 2000 {
		var container corev1.Container

		for range random.IntN(5) {
			variable := corev1.EnvVar{Name: names[random.IntN(len(names))], Value: values[random.IntN(len(values))]}
			if random.IntN(4) == 0 {
				variable.Value, variable.ValueFrom = "", &corev1.EnvVarSource{}
			}

			container.Env = append(container.Env, variable)
		}

		got, want := kubeapi.ProxyEnvOf(trimmer{}.container(container)), kubeapi.ProxyEnvOf(container)
		if got != want {
			t.Fatalf("%+v gives %+v, want %+v", container.Env, got, want)
		}
	}
}

func TestALogLineKeepsOnlyItsMessage(t *testing.T) {
	trim := trimmer{filter: &redact.Filter{}}
	trim.filter.Add(`pa"ss-word`)

	for line, want := range map[string]string{
		`{"level":"error","msg":"failed","req":"CANARY"}`: "failed",
		`{"msg":"failed","err":"no pa\"ss-word"}`:         "failed: no (hidden)",
		`E0102 main.go:1] failed for pa"ss-word`:          "E0102 main.go:1] failed for (hidden)",
		`{"msg": "cut off at pa\"ss-word`:                 `{"msg": "cut off at (hidden)`,
	} {
		if got := trim.logLine(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// A quote or a line end that is lost can make the password part of another value.
func TestNoDamageToAConfigPutsItsPasswordIntoTheEvidence(t *testing.T) {
	const password = "Zq7-hunter2"

	for name, text := range map[driver.Name]string{
		driver.CSI: "[Global]\ncluster-id = \"prod\"\n[VirtualCenter \"vc\"]\nuser = \"a@b\"\n" +
			"password = \"" + password + "\"\ndatacenters = \"dc\"\n",
		driver.CPI: "vcenter:\n  vc:\n    server: vc\n    user: a@b\n    password: " + password + "\n" +
			"    datacenters: [dc]\n",
	} {
		for i := range text {
			for _, replacement := range []string{"", " ", `"`, `\`, "#"} {
				damaged := text[:i] + replacement + text[i+1:]

				if saved := savedFormOf(t, name, damaged); strings.Contains(saved, password[4:]) {
					t.Errorf("%q is saved as %s", damaged, saved)
				}
			}
		}
	}
}

func savedFormOf(t *testing.T, name driver.Name, text string) string {
	t.Helper()

	read := Config{Conf: driverconf.ParseCSI(text)}
	if name == driver.CPI {
		read.Conf = driverconf.ParseCPI(text)
	}

	trim := trimmer{filter: &redact.Filter{}}
	HidePasswords(trim.filter, &read.Conf.Config)

	saved, err := json.Marshal(trim.configFile(read.describe(name)))
	if err != nil {
		t.Fatal(err)
	}

	return string(saved)
}
