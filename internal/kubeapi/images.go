package kubeapi

import (
	"slices"
	"strings"
)

// RegistryOf returns the host that a container runtime pulls an image from.
func RegistryOf(image string) string {
	host, _, hasPath := strings.Cut(image, "/")

	looksLikeHost := strings.ContainsAny(host, ".:") || host == "localhost"
	if hasPath && looksLikeHost {
		return host
	}

	return "docker.io"
}

// IsPublicRegistry reports whether a host is one on which upstream or Rancher has published the drivers' images.
func IsPublicRegistry(host string) bool {
	return slices.Contains(
		[]string{"registry.k8s.io", "k8s.gcr.io", "gcr.io", "quay.io", "docker.io", "registry.rancher.com"},
		host,
	)
}
