package kube

import (
	"context"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/driver"
)

// May reports whether a workload's service account has a right.
func (c *Client) May(ctx context.Context, w *driver.Workload, right authorizationv1.ResourceAttributes) (bool, error) {
	review, err := c.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               "system:serviceaccount:" + w.Namespace + ":" + w.ServiceAccount(),
			Groups:             []string{"system:serviceaccounts", "system:serviceaccounts:" + w.Namespace, "system:authenticated"},
			ResourceAttributes: &right,
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return false, c.Explain("check the rights of "+w.String(), err)
	}
	return review.Status.Allowed, nil
}

// TryPod is a dry run of creating one of a workload's pods. It returns the server's own error.
func (c *Client) TryPod(ctx context.Context, w *driver.Workload) error {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: w.Name + "-", Labels: w.Pod.Labels, Annotations: w.Pod.Annotations},
		Spec:       *w.Pod.Spec.DeepCopy(),
	}
	pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "", "" // ours may not exist yet
	pod.Spec.AutomountServiceAccountToken = new(false)

	_, err := c.CoreV1().Pods(w.Namespace).Create(ctx, pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})

	return err
}

// PodSecurityRefusal returns why a workload's namespace refuses its pods, or "". Only a dry run can
// tell, since the cluster's default level and exemptions are in no object.
func (c *Client) PodSecurityRefusal(ctx context.Context, w *driver.Workload) (string, error) {
	namespace, err := Optional(c.CoreV1().Namespaces().Get(ctx, w.Namespace, metav1.GetOptions{}))
	if namespace == nil {
		return "", c.Explain("read the namespace "+w.Namespace, err)
	}
	level := namespace.Labels["pod-security.kubernetes.io/enforce"]
	if level == "privileged" {
		return "", nil
	}
	err = c.TryPod(ctx, w)
	if !apierrors.IsForbidden(err) {
		return "", c.Explain("try a pod in "+w.Namespace, err)
	}
	if _, policy, found := strings.Cut(err.Error(), "violates PodSecurity "); found {
		policy, _, _ = strings.Cut(policy, ": ")
		return "it enforces Pod Security " + policy, nil
	}
	if level != "" && w.Pod.Spec.HostNetwork { // something else refused the pod first, but the label is enough
		return "it enforces Pod Security " + level, nil
	}
	return "", c.Explain("try a pod in "+w.Namespace, err)
}

// MissingMounts names the Secrets and ConfigMaps that a workload's pods wait for.
func (c *Client) MissingMounts(ctx context.Context, w *driver.Workload) (missing []string, err error) {
	for _, v := range w.Pod.Spec.Volumes {
		var name string
		switch {
		case v.Secret != nil && v.Secret.Optional == nil:
			name = "Secret " + w.Namespace + "/" + v.Secret.SecretName
			_, err = c.CoreV1().Secrets(w.Namespace).Get(ctx, v.Secret.SecretName, metav1.GetOptions{})
		case v.ConfigMap != nil && v.ConfigMap.Optional == nil:
			name = "ConfigMap " + w.Namespace + "/" + v.ConfigMap.Name
			_, err = c.CoreV1().ConfigMaps(w.Namespace).Get(ctx, v.ConfigMap.Name, metav1.GetOptions{})
		}
		if apierrors.IsNotFound(err) {
			missing, err = append(missing, name), nil
		} else if err != nil {
			return nil, c.Explain("read "+name, err)
		}
	}
	return missing, nil
}

// Log returns the last lines of a container's log, or of its previous run's.
func (c *Client) Log(ctx context.Context, pod *corev1.Pod, container string, previous bool) ([]string, error) {
	options := &corev1.PodLogOptions{Container: container, Previous: previous, TailLines: new(int64(200)), LimitBytes: new(int64(1 << 20))}
	text, err := c.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	if err != nil {
		return nil, c.Explain("read the log of "+pod.Name+"/"+container, err)
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), nil
}
