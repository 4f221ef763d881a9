package e2e

import (
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/vmware/govmomi/vim25/mo"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/vsphere-install/vsphere-install/internal/lab"
	"github.com/vsphere-install/vsphere-install/internal/ops"
)

// errorsIn returns the error of each cluster in a command's JSON. That of a cluster which has not failed is empty.
func errorsIn(r result) map[string]string {
	r.Helper()

	errs := map[string]string{}
	for _, c := range decode[struct {
		Clusters []struct{ Name, Error string }
	}](r).Clusters {
		errs[c.Name] = c.Error
	}

	return errs
}

// TestReadingAFleet shares one site between its parts, since that takes long to build. Each leaves it as it was.
func TestReadingAFleet(t *testing.T) {
	s := newSite(t, "8.0U3")
	s.addOurs("east")
	s.addRanchers("north")
	s.addDead("south", closedPort)
	s.addFromGit("west")

	s.requireStatusOfEach()
	s.requireGroupedFindings()
	s.requireNoGuessAtTheContext()
	s.requireFormatsForMonitoring()
	s.requireUpgradePlans()
	s.requireFactsAndImages()
	s.requireBadInputToStopNoOther()
	s.requireSilentClusterToBeOneRow()
	s.requireDisksOfNoMember()
	s.requireSharedClusterID()
	s.requireFewRejections()
}

func (s *site) requireStatusOfEach() {
	for _, line := range []string{"status", "status --all-contexts"} {
		s.onFleet(line).logsIn(0).exits(1).writesNothing().
			hasRow("east", "v1.34", "8.0U3", "vsphere-install", "3.7.3", "yes", "none").
			hasRow("north", "+rke2", "Helm", "3.3.1", "yes").
			hasRow("south", "error: cannot reach the cluster").
			hasRow("west", "manifests", "3.7.3", "yes").
			has("1 of 4 clusters failed: south")
	}

	// A cluster's JSON is that of a single run, with its name.
	type named struct {
		Name string
		ops.Status
	}

	inFleet := decode[struct{ Clusters []named }](s.onFleet("status --only north -o json").exits(0)).Clusters
	alone := decode[ops.Status](s.clusters["north"].ok("status -o json"))

	if !reflect.DeepEqual(inFleet, []named{{Name: "north", Status: alone}}) {
		s.Errorf("the fleet has %+v, and a single run %+v", inFleet, alone)
	}

	s.clusters["north"].proxy.ReportVersion("v1.31.2+rke2r1")
	defer s.clusters["north"].proxy.ReportVersion("")

	s.onFleet("status --only east,north").exits(0).
		hasRow("north", "due").
		has("An upgrade is due:\n  north: ", "3.5.1")
}

// requireNoGuessAtTheContext is for the commands that take nothing else from the file.
func (s *site) requireNoGuessAtTheContext() {
	for _, command := range []string{"uninstall", "rollback", "verify"} {
		args := []string{command, "--kubeconfig", s.Kubeconfig, "-f", s.path("fleet/eats/vsphere.yaml")}

		s.runArgs(s.Context(), args).exits(1).has("since the file may name the context")
	}
}

func (s *site) requireGroupedFindings() {
	for _, line := range []string{"doctor", "doctor --all-contexts"} {
		r := s.onFleet(line + " --only east,north,west --fail-on unknown").logsIn(1)
		r.exits(0).writesNothing().hasRow("north", "0 failed, 0 warned, 0 unknown")
	}

	// Three clusters scan vCenter's inventory as often as one.
	one, three := s.onFleet("doctor --only east"), s.onFleet("doctor --only east,north,west")
	for call, count := range three.calls {
		if isScan(call) && count != one.calls[call] {
			s.Errorf("three clusters made the call %s %d times, and one %d times", call, count, one.calls[call])
		}
	}

	if !slices.ContainsFunc(slices.Collect(maps.Keys(three.calls)), isScan) {
		s.Errorf("none of these is a scan: %v", three.calls)
	}

	for _, name := range []string{"east-worker-1", "west-worker-1"} {
		s.vc.EditVM(name, func(vm *mo.VirtualMachine) { vm.Config.Version = "vmx-13" })
		defer s.vc.EditVM(name, func(vm *mo.VirtualMachine) { vm.Config.Version = "vmx-15" })
	}

	r := s.onFleet("doctor --only east,north,west").exits(2).
		hasRow("east", "1 failed").hasRow("north", "0 failed").
		has("likewise: VM west-worker-1 (west)\n    in: east, west\n")

	if count := strings.Count(r.stdout, "[vm-hardware]"); count != 1 {
		s.Errorf("the finding is there %d times:\n%s", count, r)
	}

	s.onFleet("doctor").exits(1).hasRow("south", "error: cannot reach").has("FAIL [vm-hardware]")

	s.onFleet("doctor --only east,north,west --to-vsphere 9.0").exits(2).writesNothing().
		hasRow("east", "8.0U3 to 9.0", "  blocked").hasRow("north", "not blocked").has("FAIL [vm-hardware]")
}

// isScan reports whether a call to vCenter reads all objects of a kind, or logs in or out.
func isScan(call string) bool {
	return strings.HasPrefix(call, "CreateContainerView") || strings.HasPrefix(call, "Log")
}

func (s *site) requireFormatsForMonitoring() {
	metrics := s.onFleet("doctor -o prometheus").exits(1).has(
		`vsphere_install_doctor_up{cluster="east"} 1`,
		`vsphere_install_doctor_up{cluster="south"} 0`,
		`vsphere_install_doctor_checks{cluster="north",status="fail"} 0`,
		`vsphere_install_doctor_findings{cluster="west",check="login",status="pass"} 1`,
		`vsphere_install_doctor_findings{cluster="",check="fleet-cluster-id",status="pass"} 1`,
	)

	lint := s.command(get(lab.Program("prometheus", "promtool"))(s.env), "check", "metrics")
	lint.Stdin = strings.NewReader(metrics.stdout)
	s.exec(lint).exits(0)

	var report junit.Testsuites

	r := s.onFleet("doctor -o junit").exits(1)
	s.must(xml.Unmarshal([]byte(r.stdout), &report))

	if len(report.Suites) != 5 || report.Failures != 0 || report.Errors != 1 || report.Suites[2].Errors != 1 {
		s.Errorf("want a suite for each cluster and one for the fleet, and only the error of south:\n%s", r)
	}
}

func (s *site) requireUpgradePlans() {
	s.onFleet("doctor --all-contexts --to-kube next").logsIn(1).exits(1).writesNothing().
		hasRow("east", "1.34 to 1.35", "1.34.0 to 1.35.1", "not blocked").
		hasRow("north", "1.29 to 1.30").
		hasRow("south", "error").
		has("In east, west:\n", "Upgrade Kubernetes to 1.35.")

	// A cluster that is past the target stays where it is.
	s.onFleet("doctor --only east,north --to-kube 1.31").exits(0).
		hasRow("east", "there already").hasRow("north", "3.3.1 to 3.5.1")

	s.onFleet("doctor --to-kube 1.99").logsIn(0).exits(1).has(`"1.99" is not a version that this release knows`)
}

func (s *site) requireFactsAndImages() {
	const old = "{formatVersion: 1, vsphereVersion: 7.0U3, kubeVersion: v1.27.1, distribution: kubeadm}"

	s.write("fleet/east/facts.yaml", old)
	s.write("fleet/south/facts.yaml", old)

	s.onFleet("detect").logsIn(0).exits(1).writesNothing().hasRow("east", "written").hasRow("south", "error")
	s.onFleet("detect --only east").exits(0).hasRow("east", "up to date")
	s.onFleet("detect --only east --kube-version 1.34").exits(0).hasRow("east", "up to date")

	for name, e := range s.clusters {
		if got, want := s.read("fleet/"+name+"/facts.yaml"), e.ok("detect -o yaml").stdout; got != want {
			s.Errorf("the facts of %s are\n%s\nwant\n%s", name, got, want)
		}
	}

	if s.read("fleet/south/facts.yaml") != old {
		s.Error("the dead cluster has lost its facts")
	}

	// With facts, not even the dead cluster is asked.
	union := s.onFleet("images").exits(0).has("driver:v3.7.3\n", "driver:v3.3.1\n", ":v1.27.")

	for _, e := range s.clusters {
		union.has(strings.Fields(e.ok("images").stdout)...)
	}

	s.onFleet("images --to-kube next").exits(0).has("vsphere:v1.28.", "vsphere:v1.30.2", "vsphere:v1.35.1")

	s.onFleet("render -o json").exits(0).has(`"name": "south"`, `"changed": true`)

	for _, name := range []string{"east", "north", "south", "west"} {
		s.must(os.RemoveAll(s.path("fleet/" + name + "/manifests")))
		s.must(os.Remove(s.path("fleet/" + name + "/facts.yaml")))
	}
}

func (s *site) requireBadInputToStopNoOther() {
	s.describe("typo", "kubeContext: eats\n")
	s.describe("unnamed", "")
	s.describe("twin", "kubeContext: west\n")
	s.describe("broken", "vcenters: [")
	s.describe("north", strings.NewReplacer("clusterID: lab\n", "", "VSPHERE_PASSWORD", "UNSET").Replace(s.vc.Config()))

	defer s.drop("typo", "unnamed", "twin", "broken")
	defer s.describe("north", "")

	for _, command := range []string{"doctor", "volumes", "diff", "install --yes --dry-run"} {
		got := errorsIn(s.onFleet(command + " -o json").exits(1).writesNothing())

		for name, want := range map[string]string{
			"typo":    `the kubeconfig has no context "eats"; set kubeContext in`,
			"unnamed": `the kubeconfig has no context "unnamed"`,
			"twin":    "west names the same cluster",
			"west":    "twin names the same cluster",
			"broken":  "broken/vsphere.yaml",
			"north":   "UNSET",
		} {
			if !strings.Contains(got[name], want) {
				s.Errorf("%s says of %s %q, want %q", command, name, got[name], want)
			}
		}

		if err, isListed := got["east"]; !isListed || err != "" {
			s.Errorf("%s has not gone on with east: %q", command, err)
		}
	}

	s.addContext("viewer", s.clusters["east"].proxy.Kubeconfig)
	s.onFleet("status --all-contexts").exits(1).hasRow("east", "yes").hasRow("viewer", "east names the same cluster")
	s.onFleet("status --all-contexts --only viewer").exits(0)
	delete(s.contexts.Contexts, "viewer")
	s.must(clientcmd.WriteToFile(*s.contexts, s.Kubeconfig))

	// The key beats the directory's name.
	s.describe("typo", "kubeContext: east\n")
	s.drop("east")
	s.onFleet("status --only typo").exits(0).hasRow("typo", "vsphere-install")
	s.describe("east", "")
}

func (s *site) requireSilentClusterToBeOneRow() {
	s.addDead("south", silentPort(s.TB))
	defer s.addDead("south", closedPort)

	s.onFleet("status --all-contexts --timeout 3s").exits(1).
		hasRow("south", "did not answer within 3s").hasRow("west", "yes")
}

func (s *site) requireDisksOfNoMember() {
	east := &diskSite{env: s.clusters["east"], disks: map[string]lab.OldDisk{}}
	west := &diskSite{env: s.clusters["west"], disks: east.disks}

	east.addPV("data", csiSource(east.add("data", "east").ID))
	west.addPV("moved", csiSource(east.add("moved", "east").ID))
	east.add("orphan", "east")
	east.add("left", "deleted")
	east.add("forgotten", "")
	east.proxy.ReportAge(1000 * time.Hour)

	const unclaimed = "WARN [fleet-disks] cluster ID deleted: no cluster of the fleet has it"

	s.onFleet("doctor").logsIn(1).has(unclaimed).lacks("cluster ID south")
	s.onFleet("volumes").logsIn(1).exits(1).hasRow("south", "error").hasRow("west", "1Gi").has(unclaimed)

	// Nothing says which ID the dead context has.
	s.onFleet("doctor --all-contexts").has("which may be that of south").lacks(unclaimed)

	s.drop("south")
	defer s.describe("south", "")

	s.onFleet("volumes -o csv").exits(0).has("cluster,pvc,pv,", "\nwest,default/moved,moved,")

	// Alone, east would call the disk that west uses an orphan.
	s.onFleet("volumes --orphans").logsIn(1).exits(2).writesNothing().
		has("pvc-orphan", "pvc-forgotten", "Disks: 1 orphaned (1Gi), 1 unclaimed (1Gi)", unclaimed).
		lacks("pvc-moved", "pvc-data")

	// A member that is not read still counts with the cluster ID in its file.
	s.write("fleet/south/vsphere.yaml", "clusterID: east")
	s.onFleet("volumes --orphans --only east").exits(2).has("Disks: 0 orphaned", "[fleet-cluster-id]").lacks("disk.rm")
}

func (s *site) requireSharedClusterID() {
	const secret = "secrets.v1./kube-system/vsphere-config-secret"

	north := s.clusters["north"]
	setConfig := func(text string) {
		north.patch(secret, fmt.Sprintf(`{"stringData": {"csi-vsphere.conf": %q}}`, text))
	}

	before := north.csiConfigText("kube-system")
	setConfig(strings.Replace(before, "north", "east", 1))

	defer setConfig(before)

	for _, command := range []string{"status", "doctor", "volumes"} {
		s.onFleet(command + " --all-contexts --only east,north").exits(2).
			has("FAIL [fleet-cluster-id] cluster ID east: the clusters east, north all have it")
	}
}

// setLivePassword changes the password of both drivers, behind the back of their installer.
func (e *env) setLivePassword(password, cpiSecret, namespace string) {
	conf := regexp.MustCompile(`(?m)^(\s*password\s*=).*$`).
		ReplaceAllString(e.csiConfigText(namespace), `$1 "`+password+`"`)

	e.patch("secrets.v1./"+namespace+"/vsphere-config-secret",
		fmt.Sprintf(`{"stringData": {"csi-vsphere.conf": %q}}`, conf))
	e.patch("secrets.v1./kube-system/"+cpiSecret, fmt.Sprintf(`{"stringData": {"127.0.0.1.password": %q}}`, password))
}

// requireFewRejections leaves the site with stale passwords.
func (s *site) requireFewRejections() {
	const line = "doctor --all-contexts --only east,north,west"

	// The first by name has the stale one, and it is never sent.
	s.clusters["east"].setLivePassword("stale-east", "vsphere-cloud-secret", csiNamespace)
	s.onFleet(line).logsIn(1).exits(2).hasRow("north", "0 failed", "0 unknown").has("is stale", "    in: east\n")

	s.clusters["north"].setLivePassword("stale-north", "vsphere-cpi-creds", "kube-system")
	s.clusters["west"].setLivePassword("stale-west", "vsphere-cloud-secret", csiNamespace)

	s.onFleet(line).logsIn(2).exits(2).has("has rejected two others").lacks("stale-")
	s.onFleet("volumes --all-contexts").logsIn(2).exits(1).lacks("stale-")
}
