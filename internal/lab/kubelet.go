package lab

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
)

// Kubelet stands in for the kubelets of all Ready nodes. It hands each bound pod to a Runtime, reports the
// pod's status, serves the logs and finishes deletions.
type Kubelet struct {
	cluster *Cluster
	server  *httptest.Server
	cached  informers.SharedInformerFactory
	wake    chan struct{}
	stop    func()

	mu      sync.Mutex
	runtime Runtime
	// imitation is the runtime, unless RunWith has set another.
	imitation *imitation
	// applications is nil without Options.Volumes.
	applications *applications
	frozen       bool
}

func startKubelet(c *Cluster) *Kubelet {
	k := &Kubelet{cluster: c, cached: informers.NewSharedInformerFactory(c, 0), wake: make(chan struct{}, 1)}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", k.serveLog)
	k.server = serveTLS(c.ca, mux)

	ctx, cancel := context.WithCancel(context.Background())
	k.wakeOnChanges()
	k.cached.Start(ctx.Done())

	var running sync.WaitGroup
	running.Go(func() { k.keepSyncing(ctx) })
	k.stop = func() {
		cancel()
		running.Wait()
		k.cached.Shutdown()
	}

	return k
}

// wakeOnChanges caches each kind of object that a Runtime reads, and starts a round whenever one changes.
func (k *Kubelet) wakeOnChanges() {
	wakeUp := cache.ResourceEventHandlerFuncs{AddFunc: func(any) { k.poke() }, UpdateFunc: func(any, any) { k.poke() }}

	core := k.cached.Core().V1()
	watched := []cache.SharedIndexInformer{
		core.Pods().Informer(),
		core.Nodes().Informer(),
		core.Secrets().Informer(),
		core.ConfigMaps().Informer(),
		k.cached.Storage().V1().CSINodes().Informer(),
		k.cached.Coordination().V1().Leases().Informer(),
	}

	if k.cluster.options.Volumes {
		watched = append(watched,
			core.PersistentVolumeClaims().Informer(),
			core.PersistentVolumes().Informer(),
			k.cached.Storage().V1().VolumeAttachments().Informer(),
		)
	}

	for _, informer := range watched {
		must(informer.AddEventHandler(wakeUp))
	}
}

// keepSyncing makes a round after each change, and also at intervals, so that a write that failed is tried again.
func (k *Kubelet) keepSyncing(ctx context.Context) {
	const retryInterval = 200 * time.Millisecond

	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-k.wake:
		case <-time.After(retryInterval):
		}

		k.sync(ctx)
	}
}

func (k *Kubelet) close() {
	k.stop()
	k.RunWith(nil)
	k.server.Close()
}

// poke has the next round start at once.
func (k *Kubelet) poke() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// Use makes the Kubelet imitate drivers that talk to a vCenter.
func (k *Kubelet) Use(v *VCenter) {
	k.mu.Lock()
	defer k.mu.Unlock()

	k.imitation = newImitation(k.cluster, k.cached, v)
	k.runtime = k.imitation
	k.frozen = false
}

// runApplications makes a vCenter's disks hold data, and the pods that end run on them.
func (k *Kubelet) runApplications(v *VCenter) error {
	// The pods' own users must get in.
	dir, err := os.MkdirTemp("", "vsphere-install-nodes-")
	if err != nil {
		return err
	}

	v.ServeVolumes(filepath.Join(dir, "disks"))

	k.mu.Lock()
	defer k.mu.Unlock()

	k.applications = &applications{kubelet: k, vcenter: v, dir: dir, running: map[types.UID]*application{}}

	return os.Chmod(dir, 0o755) //nolint:gosec // See above.
}

// RunWith replaces the imitation. With nil, no pod runs.
func (k *Kubelet) RunWith(runtime Runtime) {
	k.mu.Lock()
	defer k.mu.Unlock()

	k.runtime = runtime
	k.imitation = nil

	if runtime == nil && k.applications != nil {
		k.applications.close()
		k.applications = nil
	}
}

// Freeze leaves all pods as they are until the next Use, and goes on serving their logs. It is for clusters of more
// nodes than the imitation can keep up with.
func (k *Kubelet) Freeze() {
	k.mu.Lock()
	defer k.mu.Unlock()

	k.frozen = true
}

// Cache returns the Kubelet's view of the pods, nodes, Secrets and ConfigMaps, for a Runtime to read.
func (k *Kubelet) Cache() informers.SharedInformerFactory { return k.cached }

func (k *Kubelet) serveLog(w http.ResponseWriter, r *http.Request) {
	var log string
	k.mu.Lock()
	if k.runtime != nil {
		log = k.runtime.Log(r.PathValue("pod"), r.PathValue("container"), r.FormValue("previous") == "true")
	}

	k.mu.Unlock()

	lines := slices.Collect(strings.Lines(log))
	if tail, err := strconv.Atoi(r.FormValue("tailLines")); err == nil {
		lines = lines[max(len(lines)-tail, 0):]
	}

	w.Header().Set("Content-Type", "text/plain")
	fmt.Fprint(w, strings.Join(lines, "")) //nolint:gosec // It is plain text, for tests.
}

// sync makes one round over the pods of the Ready nodes. It leaves errors to the next round, since the pod may be
// gone, or the cache behind.
func (k *Kubelet) sync(ctx context.Context) {
	k.mu.Lock()
	defer k.mu.Unlock()

	if k.runtime == nil || k.frozen {
		return
	}

	core := k.cached.Core().V1()

	pods, _ := core.Pods().Lister().List(labels.Everything())
	for _, pod := range pods {
		node, err := core.Nodes().Lister().Get(pod.Spec.NodeName)
		if err != nil || !isNodeReady(node) {
			continue
		}

		k.keepReachable(ctx, node)
		k.syncPod(ctx, pod)
	}

	if k.applications != nil {
		k.applications.reportVolumesInUse(ctx, pods)
	}
}

// syncPod finishes the deletion of a pod once its containers have ended, or runs it and reports its status.
func (k *Kubelet) syncPod(ctx context.Context, pod *corev1.Pod) {
	api := k.cluster.CoreV1().Pods(pod.Namespace)

	run, stop := k.runtime.Run, k.runtime.Stop
	if k.applications != nil && isApplication(pod) {
		run, stop = k.applications.Run, k.applications.Stop
	}

	if pod.DeletionTimestamp != nil {
		ended := stop(ctx, pod)
		if ended {
			_ = api.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
		}

		return
	}

	status := run(ctx, pod)
	if !equality.Semantic.DeepEqual(status.ContainerStatuses, pod.Status.ContainerStatuses) {
		pod = pod.DeepCopy()
		pod.Status = status
		_, _ = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	}
}

// keepReachable puts back the only address through which the API server reads logs. The real CPI replaces it.
func (k *Kubelet) keepReachable(ctx context.Context, node *corev1.Node) {
	loopback := corev1.NodeAddress{Type: corev1.NodeExternalDNS, Address: "localhost"}
	if !slices.Contains(node.Status.Addresses, loopback) {
		node = node.DeepCopy()
		node.Status.Addresses = append(node.Status.Addresses, loopback)
		_, _ = k.cluster.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})
	}
}

func isNodeReady(node *corev1.Node) bool {
	return node.Status.Conditions[0].Status == corev1.ConditionTrue
}
