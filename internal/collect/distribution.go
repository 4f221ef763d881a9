package collect

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// detectDistribution is called once the nodes have been read, since most distributions show there.
func (c *Cluster) detectDistribution(ctx context.Context) evidence.Part[string] {
	if !c.Nodes.Seen {
		return evidence.Missed[string](c.Nodes.Gap())
	}

	for _, distribution := range profiles.Distributions() {
		if c.shows(distribution.Signs) {
			return evidence.Saw(distribution.Name)
		}

		found, err := c.hasObjectOf(ctx, distribution.Signs)
		if found || err != nil {
			return evidence.Read(distribution.Name, err)
		}
	}

	return evidence.Saw(profiles.UnknownDistribution)
}

// shows reports whether what has already been read has one of the signs.
func (c *Cluster) shows(signs profiles.Signs) bool {
	isOnNode := slices.ContainsFunc(c.Nodes.Value, func(node corev1.Node) bool {
		meta := node.ObjectMeta
		hasOS := signs.OSImagePrefix != "" && strings.HasPrefix(node.Status.NodeInfo.OSImage, signs.OSImagePrefix)

		return hasOS || metav1.HasAnnotation(meta, signs.NodeAnnotation) || metav1.HasLabel(meta, signs.NodeLabel)
	})

	isServed := slices.ContainsFunc(c.API.Value.Served, func(groupVersion string) bool {
		group, _, _ := strings.Cut(groupVersion, "/")

		return slices.Contains(signs.APIGroups, group)
	})

	isInVersion := signs.VersionSuffix != "" && strings.Contains(c.Version(), signs.VersionSuffix)

	return isOnNode || isServed || isInVersion
}

// hasObjectOf looks for the namespaces and the ConfigMap among the signs.
func (c *Cluster) hasObjectOf(ctx context.Context, signs profiles.Signs) (bool, error) {
	for _, name := range signs.Namespaces {
		namespace, err := c.Client.Namespace(ctx, name)
		if namespace != nil || err != nil {
			return namespace != nil, err
		}
	}

	if signs.ConfigMap == "" {
		return false, nil
	}

	configMap, err := c.Client.ConfigMap(ctx, metav1.NamespaceSystem, signs.ConfigMap)

	return configMap != nil, err
}
