package setup

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// category is a tag category as the drivers see it: each host has the nearest tag on it or above it.
type category struct {
	name string
	// tags are the distinct ones, and untagged counts the hosts that have none.
	tags     []string
	untagged int
}

func (c category) String() string {
	text := c.name + ": " + strings.Join(c.tags, ", ")
	if c.untagged > 0 {
		text += fmt.Sprintf(" (hosts without one: %d)", c.untagged)
	}

	return text
}

// chooseTopology returns the tag categories that the user wants for regions and zones. It never chooses any by itself,
// since volumes are bound to them for good.
func (s *Setup) chooseTopology(ctx context.Context, session *vcenter.Session) (config.Topology, error) {
	given := config.Topology{Region: s.Region, Zone: s.Zone}
	isGiven := len(given.AllCategories()) > 0

	// Its volumes have been made with the topology that it has.
	hasLiveDriver := s.cluster != nil && s.cluster.Driver(driver.CSI) != nil
	if hasLiveDriver && !isGiven {
		return config.Topology{}, nil
	}

	s.UI.Working("Looking for zones")

	found, err := s.findCategories(ctx, session)

	switch {
	case isGiven && err != nil:
		return given, err
	case isGiven:
		return given, s.checkCategories(given, found)
	case err != nil:
		s.UI.Warn("offering no zones: %v", err)

		return config.Topology{}, nil
	default:
		return s.offerCategories(ctx, found)
	}
}

// findCategories returns those that could serve as zones. For a cluster that exists, every node must have a tag.
func (s *Setup) findCategories(ctx context.Context, session *vcenter.Session) ([]category, error) {
	var (
		chains  [][]evidence.Ref
		objects []evidence.Ref
	)

	for _, host := range s.hosts() {
		chain := append(s.inventory.Ancestry(host), s.inventory.Root)
		chains, objects = append(chains, chain), append(objects, chain...)
	}

	if len(objects) == 0 {
		return nil, nil
	}

	slices.Sort(objects)

	tags, err := session.TagsOn(ctx, slices.Compact(objects))
	if err != nil {
		return nil, err
	}

	var found []category

	for _, name := range slices.Sorted(maps.Keys(tags)) {
		c := categoryOf(name, tags[name], chains)
		missesANode := len(s.nodeVMs) > 0 && c.untagged > 0

		// The drivers would split a name at its commas.
		if !missesANode && !strings.Contains(name, ",") {
			found = append(found, c)
		}
	}

	return found, nil
}

// hosts returns those that run the nodes or, if none is known, all in the chosen datacenters.
func (s *Setup) hosts() []evidence.Ref {
	var ofNodes []evidence.Ref
	for _, vm := range s.nodeVMs {
		ofNodes = append(ofNodes, vm.Host)
	}

	if len(ofNodes) > 0 {
		return ofNodes
	}

	return slices.DeleteFunc(s.inventory.OfType(evidence.TypeHost), func(host evidence.Ref) bool {
		return !slices.Contains(s.vc.Datacenters, s.inventory.DatacenterName(s.inventory.DatacenterAbove(host)))
	})
}

// categoryOf takes the category's tag on each object, and for each host the objects from it upwards.
func categoryOf(name string, tags map[evidence.Ref]string, chains [][]evidence.Ref) category {
	c := category{name: name}

	for _, chain := range chains {
		nearest := slices.IndexFunc(chain, func(object evidence.Ref) bool { return tags[object] != "" })
		if nearest < 0 {
			c.untagged++
		} else {
			c.tags = append(c.tags, tags[chain[nearest]])
		}
	}

	slices.Sort(c.tags)
	c.tags = slices.Compact(c.tags)

	return c
}

func (s *Setup) checkCategories(given config.Topology, found []category) error {
	names, _ := describe(found)

	for _, name := range given.AllCategories() {
		if slices.Contains(names, name) {
			continue
		}

		refusal := problem.New("not all of the hosts have a tag of the category %q", name)
		if len(names) == 0 {
			return refusal.WithFix("attach one to each host, or to its cluster or datacenter")
		}

		return refusal.WithFix("attach one to each, or use one of: %s", strings.Join(names, ", "))
	}

	return nil
}

func (s *Setup) offerCategories(ctx context.Context, found []category) (topology config.Topology, err error) {
	names, lines := describe(found)

	switch {
	case len(found) == 0:
		return topology, nil
	case s.Prompter == nil:
		s.UI.Say("To make zones of these tags, pass --zone, and perhaps --region, with a category:\n  %s",
			strings.Join(lines, "\n  "))

		return topology, nil
	}

	s.showMenu("Tag categories of the hosts", "a volume may go to any node", lines)

	topology.Zone, err = s.pick(ctx, "category of the zones (never to change)", names)
	if topology.Zone == "" || len(names) == 1 {
		return topology, err
	}

	for {
		topology.Region, err = s.pick(ctx, "category of the regions", names)
		if topology.Region != topology.Zone {
			return topology, err
		}
	}
}

// describe returns the categories' names, and a line for each.
func describe(categories []category) (names, lines []string) {
	for _, c := range categories {
		names, lines = append(names, c.name), append(lines, c.String())
	}

	return names, lines
}
