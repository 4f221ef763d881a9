package cluster

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/profiles"
)

func (c *Client) detectDistribution(ctx context.Context, s *State) (string, error) {
	for _, d := range profiles.Distributions() {
		if found, err := c.shows(ctx, s, d.Signs); found || err != nil {
			return d.Name, c.Explain("detect the distribution", err)
		}
	}
	return profiles.UnknownDistribution, nil
}

func (c *Client) shows(ctx context.Context, s *State, signs profiles.Signs) (bool, error) {
	onNode := slices.ContainsFunc(s.Nodes, func(node corev1.Node) bool {
		return metav1.HasAnnotation(node.ObjectMeta, signs.NodeAnnotation) || metav1.HasLabel(node.ObjectMeta, signs.NodeLabel) ||
			signs.OSImagePrefix != "" && strings.HasPrefix(node.Status.NodeInfo.OSImage, signs.OSImagePrefix)
	})
	served := slices.ContainsFunc(s.APIVersions, func(groupVersion string) bool {
		group, _, _ := strings.Cut(groupVersion, "/")
		return slices.Contains(signs.APIGroups, group)
	})
	if onNode || served || signs.VersionSuffix != "" && strings.Contains(s.Version, signs.VersionSuffix) {
		return true, nil
	}
	for _, name := range signs.Namespaces {
		if found, err := Optional(c.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})); found != nil || err != nil {
			return found != nil, err
		}
	}
	if signs.ConfigMap == "" {
		return false, nil
	}
	found, err := Optional(c.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, signs.ConfigMap, metav1.GetOptions{}))
	return found != nil, err
}

// NodeArg returns the value of a flag that RKE2 or K3s runs a node with: "true" for a bare flag, and
// the values joined by commas for a repeated one.
func NodeArg(node *corev1.Node, name string) string {
	var values []string
	for _, distribution := range []string{"rke2", "k3s"} {
		var args []string
		var env map[string]string
		// A node without these annotations, or with odd ones, simply has no flags.
		_ = json.Unmarshal([]byte(node.Annotations[distribution+".io/node-args"]), &args)
		_ = json.Unmarshal([]byte(node.Annotations[distribution+".io/node-env"]), &env)
		for i, arg := range args {
			switch value, joined := strings.CutPrefix(arg, "--"+name+"="); {
			case joined:
				values = append(values, value)
			case arg != "--"+name:
			case i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
				values = append(values, args[i+1])
			default:
				values = append(values, "true")
			}
		}
		if value := env[strings.ToUpper(distribution+"_"+name)]; value != "" && values == nil {
			values = append(values, value)
		}
	}
	return strings.Join(values, ",")
}

// KubeletDirOf returns a node's kubelet directory where the node itself shows it, or "".
func KubeletDirOf(node *corev1.Node, d profiles.Distribution) string {
	for arg := range strings.SplitSeq(NodeArg(node, "kubelet-arg"), ",") {
		if dir, ok := strings.CutPrefix(strings.TrimLeft(arg, "-"), "root-dir="); ok {
			return strings.TrimSuffix(dir, "/")
		}
	}
	for prefix, dir := range d.KubeletDirByOS {
		if strings.HasPrefix(node.Status.NodeInfo.OSImage, prefix) {
			return dir
		}
	}
	return ""
}

// IsWindows reports whether a node runs Windows.
func IsWindows(node *corev1.Node) bool { return node.Labels[corev1.LabelOSStable] == "windows" }
