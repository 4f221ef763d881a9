package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// chooseDatacenters returns the datacenters for the file, by the names that vCenter has for them.
func (s *Setup) chooseDatacenters(ctx context.Context, session *vcenter.Session) ([]string, error) {
	s.UI.Working("Looking for the nodes' VMs")

	inventory, err := session.Inventory(ctx)
	if err != nil {
		return nil, err
	}

	ofNodes, err := s.datacentersOfNodes(ctx, session, inventory)
	if err != nil {
		return nil, err
	}

	if len(ofNodes) > 0 {
		s.UI.Say("The cluster's nodes are in %s.", strings.Join(ofNodes, ", "))
	}

	given := s.Datacenters
	if len(given) == 0 && len(ofNodes) == 0 {
		given, err = s.askForDatacenters(ctx, inventory.DatacenterNames())
		if err != nil {
			return nil, err
		}
	}

	chosen, err := s.resolveDatacenters(inventory, given)
	if err != nil {
		return nil, err
	}

	// Leaving out a datacenter would have the CPI delete the nodes in it.
	for _, name := range ofNodes {
		if !slices.Contains(chosen, name) {
			chosen = append(chosen, name)
		}
	}

	return chosen, nil
}

// datacentersOfNodes names the datacenters that hold the nodes' VMs. Without the cluster, there are none.
func (s *Setup) datacentersOfNodes(
	ctx context.Context, session *vcenter.Session, inventory evidence.Inventory,
) ([]string, error) {
	if s.cluster == nil {
		return nil, nil
	}

	nodes := s.cluster.Nodes.Value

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

// askForDatacenters does not ask if vCenter has only one.
func (s *Setup) askForDatacenters(ctx context.Context, existing []string) ([]string, error) {
	if len(existing) == 1 {
		return existing, nil
	}

	s.UI.Say("The datacenters are: %s", strings.Join(existing, ", "))

	answer, err := s.need(ctx, "", "datacenters that hold the nodes", "pass --datacenter, or set GOVC_DATACENTER")
	if err != nil {
		return nil, err
	}

	return driverconf.SplitList(answer), nil
}

// resolveDatacenters returns vCenter's own name for each datacenter that the user has given.
func (s *Setup) resolveDatacenters(inventory evidence.Inventory, given []string) ([]string, error) {
	var names []string

	for _, name := range given {
		ref, found := inventory.FindDatacenter(name)
		if !found {
			return nil, problem.New("%s has no datacenter %q", s.vc.Server, name).
				WithFix("use one of: %s", strings.Join(inventory.DatacenterNames(), ", "))
		}

		names = append(names, inventory.DatacenterName(ref))
	}

	return names, nil
}
