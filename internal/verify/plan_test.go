package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/profiles"
)

const zoneKey = "topology.csi.vmware.com/zone"

// fullSite can do everything. It has the nodes a, b and cp, and the StorageClass gold.
func fullSite() *Site {
	s := &Site{
		Registered:      map[string]storagev1.CSINodeDriver{},
		Controller:      &driver.Workload{Main: corev1.Container{Image: "driver:v3.1.2"}},
		NodePlugin:      &driver.Workload{Main: corev1.Container{Image: "driver:v3.1.2"}},
		VSphere:         evidence.Saw(profiles.VSphereVersion{Major: 8}),
		SnapshotClasses: []snapshotv1.VolumeSnapshotClass{{}},
	}
	s.Controller.Pod.Spec.Containers = []corev1.Container{{Name: "csi-resizer"}}

	s.addClass("gold")
	s.addNode("cp").Spec.Taints = []corev1.Taint{{Key: "control-plane"}}
	s.addNode("b")
	s.addNode("a")

	return s
}

func (s *Site) addClass(name string) *storagev1.StorageClass {
	s.Classes = append(s.Classes, storagev1.StorageClass{
		ObjectMeta:           metav1.ObjectMeta{Name: name},
		Provisioner:          driver.CSIDriverName,
		AllowVolumeExpansion: new(true),
	})

	return &s.Classes[len(s.Classes)-1]
}

func (s *Site) addNode(name string) *corev1.Node {
	node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{}}}
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	s.Nodes, s.Registered[name] = append(s.Nodes, node), storagev1.CSINodeDriver{}

	return s.node(name)
}

func (s *Site) node(name string) *corev1.Node {
	return &s.Nodes[slices.IndexFunc(s.Nodes, func(node corev1.Node) bool { return node.Name == name })]
}

func (s *Site) putInZone(zone string, nodes ...string) {
	for _, name := range nodes {
		s.node(name).Labels[zoneKey] = zone
		s.Registered[name] = storagev1.CSINodeDriver{TopologyKeys: []string{zoneKey}}
	}
}

func allowOnly(class *storagev1.StorageClass, name string) {
	class.AllowedTopologies = zone{labels: map[string]string{zoneKey: name}}.topologies()
}

func twoZones(s *Site) {
	s.putInZone("east", "a", "cp")
	s.putInZone("west", "b")
}

// withPVs gives the StorageClass volumes that have these handles.
func withPVs(handles ...string) func(*Site) {
	return func(s *Site) {
		for _, handle := range handles {
			pv := corev1.PersistentVolume{Spec: corev1.PersistentVolumeSpec{StorageClassName: "gold"}}
			pv.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: driver.CSIDriverName, VolumeHandle: handle}
			s.PVs = append(s.PVs, pv)
		}
	}
}

func vsphere(major, update int) func(*Site) {
	return func(s *Site) { s.VSphere.Value = profiles.VSphereVersion{Major: major, Update: update} }
}

func fsType(name string) func(*Site) {
	return func(s *Site) { s.Classes[0].Parameters = map[string]string{"csi.storage.k8s.io/fstype": name} }
}

// spell writes a line for each trial, as in "gold [a b]: provision write expand(skipped: why)".
func spell(p *Plan) string {
	var lines []string

	for _, t := range p.trials {
		line := fmt.Sprintf("%s %v:", strings.TrimSpace(t.class.Name+" "+t.zone.name()), t.nodes)

		for _, step := range t.steps {
			line += " " + string(step.id)

			switch {
			case step.status != "":
				line += fmt.Sprintf("(%s: %s)", step.status, step.message)
			case step.id == Expand && !t.expandsOnline:
				line += "(detached)"
			}
		}

		lines = append(lines, line)
	}

	return strings.Join(lines, "\n")
}

func TestPlan(t *testing.T) {
	const everything = "provision write move expand snapshot restore"

	for name, c := range map[string]struct {
		change  func(*Site)
		options Options
		// want is a part of the plan, or of the error.
		want string
	}{
		"a full site": {func(*Site) {}, Options{}, "gold [a b]: " + everything},
		"--skip": {
			func(*Site) {}, Options{Skip: []StepID{Snapshot}}, "expand snapshot(skipped: --skip leaves it out)",
		},

		"6.7U3": {vsphere(6, 0), Options{}, "expand(skipped: expansion needs vSphere 7.0"},
		"7.0U1": {vsphere(7, 1), Options{}, "expand(detached)"},
		"7.0U2": {vsphere(7, 2), Options{}, everything},
		"vCenter is unseen": {
			func(s *Site) { s.VSphere = evidence.Part[profiles.VSphereVersion]{} }, Options{}, "expand(detached)",
		},
		"an old host": {
			func(s *Site) { s.ESXi = map[string]profiles.VSphereVersion{"a": {Major: 7}} },
			Options{}, "expand(detached)",
		},
		"online expansion is off": {
			func(s *Site) { s.FeatureStates = &evidence.FeatureStates{} }, Options{}, "expand(detached)",
		},
		"no resizer": {
			func(s *Site) { s.Controller.Pod.Spec.Containers = nil }, Options{}, "has no csi-resizer",
		},
		"no controller": {func(s *Site) { s.Controller = nil }, Options{}, "provision write move expand(skipped"},
		"a fixed size": {
			func(s *Site) { s.Classes[0].AllowVolumeExpansion = nil }, Options{}, "does not allow expansion",
		},

		"a part of snapshots is absent": {
			func(s *Site) { s.Snapshots = evidence.SnapshotReadiness{LacksPart: true, Reasons: []string{"no CRDs"}} },
			Options{}, "snapshot(skipped: no CRDs)",
		},
		"a part of snapshots is down": {
			func(s *Site) { s.Snapshots = evidence.SnapshotReadiness{Ready: new(false)} }, Options{}, everything,
		},
		"file volumes":     {fsType("NFS4"), Options{}, "write share expand(skipped: the driver cannot expand file"},
		"only file PVs":    {withPVs("file:a"), Options{}, "write share"},
		"both kinds of PV": {withPVs("file:a", "b"), Options{}, everything},
		"Windows volumes":  {fsType("ntfs"), Options{}, "gold []: provision(skipped: its volumes are for Windows"},

		"a cordoned node": {func(s *Site) { s.node("a").Spec.Unschedulable = true }, Options{}, "gold [b cp]"},
		"a node is down":  {func(s *Site) { s.node("b").Status.Conditions = nil }, Options{}, "gold [a cp]"},
		"one node":        {func(s *Site) { s.Nodes = s.Nodes[:1] }, Options{}, "move(skipped: there is no second"},
		"none registered": {func(s *Site) { s.Registered = nil }, Options{}, "(fail: the CSI driver is registered"},
		"none is allowed": {func(s *Site) { allowOnly(&s.Classes[0], "x") }, Options{}, "(fail: its allowedTopo"},
		"two zones": {
			twoZones, Options{},
			"gold east [a cp]: " + everything +
				"\ngold west [b]: provision write move(skipped: this zone has no second",
		},
		"a zone is down": {
			func(s *Site) {
				twoZones(s)
				s.node("b").Status.Conditions = nil
			},
			Options{}, "gold west []: provision(skipped: no Linux node there",
		},
		"all nodes": {
			func(s *Site) {
				s.NodePlugin.Pod.Spec.NodeSelector = map[string]string{"pool": "vsphere"}
				s.addNode("broken").Labels["pool"] = "vsphere"
				s.addNode("metal")
				s.addNode("windows").Labels[corev1.LabelOSStable] = "windows"
				delete(s.Registered, "broken")
				delete(s.Registered, "metal")
			},
			Options{AllNodes: true},
			"gold [a]: node\ngold [broken]: node(fail: the CSI driver is not registered there)\n" +
				"gold [metal]: node(skipped: the node plugin is not meant to run there)\n" +
				"gold [windows]: node(skipped: it runs Windows)",
		},

		"the default of two": {
			func(s *Site) {
				s.addClass("silver").Annotations = map[string]string{facts.DefaultClassAnnotation: "true"}
			},
			Options{}, "silver [a b]",
		},
		"no default":             {func(s *Site) { s.addClass("silver") }, Options{}, "they are gold, silver"},
		"no default, so all":     {func(s *Site) { s.addClass("silver") }, Options{AllIfNoDefault: true}, "\nsilver ["},
		"no class":               {func(s *Site) { s.Classes = nil }, Options{}, "the CSI driver has no StorageClass"},
		"a name with a space":    {func(*Site) {}, Options{Classes: []string{" gold"}}, "gold [a b]"},
		"a name that is unknown": {func(*Site) {}, Options{Classes: []string{"glod"}}, `no StorageClass "glod"`},
		"another run's copy": {
			func(s *Site) { s.addClass("copy").Labels = map[string]string{driver.VerifyLabel: "x"} },
			Options{}, "gold [",
		},
		"another provisioner's": {
			func(s *Site) { s.addClass("local").Provisioner = "local-path" }, Options{Classes: []string{"local"}},
			"belongs to the provisioner local-path",
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := fullSite()
			c.change(site)

			plan, err := NewPlan(site, c.options)

			got := fmt.Sprint(err)
			if err == nil {
				got = spell(plan)
			}

			if !strings.Contains(got, c.want) {
				t.Errorf("got:\n%s\nwant in it:\n%s", got, c.want)
			}
		})
	}
}

func randomSite(random *rand.Rand) *Site {
	site := fullSite()
	site.Nodes, site.Registered = nil, map[string]storagev1.CSINodeDriver{}

	for i := range random.IntN(12) {
		node := site.addNode(fmt.Sprint("node-", i))
		site.putInZone(fmt.Sprint(random.IntN(3)), node.Name)

		switch random.IntN(8) {
		case 0:
			node.Spec.Unschedulable = true
		case 1:
			node.Status.Conditions = nil
		case 2:
			delete(site.Registered, node.Name)
		}
	}

	if random.IntN(2) == 0 {
		allowOnly(&site.Classes[0], "1")
	}

	return site
}

func TestEveryUsableZoneAndNodeIsTriedAndNoOther(t *testing.T) {
	for seed := range uint64(300) {
		site := randomSite(rand.New(rand.NewPCG(seed, 0))) //nolint:gosec // It is for a test.

		plan, err := NewPlan(site, Options{AllNodes: true})
		if err != nil {
			t.Fatal(err)
		}

		triedNodes, triedZones := map[string]bool{}, map[string]bool{}

		for _, trial := range plan.trials {
			if trial.steps[0].status != "" {
				continue
			}

			triedZones[trial.zone.name()] = triedZones[trial.zone.name()] || trial.steps[0].id == Provision

			for _, node := range trial.nodes {
				triedNodes[node] = true

				if site.node(node).Labels[zoneKey] != trial.zone.name() {
					t.Errorf("seed %d: %s is outside its trial's zone", seed, node)
				}
			}
		}

		for _, node := range site.Nodes {
			_, isRegistered := site.Registered[node.Name]
			isAllowed := site.Classes[0].AllowedTopologies == nil || node.Labels[zoneKey] == "1"
			isUsable := isRegistered && isAllowed && !node.Spec.Unschedulable && node.Status.Conditions != nil

			if triedNodes[node.Name] != isUsable || isUsable && !triedZones[node.Labels[zoneKey]] {
				t.Errorf("seed %d: %s is usable: %t; the plan is:\n%s", seed, node.Name, isUsable, spell(plan))
			}
		}
	}
}
