package lab

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
)

// Kubelet stands in for the kubelets of all Ready nodes. It runs no container: it sets each bound pod's
// status to what drivers.go says would happen, serves the logs, and finishes deletions.
type Kubelet struct {
	cluster *Cluster
	server  *httptest.Server
	cached  informers.SharedInformerFactory
	wake    chan struct{}
	stop    func()

	mu      sync.Mutex
	vcenter *VCenter
	fault   func(*corev1.Pod, corev1.Container) string
	logs    map[string]containerLog
}

type containerLog struct{ current, previous string }

func startKubelet(c *Cluster) *Kubelet {
	k := &Kubelet{cluster: c, cached: informers.NewSharedInformerFactory(c, 0), wake: make(chan struct{}, 1), logs: map[string]containerLog{}}
	var cert atomic.Pointer[tls.Certificate]
	cert.Store(c.ca.Issue(nextYear()))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", k.serveLog)
	k.server = serveTLS(&cert, mux)

	core := k.cached.Core().V1()
	for _, informer := range []cache.SharedIndexInformer{
		core.Pods().Informer(), core.Nodes().Informer(), core.Secrets().Informer(), core.ConfigMaps().Informer(), k.cached.Storage().V1().CSINodes().Informer(),
	} {
		must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(any) { k.poke() }, UpdateFunc: func(any, any) { k.poke() }}))
	}
	ctx, cancel := context.WithCancel(context.Background())
	k.cached.Start(ctx.Done())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-k.wake:
			case <-time.After(200 * time.Millisecond): // a write that failed is tried again
			}
			k.sync(ctx)
		}
	})
	k.stop = func() { cancel(); running.Wait(); k.cached.Shutdown() }
	return k
}

func (k *Kubelet) close() {
	k.stop()
	k.server.Close()
}

func (k *Kubelet) poke() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// Use sets the vCenter that the drivers would talk to.
func (k *Kubelet) Use(v *VCenter) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.vcenter = v
}

// Crash makes each container for which fault returns a log line crash with it, running or not.
func (k *Kubelet) Crash(fault func(*corev1.Pod, corev1.Container) string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.fault = fault
	k.poke()
}

func (k *Kubelet) reset() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.vcenter, k.fault, k.logs = nil, nil, map[string]containerLog{}
}

func (k *Kubelet) serveLog(w http.ResponseWriter, r *http.Request) {
	k.mu.Lock()
	log := k.logs[r.PathValue("pod")+"/"+r.PathValue("container")]
	k.mu.Unlock()
	w.Header().Set("Content-Type", "text/plain")
	if r.URL.Query().Get("previous") == "true" {
		log.current = log.previous
	}
	fmt.Fprint(w, log.current)
}

func (k *Kubelet) sync(ctx context.Context) {
	k.mu.Lock()
	defer k.mu.Unlock()
	core := k.cached.Core().V1()
	pods, _ := core.Pods().Lister().List(labels.Everything())
	for _, pod := range pods {
		node, err := core.Nodes().Lister().Get(pod.Spec.NodeName)
		if err != nil || k.vcenter == nil || node.Status.Conditions[0].Status != corev1.ConditionTrue {
			continue
		}
		// Errors are left to the next round: the pod may be gone, or the cache behind.
		api := k.cluster.CoreV1().Pods(pod.Namespace)
		if pod.DeletionTimestamp != nil {
			_ = api.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
		} else if status := k.status(ctx, pod, pods); !reflect.DeepEqual(status.ContainerStatuses, pod.Status.ContainerStatuses) {
			pod = pod.DeepCopy()
			pod.Status = status
			_, _ = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
		} else if isReady(pod) {
			k.work(ctx, pod)
		}
	}
}

func isReady(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	return pod.DeletionTimestamp == nil && len(statuses) > 0 && !slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return !s.Ready })
}

func (k *Kubelet) status(ctx context.Context, pod *corev1.Pod, all []*corev1.Pod) corev1.PodStatus {
	status := corev1.PodStatus{Phase: corev1.PodRunning, QOSClass: pod.Status.QOSClass}
	ready := corev1.ConditionTrue
	missing := k.missingMount(ctx, pod)
	for i, container := range pod.Spec.Containers {
		s := corev1.ContainerStatus{Name: container.Name, Image: container.Image}
		wasReady := i < len(pod.Status.ContainerStatuses) && pod.Status.ContainerStatuses[i].Ready
		var crash string
		if k.fault != nil {
			crash = k.fault(pod, container)
		}
		if crash == "" && !wasReady && !missing {
			crash = k.startFailure(ctx, pod, container, all)
		}
		log := containerLog{current: healthyLog(container)}
		switch {
		case missing && !wasReady:
			status.Phase, s.State.Waiting = corev1.PodPending, &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
		case !pullable(container.Image):
			status.Phase, s.State.Waiting = corev1.PodPending, &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q", container.Image)}
		case crash != "":
			s.RestartCount, s.State.Waiting = 3, &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
			s.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1}
			log = containerLog{previous: crash + "\n"}
		default:
			s.Ready, s.State.Running = true, &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}
		}
		if !s.Ready {
			ready = corev1.ConditionFalse
		}
		k.logs[pod.Name+"/"+container.Name] = log
		status.ContainerStatuses = append(status.ContainerStatuses, s)
	}
	status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: pod.CreationTimestamp}}
	return status
}

// missingMount reports whether a pod lacks a Secret or a ConfigMap, and records the kubelet's event for that.
func (k *Kubelet) missingMount(ctx context.Context, pod *corev1.Pod) bool {
	core := k.cached.Core().V1()
	for _, volume := range pod.Spec.Volumes {
		var err error
		if volume.Secret != nil {
			_, err = core.Secrets().Lister().Secrets(pod.Namespace).Get(volume.Secret.SecretName)
		} else if volume.ConfigMap != nil {
			_, err = core.ConfigMaps().Lister().ConfigMaps(pod.Namespace).Get(volume.ConfigMap.Name)
		}
		if err == nil {
			continue
		}
		if len(pod.Status.ContainerStatuses) == 0 {
			_, _ = k.cluster.CoreV1().Events(pod.Namespace).Create(ctx, &corev1.Event{
				ObjectMeta:     metav1.ObjectMeta{Name: pod.Name + ".mount"},
				InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name},
				Type:           corev1.EventTypeWarning, Reason: "FailedMount", Message: fmt.Sprintf("MountVolume.SetUp failed for volume %q : %v", volume.Name, err),
			}, metav1.CreateOptions{})
		}
		return true
	}
	return false
}
