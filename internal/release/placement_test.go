package release

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// testNodes returns the nodes "ready", "down" and "tainted". Each has its name as the label "name".
func testNodes() []corev1.Node {
	node := func(name string, ready corev1.ConditionStatus) corev1.Node {
		return corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"name": name}},
			Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}},
		}
	}

	tainted := node("tainted", corev1.ConditionTrue)
	tainted.Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}

	return []corev1.Node{node("ready", corev1.ConditionTrue), node("down", corev1.ConditionFalse), tainted}
}

func onlyOn(node string, w *driver.Workload) *driver.Workload {
	w.Pod.Spec.NodeSelector = map[string]string{"name": node}

	return w
}

func tolerant(w *driver.Workload) *driver.Workload {
	w.Pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}

	return w
}

func withPriority(name string, w *driver.Workload) *driver.Workload {
	w.Pod.Spec.PriorityClassName = name

	return w
}

func TestRefuseLeavingNoPod(t *testing.T) {
	scaledDown := csiController()
	scaledDown.Desired = 0

	outlastsTaint := onlyOn("tainted", nodePlugin())
	outlastsTaint.Ready = 1

	for name, c := range map[string]struct {
		before, after *driver.Workload
		want          string
	}{
		"it moves to a Ready node":  {csiController(), onlyOn("ready", csiController()), ""},
		"it selects no node":        {csiController(), onlyOn("typo", csiController()), "no node has the labels"},
		"it selects a tainted node": {csiController(), onlyOn("tainted", csiController()), "the taint dedicated"},
		"it selects a dead node":    {csiController(), onlyOn("down", csiController()), "not Ready"},
		"it was on a dead node":     {onlyOn("down", csiController()), onlyOn("down", csiController()), ""},
		"it had no node before":     {onlyOn("typo", csiController()), onlyOn("other", csiController()), ""},
		"it is scaled to zero":      {csiController(), scaledDown, "would have 0 replicas"},
		"it was at zero before":     {scaledDown, scaledDown, ""},
		"it is turned off":          {nodePlugin(), nil, ""},
		"its pods outlast a taint":  {outlastsTaint, onlyOn("tainted", nodePlugin()), ""},
		"until they are replaced":   {outlastsTaint, withPriority("p", onlyOn("tainted", nodePlugin())), "the taint"},
	} {
		change := workloadChange{before: c.before, after: c.after}
		requireRefusal(t, name, refuseLeavingNoPod(change, testNodes()), c.want)
	}
}

func TestNodesThatLoseThePluginWhileTheyHaveVolumes(t *testing.T) {
	attachments := []storagev1.VolumeAttachment{
		{Spec: storagev1.VolumeAttachmentSpec{NodeName: "tainted"}},
		{Spec: storagev1.VolumeAttachmentSpec{NodeName: "ready"}},
		{Spec: storagev1.VolumeAttachmentSpec{NodeName: "ready"}},
	}

	for name, c := range map[string]struct {
		before, after *driver.Workload
		want          string
	}{
		"nothing moves":          {nodePlugin(), nodePlugin(), ""},
		"a narrower selector":    {nodePlugin(), onlyOn("ready", nodePlugin()), "tainted"},
		"a toleration goes":      {tolerant(nodePlugin()), nodePlugin(), "tainted"},
		"the plugin goes":        {nodePlugin(), nil, "ready tainted"},
		"a node without volumes": {onlyOn("down", nodePlugin()), nil, ""},
		"the controller moves":   {csiController(), onlyOn("down", csiController()), ""},
	} {
		vacated := workloadChange{before: c.before, after: c.after}.vacatedNodes(testNodes())
		requireEqual(t, name, strings.Join(nodesWithVolumes(vacated, attachments), " "), c.want)
	}
}

func TestCheckPodAdmission(t *testing.T) {
	clientset := fake.NewSimpleClientset()
	clientset.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		pod := action.(clienttesting.CreateAction).GetObject().(*corev1.Pod)
		if strings.HasPrefix(pod.Spec.PriorityClassName, "missing") {
			return true, nil, apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("no such PriorityClass"))
		}

		return true, pod, nil
	})

	a := newAPI(&kube.Client{Interface: clientset, Filter: &redact.Filter{}})

	for name, c := range map[string]struct{ before, after, want string }{
		"the new pods are admitted":     {"low", "high", ""},
		"only the new pods are refused": {"low", "missing", "no such PriorityClass"},
		"the live pods are refused too": {"missing", "missing-too", ""},
	} {
		change := workloadChange{
			before: withPriority(c.before, nodePlugin()),
			after:  withPriority(c.after, nodePlugin()),
		}

		requireRefusal(t, name, a.checkPodAdmission(t.Context(), change), c.want)
	}
}
