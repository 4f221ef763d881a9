package e2e

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// BenchmarkLargeCluster measures the commands on the largest cluster that Kubernetes supports, and on a tenth of it.
func BenchmarkLargeCluster(b *testing.B) {
	const rounds = 5

	large, small := newLargeEnv(b, 5000), newLargeEnv(b, 500)

	for _, command := range []string{"doctor", "status", "install"} {
		b.Run(command, func(b *testing.B) { compare(b, rounds, large.ours(command), small.ours(command)) })
	}
}

// newLargeEnv returns a healthy cluster with both drivers. For each of its workers it has a VM, a pod of the node
// plugin, a CSINode, a disk, a PV, a PVC and a warning.
func newLargeEnv(b *testing.B, workers int) *env {
	b.Helper()

	e := newEnv(b, setup{name: fmt.Sprint("of-", workers, "-"), workers: -1})
	e.patience = 20 * time.Minute
	e.ok("install")
	e.Kubelet.Freeze()
	e.vc.ServeVolumes(b.TempDir())

	var group errgroup.Group
	group.SetLimit(8)

	for i := range workers {
		e.vc.AddVM(bigNode(i), i%2)

		group.Go(func() error { return e.addBusyNode(bigNode(i)) })
		group.Go(func() error { return e.addWarning(fmt.Sprintf("app-%05d", i)) })
	}

	e.must(group.Wait())
	e.addManyVolumes(workers, bigNode)

	e.eventually("a ready node plugin on each node", func() bool {
		e.startPendingPods(csiNamespace)

		plugin := get(e.AppsV1().DaemonSets(csiNamespace).Get(e.Context(), "vsphere-csi-node", metav1.GetOptions{}))(e)

		return int(plugin.Status.NumberAvailable) == workers+1
	})

	return e
}

// addBusyNode adds an initialized worker that has registered the CSI driver. Like a kubelet, it lists 50 images.
func (e *env) addBusyNode(name string) error {
	const images = 50

	node := lab.Node(name, "kubeadm", lab.Worker)
	node.Spec.ProviderID = "vsphere://" + lab.UUID(name)
	node.Spec.Taints = nil

	for i := range images {
		repository := fmt.Sprintf("registry.example.com/team/application-%d", i)
		byDigest := fmt.Sprintf("%s@sha256:%x", repository, sha256.Sum256([]byte(repository)))

		image := corev1.ContainerImage{Names: []string{byDigest, repository + ":v1.2.3"}, SizeBytes: 100 << 20}
		node.Status.Images = append(node.Status.Images, image)
	}

	if err := e.AddNode(e.Context(), node); err != nil {
		return err
	}

	csiNode := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: name}}
	csiNode.Spec.Drivers = []storagev1.CSINodeDriver{{Name: lab.DriverName, NodeID: lab.UUID(name)}}
	_, err := e.StorageV1().CSINodes().Create(e.Context(), csiNode, metav1.CreateOptions{})

	return err
}

// addWarning adds an event about an application's pod.
func (e *env) addWarning(pod string) error {
	event := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: pod + ".unhealthy"},
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: metav1.NamespaceDefault, Name: pod},
		Source:         corev1.EventSource{Component: "kubelet"},
		Type:           corev1.EventTypeWarning,
		Reason:         "Unhealthy",
		Message:        "Readiness probe failed: HTTP probe failed with statuscode: 503",
		LastTimestamp:  metav1.Now(),
	}

	_, err := e.CoreV1().Events(metav1.NamespaceDefault).Create(e.Context(), event, metav1.CreateOptions{})

	return err
}

// startPendingPods reports each scheduled pod of a namespace as ready, in the place of a frozen kubelet.
func (e *env) startPendingPods(namespace string) {
	e.Helper()

	api := e.CoreV1().Pods(namespace)
	scheduled := metav1.ListOptions{FieldSelector: "status.phase=Pending,spec.nodeName!="}

	var group errgroup.Group
	group.SetLimit(8)

	for _, pod := range get(api.List(e.Context(), scheduled))(e).Items {
		var containers []corev1.ContainerStatus

		for _, container := range pod.Spec.Containers {
			status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: true}
			status.State.Running = &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}
			containers = append(containers, status)
		}

		pod.Status = lab.PodStatus(&pod, containers, time.Now().Add(-time.Minute))

		group.Go(func() error {
			_, err := api.UpdateStatus(e.Context(), &pod, metav1.UpdateOptions{})

			return err
		})
	}

	e.must(group.Wait())
	time.Sleep(time.Second) // Each list costs the API server a pass over all pods.
}
