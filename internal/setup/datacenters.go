package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// chooseDatacenters returns the datacenters for the file, by the names that vCenter has for them.
func (s *Setup) chooseDatacenters(ctx context.Context) ([]string, error) {
	var err error

	ofNodes := s.datacentersOfNodes()
	if len(ofNodes) > 0 {
		s.UI.Say("The cluster's nodes are in %s.", strings.Join(ofNodes, ", "))
	}

	given := s.Datacenters
	if len(given) == 0 && len(ofNodes) == 0 {
		given, err = s.askForDatacenters(ctx, s.inventory.DatacenterNames())
		if err != nil {
			return nil, err
		}
	}

	chosen, err := s.resolveDatacenters(given)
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
func (s *Setup) datacentersOfNodes() []string {
	var names []string

	for _, vm := range s.nodeVMs {
		if datacenter := s.inventory.DatacenterOf(vm); datacenter != "" {
			names = append(names, s.inventory.DatacenterName(datacenter))
		}
	}

	slices.Sort(names)

	return slices.Compact(names)
}

// askForDatacenters asks until vCenter has all that the user names. It does not ask if vCenter has only one.
func (s *Setup) askForDatacenters(ctx context.Context, existing []string) ([]string, error) {
	if len(existing) == 1 {
		return existing, nil
	}

	s.UI.Say("The datacenters are: %s", strings.Join(existing, ", "))

	for {
		answer, err := s.need(ctx, "", "datacenters that hold the nodes", "pass --datacenter, or set GOVC_DATACENTER")
		if err != nil {
			return nil, err
		}

		names := driverconf.SplitList(answer)

		_, refusal := s.resolveDatacenters(names)
		if refusal == nil {
			return names, nil
		}

		s.UI.Warn("%v", refusal)
	}
}

// resolveDatacenters returns vCenter's own name for each datacenter that the user has given.
func (s *Setup) resolveDatacenters(given []string) ([]string, error) {
	var names []string

	for _, name := range given {
		ref, found := s.inventory.FindDatacenter(name)
		if !found {
			return nil, problem.New("%s has no datacenter %q", s.vc.Server, name).
				WithFix("use one of: %s", strings.Join(s.inventory.DatacenterNames(), ", "))
		}

		names = append(names, s.inventory.DatacenterName(ref))
	}

	return names, nil
}
