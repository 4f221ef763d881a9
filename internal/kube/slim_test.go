package kube

import (
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestSlimPodsShareOnlyWhatIsTheSame(t *testing.T) {
	podOf := func(revision, image string) corev1.Pod {
		container := corev1.Container{Name: "plugin", Image: image, Env: []corev1.EnvVar{{Name: "LARGE"}}}

		return corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"revision": revision}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{container}},
		}
	}

	pods := slimPods([]corev1.Pod{podOf("1", "old"), podOf("1", "old"), podOf("2", "new")})

	if &pods[0].Spec.Containers[0] != &pods[1].Spec.Containers[0] {
		t.Error("the first two pods do not share their containers")
	}

	want := []corev1.Container{{Name: "plugin", Image: "new"}}
	if last := pods[2]; last.Labels["revision"] != "2" || !reflect.DeepEqual(last.Spec.Containers, want) {
		t.Errorf("the last pod is %+v", last)
	}
}

func TestASlimPodKeepsItsAffinityUntilItHasANode(t *testing.T) {
	for node, keeps := range map[string]bool{"": true, "worker-1": false} {
		pod := corev1.Pod{Spec: corev1.PodSpec{NodeName: node, Affinity: &corev1.Affinity{}}}
		slimPod(&pod)

		if hasAffinity := pod.Spec.Affinity != nil; hasAffinity != keeps {
			t.Errorf("on the node %q, the affinity is %v", node, pod.Spec.Affinity)
		}
	}
}

func TestASlimNodeHasNoImages(t *testing.T) {
	ready := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue}
	info := corev1.NodeSystemInfo{SystemUUID: "42"}

	node := corev1.Node{Status: corev1.NodeStatus{
		Conditions: []corev1.NodeCondition{{Type: corev1.NodeDiskPressure}, ready},
		Images:     []corev1.ContainerImage{{Names: []string{"large"}}},
		NodeInfo:   info,
	}}
	slimNode(&node)

	want := corev1.NodeStatus{Conditions: []corev1.NodeCondition{ready}, NodeInfo: info}
	if !reflect.DeepEqual(node.Status, want) {
		t.Errorf("got %+v", node.Status)
	}
}
