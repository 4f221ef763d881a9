package programs

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The kubelet waits from 10 seconds to 5 minutes before a restart. The lab has less time.
const (
	firstBackOff   = 2 * time.Second
	longestBackOff = 10 * time.Second
)

// container keeps one program running.
type container struct {
	pod  *pod
	spec corev1.Container

	mu     sync.Mutex
	status corev1.ContainerStatus
	// runs counts the starts, each of which has a log.
	runs int
}

func newContainer(p *pod, spec corev1.Container) *container {
	c := &container{pod: p, spec: spec, status: corev1.ContainerStatus{Name: spec.Name, Image: spec.Image}}
	c.status.State = waiting("ContainerCreating", "")

	return c
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func (c *container) update(change func(*corev1.ContainerStatus)) {
	c.mu.Lock()
	defer c.mu.Unlock()

	change(&c.status)
}

func (c *container) currentStatus() corev1.ContainerStatus {
	c.mu.Lock()
	defer c.mu.Unlock()

	return c.status
}

// keepRunning restarts the program until the context ends.
func (c *container) keepRunning(ctx context.Context) {
	if err := c.pod.runtime.Require(c.spec.Image); err != nil {
		c.pod.runtime.report(err)
		c.update(func(s *corev1.ContainerStatus) { s.State = waiting("ImagePullBackOff", err.Error()) })

		return
	}

	for backOff := firstBackOff; ctx.Err() == nil; backOff = min(2*backOff, longestBackOff) {
		code, err := c.runOnce(ctx)
		if err != nil && ctx.Err() == nil {
			c.pod.runtime.report(fmt.Errorf("starting %s of %s: %w", c.spec.Name, c.pod.Name, err))
		}

		exit := &corev1.ContainerStateTerminated{ExitCode: int32(code)} //nolint:gosec // An exit code fits.
		c.update(func(s *corev1.ContainerStatus) {
			s.RestartCount++
			s.Ready = false
			s.State = waiting("CrashLoopBackOff", "")
			s.LastTerminationState.Terminated = exit
		})

		pause(ctx, backOff)
	}
}

// runOnce runs the program until it exits, and returns its exit code.
func (c *container) runOnce(ctx context.Context) (int, error) {
	var (
		log *os.File
		err error
	)
	c.update(func(s *corev1.ContainerStatus) {
		c.runs++
		log, err = os.Create(c.logPath(c.runs))
		s.Ready = c.spec.ReadinessProbe == nil
		s.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now().Rfc3339Copy()}}
	})

	if err != nil {
		return 0, err
	}
	defer log.Close()

	probeCtx, stopProbing := context.WithCancel(ctx)

	var probing sync.WaitGroup
	defer probing.Wait()
	defer stopProbing()

	if probe := c.spec.ReadinessProbe; probe != nil {
		probing.Go(func() { c.probe(probeCtx, probe) })
	}

	return c.pod.execute(ctx, c.spec, log)
}

// probe runs an HTTP readiness probe until the context ends.
func (c *container) probe(ctx context.Context, probe *corev1.Probe) {
	url := fmt.Sprintf("http://127.0.0.1:%d%s", c.portOf(probe.HTTPGet), probe.HTTPGet.Path)
	client := &http.Client{
		Timeout:   time.Duration(probe.TimeoutSeconds) * time.Second,
		Transport: &http.Transport{DialContext: c.pod.network.dial, DisableKeepAlives: true},
	}

	var failures int32
	for ctx.Err() == nil {
		ready := answers(ctx, client, url)
		if ready {
			failures = 0
		} else {
			failures++
		}

		if ready || failures >= probe.FailureThreshold {
			c.update(func(s *corev1.ContainerStatus) { s.Ready = ready })
		}

		pause(ctx, time.Duration(probe.PeriodSeconds)*time.Second)
	}
}

// portOf returns the port of a probe, which may go by the name of one of the container's ports.
func (c *container) portOf(get *corev1.HTTPGetAction) int32 {
	for _, port := range c.spec.Ports {
		if port.Name == get.Port.StrVal {
			return port.ContainerPort
		}
	}

	return get.Port.IntVal
}

// answers reports whether a GET has the status 200.
func answers(ctx context.Context, client *http.Client, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}

	response, err := client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()

	return response.StatusCode == http.StatusOK
}

func (c *container) logPath(run int) string {
	return filepath.Join(c.pod.runtime.logs, fmt.Sprintf("%s_%s_%d.log", c.pod.Name, c.spec.Name, run))
}

// log returns the newest run's log, or the one before. For a container that waits to restart, both are the newest.
func (c *container) log(previous bool) string {
	c.mu.Lock()
	defer c.mu.Unlock()

	run := c.runs
	if previous && c.status.State.Running != nil {
		run--
	}

	text, _ := os.ReadFile(c.logPath(run)) // A run that has not begun has an empty log.

	return string(text)
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
