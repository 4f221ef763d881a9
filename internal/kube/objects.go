package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// Secret returns a Secret, or nil if it does not exist.
func (c *Client) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	secret, err := Optional(c.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{}))

	return secret, c.Explain("read the Secret "+namespace+"/"+name, err)
}

// ConfigMap returns a ConfigMap, or nil if it does not exist.
func (c *Client) ConfigMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	configMap, err := Optional(c.CoreV1().ConfigMaps(namespace).Get(ctx, name, metav1.GetOptions{}))

	return configMap, c.Explain("read the ConfigMap "+namespace+"/"+name, err)
}

// Namespace returns a namespace, or nil if it does not exist.
func (c *Client) Namespace(ctx context.Context, name string) (*corev1.Namespace, error) {
	namespace, err := Optional(c.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{}))

	return namespace, c.Explain("read the namespace "+name, err)
}

// APIServiceIP returns the address at which pods reach the API server.
func (c *Client) APIServiceIP(ctx context.Context) (string, error) {
	service, err := c.CoreV1().Services(metav1.NamespaceDefault).Get(ctx, "kubernetes", metav1.GetOptions{})
	if err != nil {
		return "", c.Explain("read the Service default/kubernetes", err)
	}

	return service.Spec.ClusterIP, nil
}

// TaintAsUninitialized gives a node the taint that makes the CPI initialize it, unless it needs none by now. The taint
// evicts nothing.
func (c *Client) TaintAsUninitialized(ctx context.Context, name string) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		node, err := c.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err != nil || !kubeapi.NeverInitialized(node) {
			return err
		}

		kubeapi.MarkUninitialized(node)
		_, err = c.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})

		return err
	})

	return c.Explain("taint the node "+name, err)
}
