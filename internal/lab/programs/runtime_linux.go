package programs

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// IdleImage is the image of a pod that only holds a volume. Such a pod is scheduled, and nothing of it is started.
const IdleImage = "idle"

// Options say where a Runtime finds its programs and keeps its files.
type Options struct {
	// Programs is the directory that holds the programs, each under its FileName.
	Programs string
	// Scratch gets the pods' files, and Logs a file for each run of a container.
	Scratch, Logs string
}

// Runtime is a lab.Runtime that runs real programs.
type Runtime struct {
	cluster              *lab.Cluster
	programs, dir, logs  string
	apiPort, vcenterPort int
	pods                 map[string]*pod

	mu       sync.Mutex
	problems []error
}

// Start makes a cluster's pods run real programs, which can reach its API server and a vCenter.
func Start(c *lab.Cluster, v *lab.VCenter, options Options) (*Runtime, error) {
	server, err := url.Parse(c.Server())
	if err != nil {
		return nil, err
	}

	apiPort, err := strconv.Atoi(server.Port())
	if err != nil {
		return nil, err
	}

	r := &Runtime{
		cluster:     c,
		programs:    options.Programs,
		dir:         options.Scratch,
		logs:        options.Logs,
		apiPort:     apiPort,
		vcenterPort: v.Port(),
		pods:        map[string]*pod{},
	}

	c.Kubelet.RunWith(r)

	return r, nil
}

func (r *Runtime) program(image string) string { return filepath.Join(r.programs, FileName(image)) }

// Require names the program of each image that the directory lacks.
func (r *Runtime) Require(images ...string) error {
	var missing []error
	for _, image := range images {
		if _, err := os.Stat(r.program(image)); err != nil {
			missing = append(missing, fmt.Errorf("%s is missing; it is the entrypoint of %s", r.program(image), image))
		}
	}

	return errors.Join(missing...)
}

// report notes a fault of the lab itself, as opposed to one of a program.
func (r *Runtime) report(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()

	known := func(other error) bool { return other.Error() == err.Error() }
	if err != nil && !slices.ContainsFunc(r.problems, known) {
		r.problems = append(r.problems, err)
	}
}

// Run implements lab.Runtime.
func (r *Runtime) Run(ctx context.Context, spec *corev1.Pod) corev1.PodStatus {
	if spec.Spec.Containers[0].Image == IdleImage {
		return spec.Status
	}

	p := r.pods[spec.Name]
	if p == nil {
		p = newPod(r, spec)
		r.pods[spec.Name] = p
	}

	err := p.syncVolumes(ctx)
	switch {
	case p.started():

		// A pod that runs keeps the files that it has.
	case err != nil:
		for _, c := range p.containers {
			c.update(func(s *corev1.ContainerStatus) { s.State = waiting("ContainerCreating", err.Error()) })
		}
	default:
		r.report(p.start(ctx))
	}

	return p.status()
}

// Stop implements lab.Runtime.
func (r *Runtime) Stop(_ context.Context, spec *corev1.Pod) bool {
	p := r.pods[spec.Name]
	if p == nil || !p.started() {
		return true
	}

	p.stop()

	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Log implements lab.Runtime.
func (r *Runtime) Log(pod, name string, previous bool) string {
	p := r.pods[pod]
	if p == nil {
		return ""
	}

	i := slices.IndexFunc(p.containers, func(c *container) bool { return c.spec.Name == name })

	return p.containers[i].log(previous)
}

// Close ends every program. It returns what has kept the lab from running one.
func (r *Runtime) Close() error {
	r.cluster.Kubelet.RunWith(nil)

	for _, p := range r.pods {
		if p.started() {
			p.stop()
			<-p.ended
		}
	}

	return errors.Join(r.problems...)
}
