package lab

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/gcfg.v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/vsphere-install/vsphere-install/internal/version"
)

// This file is what the lab believes of the drivers. It shares no code with the product's own reading of
// their configs, so that one mistake cannot be in both.

// MissingImage makes the pull of an image fail if it is part of its name.
const MissingImage = "missing"

func pullable(image string) bool { return !strings.Contains(image, MissingImage) }

func isCPI(c corev1.Container) bool { return slices.Contains(c.Args, "--cloud-provider=vsphere") }

func csiMode(c corev1.Container) string {
	if i := slices.IndexFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == "X_CSI_MODE" }); i >= 0 {
		return c.Env[i].Value
	}
	return ""
}

func isController(c corev1.Container) bool { return csiMode(c) == "controller" }

// A healthy CPI logs errors as it starts.
func healthyLog(c corev1.Container) string {
	if !isCPI(c) {
		return `{"level":"info","msg":"started"}` + "\n"
	}
	return `E1225 10:00:00.000000 1 config.go:124] ReadNsxtConfig failed: user or vmc access token or client cert file must be set
E1225 10:00:00.000000 1 config.go:72] ReadRouteConfig failed: router path is required
E1225 10:00:01.000000 1 connection.go:65] Failed to create govmomi client. err: ServerFaultCode: Cannot complete login due to an incorrect user name or password.
E1225 10:00:02.000000 1 search.go:56] WhichVCandDCByNodeID called but nodeID is empty
`
}

// startFailure returns the last log line of a container that would exit as it starts, or "".
func (k *Kubelet) startFailure(ctx context.Context, pod *corev1.Pod, c corev1.Container, all []*corev1.Pod) string {
	controllerRuns := func(p *corev1.Pod) bool {
		i := slices.IndexFunc(p.Spec.Containers, isController)
		return i >= 0 && i < len(p.Status.ContainerStatuses) && p.Status.ContainerStatuses[i].Ready
	}
	switch {
	case isCPI(c) && !k.mayReadAuthentication(ctx, pod):
		return `unable to load configmap based request-header-client-ca-file: configmaps "extension-apiserver-authentication" is forbidden: User cannot get resource`
	case isController(c):
		if cause := k.configFailure(pod, c); cause != "" {
			return string(must(json.Marshal(map[string]string{"level": "error", "msg": "failed to run the driver. Err: " + cause})))
		}
	case c.Name == "csi-resizer" && k.vcenter.Release() == "6.7U3":
		return "F1225 10:00:00.000000 1 main.go:72] failed to check if plugin supports node resize: rpc error: code = Unimplemented desc = unknown service csi.v1.Node"
	case c.Name == "csi-attacher" && !controllerRuns(pod):
		return "W1225 10:00:00.000000 1 connection.go:183] Still connecting to unix:///csi/csi.sock"
	case csiMode(c) == "node" && !slices.ContainsFunc(all, controllerRuns):
		return `{"level":"error","msg":"failed to get CsiNodeTopology for the node: no matches for kind \"CSINodeTopology\" in version \"cns.vmware.com/v1alpha1\""}`
	}
	return ""
}

func (k *Kubelet) mayReadAuthentication(ctx context.Context, pod *corev1.Pod) bool {
	review, err := k.cluster.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               "system:serviceaccount:" + pod.Namespace + ":" + pod.Spec.ServiceAccountName,
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "get", Resource: "configmaps", Namespace: "kube-system", Name: "extension-apiserver-authentication"},
		},
	}, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed
}

// CSIConfig is the part of csi-vsphere.conf that the lab reads.
type CSIConfig struct {
	Global struct {
		ClusterID      string `gcfg:"cluster-id"`
		User, Password string
	}
	VirtualCenter map[string]*struct{ User, Password, Datacenters string }
}

// ReadCSIConfig parses the file as the driver does.
func ReadCSIConfig(text string) (cfg CSIConfig, err error) {
	err = gcfg.FatalOnly(gcfg.ReadStringInto(&cfg, text))
	return cfg, err
}

var userWithDomain = regexp.MustCompile(`^(?:[a-zA-Z0-9.-]+\\[a-zA-Z0-9._-]+|[a-zA-Z0-9._-]+@[a-zA-Z0-9.-]+)$`)

func (k *Kubelet) configFailure(pod *corev1.Pod, c corev1.Container) string {
	core := k.cached.Core().V1()
	var text []byte
	for _, volume := range pod.Spec.Volumes {
		if volume.Secret == nil {
			continue
		}
		if secret, err := core.Secrets().Lister().Secrets(pod.Namespace).Get(volume.Secret.SecretName); err == nil && text == nil {
			text = secret.Data["csi-vsphere.conf"]
		}
	}
	cfg, err := ReadCSIConfig(string(text))
	_, noGeneratedID := core.ConfigMaps().Lister().ConfigMaps(pod.Namespace).Get("vsphere-csi-cluster-id")
	switch {
	case err != nil:
		return "error while reading config file: " + err.Error()
	case len(cfg.VirtualCenter) == 0:
		return "no Virtual Center hosts defined"
	case cfg.Global.ClusterID != "" && noGeneratedID == nil:
		return "Cluster ID is present in vSphere Config Secret as well as in vsphere-csi-cluster-id ConfigMap"
	case k.vcenter.Release() == "6.7U3" && version.AtLeast(version.OfImage(c.Image), "3.2"):
		return "vsan file service is not supported on the vCenter"
	}
	for _, vc := range cfg.VirtualCenter {
		if vc.User == "" {
			vc.User, vc.Password = cfg.Global.User, cfg.Global.Password
		}
		if version.AtLeast(version.OfImage(c.Image), "3.1.2") && !userWithDomain.MatchString(vc.User) {
			return "username is invalid, make sure it is a fully qualified domain username"
		}
		if !k.vcenter.Accepts(vc.User, vc.Password) {
			return "ServerFaultCode: Cannot complete login due to an incorrect user name or password."
		}
	}
	return ""
}

// work does what a ready CPI or node plugin would. Errors are left to the next round.
func (k *Kubelet) work(ctx context.Context, pod *corev1.Pod) {
	if slices.ContainsFunc(pod.Spec.Containers, isCPI) {
		nodes, _ := k.cached.Core().V1().Nodes().Lister().List(labels.Everything())
		for _, node := range nodes {
			waiting := func(t corev1.Taint) bool { return t.Key == uninitializedTaint }
			if !slices.ContainsFunc(node.Spec.Taints, waiting) {
				continue
			}
			node = node.DeepCopy()
			if uuid := k.vcenter.guestUUID(node.Name); node.Spec.ProviderID == "" && uuid != "" {
				node.Spec.ProviderID = "vsphere://" + uuid
			}
			if node.Spec.ProviderID != "" {
				node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, waiting)
				_, _ = k.cluster.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
			}
		}
	}
	_, unregistered := k.cached.Storage().V1().CSINodes().Lister().Get(pod.Spec.NodeName)
	if unregistered != nil && slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return csiMode(c) == "node" }) {
		_, _ = k.cluster.StorageV1().CSINodes().Create(ctx, &storagev1.CSINode{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Spec.NodeName},
			Spec:       storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{Name: "csi.vsphere.vmware.com", NodeID: UUID(pod.Spec.NodeName)}}},
		}, metav1.CreateOptions{})
	}
}
