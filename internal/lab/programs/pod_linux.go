package programs

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// pod is the network, the volumes and the containers of one pod.
type pod struct {
	*corev1.Pod
	runtime    *Runtime
	dir        string
	written    map[string]files
	containers []*container

	// These are set once the pod has started. ended is closed when its last program has exited.
	network *network
	stop    context.CancelFunc
	ended   chan struct{}

	ready      bool
	readySince time.Time
}

func newPod(r *Runtime, spec *corev1.Pod) *pod {
	p := &pod{Pod: spec, runtime: r, dir: filepath.Join(r.dir, "pods", string(spec.UID)), written: map[string]files{}}
	for _, container := range spec.Spec.Containers {
		p.containers = append(p.containers, newContainer(p, container))
	}

	return p
}

func (p *pod) started() bool { return p.ended != nil }

func (p *pod) start(ctx context.Context) (err error) {
	p.network, err = newNetwork(ctx, []int{p.runtime.apiPort, p.runtime.vcenterPort})
	if err != nil {
		return err
	}

	ctx, p.stop = context.WithCancel(ctx)

	var running sync.WaitGroup
	for _, c := range p.containers {
		running.Go(func() { c.keepRunning(ctx) })
	}

	if p.isNodePlugin() {
		running.Go(func() { p.keepRegistered(ctx) })
	}

	p.ended = make(chan struct{})
	go func() {
		running.Wait()
		p.network.close()
		close(p.ended)
	}()

	return nil
}

func (p *pod) status() corev1.PodStatus {
	var containers []corev1.ContainerStatus
	for _, c := range p.containers {
		containers = append(containers, c.currentStatus())
	}

	ready := !slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool { return !c.Ready })
	if ready != p.ready {
		p.ready = ready
		p.readySince = time.Now()
	}

	return lab.PodStatus(p.Pod, containers, p.readySince)
}
