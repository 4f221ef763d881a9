package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// site is several clusters on one vCenter, with a kubeconfig and a fleet directory for them. Its own env has no
// cluster.
type site struct {
	*env

	clusters map[string]*env
	contexts *clientcmdapi.Config
}

func newSite(tb testing.TB, vsphere string) *site {
	tb.Helper()

	if testing.Short() {
		tb.Skip("the lab needs downloaded programs")
	}

	e := &env{TB: tb, dir: tb.TempDir(), vars: map[string]string{"VSPHERE_PASSWORD": lab.Password}}
	e.vc = get(lab.StartVCenter(vsphere))(e)
	tb.Cleanup(e.vc.Close)

	e.Cluster = &lab.Cluster{Kubeconfig: e.path("kubeconfig")}
	e.write("base.yaml", e.vc.Config())

	s := &site{env: e, clusters: map[string]*env{}, contexts: clientcmdapi.NewConfig()}

	// No command on a fleet may use the current context.
	s.contexts.CurrentContext = "nowhere"

	return s
}

// add starts a cluster whose context, directory and cluster ID all have its name.
func (s *site) add(name string, options lab.Options) *env {
	e := newEnv(s.TB, setup{cluster: options, name: name + "-", vc: s.vc})
	e.vars = s.vars
	e.configure("", "clusterID: lab", "clusterID: "+name)

	s.clusters[name] = e
	s.addContext(name, e.proxy.Kubeconfig)
	s.describe(name, "")

	return e
}

// addOurs adds a cluster that has our Helm releases.
func (s *site) addOurs(name string) {
	s.add(name, current).ok("install")
}

// addFromGit adds a cluster that runs our manifests.
func (s *site) addFromGit(name string) {
	e := s.add(name, current)
	e.kubectl(e.ok("render").stdout, "apply", "--server-side", "-f", "-").exits(0)
	e.kubectl(e.ok("render --secrets only").stdout, "apply", "--server-side", "-f", "-").exits(0)
	e.settle(untilReady)
}

// addRanchers adds an RKE2 cluster that has Rancher's charts.
func (s *site) addRanchers(name string) {
	e := s.add(name, rke2)
	e.installOld(rancherCPI.with(func(o *old) { o.Version = "1.29.0" }))
	e.installOld(rancherCSI.with(func(o *old) { o.ClusterID = name }))
}

// addDead adds a member whose API server is at a port that is closed or silent.
func (s *site) addDead(name, port string) {
	s.contexts.Clusters[name] = &clientcmdapi.Cluster{Server: "https://127.0.0.1:" + port}
	s.contexts.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: lab.AdminToken}
	s.contexts.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	s.must(clientcmd.WriteToFile(*s.contexts, s.Kubeconfig))
	s.describe(name, "")
}

// addContext copies the one context of a kubeconfig.
func (s *site) addContext(name, kubeconfig string) {
	from := get(clientcmd.LoadFromFile(kubeconfig))(s.env)

	s.contexts.Clusters[name], s.contexts.AuthInfos[name] = from.Clusters["lab"], from.AuthInfos["lab"]
	s.contexts.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	s.must(clientcmd.WriteToFile(*s.contexts, s.Kubeconfig))
}

// describe writes a member's vsphere.yaml.
func (s *site) describe(name, more string) {
	s.write("fleet/"+name+"/vsphere.yaml", "clusterID: "+name+"\n"+more)
}

func (s *site) drop(names ...string) {
	for _, name := range names {
		s.must(os.RemoveAll(s.path("fleet/" + name)))
	}
}

// fleetResult also has what a command has asked of vCenter.
type fleetResult struct {
	result

	logins int64
	// calls counts the requests by their name.
	calls map[string]int
}

// onFleet runs a command line on the directory, unless it has --all-contexts. It holds it to the safety rules.
func (s *site) onFleet(line string) fleetResult {
	s.Helper()

	args := append(strings.Fields(line), "--kubeconfig", s.Kubeconfig)
	if !slices.Contains(args, "--all-contexts") {
		args = append(args, "-f", s.path("base.yaml"), "--fleet", s.path("fleet"))
	}

	if args[0] == "install" {
		args = append(args, "--settle", "0s")
	}

	var mu sync.Mutex

	r := fleetResult{logins: -s.vc.Logins.Load(), calls: map[string]int{}}

	s.vc.Intercept(func(call string) int {
		mu.Lock()
		defer mu.Unlock()

		r.calls[call]++

		return 0
	})
	defer s.vc.Intercept(nil)

	r.result = s.runArgs(s.Context(), args)
	r.logins += s.vc.Logins.Load()

	for name, e := range s.clusters {
		for _, write := range e.proxy.Writes() {
			r.writes = append(r.writes, name+": "+write)

			if isProtected(write) {
				s.Errorf("%s made the write %s in %s", line, write, name)
			}
		}
	}

	s.requireNoPassword(line, r.String())

	return r
}

// logsIn requires a number of logins, the rejected ones included.
func (r fleetResult) logsIn(want int64) fleetResult {
	r.Helper()

	if r.logins != want {
		r.Errorf("it logged in %d times, want %d:\n%s", r.logins, want, r)
	}

	return r
}

// hasRow requires one row for a cluster, which has all of the parts.
func (r result) hasRow(cluster string, parts ...string) result {
	r.Helper()

	rows := regexp.MustCompile(`(?m)^`+cluster+`  .*$`).FindAllString(r.stdout, -1)

	lacksPart := func(part string) bool { return !strings.Contains(rows[0], part) }
	if len(rows) != 1 || slices.ContainsFunc(parts, lacksPart) {
		r.Errorf("want one row for %s, with %q:\n%s", cluster, parts, r)
	}

	return r
}

// writesOnlyTo requires writes to exactly these clusters, which are sorted.
func (r result) writesOnlyTo(clusters ...string) result {
	r.Helper()

	written := sets.New[string]()

	for _, write := range r.writes {
		name, _, _ := strings.Cut(write, ":")
		written.Insert(name)
	}

	if got := sets.List(written); !slices.Equal(got, clusters) {
		r.Errorf("it wrote to %q, want %q:\n%s", got, clusters, r)
	}

	return r
}
