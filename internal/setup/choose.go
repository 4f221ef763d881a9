package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

func (s *Setup) chooseDatacenters(ctx context.Context, session *vcenter.Session, _ *config.Config) error {
	s.UI.Working("Looking for the nodes' VMs")
	inventory, err := session.Inventory(ctx)
	if err != nil {
		return err
	}
	existing := inventory.DatacenterNames()
	chosen := s.Datacenters
	if s.cluster != nil {
		holding, err := datacentersOf(ctx, session, inventory, s.cluster.Nodes.Value)
		if err != nil {
			return err
		}
		if len(holding) > 0 {
			s.UI.Say("The cluster's nodes are in %s.", strings.Join(holding, ", "))
		}
		// Leaving one out would have the CPI delete its nodes.
		for _, name := range holding {
			if !slices.ContainsFunc(chosen, func(given string) bool {
				ref, _ := inventory.FindDatacenter(given)
				return inventory.DatacenterName(ref) == name
			}) {
				chosen = append(chosen, name)
			}
		}
	}
	if len(chosen) == 0 && len(existing) == 1 {
		chosen = existing
	}
	if len(chosen) == 0 {
		s.UI.Say("The datacenters are: %s", strings.Join(existing, ", "))
		answer, err := s.need(ctx, "", "datacenters that hold the nodes", "pass --datacenter, or set GOVC_DATACENTER")
		if err != nil {
			return err
		}
		chosen = driverconf.SplitList(answer)
	}
	for _, name := range chosen {
		ref, found := inventory.FindDatacenter(name)
		if !found {
			return fmt.Errorf("%s has no datacenter %q; use one of: %s", s.vc.Server, name, strings.Join(existing, ", "))
		}
		s.vc.Datacenters = append(s.vc.Datacenters, inventory.DatacenterName(ref))
	}
	return nil
}

// datacentersOf names the datacenters that hold the nodes' VMs.
func datacentersOf(
	ctx context.Context, session *vcenter.Session, inventory evidence.Inventory, nodes []corev1.Node,
) ([]string, error) {
	vms, err := session.FindVMs(ctx, nodes)
	if err != nil {
		return nil, err
	}

	login := &evidence.Login{Inventory: evidence.Saw(inventory), VMs: evidence.Saw(vms)}

	var names []string

	for _, m := range evidence.Machines(nodes, []*evidence.Login{login}) {
		if m.VM != nil && inventory.DatacenterOf(m.VM) != "" {
			names = append(names, inventory.DatacenterName(inventory.DatacenterOf(m.VM)))
		}
	}

	slices.Sort(names)

	return slices.Compact(names), nil
}

var notInAName = regexp.MustCompile(`[^a-z0-9]+`)

func (s *Setup) choosePolicy(ctx context.Context, session *vcenter.Session, cfg *config.Config) error {
	policy := s.StoragePolicy
	if policy == "" && s.Prompter == nil {
		return nil
	}
	s.UI.Working("Reading the storage policies")
	policies, err := session.Policies(ctx, nil)
	if err != nil && policy == "" {
		s.UI.Warn("offering no storage policy: %v", err)
		return nil
	} else if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(policies))
	if policy == "" && len(names) > 0 {
		s.UI.Say("Storage policies:\n  0  none: any shared datastore")
		for i, name := range names {
			s.UI.Say("  %d  %s", i+1, name)
		}
		for !slices.Contains(names, policy) {
			if policy, err = s.Prompter.Ask(ctx, "policy for the storage class", "0"); err != nil || policy == "0" {
				return err
			}
			if n, err := strconv.Atoi(policy); err == nil && n >= 1 && n <= len(names) {
				policy = names[n-1]
			}
		}
	}
	if policy == "" {
		return nil
	}
	if !slices.Contains(names, policy) {
		return fmt.Errorf("%s has no storage policy %q; use one of: %s", s.vc.Server, policy, strings.Join(names, ", "))
	}
	name := cmp.Or(strings.Trim(notInAName.ReplaceAllString(strings.ToLower(policy), "-"), "-"), "vsphere-csi")
	noOtherDefault := s.cluster != nil && !slices.ContainsFunc(s.cluster.Facts("").Cluster.DefaultClasses, func(other string) bool { return other != name })
	cfg.StorageClasses = []config.StorageClass{{Name: name, StoragePolicy: policy, Default: noOtherDefault}}
	return nil
}

func (s *Setup) chooseClusterID(ctx context.Context, session *vcenter.Session, cfg *config.Config) (err error) {
	suffix := strings.ToLower(rand.Text()[:8])
	if s.cluster != nil {
		if live := s.cluster.Live(driver.CSI); live.ClusterID != "" {
			if s.ClusterID != "" && s.ClusterID != live.ClusterID {
				return fmt.Errorf("this cluster's volumes are registered under the ID %q; leave out --cluster-id", live.ClusterID)
			}
			if cfg.ClusterID = live.ClusterID; live.GeneratedClusterID {
				cfg.CSI.GeneratedClusterID = new(true)
			}
			s.UI.Say("Keeping the live driver's cluster ID, %s. For its other settings, run: vsphere-install import --from-cluster", live.ClusterID)
			return nil
		}
		// This namespace lives exactly as long as the cluster.
		if system, err := s.cluster.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{}); err == nil {
			suffix, _, _ = strings.Cut(string(system.UID), "-")
		}
	}
	if cfg.ClusterID = cmp.Or(s.ClusterID, "k8s-"+suffix); s.ClusterID == "" && s.Prompter != nil {
		if cfg.ClusterID, err = s.Prompter.Ask(ctx, "cluster ID (unique in vCenter, never to change)", cfg.ClusterID); err != nil {
			return err
		}
	}
	if len(cfg.ClusterID) > 64 {
		return errors.New("the cluster ID has more than 64 bytes, on which the CSI driver exits; choose a shorter one")
	}
	if volumes, err := session.DisksOf(ctx, cfg.ClusterID); err == nil && len(volumes) > 0 {
		s.UI.Warn("vCenter has %d volumes under the ID %s; unless they are this cluster's, choose another", len(volumes), cfg.ClusterID)
	}
	return nil
}
