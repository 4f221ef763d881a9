package roles

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
)

// datastores returns those that the cluster names, and those that the nodes of each zone need.
func (s *site) datastores(login *evidence.Login) []Grant {
	named, whyNamedUnseen := s.namedDatastores(login)
	shared, whySharedUnseen := s.sharedDatastores(login)

	var grants []Grant

	reason := cmp.Or(whyNamedUnseen, whySharedUnseen)

	for _, ref := range slices.Concat(named, shared) {
		datastore := s.pathOf(ref)
		if datastore == "" {
			reason = cmp.Or(reason, "the account does not see the datastores of the nodes' hosts")

			continue
		}

		grants = append(grants, Grant{Type: evidence.TypeDatastore, Path: datastore})
	}

	if reason != "" {
		grants = append(grants, s.unseen(evidence.TypeDatastore, "DATASTORES", s.cluster.demand.describe(), reason))
	}

	return grants
}

// describe tells the administrator which datastores are meant.
func (d Demand) describe() string {
	sentences := []string{"The datastores that are to hold volumes, such as /DC1/datastore/ds1."}

	if len(d.urls) > 0 {
		sentences = append(sentences, "Include those with these URLs: "+strings.Join(d.urls, ", ")+".")
	}

	if len(d.policies) > 0 {
		sentences = append(sentences, "Include some for each storage policy: "+strings.Join(d.policies, ", ")+".")
	}

	return strings.Join(sentences, " ")
}

// namedDatastores finds those that the cluster names by URL. The reason is set if one is in none of the vCenters.
func (s *site) namedDatastores(login *evidence.Login) (found []evidence.Ref, reason string) {
	for _, url := range s.cluster.demand.urls {
		found = append(found, s.inDatacenters(login, s.withURL(url))...)

		isSeen := slices.ContainsFunc(s.cluster.sites, func(other *site) bool { return len(other.withURL(url)) > 0 })
		if !isSeen {
			reason = "the account sees no datastore with the URL " + url
		}
	}

	if gap := s.witness.Inventory.Gap(); gap != nil {
		return nil, gap.Cause
	}

	return found, reason
}

// withURL has one entry for each datacenter that mounts the datastore.
func (s *site) withURL(url string) []evidence.Ref {
	return slices.DeleteFunc(s.inventory().OfType(evidence.TypeDatastore), func(ref evidence.Ref) bool {
		return s.inventory().Entities[ref].URL != url
	})
}

// sharedDatastores chooses among those that the nodes of each zone share. The reason is set if more may be needed.
func (s *site) sharedDatastores(login *evidence.Login) (chosen []evidence.Ref, reason string) {
	demand := s.cluster.demand

	zones, reason := s.hostsByZone()
	if reason != "" && !demand.takesAny {
		return nil, "" // Every StorageClass names its datastore, so the nodes do not matter.
	}

	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		shared := s.inventory().SharedDatastores(zones[zone])
		if len(shared) == 0 {
			reason = "the nodes' hosts have no datastore in common"
		}

		chosen = append(chosen, demand.Among(shared, s.inventory(), login)...)
	}

	for _, policy := range demand.policies {
		if len(zones) > 0 && len(compatibleWith(policy, chosen, login)) == 0 {
			return onlyUsable(chosen, login), fmt.Sprintf("no datastore was seen to satisfy the policy %q", policy)
		}
	}

	return chosen, reason
}

// onlyUsable leaves out the datastores on which the account has yet to get its role.
func onlyUsable(datastores []evidence.Ref, login *evidence.Login) []evidence.Ref {
	return slices.DeleteFunc(datastores, func(ref evidence.Ref) bool {
		return !login.HasRole(ref, driver.DatastoreRole())
	})
}

// hostsByZone returns the nodes' hosts, or else why not all of them are known. Without topology there is one zone.
func (s *site) hostsByZone() (zones map[string][]evidence.Ref, reason string) {
	reason = s.whyNodesUnseen()
	if reason != "" {
		return nil, reason
	}

	zones = map[string][]evidence.Ref{}

	for _, m := range s.machines {
		if !s.inventory().Readable(m.VM.Host) {
			return nil, "the account may not read the nodes' hosts"
		}

		tags, isTagged := m.Tags(s.cluster.Driver(driver.CSI))
		if !isTagged {
			return nil, "the zone of some node is not known"
		}

		zone := strings.Join(tags, "/")
		zones[zone] = append(zones[zone], m.VM.Host)
	}

	return zones, ""
}
