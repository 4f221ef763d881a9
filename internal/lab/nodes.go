package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const uninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"

// Role says whether a node belongs to the control plane.
type Role bool

// The roles of a node.
const (
	ControlPlane Role = true
	Worker       Role = false
)

// Node returns a Ready node of a distribution that has just joined with --cloud-provider=external.
func Node(name, distribution string, role Role) *corev1.Node {
	capacity := corev1.ResourceList{
		"cpu":    resource.MustParse("4"),
		"memory": resource.MustParse("8Gi"),
		"pods":   resource.MustParse("110"),
	}

	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Annotations: map[string]string{},
			Labels:      map[string]string{corev1.LabelOSStable: "linux", corev1.LabelHostname: name},
		},
		Spec: corev1.NodeSpec{
			Taints: []corev1.Taint{{Key: uninitializedTaint, Value: "true", Effect: corev1.TaintEffectNoSchedule}},
		},
		Status: corev1.NodeStatus{
			Capacity:    capacity,
			Allocatable: capacity,
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:   []corev1.NodeAddress{{Type: corev1.NodeExternalDNS, Address: "localhost"}},
			NodeInfo:    corev1.NodeSystemInfo{SystemUUID: guestView(UUID(name)), OSImage: "Ubuntu 24.04 LTS"},
		},
	}

	markDistribution(node, distribution, role)

	if role == ControlPlane {
		labels, taints := controlPlaneMarks(distribution)
		maps.Copy(node.Labels, labels)
		node.Spec.Taints = append(node.Spec.Taints, taints...)
	}

	return node
}

// markDistribution adds what a distribution leaves on all of its nodes.
func markDistribution(node *corev1.Node, distribution string, role Role) {
	switch distribution {
	case "rke2":
		common := []string{"--profile", "cis", "--cloud-provider-name", "external"}
		node.Annotations["rke2.io/node-args"] = nodeArgs(role, common, "--disable-cloud-controller", "true")
	case "k3s":
		common := []string{"--kubelet-arg", "cloud-provider=external"}
		node.Annotations["k3s.io/node-args"] = nodeArgs(role, common, "--disable-cloud-controller")
	case "rke1":
		node.Annotations["rke.cattle.io/internal-ip"] = "192.0.2.10"
	case "microk8s":
		node.Labels["microk8s.io/cluster"] = "true"
	case "talos":
		node.Status.NodeInfo.OSImage = "Talos (v1.11.0)"
	}
}

// controlPlaneMarks returns the labels and the taints that a distribution gives to the nodes of its control plane.
func controlPlaneMarks(distribution string) (labels map[string]string, taints []corev1.Taint) {
	const role = "node-role.kubernetes.io/"

	switch distribution {
	case "rke2":
		// These are the taints of both Rancher and RKE2's guide to high availability.
		labels = map[string]string{role + "control-plane": "true", role + "etcd": "true", role + "master": "true"}
		taints = []corev1.Taint{
			{Key: role + "control-plane", Effect: corev1.TaintEffectNoSchedule},
			{Key: role + "etcd", Effect: corev1.TaintEffectNoExecute},
			{Key: "CriticalAddonsOnly", Value: "true", Effect: corev1.TaintEffectNoExecute},
		}
	case "k3s":
		labels = map[string]string{role + "control-plane": "true"}
	case "rke1":
		labels = map[string]string{role + "controlplane": "true", role + "etcd": "true"}
		taints = []corev1.Taint{
			{Key: role + "controlplane", Value: "true", Effect: corev1.TaintEffectNoSchedule},
			{Key: role + "etcd", Value: "true", Effect: corev1.TaintEffectNoExecute},
		}
	case "microk8s":
		labels = map[string]string{"node.kubernetes.io/microk8s-controlplane": "microk8s-controlplane"}
	case "k0s":

		// Its controllers are not Nodes.
	case "kubeadm-1.19":
		// Such a cluster has only the older label.
		labels = map[string]string{role + "master": ""}
		taints = []corev1.Taint{{Key: role + "master", Effect: corev1.TaintEffectNoSchedule}}
	default:
		labels = map[string]string{role + "control-plane": ""}
		taints = []corev1.Taint{{Key: role + "control-plane", Effect: corev1.TaintEffectNoSchedule}}
	}

	return labels, taints
}

// nodeArgs returns the annotation in which RKE2 and K3s show the command line of a server or an agent.
func nodeArgs(role Role, common []string, onServers ...string) string {
	args := append([]string{"agent"}, common...)
	if role == ControlPlane {
		args = slices.Concat([]string{"server"}, common, onServers)
	}

	return string(must(json.Marshal(args)))
}

// guestView is a BIOS UUID as the guest reads it, with the bytes of the first three groups reversed.
func guestView(u string) string {
	return u[6:8] + u[4:6] + u[2:4] + u[0:2] + "-" + u[11:13] + u[9:11] + "-" + u[16:18] + u[14:16] + u[18:]
}

// AddNode creates a node whose logs the stand-in kubelet serves.
func (c *Cluster) AddNode(ctx context.Context, node *corev1.Node) error {
	port := portOf(c.Kubelet.server.Listener)
	node.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(port) //nolint:gosec // A port fits.

	if c.options.Volumes {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, "volumes.kubernetes.io/controller-managed-attach-detach", "true")
	}

	_, err := c.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})

	return err
}

// Populate gives the cluster nodes named cp-1… and worker-1…, each with a VM in a vCenter.
func (c *Cluster) Populate(ctx context.Context, v *VCenter, distribution string, controlPlanes, workers int) error {
	return c.PopulateAs(ctx, v, "", distribution, controlPlanes, workers)
}

// PopulateAs is Populate with a prefix for the names, so that several clusters can share a vCenter.
func (c *Cluster) PopulateAs(
	ctx context.Context, v *VCenter, prefix, distribution string, controlPlanes, workers int,
) error {
	c.Kubelet.Use(v)

	var nodes []*corev1.Node
	for i := range controlPlanes {
		nodes = append(nodes, Node(fmt.Sprintf("%scp-%d", prefix, i+1), distribution, ControlPlane))
	}

	for i := range workers {
		nodes = append(nodes, Node(fmt.Sprintf("%sworker-%d", prefix, i+1), distribution, Worker))
	}

	for i, node := range nodes {
		v.AddVM(node.Name, i%hostsPerCluster)

		if err := c.AddNode(ctx, node); err != nil {
			return err
		}
	}

	if c.options.Volumes {
		if err := c.Kubelet.runApplications(v); err != nil {
			return err
		}
	}

	if distribution != "kubeadm" {
		return nil
	}

	// This ConfigMap is what shows that kubeadm has made a cluster.
	config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "kubeadm-config"}}
	_, err := c.CoreV1().ConfigMaps(metav1.NamespaceSystem).Create(ctx, config, metav1.CreateOptions{})

	return err
}
