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

func (s side) ready() side {
	if s.prepare != nil {
		s.prepare()
	}
	return s
}

// compare reports the medians of interleaved runs, and the memory of one more.
func compare(b *testing.B, rounds int, ours, baseline side) {
	b.Helper()
	var times [2][]float64
	for range rounds {
		for i, s := range []side{ours, baseline} {
			run, start := s.ready().run, time.Now()
			run()
			times[i] = append(times[i], float64(time.Since(start).Microseconds())/1000)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[rounds/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0), "ms")
	b.ReportMetric(median(1), "baseline-ms")
	b.ReportMetric(median(0)/median(1), "ratio")
	b.ReportMetric(ours.ready().peak()/1e6, "peak-MB")
}

func (e *env) ours(line string) side {
	program, args := e.program(), strings.Fields(line)
	return side{
		run: func() { e.exec(e.command(program, args...)).exits(0) },
		peak: func() float64 {
			e.exec(exec.CommandContext(e.Context(), "go", "build", "-o", e.path("peak"), "../internal/lab/cmd/peak")).exits(0)
			return decode[float64](e.exec(e.command(e.path("peak"), append([]string{program}, args...)...)).exits(0))
		},
	}
}

// helmOnBoth runs a Helm command for each chart.
func (e *env) helmOnBoth(line string) {
	for name, namespace := range map[string]string{"vsphere-cpi": "kube-system", "vsphere-csi": csiNamespace} {
		e.helm("3", append(strings.Fields(line), name, repoPath("charts/"+name), "-n", namespace)...).exits(0)
	}
}

func offline(b *testing.B) *env {
	b.Helper()
	e := &env{TB: b, Cluster: &lab.Cluster{Kubeconfig: os.DevNull}, dir: b.TempDir()}
	e.write("base.yaml", string(get(os.ReadFile(repoPath("golden/testdata/base.yaml")))(e)))
	return e
}

// fleet writes clusters that differ in their ID and versions, and returns a first render of them.
func (e *env) fleet(name string, size int) side {
	for i := range size {
		e.write(fmt.Sprintf("%s/c%d/vsphere.yaml", name, i), fmt.Sprintf("{clusterID: c%d, vsphereVersion: %s, kubeVersion: '1.%d', distribution: %s}",
			i, []string{"7.0U2", "7.0U3", "8.0U3"}[i%3], 26+i%10, []string{"kubeadm", "rke2"}[i/10%2]))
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
	e.grow(nodes, vms)
	e.vc.Latency.Store(int64(50 * time.Millisecond))
	doctor := e.ours("doctor")
	requests := e.requestsOf(doctor.run)
	compare(b, 3, doctor, side{run: func() {
		address := &url.URL{Scheme: "https", Host: fmt.Sprint("127.0.0.1:", e.vc.Port()), Path: "/sdk", User: url.UserPassword(lab.Username, lab.Password)}
		index := object.NewSearchIndex(get(govmomi.NewClient(b.Context(), address, true))(e).Client)
		for i := vms - nodes; i < vms; i++ {
			if get(index.FindByUuid(b.Context(), nil, lab.UUID(bigNode(i)), true, new(false)))(e) == nil {
				b.Fatalf("%s has no VM", bigNode(i))
			}
		}
	}})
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
	e.write("values.yaml", strings.Replace(e.vc.Config(), "passwordEnv: VSPHERE_PASSWORD", "password: '"+lab.Password+"'", 1)+"vsphereVersion: 7.0U3\n")
	upgrade := side{run: func() { other.helmOnBoth("upgrade --install --create-namespace -f values.yaml") }}
	upgrade.run()
	other.settle(true)
	compare(b, 11, e.ours("install"), upgrade)
}
