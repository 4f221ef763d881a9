package collect

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/kube"
	"github.com/vsphere-install/vsphere-install/internal/kubeapi"
)

// A management cluster may run the CPI or the CSI controller of other clusters. Such a workload has a kubeconfig of
// its own. It is not this cluster's driver, so no command reads its config, counts it or changes it.

// splitHosted separates this cluster's own drivers from those that it hosts.
func splitHosted(
	ctx context.Context, client *kube.Client, all []*driver.Workload,
) (own, hosted []*driver.Workload, err error) {
	for _, w := range all {
		elsewhere, err := servesAnotherCluster(ctx, client, w)
		if err != nil {
			return nil, nil, err
		}

		if elsewhere {
			hosted = append(hosted, w)
		} else {
			own = append(own, w)
		}
	}

	return own, hosted, nil
}

// servesAnotherCluster takes a workload with a kubeconfig for another cluster's, unless something shows otherwise.
// That is the mistake which deletes nothing.
func servesAnotherCluster(ctx context.Context, client *kube.Client, w *driver.Workload) (bool, error) {
	file := cmp.Or(kubeapi.Flag(w.Main, "kubeconfig"), kubeapi.Env(w.Main, "KUBECONFIG"))

	if file == "" || driver.OwnerOf(w).WrittenByUs || w.Role.IsNodePlugin() || mountsFromNode(w, file) {
		return false, nil
	}

	text, _, err := readMountedFile(ctx, client, w, file)
	if err != nil {
		return false, err
	}

	target := targetOf(text)
	ca := bytes.TrimSpace(target.CertificateAuthorityData)

	switch {
	case target.Server == client.Server, isLocalServer(target.Server, w.Pod.Spec.HostNetwork):
		return false, nil
	case strings.Contains(target.CertificateAuthority, "/secrets/kubernetes.io/serviceaccount/"):
		return false, nil
	case len(ca) == 0: // nothing shows whose it is, but tenants do not live in kube-system
		return w.Namespace != metav1.NamespaceSystem, nil
	}

	// Kubernetes publishes its own CA in every namespace.
	published := evidence.Object{Kind: kindConfigMap, Namespace: w.Namespace, Name: "kube-root-ca.crt"}
	ownCA, err := mountedKey{object: published, key: "ca.crt"}.read(ctx, client)

	return !bytes.Contains(ownCA, ca), err
}

// mountsFromNode reports whether a file comes from the node, as the control plane's own kubeconfigs do.
func mountsFromNode(w *driver.Workload, file string) bool {
	return slices.ContainsFunc(w.Main.VolumeMounts, func(mount corev1.VolumeMount) bool {
		holdsFile := strings.HasPrefix(file+"/", strings.TrimSuffix(mount.MountPath, "/")+"/")

		return holdsFile && slices.ContainsFunc(w.Pod.Spec.Volumes, func(volume corev1.Volume) bool {
			return volume.Name == mount.Name && volume.HostPath != nil
		})
	})
}

// targetOf returns the cluster of a kubeconfig's current context. It is empty if that cannot be read.
func targetOf(kubeconfig []byte) *clientcmdapi.Cluster {
	parsed, err := clientcmd.Load(kubeconfig)
	if err != nil || parsed.Contexts[parsed.CurrentContext] == nil {
		return &clientcmdapi.Cluster{}
	}

	return cmp.Or(parsed.Clusters[parsed.Contexts[parsed.CurrentContext].Cluster], &clientcmdapi.Cluster{})
}

// isLocalServer reports whether a pod reaches its own cluster under a URL.
func isLocalServer(server string, hostNetwork bool) bool {
	parsed, err := url.Parse(server)
	if err != nil {
		return false
	}

	host := parsed.Hostname()
	isService := host == "kubernetes.default" || strings.HasPrefix(host, "kubernetes.default.svc")
	isOnItsNode := hostNetwork && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, host)

	return isService || isOnItsNode
}
