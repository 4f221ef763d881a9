package e2e

import (
	"fmt"
	"net/url"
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
