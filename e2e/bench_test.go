package e2e

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmware/govmomi"
	"github.com/vmware/govmomi/object"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// side is one of two things to compare.
type side struct {
	// prepare, if set, is not timed.
	prepare, run func()
	// peak does what run does, and returns the most memory that it took, in bytes.
	peak func() float64
}

// measure returns the time of one run, in milliseconds.
func (s side) measure() float64 {
	if s.prepare != nil {
		s.prepare()
	}

	start := time.Now()
	s.run()

	return float64(time.Since(start).Microseconds()) / 1000
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// compare reports the medians of interleaved runs, and the memory of one more.
func compare(b *testing.B, rounds int, ours, baseline side) {
	b.Helper()

	var ourTimes, baselineTimes []float64
	for range rounds {
		ourTimes = append(ourTimes, ours.measure())
		baselineTimes = append(baselineTimes, baseline.measure())
	}

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ourTimes), "ms")
	b.ReportMetric(median(baselineTimes), "baseline-ms")
	b.ReportMetric(median(ourTimes)/median(baselineTimes), "ratio")

	if ours.prepare != nil {
		ours.prepare()
	}

	b.ReportMetric(ours.peak()/1e6, "peak-MB")
}

// ours returns the side that runs a command line of the built program.
func (e *env) ours(line string) side {
	program := e.program()
	args := strings.Fields(line)

	return side{
		run: func() { e.exec(e.command(program, args...)).exits(0) },
		peak: func() float64 {
			peak := e.path("peak")
			e.exec(exec.CommandContext(e.Context(), "go", "build", "-o", peak, "../internal/lab/cmd/peak")).exits(0)

			command := e.command(peak, append([]string{program}, args...)...)

			return decode[float64](e.exec(command).exits(0))
		},
	}
}

// helmOnBoth runs a Helm command for each chart.
func (e *env) helmOnBoth(line string) {
	for name, namespace := range map[string]string{"vsphere-cpi": "kube-system", "vsphere-csi": csiNamespace} {
		e.helm("3", append(strings.Fields(line), name, repoPath("charts/"+name), "-n", namespace)...).exits(0)
	}
}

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
	s.prepare = func() {
		for i := range size {
			e.must(os.RemoveAll(e.path(fmt.Sprintf("%s/c%d/manifests", name, i))))
		}
	}

	return s
}

func BenchmarkRender(b *testing.B) {
	e := offline(b)
	e.fleet("fleet", 1)

	const files = " -f base.yaml -f fleet/c0/vsphere.yaml"

	compare(b, 21, e.ours("render --secrets inline"+files), side{run: func() { e.helmOnBoth("template" + files) }})
}

func BenchmarkFleet100(b *testing.B) {
	e := offline(b)
	compare(b, 3, e.fleet("fleet", 100), side{run: func() {
		for i := range 100 {
			e.helmOnBoth(fmt.Sprintf("template -f base.yaml -f fleet/c%d/vsphere.yaml", i))
		}
	}})
}

func BenchmarkFleet1000(b *testing.B) {
	e := offline(b)
	compare(b, 5, e.fleet("large", 1000), e.fleet("small", 100))
}

func BenchmarkDoctor(b *testing.B) {
	const nodes, vms = 500, 2000

	e := newEnv(b, setup{controlPlanes: -1, workers: -1})
	e.addVMsAndNodes(vms, nodes)
	e.vc.Latency.Store(int64(50 * time.Millisecond))

	// The baseline looks up one VM after the other.
	lookUpEach := func() {
		const insecure, onlyVMs = true, true

		address := &url.URL{
			Scheme: "https",
			Host:   fmt.Sprint("127.0.0.1:", e.vc.Port()),
			Path:   "/sdk",
			User:   url.UserPassword(lab.Username, lab.Password),
		}

		client := get(govmomi.NewClient(b.Context(), address, insecure))(e)
		index := object.NewSearchIndex(client.Client)

		byInstanceUUID := false
		for i := vms - nodes; i < vms; i++ {
			vm := get(index.FindByUuid(b.Context(), nil, lab.UUID(bigNode(i)), onlyVMs, &byInstanceUUID))(e)
			if vm == nil {
				b.Fatalf("%s has no VM", bigNode(i))
			}
		}
	}

	doctor := e.ours("doctor")
	requests := e.requestsOf(doctor.run)
	compare(b, 3, doctor, side{run: lookUpEach})
	b.ReportMetric(float64(requests), "requests")
}

func BenchmarkUnchangedInstall(b *testing.B) {
	e := newEnv(b, setup{workers: 2})
	e.ok("install")

	// Helm needs releases of its own, and so a cluster of its own. It keeps ten revisions, as we do.
	other := *e
	other.Cluster = get(lab.StartCluster(b.Context(), current))(e)
	defer other.Close()

	e.must(other.Populate(b.Context(), e.vc, "kubeadm", 1, 2))

	values := strings.Replace(e.vc.Config(), "passwordEnv: VSPHERE_PASSWORD", "password: '"+lab.Password+"'", 1)
	e.write("values.yaml", values+"vsphereVersion: 7.0U3\n")
	upgrade := side{run: func() { other.helmOnBoth("upgrade --install --create-namespace -f values.yaml") }}
	upgrade.run()
	other.settle(untilReady)

	compare(b, 11, e.ours("install"), upgrade)
}
