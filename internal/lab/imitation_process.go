package lab

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// process is a container that runs.
type process struct {
	pod       *corev1.Pod
	container corev1.Container
	started   time.Time
	stopping  time.Time
	log       []string
	program   program
}

// program is what one kind of container does.
type program interface {
	// start and work return the last line of the log if the program exits, or else "".
	start(ctx context.Context, p *process) string
	// work is called again and again. It leaves errors of the API server to the next call.
	work(ctx context.Context, p *process) string
}

// say adds a line to the log, unless it is the last one already.
func (p *process) say(line string) {
	if len(p.log) == 0 || p.log[len(p.log)-1] != line {
		p.log = append(p.log, line)
	}
}

// flag returns the last value of one of the container's flags, or "".
func (p *process) flag(name string) string {
	var value string
	for _, arg := range p.container.Args {
		if rest, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
			value = rest
		}
	}

	return value
}

// mount reports whether a pod has its Secrets and ConfigMaps. If not, it records the kubelet's event.
func (m *imitation) mount(ctx context.Context, pod *corev1.Pod) bool {
	for _, volume := range pod.Spec.Volumes {
		_, err := m.filesOf(pod, volume)
		if err == nil {
			continue
		}

		firstAttempt := len(pod.Status.ContainerStatuses) == 0
		if firstAttempt {
			m.recordFailedMount(ctx, pod, volume, err)
		}

		return false
	}

	return true
}

func (m *imitation) recordFailedMount(ctx context.Context, pod *corev1.Pod, volume corev1.Volume, cause error) {
	event := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: pod.Name + ".mount"},
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name},
		Type:           corev1.EventTypeWarning,
		Reason:         "FailedMount",
		Message:        fmt.Sprintf("MountVolume.SetUp failed for volume %q : %v", volume.Name, cause),
	}

	// An earlier round may have created it.
	_, _ = m.cluster.CoreV1().Events(pod.Namespace).Create(ctx, event, metav1.CreateOptions{})
}

// file returns the current text of a file in a container's mounts.
func (m *imitation) file(p *process, name string) (text string, found bool) {
	for _, mount := range p.container.VolumeMounts {
		for _, volume := range p.pod.Spec.Volumes {
			if volume.Name == mount.Name && path.Clean(mount.MountPath) == path.Dir(name) {
				files, _ := m.filesOf(p.pod, volume) // A volume that is gone has no files.
				data, found := files[path.Base(name)]

				return string(data), found
			}
		}
	}

	return "", false
}

func (m *imitation) filesOf(pod *corev1.Pod, volume corev1.Volume) (map[string][]byte, error) {
	return VolumeFiles(m.cached, pod.Namespace, volume.VolumeSource)
}

// may reports whether a container's ServiceAccount has a right.
func (m *imitation) may(ctx context.Context, p *process, right authorizationv1.ResourceAttributes) bool {
	review := &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               "system:serviceaccount:" + p.pod.Namespace + ":" + p.pod.Spec.ServiceAccountName,
			ResourceAttributes: &right,
		},
	}

	review, err := m.cluster.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})

	return err == nil && review.Status.Allowed
}
