package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubeversion "k8s.io/apimachinery/pkg/version"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
)

// RecordLabels selects the records of the Helm releases that have our names.
const RecordLabels = "owner=helm,name in (vsphere-cpi,vsphere-csi)"

// Part is a part of a State that may be unreadable by itself.
type Part string

// The parts.
const (
	PartNodes        Part = "nodes"
	PartDistribution Part = "distribution"
	PartClasses      Part = "storage classes"
	PartVolumes      Part = "volumes"
	PartWorkloads    Part = "workloads"
	PartConfig       Part = "the drivers' config"
)

// State is one look at a cluster.
type State struct {
	Version      string
	Distribution string
	// APIVersions lists what the server serves, such as "snapshot.storage.k8s.io/v1".
	APIVersions []string
	Nodes       []corev1.Node
	Classes     []storagev1.StorageClass
	Volumes     []corev1.PersistentVolume
	// Drivers has an entry for each driver that has a workload.
	Drivers map[driver.Name]*Installed
	// Hosted are the workloads that run a driver for another cluster.
	Hosted []*driver.Workload
	// LeftConfig is the CSI driver's config in a Secret of ours that has outlived the driver, or nil.
	LeftConfig *driverconf.Conf
	// GeneratedID is the ConfigMap that holds a cluster ID which the CSI driver made up, or nil.
	GeneratedID *corev1.ConfigMap
	// Records are the Secrets in which Helm keeps releases that have our names.
	Records []corev1.Secret
	// Unseen holds the reason for each part that could not be read.
	Unseen map[Part]error
}

// Err returns the reason for the first part that could not be read.
func (s *State) Err() error {
	u := s.Unseen
	return cmp.Or(u[PartNodes], u[PartDistribution], u[PartWorkloads], u[PartConfig], u[PartClasses], u[PartVolumes])
}

// Inspect reads the cluster. It fails only if the cluster does not answer; see State.Err for the rest.
func (c *Client) Inspect(ctx context.Context) (*State, error) {
	s := &State{Drivers: map[driver.Name]*Installed{}}
	var info kubeversion.Info
	var groups metav1.APIGroupList
	if err := c.getJSON(ctx, "/version", &info); err != nil {
		return nil, c.Explain("read its version", err)
	}
	if err := c.getJSON(ctx, "/apis", &groups); err != nil {
		return nil, c.Explain("list its APIs", err)
	}
	s.Version = info.GitVersion
	for _, group := range groups.Groups {
		for _, v := range group.Versions {
			s.APIVersions = append(s.APIVersions, v.GroupVersion)
		}
	}

	var nodes, distribution, classes, volumes, workloads, conf, records error
	var wg sync.WaitGroup
	wg.Go(func() {
		s.Nodes, nodes = c.Nodes(ctx)
		s.Distribution, distribution = c.detectDistribution(ctx, s)
	})
	wg.Go(func() { s.Classes, classes = c.Classes(ctx) })
	wg.Go(func() { s.Volumes, volumes = c.Volumes(ctx) })
	wg.Go(func() { s.Records, records = c.Secrets(ctx, RecordLabels) })
	wg.Go(func() {
		var own []*driver.Workload
		own, workloads = c.Workloads(ctx)
		if workloads == nil {
			own, s.Hosted, workloads = c.splitHosted(ctx, own)
		}
		if workloads == nil {
			conf = c.readDrivers(ctx, s, own)
		}
	})
	wg.Wait()
	s.Unseen = map[Part]error{
		PartNodes: nodes, PartDistribution: distribution, PartClasses: classes, PartVolumes: volumes,
		PartWorkloads: workloads, PartConfig: cmp.Or(workloads, conf, records),
	}
	return s, context.Cause(ctx)
}

// The discovery client takes no context.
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

func (c *Client) readDrivers(ctx context.Context, s *State, all []*driver.Workload) (firstErr error) {
	for _, d := range driver.All() {
		in, err := c.installed(ctx, d, all)
		if firstErr = cmp.Or(firstErr, err); in != nil {
			s.Drivers[d] = in
		}
	}
	// The ConfigMap outlives the driver, so without a driver it may be anywhere.
	namespace := ""
	if csi := s.Drivers[driver.CSI]; csi != nil {
		namespace = csi.Namespace
	} else {
		firstErr = cmp.Or(firstErr, c.readLeftConfig(ctx, s))
	}
	found, err := List(ctx, c.CoreV1().ConfigMaps(namespace).List, metav1.ListOptions{FieldSelector: "metadata.name=" + driver.ClusterIDConfigMap},
		func(l *corev1.ConfigMapList) []corev1.ConfigMap { return l.Items })
	if len(found) > 0 {
		s.GeneratedID = &found[0]
	}
	return cmp.Or(firstErr, c.Explain("look for a generated cluster ID", err))
}

// readLeftConfig finds the Secret that "helm uninstall" leaves behind, since it is outside the release.
func (c *Client) readLeftConfig(ctx context.Context, s *State) error {
	ours := metav1.ListOptions{FieldSelector: "metadata.name=" + driver.CSI.SecretName(), LabelSelector: driver.PartOfLabel + "=" + driver.Tool}
	found, err := List(ctx, c.CoreV1().Secrets("").List, ours, func(l *corev1.SecretList) []corev1.Secret { return l.Items })

	for _, secret := range found {
		if !s.HostsIn(secret.Namespace) {
			s.LeftConfig = driverconf.ParseCSI(string(secret.Data[driver.CSIConfigKey]))
			c.learnPasswords(s.LeftConfig)
		}
	}

	return c.Explain("look for the Secret of an earlier CSI driver", err)
}

// HostsIn reports whether a namespace has a driver of another cluster.
func (s *State) HostsIn(namespace string) bool {
	return slices.ContainsFunc(s.Hosted, func(w *driver.Workload) bool { return w.Namespace == namespace })
}

// Serves reports whether the server has an API, such as "snapshot.storage.k8s.io/v1".
func (s *State) Serves(groupVersion string) bool { return slices.Contains(s.APIVersions, groupVersion) }

// Unreachable returns the state of a cluster of which nothing could be read.
func Unreachable(cause error) *State {
	s := &State{Unseen: map[Part]error{}}
	for _, part := range []Part{PartNodes, PartDistribution, PartClasses, PartVolumes, PartWorkloads, PartConfig} {
		s.Unseen[part] = cause
	}
	return s
}
