package lab

import (
	"context"
	"crypto/ecdsa"
	"crypto/x509"
	"os"
	"os/exec"
	"strings"

	snapshotclient "github.com/kubernetes-csi/external-snapshotter/client/v8/clientset/versioned/typed/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const restrictedByDefault = `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: PodSecurity
    configuration:
      apiVersion: pod-security.admission.config.k8s.io/v1
      kind: PodSecurityConfiguration
      defaults: {enforce: restricted, enforce-version: latest}
      exemptions: {namespaces: [kube-system]}
`

// startAPIServer starts etcd and the API server, sets up the cluster's clients, and waits until the server is ready.
func (c *Cluster) startAPIServer(ctx context.Context, options Options) error {
	ports, err := reservePorts(ctx, 3)
	if err != nil {
		return err
	}

	etcdURL := "http://127.0.0.1:" + ports[0]
	peerURL := "http://127.0.0.1:" + ports[1]
	apiPort := ports[2]

	if err := c.writeAPIServerFiles(); err != nil {
		return err
	}

	args := c.apiServerArgs(options, etcdURL, apiPort)
	if options.RKE2 {
		more, err := c.rke2Args(ctx, options)
		if err != nil {
			return err
		}

		args = append(args, more...)
	}

	if err := c.startEtcd(etcdURL, peerURL); err != nil {
		return err
	}

	if err := c.start(options.serverPackage(), "kube-apiserver", args...); err != nil {
		return err
	}

	if err := c.connect("https://127.0.0.1:" + apiPort); err != nil {
		return err
	}

	return c.await(ctx, "kube-apiserver", func(ctx context.Context) error {
		return c.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// writeAPIServerFiles writes the files that the API server's flags name.
func (c *Cluster) writeAPIServerFiles() error {
	cert := c.ca.Issue(nextYear())
	key, _ := cert.PrivateKey.(*ecdsa.PrivateKey)

	for name, text := range map[string]string{
		"cert.pem":       encodePEM("CERTIFICATE", cert.Certificate[0]),
		"key.pem":        encodePEM("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(key))),
		"tokens.csv":     AdminToken + ",admin,1,system:masters\n" + NobodyToken + ",nobody,2\n",
		"admission.yaml": restrictedByDefault,
		"ca.pem":         c.ca.PEM,
		"audit.yaml":     auditServiceAccounts,
	} {
		if err := os.WriteFile(c.path(name), []byte(text), 0o600); err != nil {
			return err
		}
	}

	return nil
}

func (c *Cluster) apiServerArgs(options Options, etcdURL, port string) []string {
	args := []string{
		"--etcd-servers=" + etcdURL,
		"--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none",
		"--secure-port=" + port,
		"--cert-dir=" + c.dir,
		"--tls-cert-file=" + c.path("cert.pem"),
		"--tls-private-key-file=" + c.path("key.pem"),
		"--token-auth-file=" + c.path("tokens.csv"),
		"--service-account-issuer=https://localhost",
		"--service-account-key-file=" + c.path("key.pem"),
		"--service-account-signing-key-file=" + c.path("key.pem"),
		"--service-cluster-ip-range=192.0.2.0/24",
		"--authorization-mode=RBAC",
		"--allow-privileged",
		"--enable-priority-and-fairness=false",
		// This address is localhost on every node.
		"--kubelet-preferred-address-types=" + string(corev1.NodeExternalDNS),
	}

	disabled := []string{"TaintNodesByCondition"}
	if options.RealDrivers {
		args = append(args,
			"--client-ca-file="+c.path("ca.pem"),
			"--requestheader-client-ca-file="+c.path("ca.pem"),
			"--audit-policy-file="+c.path("audit.yaml"),
			"--audit-log-path="+c.path("audit.log"),
		)
	}

	if !options.Volumes {
		disabled = append(disabled,
			"StorageObjectInUseProtection",
			"DefaultStorageClass",
			"PersistentVolumeClaimResize",
		)
	}

	return append(args, "--disable-admission-plugins="+strings.Join(disabled, ","))
}

// rke2Args makes the API server report RKE2's version suffix, and restrict pods as RKE2's CIS profile does.
func (c *Cluster) rke2Args(ctx context.Context, options Options) ([]string, error) {
	program, err := Program(options.serverPackage(), "kube-apiserver")
	if err != nil {
		return nil, err
	}

	// It prints a line such as "Kubernetes v1.29.4".
	out, err := exec.CommandContext(ctx, program, "--version").Output()
	if err != nil {
		return nil, err
	}

	return []string{
		"--admission-control-config-file=" + c.path("admission.yaml"),
		"--version=" + strings.Fields(string(out))[1] + "+rke2r1",
	}, nil
}

func (c *Cluster) startEtcd(clientURL, peerURL string) error {
	return c.start("etcd", "etcd",
		"--data-dir="+c.path("etcd"),
		"--unsafe-no-fsync",
		"--listen-client-urls="+clientURL,
		"--advertise-client-urls="+clientURL,
		"--listen-peer-urls="+peerURL,
		"--initial-advertise-peer-urls="+peerURL,
		"--initial-cluster=default="+peerURL,
	)
}

// connect writes the administrator's kubeconfig, and makes clients from it that have no rate limit.
func (c *Cluster) connect(server string) error {
	kubeconfig, err := c.WriteKubeconfig(server, AdminToken)
	if err != nil {
		return err
	}

	c.Kubeconfig = kubeconfig
	c.config = must(clientcmd.BuildConfigFromFlags("", kubeconfig))
	c.config.QPS = -1
	c.config.WarningHandler = rest.NoWarnings{}

	c.Interface = kubernetes.NewForConfigOrDie(c.config)
	c.snapshots = snapshotclient.NewForConfigOrDie(c.config)
	c.Dynamic = dynamic.NewForConfigOrDie(c.config)

	return nil
}
