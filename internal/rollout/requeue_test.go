package rollout

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
)

func repellingPodOn(node string) *corev1.Pod {
	pod := podOn(node, "old-on-"+node)
	pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{}},
	}}

	return pod
}

func unschedulablePod(name, message string) *corev1.Pod {
	pod := podOn("", name)
	pod.Status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: message},
	}

	return pod
}

func TestOnlyAPodThatTheSchedulerOverlooksIsReplaced(t *testing.T) {
	const repelled = "2 node(s) didn't satisfy existing pods anti-affinity rules"

	var (
		first, second = unschedulablePod("first", repelled), unschedulablePod("second", repelled)
		tooBig        = unschedulablePod("too-big", "2 Insufficient cpu")
		old           = repellingPodOn("b")
		ending        = terminating(repellingPodOn("a"))
		neverEnding   = terminating(repellingPodOn("lost"))
	)

	for name, c := range map[string]struct {
		// looks are a minute apart.
		looks [][]*corev1.Pod
		want  []string
	}{
		"the old pod is still ending": {
			looks: [][]*corev1.Pod{{ending, first}, {ending, first}},
		},
		"it has only just ended": {
			looks: [][]*corev1.Pod{{ending, first}, {first}},
		},
		"it has ended": {
			looks: [][]*corev1.Pod{{ending, first}, {first}, {first}},
			want:  []string{"first"},
		},
		"it ended before the first look": {
			looks: [][]*corev1.Pod{{first}, {first}},
			want:  []string{"first"},
		},
		"another is on a lost node": {
			looks: [][]*corev1.Pod{{neverEnding, ending, first}, {neverEnding, first}, {neverEnding, first}},
			want:  []string{"first"},
		},
		"two end one after the other": {
			looks: [][]*corev1.Pod{{old, first}, {old, first}, {second}, {second}},
			want:  []string{"first", "second"},
		},
		"the replacement is repelled too": {
			looks: [][]*corev1.Pod{{first}, {first}, {second}, {second}},
			want:  []string{"first"},
		},
		"the cause is another": {
			looks: [][]*corev1.Pod{{ending, tooBig}, {tooBig}, {tooBig}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var deleted []string

			api := fake.NewClientset()
			api.PrependReactor("delete", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
				deleted = append(deleted, action.(clienttesting.DeleteAction).GetName())

				return true, nil, nil
			})

			var r requeuer

			for i, pods := range c.looks {
				o := &observation{
					workload:   &driver.Workload{Role: driver.RoleController},
					readyNodes: []string{"a", "b"},
					pods:       podList(pods...),
				}

				r.update(t.Context(), &kube.Client{Interface: api}, []*observation{o}, minute(i))
			}

			if !slices.Equal(deleted, c.want) {
				t.Errorf("deleted %q, want %q", deleted, c.want)
			}
		})
	}
}
