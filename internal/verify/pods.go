package verify

import (
	"cmp"
	"context"
	_ "embed" // for the scripts
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

var (
	//go:embed scripts/volume.sh
	volumeScript string
	//go:embed scripts/vcenter.sh
	vcenterScript string
)

// The exit codes of the scripts that mean something.
const (
	exitNotWritable = 77
	exitNoCommand   = 127
	// exitNotStarted is a container runtime's, as for an image without a shell.
	exitNotStarted = 128
)

const (
	testUser = 65532
	imageFix = "name an image that has a shell, coreutils and curl, and that the nodes can pull, with --image"
)

// newPod returns a pod that runs a script once, and that passes the restricted level of Pod Security.
func (b *sandbox) newPod(name, script string, args ...string) *corev1.Pod {
	container := corev1.Container{
		Name:                     "verify",
		Image:                    b.plan.Image,
		ImagePullPolicy:          corev1.PullIfNotPresent,
		Command:                  []string{"sh", "-c", script, name},
		Args:                     args,
		Env:                      []corev1.EnvVar{{Name: "RESULT", Value: corev1.TerminationMessagePathDefault}},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{"cpu": resource.MustParse("10m"), "memory": resource.MustParse("16Mi")},
			Limits:   corev1.ResourceList{"cpu": resource.MustParse("500m"), "memory": resource.MustParse("64Mi")},
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			ReadOnlyRootFilesystem:   new(true),
		},
	}

	// A service mesh's proxy would never end.
	meta := b.meta(name)
	meta.Labels["sidecar.istio.io/inject"] = "false"
	meta.Annotations = map[string]string{"linkerd.io/inject": "disabled"}

	return &corev1.Pod{
		ObjectMeta: meta,
		Spec: corev1.PodSpec{
			Containers:                    []corev1.Container{container},
			RestartPolicy:                 corev1.RestartPolicyNever,
			TerminationGracePeriodSeconds: new(int64(1)),
			AutomountServiceAccountToken:  new(false),
			ImagePullSecrets:              b.pullSecrets,
			// The plan has chosen the node, whatever its taints are.
			Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot:   new(true),
				RunAsUser:      new(int64(testUser)),
				RunAsGroup:     new(int64(testUser)),
				FSGroup:        new(int64(testUser)),
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
		},
	}
}

// onNode leaves the binding to the scheduler, which a StorageClass with WaitForFirstConsumer needs.
func onNode(name string) *corev1.Affinity {
	isNode := corev1.NodeSelectorRequirement{Key: "metadata.name", Operator: "In", Values: []string{name}}

	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{isNode}}},
		},
	}}
}

func (t *territory) pod(ctx context.Context, name string) (*corev1.Pod, error) {
	pod, err := t.client.CoreV1().Pods(t.name).Get(ctx, name, metav1.GetOptions{})

	return pod, t.client.Explain("read the test pod "+name, err)
}

func hasStarted(pod *corev1.Pod) bool {
	return pod.Status.Phase != "" && pod.Status.Phase != corev1.PodPending
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// obstacleOf returns what keeps a pod from starting, if that is no matter of its volume. Otherwise it returns nil.
func obstacleOf(pod *corev1.Pod) *unmet {
	for _, status := range pod.Status.ContainerStatuses {
		waiting := status.State.Waiting
		if waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
			stuck := inability("the test pod has not started").quoting(kubeapi.WhyNotReady(pod)).withFix(imageFix)

			return &unmet{outcome: stuck, isDefinite: true}
		}
	}

	isRefused := func(c corev1.PodCondition) bool {
		isAboutVolume := strings.Contains(strings.ToLower(c.Message), "volume")

		return c.Reason == corev1.PodReasonUnschedulable && !isAboutVolume
	}

	if slices.ContainsFunc(pod.Status.Conditions, isRefused) {
		return &unmet{outcome: inability("the test pod has not been scheduled").quoting(kubeapi.WhyNotReady(pod))}
	}

	return nil
}

// result is what a script has left behind.
type result struct {
	exitCode int32
	// text is its termination message: lines of key=value or, after a failure, the end of its log.
	text string
}

// resultOf reads a pod that has ended. It is an error if the script has not run its course for a reason of the node's.
func resultOf(pod *corev1.Pod) (result, error) {
	var ended *corev1.ContainerStateTerminated
	for _, status := range pod.Status.ContainerStatuses {
		ended = cmp.Or(ended, status.State.Terminated)
	}

	switch {
	case ended == nil || pod.Status.Reason != "":
		return result{}, inability("the node has refused or evicted the test pod").
			quoting(pod.Status.Reason + ": " + pod.Status.Message)
	case ended.ExitCode == exitNoCommand || ended.ExitCode == exitNotStarted:
		return result{}, inability("the image cannot run the test").quoting(ended.Message).withFix(imageFix)
	case ended.ExitCode > exitNotStarted:
		return result{}, inability("the test pod was killed").quoting(ended.Reason)
	default:
		return result{exitCode: ended.ExitCode, text: ended.Message}, nil
	}
}

func (r result) value(key string) string {
	for line := range strings.Lines(r.text) {
		if value, isKey := strings.CutPrefix(line, key+"="); isKey {
			return strings.TrimSpace(value)
		}
	}

	return ""
}
