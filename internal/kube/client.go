// Package kube reads a Kubernetes cluster: what it is, and which vSphere drivers it already has.
package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth-provider entries of a kubeconfig, as kubectl has them
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// Access says which cluster to use, and as whom.
type Access struct {
	// Kubeconfig is a file. If it is empty, the usual files are read.
	Kubeconfig string
	Overrides  clientcmd.ConfigOverrides
	// Timeout bounds each request, without the time that the kubeconfig's login takes.
	Timeout time.Duration
	// Filter, if set, becomes the client's, so that a later connection knows the passwords that an earlier one has read.
	Filter *redact.Filter
	// Wrap, if set, sees every request.
	Wrap func(http.RoundTripper) http.RoundTripper
}

func (a Access) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = a.Kubeconfig, nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &a.Overrides)
}

// ContextNamespace returns the namespace of the kubeconfig's context, or "default".
func (a Access) ContextNamespace() string {
	if namespace, _, err := a.loader().Namespace(); err == nil {
		return namespace
	}
	return metav1.NamespaceDefault
}

// Client is a connection to a cluster.
type Client struct {
	kubernetes.Interface
	Dynamic dynamic.Interface
	// Server is the API server's URL.
	Server string
	// Filter is for all that is quoted from the cluster. The client tells it of each password that it reads there.
	Filter *redact.Filter

	timeout time.Duration
}

// Connect reads the kubeconfig. It sends nothing yet.
func Connect(access Access) (*Client, error) {
	cfg, err := access.loader().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig names a cluster; set KUBECONFIG or pass --kubeconfig (to render without one, pass --kube-version)")
	} else if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w; check --kubeconfig and --kube-context", err)
	}

	cfg.UserAgent, cfg.WarningHandler = "vsphere-install", rest.NoWarnings{}
	cfg.QPS = -1 // we send few requests at a time, and the server has its own fairness

	// The client's own Timeout would include the login.
	cfg.Timeout = 0
	cfg.Wrap(access.Wrap)
	cfg.Wrap(func(next http.RoundTripper) http.RoundTripper { return timeLimit{next, access.Timeout} })

	transport, err := rest.TransportFor(cfg)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}

	httpClient := &http.Client{Transport: loginWatch{transport}}
	c := &Client{Server: cfg.Host, Filter: cmp.Or(access.Filter, &redact.Filter{}), timeout: access.Timeout}

	c.Interface, err = kubernetes.NewForConfigAndClient(cfg, httpClient)
	if err == nil {
		c.Dynamic, err = dynamic.NewForConfigAndClient(cfg, httpClient)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}

	return c, nil
}

const pageSize = 500

// List follows the API's paging to the end. items returns the items of one page.
func List[L metav1.ListInterface, T any](
	ctx context.Context, list func(context.Context, metav1.ListOptions) (L, error), options metav1.ListOptions, items func(L) []T,
) ([]T, error) {
	var all []T
	for options.Limit = pageSize; ; {
		page, err := list(ctx, options)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return all, nil
		}
	}
}

// Optional turns "not found" into a nil object.
func Optional[T any](object *T, err error) (*T, error) {
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return object, nil
}
