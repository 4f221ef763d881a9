package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// gatherCluster closes claims once they are read.
func (e *Evidence) gatherCluster(ctx context.Context, from Sources, claims chan<- struct{}) {
	e.PodSecurity, e.Running = map[*driver.Workload]Seen[string]{}, map[*driver.Workload]*Running{}
	c := from.Client
	if c == nil {
		err := from.ClusterErr
		e.Leases.Err, e.Registered.Err, e.Claims.Err, e.ClaimEvents.Err, e.Attachments.Err, e.Snapshots.Err = err, err, err, err, err, err
		close(claims)
		return
	}
	var wg sync.WaitGroup
	defer wg.Wait()
	var mu sync.Mutex
	for _, w := range e.workloads() {
		wg.Go(func() {
			refusal := seen(c.PodSecurityRefusal(ctx, w))
			if kube.IsRefusal(refusal.Err) { // something else has refused the trial pod, and will again
				refusal.Err = reason(refusal.Err.Error())
			}

			mu.Lock()
			defer mu.Unlock()
			e.PodSecurity[w] = refusal
		})
	}
	wg.Go(func() {
		leases, err := kube.List(ctx, c.CoordinationV1().Leases(metav1.NamespaceSystem).List, metav1.ListOptions{},
			func(l *coordinationv1.LeaseList) []coordinationv1.Lease { return l.Items })
		e.Leases = seen(leases, c.Explain("list the leases", err))
	})
	wg.Go(func() {
		service, err := c.CoreV1().Services(metav1.NamespaceDefault).Get(ctx, "kubernetes", metav1.GetOptions{})
		if err == nil {
			e.APIServiceIP.Value = service.Spec.ClusterIP
		}
		e.APIServiceIP.Err = c.Explain("read the Service default/kubernetes", err)
	})
	if e.Preflight {
		close(claims)
		return
	}

	wg.Go(func() {
		defer close(claims)
		all, err := kube.List(ctx, c.CoreV1().PersistentVolumeClaims("").List, metav1.ListOptions{},
			func(l *corev1.PersistentVolumeClaimList) []corev1.PersistentVolumeClaim { return l.Items })
		e.Claims = seen(all, c.Explain("list the claims", err))
	})
	wg.Go(func() { e.ClaimEvents = seen(c.Events(ctx, "", "involvedObject.kind=PersistentVolumeClaim")) })
	wg.Go(func() { e.Registered = seen(c.Registrations(ctx)) })
	wg.Go(func() { e.Attachments = seen(c.Attachments(ctx)) })
	wg.Go(func() {
		o, err := kube.Optional(c.StorageV1().CSIDrivers().Get(ctx, driver.CSIDriverName, metav1.GetOptions{}))
		e.CSIDriver = seen(o, c.Explain("read the CSIDriver", err))
	})
	if e.Cluster.Serves(driver.SnapshotAPI) {
		wg.Go(func() { e.SnapshotClass = seen(c.HasSnapshotClass(ctx)) })
		wg.Go(func() { e.Snapshots = seen(c.Snapshots(ctx)) })
		wg.Go(func() { e.SnapshotController = seen(hasSnapshotController(ctx, c)) })
	}
	for d := range e.drivers() {
		if !d.Runs {
			continue
		}
		for _, w := range d.Workloads {
			running := &Running{}
			e.Running[w] = running
			wg.Go(func() { running.gather(ctx, c, w, d) })
		}
		wg.Go(func() { e.gatherObjects(ctx, c, d) })
	}
}

func (e *Evidence) gatherObjects(ctx context.Context, c *kube.Client, d *Driver) {
	main := d.Workloads[0]
	secret, err := kube.Optional(c.CoreV1().Secrets(main.Namespace).Get(ctx, d.Name.SecretName(), metav1.GetOptions{}))
	d.Secret = seen(secret, c.Explain("read the Secret "+d.Name.SecretName(), err))
	if name := kubeapi.Flag(main.Main, "fss-name"); name != "" && main.Role != driver.RoleCPI {
		namespace := strings.ReplaceAll(kubeapi.Flag(main.Main, "fss-namespace"), "$(CSI_NAMESPACE)", cmp.Or(kubeapi.Env(main.Main, "CSI_NAMESPACE"), main.Namespace))
		states, err := kube.Optional(c.CoreV1().ConfigMaps(cmp.Or(namespace, "vmware-system-csi")).Get(ctx, name, metav1.GetOptions{}))
		e.FeatureStates = seen(states, c.Explain("read the feature states", err))
	}
}

func hasSnapshotController(ctx context.Context, c *kube.Client) (bool, error) {
	runsIt := func(pod corev1.PodSpec) (found []bool) {
		if slices.ContainsFunc(pod.Containers, func(c corev1.Container) bool { return strings.Contains(c.Image, "snapshot-controller") }) {
			return []bool{true}
		}
		return nil
	}
	found, err := kube.List(ctx, c.AppsV1().Deployments("").List, metav1.ListOptions{}, func(l *appsv1.DeploymentList) (found []bool) {
		for _, d := range l.Items {
			found = append(found, runsIt(d.Spec.Template.Spec)...)
		}
		return found
	})
	if err == nil && len(found) == 0 { // its first releases were a StatefulSet
		found, err = kube.List(ctx, c.AppsV1().StatefulSets("").List, metav1.ListOptions{}, func(l *appsv1.StatefulSetList) (found []bool) {
			for _, s := range l.Items {
				found = append(found, runsIt(s.Spec.Template.Spec)...)
			}
			return found
		})
	}
	return len(found) > 0, c.Explain("look for a snapshot controller", err)
}

func (r *Running) gather(ctx context.Context, c *kube.Client, w *driver.Workload, d *Driver) {
	r.Pods, r.MissingMounts = seen(c.Pods(ctx, w)), seen(c.MissingMounts(ctx, w))
	r.Denied = seen(deniedRights(ctx, c, w, d))
	if w.Ready < w.Desired {
		r.Events = seen(c.Events(ctx, w.Namespace, "type=Warning"))
	}
	// Three pods tell as much as three hundred. Failing ones come first.
	pods := slices.DeleteFunc(slices.Clone(r.Pods.Value), func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || (w.Role == driver.RoleNode || w.Role == driver.RoleWindows) && kubeapi.IsPodReady(&pod)
	})
	slices.SortStableFunc(pods, func(a, b corev1.Pod) int { return cmp.Compare(readiness(&a), readiness(&b)) })
	for _, pod := range pods[:min(len(pods), 3)] {
		healthy := kubeapi.IsPodReady(&pod)
		for _, status := range pod.Status.ContainerStatuses {
			if started := status.State.Waiting == nil || status.RestartCount > 0; started && (!healthy || status.Name == w.Main.Name || strings.Contains(status.Name, "syncer")) {
				r.Logs = append(r.Logs, Log{pod.Name, status.Name, healthy, seen(readLog(ctx, c, &pod, status))})
			}
		}
	}
}

func readiness(pod *corev1.Pod) int {
	if kubeapi.IsPodReady(pod) {
		return 1
	}
	return 0
}

// The cause of a crash is in the previous run's log; the current one may still be empty.
func readLog(ctx context.Context, c *kube.Client, pod *corev1.Pod, status corev1.ContainerStatus) ([]string, error) {
	current, err := c.Log(ctx, pod, status.Name, false)
	if status.RestartCount == 0 || kubeapi.IsPodReady(pod) {
		return current, err
	}
	previous, previousErr := c.Log(ctx, pod, status.Name, true)
	if previousErr != nil {
		return current, err
	}
	return append(previous, current...), nil
}
