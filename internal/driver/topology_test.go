package driver

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWithOtherKeys(t *testing.T) {
	nodes := []corev1.Node{nodeThatIs("lost", corev1.ConditionUnknown)}
	for _, name := range []string{"same", "reordered", "none", "fewer", "unregistered"} {
		nodes = append(nodes, nodeThatIs(name, corev1.ConditionTrue))
	}
	registered := map[string]storagev1.CSINodeDriver{
		"lost":      {},
		"same":      {TopologyKeys: []string{"region", "zone"}},
		"reordered": {TopologyKeys: []string{"zone", "region"}},
		"none":      {},
		"fewer":     {TopologyKeys: []string{"zone"}},
	}

	if got := WithOtherKeys(
		nodes,
		registered,
		[]string{"region", "zone"},
	); !slices.Equal(
		got,
		[]string{"none", "fewer"},
	) {
		t.Errorf("with topology: %v", got)
	}

	if got := WithOtherKeys(nodes, registered, nil); !slices.Equal(got, []string{"same", "reordered", "fewer"}) {
		t.Errorf("without topology: %v", got)
	}
}

func nodeThatIs(name string, ready corev1.ConditionStatus) corev1.Node {
	return corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}},
	}
}
