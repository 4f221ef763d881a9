package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// offline returns an env with no cluster and no vCenter, whose directory has a base.yaml.
func offline(b *testing.B) *env {
	b.Helper()

	e := &env{TB: b, Cluster: &lab.Cluster{Kubeconfig: os.DevNull}, dir: b.TempDir()}
	e.write("base.yaml", string(get(os.ReadFile(repoPath("golden/testdata/base.yaml")))(e)))

	return e
}

// fleet writes clusters that differ in their ID and versions, and returns a first render of them.
func (e *env) fleet(name string, size int) side {
	vsphereVersions := []string{"7.0U2", "7.0U3", "8.0U3"}

	distributions := []string{"kubeadm", "rke2"}
	for i := range size {
		config := fmt.Sprintf("{clusterID: c%d, vsphereVersion: %s, kubeVersion: '1.%d', distribution: %s}",
			i, vsphereVersions[i%3], 26+i%10, distributions[i/10%2])

		e.write(fmt.Sprintf("%s/c%d/vsphere.yaml", name, i), config)
	}

	s := e.ours("render -f base.yaml --fleet " + name)

	// The old output is moved away. After thousands of deletions, ext4 is slow to create files for some seconds.
	s.prepare = func() {
		away := e.TempDir()

		for i, old := range get(filepath.Glob(e.path(name + "/*/manifests")))(e) {
			e.must(os.Rename(old, filepath.Join(away, fmt.Sprint(i))))
		}
	}

	return s
}

// oneCluster are the files of the first cluster of the fleet "fleet".
const oneCluster = " -f base.yaml -f fleet/c0/vsphere.yaml"

func BenchmarkRender(b *testing.B) {
	e := offline(b)
	e.fleet("fleet", 1)

	render := e.ours("render --secrets inline" + oneCluster)
	helm := side{run: func() { e.helmOnBoth("template" + oneCluster) }}

	b.Run("against version", func(b *testing.B) { compare(b, 201, render, e.ours("version")) })
	b.Run("against Helm", func(b *testing.B) { compare(b, 21, render, helm) })
}

// renderPatched returns a render with patches that take turns among the three workloads. Every other one is a JSON
// patch that adds a label, and the rest are strategic merge patches that add a variable to the main container.
func (e *env) renderPatched(count int) side {
	const (
		entry      = "- {target: {kind: %s, name: %s}, patch: %q}\n"
		operations = "- {op: add, path: /metadata/labels/patch-%d, value: example}"
		merge      = "{kind: any, metadata: {name: any}, spec: {template: {spec: " +
			"{containers: [{name: %s, env: [{name: PATCH_%d, value: example}]}]}}}}"
	)

	workloads := []struct{ kind, name string }{
		{"Deployment", "vsphere-csi-controller"},
		{"DaemonSet", "vsphere-csi-node"},
		{"DaemonSet", "vsphere-cloud-controller-manager"},
	}

	var entries strings.Builder

	for i := range count {
		workload := workloads[i%len(workloads)]

		patch := fmt.Sprintf(operations, i)
		if i%2 == 0 {
			patch = fmt.Sprintf(merge, workload.name, i)
		}

		fmt.Fprintf(&entries, entry, workload.kind, workload.name, patch)
	}

	file := e.write(fmt.Sprintf("patches-%d.yaml", count), "patches:\n"+entries.String())

	return e.ours("render" + oneCluster + " -f " + file)
}

func BenchmarkPatches(b *testing.B) {
	e := offline(b)
	e.fleet("fleet", 1)

	b.Run("30 against none", func(b *testing.B) { compare(b, 51, e.renderPatched(30), e.ours("render"+oneCluster)) })
	b.Run("300 against 30", func(b *testing.B) { compare(b, 11, e.renderPatched(300), e.renderPatched(30)) })
}

func BenchmarkFleet100(b *testing.B) {
	e := offline(b)
	compare(b, 5, e.fleet("fleet", 100), side{run: func() {
		for i := range 100 {
			e.helmOnBoth(fmt.Sprintf("template -f base.yaml -f fleet/c%d/vsphere.yaml", i))
		}
	}})
}

func BenchmarkFleet1000(b *testing.B) {
	e := offline(b)
	compare(b, 5, e.fleet("large", 1000), e.fleet("small", 100))
}
