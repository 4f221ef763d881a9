package kube

import (
	"context"
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubeversion "k8s.io/apimachinery/pkg/version"
)

// Version returns the version of Kubernetes.
func (c *Client) Version(ctx context.Context) (string, error) {
	var info kubeversion.Info

	err := c.getJSON(ctx, "/version", &info)

	return info.GitVersion, c.Explain("read its version", err)
}

// GroupVersions lists the APIs that the server has, such as "snapshot.storage.k8s.io/v1".
func (c *Client) GroupVersions(ctx context.Context) ([]string, error) {
	var list metav1.APIGroupList
	if err := c.getJSON(ctx, "/apis", &list); err != nil {
		return nil, c.Explain("list its APIs", err)
	}

	var served []string

	for _, group := range list.Groups {
		for _, v := range group.Versions {
			served = append(served, v.GroupVersion)
		}
	}

	return served, nil
}

// Resources returns what the server serves in a group and version, or nil if it has no such API.
func (c *Client) Resources(ctx context.Context, groupVersion string) (*metav1.APIResourceList, error) {
	path := "/apis/" + groupVersion
	if groupVersion == "v1" {
		path = "/api/v1"
	}

	list := &metav1.APIResourceList{}
	list, err := Optional(list, c.getJSON(ctx, path, list))

	return list, c.Explain("look up the API "+groupVersion, err)
}

// getJSON stands in for the discovery client, which takes no context.
func (c *Client) getJSON(ctx context.Context, path string, into any) error {
	body, err := c.Discovery().RESTClient().Get().AbsPath(path).DoRaw(ctx)
	if err != nil {
		return err
	}

	if json.Unmarshal(body, into) != nil {
		return errors.New(c.Server + " does not answer like a Kubernetes API server")
	}

	return nil
}
