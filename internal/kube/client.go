// Package kube is the client for a Kubernetes cluster: lists, paging, time limits, and errors that name their fix.
package kube

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	snapshotclient "github.com/kubernetes-csi/external-snapshotter/client/v8/clientset/versioned/typed/volumesnapshot/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth-provider entries of a kubeconfig, as kubectl has them
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/connrotation"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// Access says which cluster to use, and as whom.
type Access struct {
	// Kubeconfig is a file. If it is empty, the usual files are read.
	Kubeconfig string
	Overrides  clientcmd.ConfigOverrides
	// Timeout bounds each request, without the time that the kubeconfig's login takes.
	Timeout time.Duration
	// Filter, if set, becomes the client's, so that a later connection knows the passwords that an earlier one
	// has read.
	Filter *redact.Filter
	// Wrap, if set, sees every request.
	Wrap func(http.RoundTripper) http.RoundTripper

	// loaded is nil unless the kubeconfig has been read already.
	loaded *clientcmdapi.Config
}

// Client is a connection to a cluster.
type Client struct {
	kubernetes.Interface
	Dynamic    dynamic.Interface
	SnapshotV1 snapshotclient.SnapshotV1Interface
	// Context is the kubeconfig's. It is empty in a pod, or if flags name the server.
	Context string
	// Server is the API server's URL.
	Server string
	// Filter is for all that is quoted from the cluster. The client tells it of each password that it reads there.
	Filter *redact.Filter

	timeout time.Duration
	dialer  *connrotation.Dialer
}

// Disconnect closes the connections, which would otherwise stay open for 90 seconds. A later request opens a new one.
func (c *Client) Disconnect() { c.dialer.CloseAll() }

// ErrNoCluster is behind the error of Connect if there is no kubeconfig, or an empty one.
var ErrNoCluster = errors.New("no kubeconfig names a cluster")

// Connect reads the kubeconfig. It sends nothing yet.
func Connect(access Access) (*Client, error) {
	loader := access.loader()

	cfg, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, problem.New("%w", ErrNoCluster).WithFix("set KUBECONFIG or pass --kubeconfig")
	}

	var c *Client
	if err == nil {
		c, err = newClient(cfg, access)
	}

	if err != nil {
		return nil, problem.New("cannot use the kubeconfig: %w", err).WithFix("check its path, and the context")
	}

	c.Context = access.contextIn(loader)

	return c, nil
}

func newClient(cfg *rest.Config, access Access) (*Client, error) {
	cfg.UserAgent, cfg.WarningHandler = driver.Tool, rest.NoWarnings{}
	cfg.QPS = -1 // we send few requests at a time, and the server has its own fairness

	// The client's own Timeout would include the login.
	cfg.Timeout = 0
	cfg.Wrap(access.Wrap)
	cfg.Wrap(func(next http.RoundTripper) http.RoundTripper { return timeLimit{next: next, timeout: access.Timeout} })

	dialer := connrotation.NewDialer(new(net.Dialer).DialContext)
	cfg.Dial = dialer.DialContext

	transport, err := rest.TransportFor(cfg)
	if err != nil {
		return nil, err
	}

	httpClient := &http.Client{Transport: loginWatch{next: transport}}

	c := &Client{Filter: cmp.Or(access.Filter, &redact.Filter{}), timeout: access.Timeout, dialer: dialer}
	c.Filter.AddToken(cfg.BearerToken)
	c.Server = redact.URL(cfg.Host)

	c.Interface, err = kubernetes.NewForConfigAndClient(cfg, httpClient)
	if err != nil {
		return nil, err
	}

	c.SnapshotV1, err = snapshotclient.NewForConfigAndClient(cfg, httpClient)
	if err != nil {
		return nil, err
	}

	c.Dynamic, err = dynamic.NewForConfigAndClient(cfg, httpClient)

	return c, err
}

const (
	pageSize = 500
	// smallPageSize is for nodes and the drivers' pods, each of which takes over 20 KB until it is slimmed.
	smallPageSize = 200
)

// List follows the API's paging to the end. items returns the items of one page. The options may set a page's size.
func List[L metav1.ListInterface, T any](
	ctx context.Context,
	list func(context.Context, metav1.ListOptions) (L, error),
	options metav1.ListOptions,
	items func(L) []T,
) ([]T, error) {
	var all []T

	options.Limit = cmp.Or(options.Limit, pageSize)

	for {
		page, err := list(ctx, options)
		if err != nil {
			return nil, err
		}

		all = append(all, items(page)...)

		options.Continue = page.GetContinue()
		if options.Continue == "" {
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
