package kube

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/profiles"
)

func (c *Client) detectDistribution(ctx context.Context, s *State) (string, error) {
	for _, d := range profiles.Distributions() {
		found, err := c.shows(ctx, s, d.Signs)
		if err != nil {
			return "", c.Explain("detect the distribution", err)
		}
		if found {
			return d.Name, nil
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
