package collect

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// tryAdmission asks whether a workload's namespace admits its pods. Only a dry run can tell, since the cluster's
// default level and its exemptions are in no object.
func (c *collector) tryAdmission(ctx context.Context, w *driver.Workload) evidence.Part[evidence.Admission] {
	client := c.cluster.Client

	namespace, err := client.Namespace(ctx, w.Namespace)
	if namespace == nil {
		return evidence.Read(evidence.Admission{NoNamespace: true}, err)
	}

	level := namespace.Labels["pod-security.kubernetes.io/enforce"]
	if level == "privileged" {
		return evidence.Saw(evidence.Admission{})
	}

	err = client.TryPod(ctx, w)
	if apierrors.IsForbidden(err) {
		if _, violation, found := strings.Cut(err.Error(), "violates PodSecurity "); found {
			policy, _, _ := strings.Cut(violation, ": ")

			return evidence.Saw(evidence.Admission{RefusedBy: policy})
		}

		if level != "" && w.Pod.Spec.HostNetwork { // something else refused the pod first, but the label is enough
			return evidence.Saw(evidence.Admission{RefusedBy: level})
		}

		if level == "" && strings.Contains(err.Error(), `cannot create resource "pods"`) {
			return evidence.Saw(evidence.Admission{MayNotTry: true})
		}
	}

	explained := client.Explain("try a pod in "+w.Namespace, err)
	if kube.IsRefusal(err) { // something else has refused the trial pod, and will again
		return evidence.Missed[evidence.Admission](evidence.GapOf(evidence.CannotTell, explained))
	}

	return evidence.Read(evidence.Admission{}, explained)
}

// readRunning reads what a live workload shows.
func (c *collector) readRunning(ctx context.Context, d *evidence.Driver, w *driver.Workload) *evidence.Running {
	client := c.cluster.Client
	pods := evidence.Read(client.SlimPods(ctx, w))

	return &evidence.Running{
		Pods:          each(pods, c.trim.pod),
		Events:        each(evidence.Read(warningsAbout(ctx, client, w)), c.trim.event),
		MissingMounts: evidence.Read(missingMounts(ctx, client, w)),
		Denied:        c.deniedRights(ctx, d, w),
		Logs:          evidence.Map(pods, func(all []corev1.Pod) []evidence.Log { return c.readLogs(ctx, w, all) }),
	}
}

// warningsAbout returns the events of a workload and its pods, unless all of those are ready.
func warningsAbout(ctx context.Context, client *kube.Client, w *driver.Workload) ([]corev1.Event, error) {
	if w.Ready >= w.Desired {
		return nil, nil
	}

	events, err := client.Events(ctx, w.Namespace, "type=Warning")
	isAboutOther := func(event corev1.Event) bool { return !strings.HasPrefix(event.InvolvedObject.Name, w.Name) }

	return slices.DeleteFunc(events, isAboutOther), err
}

func (c *collector) deniedRights(
	ctx context.Context, d *evidence.Driver, w *driver.Workload,
) evidence.Part[[]driver.Right] {
	var loginNamespaces []string

	if w.Role == driver.RoleCPI {
		if !d.Mounted.Seen {
			return evidence.Missed[[]driver.Right](d.Mounted.Gap())
		}

		for _, secret := range d.Mounted.Value.LoginSecrets {
			loginNamespaces = append(loginNamespaces, secret.Namespace)
		}
	}

	var denied []driver.Right

	for _, right := range w.Rights(d.Version, loginNamespaces) {
		allowed, err := c.cluster.Client.May(ctx, w, right)
		if err != nil {
			return evidence.Read(denied, err)
		}

		if !allowed {
			denied = append(denied, right)
		}
	}

	return evidence.Saw(denied)
}

func (c *collector) readLogs(ctx context.Context, w *driver.Workload, pods []corev1.Pod) []evidence.Log {
	var logs []evidence.Log

	for _, pod := range tellingPods(w, pods) {
		isReady := kubeapi.IsPodReady(pod)

		for _, status := range pod.Status.ContainerStatuses {
			hasStarted := status.State.Waiting == nil || status.RestartCount > 0
			talksToVCenter := status.Name == w.Main.Name || strings.Contains(status.Name, "syncer")
			isTelling := talksToVCenter || !isReady

			if hasStarted && isTelling {
				lines := evidence.Read(readLog(ctx, c.cluster.Client, pod, status))

				logs = append(logs, evidence.Log{
					Pod:       pod.Name,
					Container: status.Name,
					PodReady:  isReady,
					Lines:     each(lines, c.trim.logLine),
					OldLines:  countLinesBefore(lines.Value, c.result.Time.Add(-evidence.OldLogAge)),
				})
			}
		}
	}

	return logs
}

// tellingPods chooses the pods whose logs are read, failing ones first. Three tell as much as three hundred, and a
// node plugin that is ready tells nothing.
func tellingPods(w *driver.Workload, pods []corev1.Pod) []*corev1.Pod {
	const most = 3

	var failing, ready []*corev1.Pod

	for i := range pods {
		switch pod := &pods[i]; {
		case pod.DeletionTimestamp != nil:
		case !kubeapi.IsPodReady(pod):
			failing = append(failing, pod)
		case !w.Role.IsNodePlugin():
			ready = append(ready, pod)
		}
	}

	all := slices.Concat(failing, ready)

	return all[:min(len(all), most)]
}

// readLog starts with the previous run of a container that has crashed. That has the cause, and the current log may
// still be empty.
func readLog(
	ctx context.Context, client *kube.Client, pod *corev1.Pod, status corev1.ContainerStatus,
) ([]string, error) {
	current, err := client.Log(ctx, pod, status.Name)
	if status.RestartCount == 0 || kubeapi.IsPodReady(pod) {
		return current, err
	}

	previous, previousErr := client.PreviousLog(ctx, pod, status.Name)
	if previousErr != nil {
		return current, err
	}

	return append(previous, current...), nil
}
