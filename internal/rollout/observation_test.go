package rollout

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// requireStatus compares what an observation waits for, and what holds it up.
func requireStatus(t *testing.T, o *observation, want string) {
	t.Helper()

	status := Baseline{}.judge([]*observation{o}, beforeTimeout)
	got := strings.Join(slices.Concat(status.Waiting, status.HeldUp), "\n")

	isUnwanted := want == "" && got != ""
	if isUnwanted || !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExpectReplicas(t *testing.T) {
	current := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{UID: "current"}}

	good := ready(ownedBy("current", podOn("alive", "good")))
	starting := ownedBy("current", podOn("alive", "starting"))
	stranded := ownedBy("current", podOn("lost", "stranded"))
	old := ready(ownedBy("earlier", podOn("alive", "old")))
	leaving := terminating(ownedBy("earlier", podOn("alive", "leaving")))

	for name, c := range map[string]struct {
		desired int
		pods    []corev1.Pod
		want    string
	}{
		"all are ready":                      {1, podList(good), ""},
		"one is starting":                    {2, podList(good, starting), "pod storage/starting: it has not started"},
		"one is missing":                     {2, podList(good), "has 1 of 2 new pods"},
		"scaled to zero":                     {0, nil, "is scaled to 0"},
		"an old one is left":                 {1, podList(good, old), "pod storage/old has not been replaced yet"},
		"an old one is on its way out":       {1, podList(good, leaving), ""},
		"one is on a lost node":              {2, podList(good, stranded), ""},
		"which keeps an old one from ending": {2, podList(good, stranded, old), ""},
		"the only one is on a lost node":     {1, podList(stranded), "has 0 of 1 new pods"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newObservation(csiController(), csiController(), aliveAndLost())
			o.expectReplicas(c.desired, replicasOf(current, c.pods, aliveAndLost()), &redact.Filter{})

			requireStatus(t, o, c.want)
		})
	}
}

func TestExpectPodOnEachNode(t *testing.T) {
	set := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{UID: "set", Name: "node"}}
	plugin := driver.OfDaemonSet(set)

	pod := func(node, hash string) *corev1.Pod {
		pod := ownedBy("set", podOn(node, hash))
		pod.Labels[templateHashLabel] = hash

		return pod
	}

	for name, c := range map[string]struct {
		pods []corev1.Pod
		want string
	}{
		"a new pod":              {podList(ready(pod("alive", "new"))), ""},
		"no pod":                 {nil, "has no pod on node alive yet"},
		"another workload's pod": {podList(ready(podOn("alive", "other"))), "has no pod on node alive yet"},
		"a failing old pod":      {podList(pod("alive", "old")), "pod storage/old: it has not started yet"},
		"a new pod beside one that is deleted": {
			pods: podList(ready(pod("alive", "new")), terminating(pod("alive", "old"))),
		},
		"an old pod awaits its turn": {
			pods: podList(ready(pod("alive", "old")), ready(pod("lost", "old"))),
			want: "pod storage/old has not been replaced yet",
		},
		"a lost node keeps its turn from coming": {
			pods: podList(ready(pod("alive", "old")), pod("lost", "new")),
			want: "the NotReady node lost holds up the rollout",
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newObservation(plugin, plugin, aliveAndLost())
			o.maxUnavailable = maxUnavailableOf(set)
			o.expectPodOnEachNode(podsByNode(set, c.pods), "new", &redact.Filter{})

			requireStatus(t, o, c.want)
		})
	}
}

func TestExpectInitialized(t *testing.T) {
	for taintedNode, want := range map[string]string{
		"":      "",
		"lost":  "",
		"alive": "node alive has no providerID from the CPI yet",
	} {
		nodes := aliveAndLost()
		for i := range nodes {
			if nodes[i].Name == taintedNode {
				nodes[i].Spec.Taints = []corev1.Taint{{Key: kubeapi.UninitializedTaint}}
			}
		}

		o := &observation{workload: &driver.Workload{Role: driver.RoleCPI}}
		o.expectInitialized(nodes)

		requireStatus(t, o, want)
	}
}

func TestExpectRegistered(t *testing.T) {
	for registeredNode, want := range map[string]string{
		"alive": "",
		"lost":  "the CSINode of alive does not list the driver yet",
	} {
		plugin := &driver.Workload{Kind: "DaemonSet", Role: driver.RoleNode}

		o := newObservation(plugin, plugin, aliveAndLost())
		o.expectRegistered(map[string]storagev1.CSINodeDriver{registeredNode: {}})

		requireStatus(t, o, want)
	}
}
