package bootstrap

import (
	"cmp"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/facts"
	"github.com/vsphere-install/vsphere-install/internal/plan"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Target is the cluster that an output is for. The zero value stands for plain manifests.
type Target struct {
	System driver.Bootstrap
	// Cluster and Namespace name its Cluster object, if the system has a management cluster.
	Cluster, Namespace string
	Distribution       string
	// HasCPI is false if the CPI is left out. Kubelets must then not be told to wait for one.
	HasCPI bool
}

// Plan is plan.New for a cluster that a system is to create, whose distribution nothing can detect yet. The empty name
// stands for plain manifests.
func Plan(name driver.Bootstrap, cfg *config.Config, known facts.Facts, options plan.Options) (*plan.Plan, error) {
	if name == "" {
		return plan.New(cfg, known, options)
	}

	// Plain manifests keep the ID that the facts show, but those may well be of the management cluster.
	liveID := known.CSI.ClusterID
	if cfg.Installs(driver.CSI) && liveID != "" && liveID != cfg.ClusterID {
		return nil, cfg.Problem("clusterID", "it is not %q, the ID of the cluster that the facts are from", liveID).
			WithFix("for a new cluster, leave the facts out; only if this is that very cluster, write its ID")
	}

	p, err := plan.New(cfg, known, options)
	if err != nil {
		return nil, err
	}

	possible, chosen := systemOf(name).distributions, p.Profile.Distribution

	switch {
	case chosen == profiles.UnknownDistribution:
		assumed := cfg.Clone()
		assumed.Distribution = possible[0]

		return plan.New(assumed, known, options)
	case slices.Contains(possible, chosen):
		return p, nil
	default:
		return nil, problem.New("the distribution is %s, which %s does not create", chosen, name.Title()).
			WithFix("set distribution to %s, or leave out --for", strings.Join(possible, " or "))
	}
}

// TargetOf names the cluster of a plan.
func TargetOf(name driver.Bootstrap, p *plan.Plan) (Target, error) {
	t := Target{System: name, Distribution: p.Profile.Distribution, HasCPI: p.Config.Installs(driver.CPI)}
	if !name.HasManagementCluster() {
		return t, nil
	}

	t.Cluster = cmp.Or(p.Delivery.Bootstrap.ClusterName, p.Config.ClusterID)
	t.Namespace = cmp.Or(p.Delivery.Bootstrap.Namespace, systemOf(name).namespace)

	if !IsClusterName(t.Cluster) {
		return Target{}, p.Config.Problem("bootstrap.clusterName", "%q cannot be the name of a Cluster", t.Cluster).
			WithFix("set this key to the name that the cluster has in %s", name.Title())
	}

	return t, nil
}

// IsClusterName reports whether a Cluster may have a name, which is also the value of a label.
func IsClusterName(name string) bool {
	return len(validation.IsDNS1123Subdomain(name)) == 0 && len(validation.IsValidLabelValue(name)) == 0
}

// ClusterKey returns "NAMESPACE/NAME" of the Cluster object, or "" if the system has none.
func (t Target) ClusterKey() string { return path.Join(t.Namespace, t.Cluster) }

// ObjectName is that of each object which we put beside the Cluster. They differ in their kinds, and two clusters
// never get the same name.
func (t Target) ObjectName() string { return t.Cluster + "-vsphere-drivers" }

func (t Target) objectMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:      t.ObjectName(),
		Namespace: t.Namespace,
		Labels:    map[string]string{driver.PartOfLabel: driver.Tool},
	}
}
