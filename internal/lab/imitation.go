package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
)

// MissingImage makes the pull of an image fail if it is part of its name.
const MissingImage = "missing"

// imitation is the Runtime of the ordinary lab. It runs no program: it does what the real ones were seen to do
// in "make test-drivers", or what their source says. It shares no code with the product's own reading of their
// configs, so that one mistake cannot be in both.
type imitation struct {
	cluster *Cluster
	cached  informers.SharedInformerFactory
	// vcenters holds what the pods reach at each port of loopback.
	vcenters map[int]*VCenter
	// processes holds the containers that run, oldest first.
	processes []*process
	// crashes holds the last line of each container that has exited.
	crashes map[containerKey]string
	// failures holds those of the driver's calls, by the object that each was for.
	failures map[types.UID]failures

	// Crash, KeepRealTime and SlowShutdown set these.
	fault    func(*corev1.Pod, corev1.Container) string
	realTime bool
	shutdown time.Duration
}

type containerKey struct{ pod, container string }

func newImitation(c *Cluster, cached informers.SharedInformerFactory, v *VCenter) *imitation {
	return &imitation{
		cluster:  c,
		cached:   cached,
		vcenters: map[int]*VCenter{v.Port(): v},
		crashes:  map[containerKey]string{},
		failures: map[types.UID]failures{},
	}
}

// adjust changes the imitation between two rounds, and starts the next one.
func (k *Kubelet) adjust(change func(*imitation)) {
	k.mu.Lock()
	defer k.mu.Unlock()

	change(k.imitation)
	k.poke()
}

// Crash makes each container for which fault returns a log line crash with it, running or not.
func (k *Kubelet) Crash(fault func(*corev1.Pod, corev1.Container) string) {
	k.adjust(func(m *imitation) { m.fault = fault })
}

// Route lets the pods reach a vCenter at a port of loopback. With nil, the port refuses them.
func (k *Kubelet) Route(port int, v *VCenter) {
	k.adjust(func(m *imitation) { m.vcenters[port] = v })
}

// KeepRealTime makes pods wait out their minReadySeconds. Otherwise a pod that becomes ready has been so for a minute.
func (k *Kubelet) KeepRealTime() { k.adjust(func(m *imitation) { m.realTime = true }) }

// SlowShutdown makes the pod of a CSI controller go on working for some time after it has been deleted.
func (k *Kubelet) SlowShutdown(d time.Duration) { k.adjust(func(m *imitation) { m.shutdown = d }) }

func (m *imitation) programOf(c corev1.Container) program {
	switch {
	case slices.Contains(c.Args, "--cloud-provider=vsphere"):
		return &cpi{imitation: m}
	case csiMode(c) == "controller":
		return &csiController{imitation: m}
	case csiMode(c) == "node":
		return &nodePlugin{imitation: m}
	case c.Name == "vsphere-syncer":
		return &syncer{imitation: m}
	}

	return &sidecar{imitation: m}
}

// Run implements Runtime.
func (m *imitation) Run(ctx context.Context, pod *corev1.Pod) corev1.PodStatus {
	// A pod that runs keeps the files that it has.
	mounted := len(m.processesOf(pod.Name)) > 0
	if !mounted {
		mounted = m.mount(ctx, pod)
	}

	var containers []corev1.ContainerStatus
	for _, container := range pod.Spec.Containers {
		status := corev1.ContainerStatus{Name: container.Name, Image: container.Image}
		switch {
		case !mounted:
			status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
		case strings.Contains(container.Image, MissingImage):
			message := fmt.Sprintf("Back-off pulling image %q", container.Image)
			status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: message}
		default:
			status = m.runContainer(ctx, pod, container)
		}

		containers = append(containers, status)
	}

	since := time.Now()
	if !m.realTime {
		since = since.Add(-time.Minute)
	}

	return PodStatus(pod, containers, since)
}

// runContainer gives a container its turn, and returns its status: ready, or in a crash loop.
func (m *imitation) runContainer(ctx context.Context, pod *corev1.Pod, c corev1.Container) corev1.ContainerStatus {
	status := corev1.ContainerStatus{Name: c.Name, Image: c.Image}

	status.Ready = m.keepRunning(ctx, pod, c)
	if status.Ready {
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}
		return status
	}

	status.RestartCount = 3
	status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
	status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1}

	return status
}

// keepRunning starts a container if need be, lets it work, and reports whether it still runs.
func (m *imitation) keepRunning(ctx context.Context, pod *corev1.Pod, container corev1.Container) bool {
	var crash string
	if m.fault != nil {
		crash = m.fault(pod, container)
	}

	p := m.process(pod.Name, container.Name)
	if p == nil && crash == "" {
		p = &process{pod: pod, container: container, started: time.Now(), program: m.programOf(container)}
		m.processes = append(m.processes, p)
		crash = p.program.start(ctx, p)
	}

	if crash == "" {
		crash = p.program.work(ctx, p)
	}

	if crash != "" {
		m.crashes[containerKey{pod: pod.Name, container: container.Name}] = crash
		m.processes = slices.DeleteFunc(m.processes, func(other *process) bool { return other == p })
	}

	return crash == ""
}

// Stop implements Runtime.
func (m *imitation) Stop(ctx context.Context, pod *corev1.Pod) bool {
	for _, p := range m.processesOf(pod.Name) {
		if p.stopping.IsZero() {
			p.stopping = time.Now()
		}

		switch p.program.(type) {
		case *csiController:
			if time.Since(p.stopping) < m.shutdown {
				return false
			}
		case *nodePlugin:
			if err := m.cluster.DeregisterPlugin(ctx, pod.Spec.NodeName); err != nil {
				return false
			}
		}
	}

	m.processes = slices.DeleteFunc(m.processes, func(p *process) bool { return p.pod.Name == pod.Name })

	return true
}

// Log implements Runtime.
func (m *imitation) Log(pod, container string, previous bool) string {
	if previous {
		return m.crashes[containerKey{pod: pod, container: container}] + "\n"
	}

	if p := m.process(pod, container); p != nil {
		return strings.Join(p.log, "\n") + "\n"
	}

	return ""
}

func (m *imitation) processesOf(pod string) []*process {
	return slices.DeleteFunc(slices.Clone(m.processes), func(p *process) bool { return p.pod.Name != pod })
}

func (m *imitation) process(pod, container string) *process {
	for _, p := range m.processesOf(pod) {
		if p.container.Name == container {
			return p
		}
	}

	return nil
}
