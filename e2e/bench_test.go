//go:build unix

package e2e

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vmware/govmomi"
	"github.com/vmware/govmomi/object"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// side is one of two things to compare. prepare, if set, is not timed. run returns a peak of memory in MB, or 0.
type side struct {
	prepare func()
	run     func() float64
}

// compare reports the medians of interleaved runs.
func compare(b *testing.B, rounds int, ours, baseline side) {
	b.Helper()
	var times [2][]float64
	var peak float64
	for range rounds {
		for i, s := range []side{ours, baseline} {
			if s.prepare != nil {
				s.prepare()
			}
			start := time.Now()
			if memory := s.run(); i == 0 {
				peak = max(peak, memory)
			}
			times[i] = append(times[i], float64(time.Since(start).Microseconds())/1000)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[rounds/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0), "ms")
	b.ReportMetric(median(1), "baseline-ms")
	b.ReportMetric(median(0)/median(1), "ratio")
	b.ReportMetric(peak, "peak-MB")
}

// measure runs a program and returns its peak of memory.
func (e *env) measure(command *exec.Cmd) float64 {
	e.Helper()
	e.exec(command).exits(0)
	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" {
		return float64(usage.Maxrss) / 1e6
	}
	return float64(usage.Maxrss) * 1024 / 1e6
}

func (e *env) ours(line string) side {
	program := e.program()
	return side{run: func() float64 { return e.measure(e.command(program, strings.Fields(line)...)) }}
}

// helmOnBoth runs a Helm command for each chart.
func (e *env) helmOnBoth(line string) float64 {
	for name, namespace := range map[string]string{"vsphere-cpi": "kube-system", "vsphere-csi": csiNamespace} {
		e.helm("3", append(strings.Fields(line), name, repoPath("charts/"+name), "-n", namespace)...).exits(0)
	}
	return 0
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
	compare(b, 21, e.ours("render --secrets inline"+files), side{run: func() float64 { return e.helmOnBoth("template" + files) }})
}

func BenchmarkFleet100(b *testing.B) {
	e := offline(b)
	compare(b, 3, e.fleet("fleet", 100), side{run: func() float64 {
		for i := range 100 {
			e.helmOnBoth(fmt.Sprintf("template -f base.yaml -f fleet/c%d/vsphere.yaml", i))
		}
		return 0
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
	requests := e.requestsOf(func() { doctor.run() })
	compare(b, 3, doctor, side{run: func() float64 {
		address := &url.URL{Scheme: "https", Host: fmt.Sprint("127.0.0.1:", e.vc.Port()), Path: "/sdk", User: url.UserPassword(lab.Username, lab.Password)}
		index := object.NewSearchIndex(get(govmomi.NewClient(b.Context(), address, true))(e).Client)
		for i := vms - nodes; i < vms; i++ {
			if get(index.FindByUuid(b.Context(), nil, lab.UUID(bigNode(i)), true, new(false)))(e) == nil {
				b.Fatalf("%s has no VM", bigNode(i))
			}
		}
		return 0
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
	upgrade := side{run: func() float64 { return other.helmOnBoth("upgrade --install --create-namespace -f values.yaml") }}
	upgrade.run()
	other.settle(true)
	compare(b, 11, e.ours("install"), upgrade)
}
