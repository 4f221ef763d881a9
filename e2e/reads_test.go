package e2e

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// outage is one way for one read to go wrong.
type outage struct {
	server *lab.Interceptor
	// read and nth name it. Reads run side by side, so their order alone would not.
	read string
	nth  int
	// endsSession makes vCenter end the session just before the read. Otherwise the read gets a 503.
	endsSession bool
}

// counting calls visit with each read, and with how many of that name have come before it.
func counting(visit func(read string, nth int) int) func(string) int {
	var mu sync.Mutex
	counts := map[string]int{}

	return func(read string) int {
		mu.Lock()
		defer mu.Unlock()

		counts[read]++

		return visit(read, counts[read]-1)
	}
}

// outagesOf runs a command with a full view, and returns an outage for each of its reads.
func (e *env) outagesOf(line string) (result, []outage) {
	e.Helper()

	found := map[outage]bool{}

	var mu sync.Mutex

	for _, server := range []*lab.Interceptor{&e.proxy.Interceptor, &e.vc.Interceptor} {
		server.Intercept(counting(func(read string, nth int) int {
			mu.Lock()
			defer mu.Unlock()

			if !strings.HasPrefix(read, "Logout") {
				found[outage{server, read, nth, false}] = true
			}

			if server == &e.vc.Interceptor {
				found[outage{server, read, nth, true}] = true
			}

			return 0
		}))
		defer server.Intercept(nil)
	}

	r := e.run(line)

	mu.Lock()
	defer mu.Unlock()

	if len(found) < 10 {
		e.Fatalf("%s has made only the reads %v", line, found)
	}

	return r, slices.Collect(maps.Keys(found))
}

// during runs a command in which one read goes wrong.
func (e *env) during(o outage, line string) result {
	e.Helper()

	o.server.Intercept(counting(func(read string, nth int) int {
		switch {
		case read != o.read || nth != o.nth:
			return 0
		case o.endsSession:
			if err := e.vc.EndSessions(e.Context()); err != nil {
				e.Error(err)
			}

			return 0
		default:
			return http.StatusServiceUnavailable
		}
	}))
	defer o.server.Intercept(nil)

	return e.run(line)
}

func TestNoFailedReadGetsPastAGuard(t *testing.T) {
	t.Parallel()

	for name, c := range map[string]struct {
		setup   setup
		prepare func(*env)
		// refusals has, for each command, a part of what it says with a full view.
		refusals map[string]string
	}{
		"node deletion": {setup{}, (*env).withStaleNodeAndNoDeletion, map[string]string{
			"install --skip-checks provider-id --set csi.enabled=false": "only with cpi.nodeDeletion: false",
			"rollback": "is stale",
		}},
		"cluster ID": {setup{}, func(e *env) { e.addVolume("data") }, map[string]string{
			"install --set clusterID=other":               "under the cluster ID lab",
			"render --secrets only --set clusterID=other": "under the cluster ID lab",
		}},
		"volumes": {setup{}, func(e *env) {
			e.addVolume("data")
			e.tagHosts()
			e.ok("install --set cpi.enabled=false --skip-checks node-initialized " +
				"--set csi.controller.tolerations[0].operator=Exists")
			e.configure("cpi: {enabled: false}\ncsi: {controller: {tolerations: [{operator: Exists}]}}\n")
			e.attachTo("worker-1")
			e.patch("nodes.v1.//cp-1", `{"metadata":{"labels":{"pool":"storage"}}}`)
		}, map[string]string{
			"install --set csi.node.nodeSelector.pool=storage": "drain them first",
			"install --set topology.categories=zone":           "[topology-change]",
			"uninstall --yes":                                  "has volumes",
		}},
		"another installer": {setup{}, func(e *env) { e.installOld(rancherCPI) }, map[string]string{
			"install --set csi.enabled=false": "install --adopt",
		}},
		"taint": {setup{workers: -1}, (*env).withEarlyNodeOnAnUntaggedHost, map[string]string{
			"doctor --fix --yes": "not tainting early",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			e := newEnv(t, c.setup)
			c.prepare(e)
			e.settle(untilCalm)

			for line, refusal := range c.refusals {
				r, outages := e.outagesOf(line)
				r.has(refusal).writesNothing()

				for _, o := range outages {
					r := e.during(o, line)

					hasSucceeded := r.code == 0 && !strings.HasPrefix(line, "doctor")
					if hasSucceeded || len(r.writes) > 0 {
						t.Fatalf("%s got through %+v, and wrote %q:\n%s", line, o, r.writes, r)
					}
				}
			}
		})
	}
}

func TestNoFailedReadAccusesAHealthyObject(t *testing.T) {
	t.Parallel()

	// Up to eight nodes are looked up one by one, and more by a scan.
	for name, c := range map[string]struct {
		workers  int
		withFile bool
	}{"two nodes and a file": {1, true}, "nine nodes and no file": {8, false}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			e := newEnv(t, setup{workers: c.workers})
			e.tagHosts()
			e.configure(zones + "storageClasses: [{name: vsphere-csi, storagePolicy: Gold}]\n")
			e.ok("install")
			e.addVolume("data")
			e.attachTo("worker-1")
			e.settle(untilReady)

			if !c.withFile {
				e.withoutConfig()
			}

			r, outages := e.outagesOf("doctor")
			r.exits(0).has("0 failed, 0 warned, 0 unknown")

			for _, o := range outages {
				r := e.during(o, "doctor -o json")
				if r.code == 1 { // it has said that it could not do the job
					continue
				}

				report := decode[doctor.Report](r)
				if report.Has("", doctor.Fail) || report.Has("", doctor.Warn) {
					t.Errorf("after %+v:\n%s", o, said(report, ""))
				}
			}
		})
	}
}
