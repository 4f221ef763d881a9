package golden

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/render"
)

// helmMajors lists the major versions of Helm that the charts must work with.
func helmMajors() []string { return []string{"3", "4"} }

// helm runs the real program with the layers as values files. It has no kubeconfig. Under -short, it skips the test.
func helm(t *testing.T, major string, layers []string, args ...string) (string, error) {
	t.Helper()

	if testing.Short() {
		t.Skip("it needs the program helm")
	}

	program, err := lab.Program("kubernetes-helm-"+major, "helm")
	if err != nil {
		t.Fatal(err)
	}

	dir := t.TempDir()
	for i, text := range layers {
		path := filepath.Join(dir, fmt.Sprintf("values-%d.yaml", i))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}

		args = append(args, "-f", path)
	}

	command := exec.CommandContext(t.Context(), program, args...)
	command.Env = []string{"HOME=" + dir}
	out, err := command.CombinedOutput()

	return string(out), err
}

// comparableText returns the objects in a fixed order, and without the Namespaces, which only the installer renders.
func comparableText(objects render.Objects) string {
	_, objects = objects.Split("Namespace")
	slices.SortFunc(objects, func(a, b render.Object) int { return strings.Compare(a.String(), b.String()) })

	return string(must(objects.YAML()))
}

func TestPlainHelmAgrees(t *testing.T) {
	packages := t.TempDir()

	out, err := helm(t, "3", nil, "package", "-d", packages, "../charts/vsphere-cpi", "../charts/vsphere-csi")
	if err != nil {
		t.Fatal(out)
	}

	features := testdata("common-features.yaml")

	for kube, layers := range map[string][]string{
		"v1.20.15":        {"vsphereVersion: 6.7"},
		"v1.22.17+rke2r1": {"vsphereVersion: 7.0", features},
		"v1.24.17": {
			"{vsphereVersion: 7.0U2, distribution: microk8s}",
			"cpi: {resources: {limits: {memory: 1073741824, cpu: 0.5}}}",
		},
		"v1.28.14+k0s": {"vsphereVersion: 6.7U3", withCA},
		"v1.29.3-eks": {
			"{vsphereVersion: 7.0U3, images: {driver: {tag: v3.2.0}}}",
			"{cpi: {existingSecret: a}, csi: {existingSecret: b}}",
		},
		"v1.31.0+k3s1": {
			"{vsphereVersion: 8, csi: {windows: {enabled: true}, snapshots: {enabled: true, maxPerVolume: 9}}}",
			features,
			vcenters("port: 8443", "insecure: true"),
		},
		"v1.33.1": {"{vsphereVersion: 8, csi: {snapshots: {controller: {enabled: true}, class: {labels: {a: b}}}}}"},
		"v1.32.1": {"{vsphereVersion: 8, csi: {snapshots: {controller: {enabled: true, crds: false}}}}"},
		"v1.30.1": {"{vsphereVersion: 8, csi: {snapshots: {controller: {crds: true}}}}"},
		"v1.34.3": {"vsphereVersion: 7.0U3"},
		"v1.36.0": {"{vsphereVersion: 7.0, csi: {version: 3.7.3}}"},
		"v1.40.0": {"vsphereVersion: '10.0'"},
	} {
		for _, major := range helmMajors() {
			t.Run(kube+" with Helm "+major, func(t *testing.T) {
				t.Parallel()
				requireHelmAgrees(t, major, packages, kube, layers)
			})
		}
	}
}

// requireHelmAgrees compares the installer's objects with those that Helm renders from the packaged charts.
func requireHelmAgrees(t *testing.T, major, packages, kube string, layers []string) {
	t.Helper()

	p := must(planOf(append(slices.Clone(layers), "kubeVersion: "+kube)...))
	installer := must(p.Render(p.Config))

	values := append([]string{testdata("base.yaml")}, layers...)
	if major == "3" {
		// Its --kube-version drops the suffix that tells the distribution.
		values = append(values, "distribution: "+p.Profile.Distribution)
	}

	var plain render.Objects
	for _, release := range installer.Releases {
		archive := must(filepath.Glob(filepath.Join(packages, release.Name+"-*.tgz")))[0]

		out, err := helm(t, major, values,
			"template", "any-name", archive, "-n", release.Namespace, "--kube-version", kube, "--include-crds")
		if err != nil {
			t.Fatal(out)
		}

		plain = append(plain, must(render.Parse([]byte(out)))...)
	}

	diff := udiff.Unified("installer", "helm", comparableText(installer.Objects()), comparableText(plain))
	if diff != "" {
		t.Error(diff)
	}
}

func TestPlainHelmRefusesWhatItWouldMisread(t *testing.T) {
	for name, c := range map[string]struct{ chart, file, want string }{
		"a number for a password": {"csi", vcenters("password: 12345678"), "password"},
		"a number for an ID":      {"csi", "clusterID: 007", "clusterID"},
		"a number for a version":  {"cpi", "kubeVersion: 1.30", "kubeVersion"},
		"an emptied section":      {"csi", "csi:", "csi"},
		"an emptied subsection":   {"cpi", "cpi: {nodes: }", "nodes"},
		"an unknown key":          {"cpi", "cpi: {nodeDeleton: false}", "nodeDeleton"},
		"a URL":                   {"cpi", vcenters("server: 'https://vc/ui'"), "server"},
		"text for a boolean":      {"csi", vcenters("insecure: 'false'"), "insecure"},
		"a lower-case thumbprint": {"csi", vcenters(thumbprint("aa", sha1Length)), "thumbprint"},
		"no vSphere version":      {"csi", "vsphereVersion: ''", "vsphereVersion: it is missing"},
		"no vCenter":              {"cpi", "vcenters: []", "vcenters: it is empty"},
		"caFile":                  {"csi", vcenters("caFile: ca.pem"), "--set-file 'vcenters[0].ca=FILE'"},
		"another namespace":       {"csi", "csi: {namespace: other}", "pass --namespace other"},
		"patches":                 {"cpi", "patches: [{patch: x}]", "Helm cannot apply them"},
		"a line break":            {"csi", vcenters(`password: "12345678\n"`), "control character"},
		"no pod to replace":       {"csi", "csi: {node: {maxUnavailable: 0}}", "csi.node.maxUnavailable"},

		"a low limit": {
			"cpi", "cpi: {resources: {limits: {cpu: 0.1}}}", "0.1 is below the request of 200m",
		},
		"OpenShift":         {"cpi", "distribution: openshift", "OpenShift is not supported"},
		"an old Kubernetes": {"cpi", "kubeVersion: '1.19'", "1.20 or later"},

		"passwordEnv": {
			"cpi", vcenters("password: '', passwordEnv: X"), "Helm cannot read it\n  fix: set cpi.existingSecret",
		},
	} {
		for _, major := range helmMajors() {
			t.Run(name+" with Helm "+major, func(t *testing.T) {
				t.Parallel()

				layers := []string{testdata("base.yaml"), "vsphereVersion: 8.0", c.file}

				out, err := helm(t, major, layers, "template", "../charts/vsphere-"+c.chart)
				if err == nil {
					t.Error("it succeeded")
				}

				contains(t, out, c.want, "!12345678", "!nil pointer")
			})
		}
	}
}

func TestPlainHelmTakesPasswordEnvBesideAnExistingSecret(t *testing.T) {
	layers := []string{vcenters("password: '', passwordEnv: X"), "cpi: {existingSecret: own}"}

	out, _ := helm(t, "3", layers, "template", "../charts/vsphere-cpi")
	contains(t, out, `secretName: \"own\"`, "!kind: Secret")
}
