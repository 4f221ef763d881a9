package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

func (a Access) rules() *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = a.Kubeconfig, nil

	return rules
}

func (a Access) loader() clientcmd.ClientConfig {
	if a.loaded != nil {
		return clientcmd.NewNonInteractiveClientConfig(*a.loaded, a.Overrides.CurrentContext, &a.Overrides, a.rules())
	}

	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(a.rules(), &a.Overrides)
}

// ContextNamespace returns the namespace of the kubeconfig's context, or "default".
func (a Access) ContextNamespace() string {
	namespace, _, err := a.loader().Namespace()
	if err != nil {
		return metav1.NamespaceDefault
	}

	return namespace
}

// ContextName returns the name of the context, or "" if there is none.
func (a Access) ContextName() string { return a.contextIn(a.loader()) }

func (a Access) contextIn(loader clientcmd.ClientConfig) string {
	loaded, _ := loader.RawConfig() // A kubeconfig that cannot be read has none.

	return cmp.Or(a.Overrides.CurrentContext, loaded.CurrentContext)
}

// Kubeconfig has been read once, for many clusters. It never falls back on its current context, or on the cluster in
// whose pod we run.
type Kubeconfig struct{ access Access }

// ReadKubeconfig reads the files that an access names.
func ReadKubeconfig(access Access) (*Kubeconfig, error) {
	var err error

	access.loaded, err = access.rules().Load()
	if err != nil {
		return nil, problem.New("cannot use the kubeconfig: %w", err).WithFix("check --kubeconfig")
	}

	return &Kubeconfig{access: access}, nil
}

// Contexts returns their names, sorted.
func (k *Kubeconfig) Contexts() []string { return slices.Sorted(maps.Keys(k.access.loaded.Contexts)) }

// Access returns the access to one context's cluster.
func (k *Kubeconfig) Access(context string) Access {
	access := k.access
	access.Overrides.CurrentContext = context

	return access
}

// Endpoint is where a context leads. Contexts that have the same one name the same cluster.
type Endpoint struct {
	// Server is the API server's URL, without any login.
	Server string
	// Tunnels and gateways serve several clusters under one URL, and tell them apart by these.
	proxy, serverName string
}

// Endpoint returns that of one of the Contexts.
func (k *Kubeconfig) Endpoint(context string) (Endpoint, error) {
	loaded, overrides := k.access.loaded, k.access.Overrides.ClusterInfo

	cluster := loaded.Clusters[loaded.Contexts[context].Cluster]
	if cluster == nil || cluster.Server == "" {
		return Endpoint{}, problem.New("the context %q names no server", context).WithFix("correct the kubeconfig")
	}

	server := redact.URL(cmp.Or(overrides.Server, cluster.Server))

	return Endpoint{
		Server:     strings.TrimSuffix(strings.TrimRight(server, "/"), ":443"),
		proxy:      cluster.ProxyURL,
		serverName: cmp.Or(overrides.TLSServerName, cluster.TLSServerName),
	}, nil
}
