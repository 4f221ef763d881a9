package rollout

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

const testNamespace = "storage"

func minute(n int) time.Time { return time.Date(2030, time.January, 1, 0, n, 0, 0, time.UTC) }

func nodeThatIs(name string, ready corev1.ConditionStatus) corev1.Node {
	return corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}},
	}
}

// aliveAndLost returns the Ready node "alive", and the NotReady node "lost".
func aliveAndLost() []corev1.Node {
	return []corev1.Node{nodeThatIs("alive", corev1.ConditionTrue), nodeThatIs("lost", corev1.ConditionUnknown)}
}

func podLabels() map[string]string { return map[string]string{"app": "driver"} }

// podOn returns a pod that is not ready.
func podOn(node, name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: testNamespace, Name: name, UID: types.UID(name), Labels: podLabels()},
		Spec:       corev1.PodSpec{NodeName: node},
	}
}

func ready(pod *corev1.Pod) *corev1.Pod {
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}

	return pod
}

func terminating(pod *corev1.Pod) *corev1.Pod {
	pod.DeletionTimestamp = new(metav1.NewTime(minute(0)))

	return pod
}

func controlledBy(owner types.UID) []metav1.OwnerReference {
	return []metav1.OwnerReference{{UID: owner, Controller: new(true)}}
}

func ownedBy(owner types.UID, pod *corev1.Pod) *corev1.Pod {
	pod.OwnerReferences = controlledBy(owner)

	return pod
}

func podList(pods ...*corev1.Pod) []corev1.Pod {
	var list []corev1.Pod
	for _, pod := range pods {
		list = append(list, *pod)
	}

	return list
}

// csiController returns a controller whose only container is an attacher that elects a leader.
func csiController() *driver.Workload {
	w := &driver.Workload{
		Kind:       "Deployment",
		ObjectMeta: metav1.ObjectMeta{Namespace: testNamespace, Name: "controller"},
		Selector:   &metav1.LabelSelector{MatchLabels: podLabels()},
		Role:       driver.RoleController,
	}
	w.Pod.Spec.Containers = []corev1.Container{{Name: "csi-attacher", Args: []string{"--leader-election"}}}

	return w
}

func attacherElection() election { return elections()[1] }

// attacherLease was acquired and last renewed at one time, for two minutes.
func attacherLease(holder string, at time.Time) *coordinationv1.Lease {
	when := metav1.NewMicroTime(at)

	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: testNamespace, Name: attacherElection().lease},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       &holder,
			LeaseDurationSeconds: new(int32(120)),
			AcquireTime:          &when,
			RenewTime:            &when,
		},
	}
}

// fakeCluster is an API server in memory, with the nodes of aliveAndLost. In a synctest bubble, its time is fake too.
type fakeCluster struct {
	*fake.Clientset

	t      *testing.T
	client *kube.Client
	start  time.Time
}

func newFakeCluster(t *testing.T, objects ...runtime.Object) *fakeCluster {
	t.Helper()

	for _, node := range aliveAndLost() {
		objects = append(objects, &node)
	}

	clientset := fake.NewSimpleClientset(objects...)

	return &fakeCluster{
		Clientset: clientset,
		t:         t,
		client:    &kube.Client{Interface: clientset, Filter: &redact.Filter{}},
		start:     time.Now(),
	}
}

// at makes something happen at a time after the start.
func (c *fakeCluster) at(when time.Duration, happen func() error) {
	timer := time.AfterFunc(when, func() {
		if err := happen(); err != nil {
			c.t.Error(err)
		}
	})

	c.t.Cleanup(func() { timer.Stop() })
}

// requireElapsed allows for the pauses between a wait's attempts: one before it sees a change, and one before it ends.
func (c *fakeCluster) requireElapsed(want time.Duration) {
	c.t.Helper()

	latest := want
	if want > 0 {
		latest += 2 * longestPause
	}

	got := time.Since(c.start)
	if got < want || got > latest {
		c.t.Errorf("it took %s, want %s to %s", got, want, latest)
	}
}
