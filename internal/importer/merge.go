package importer

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// merge joins the sources. Where they disagree the CSI driver's wins, since its volumes depend on it.
func (im *importer) merge() (*Result, error) {
	slices.SortStableFunc(im.sources, func(a, b source) int { return cmp.Compare(a.precedence(), b.precedence()) })

	im.Config = &config.Config{}

	for _, s := range im.sources {
		if err := im.mergeSource(s); err != nil {
			return nil, err
		}
	}

	if len(im.Config.VCenters) == 0 {
		// The faults come first, since they may be why no vCenter was found.
		lines := append(slices.Clone(im.Faults), "no source names a vCenter")

		return nil, problem.New("%s", strings.Join(lines, "\n")).
			WithFix("give the file that holds the driver's config, or use --from-cluster")
	}

	im.chooseClusterID()
	im.finishVCenters()

	return &im.Result, nil
}

// precedence is lowest for the sources that win.
func (s source) precedence() int {
	if s.driver == driver.CSI {
		return 0
	}

	return 1
}

// mainSource returns the source that wins over all others. It is for use during the merge.
func (im *importer) mainSource() source { return im.sources[0] }

func (im *importer) mergeSource(s source) error {
	keptID, otherID := im.Config.ClusterID, s.cfg.ClusterID
	if keptID != "" && otherID != "" && keptID != otherID {
		return problem.New("the sources have two cluster IDs, %q and %q", keptID, otherID).
			WithFix("give only one cluster's files, or use --from-cluster")
	}

	for _, vc := range s.cfg.VCenters {
		cleaned, isUsable := im.cleanVCenter(s, vc)
		if isUsable {
			im.mergeVCenter(s, cleaned)
		}
	}

	im.mergeTopology(s)

	rest := *s.cfg
	rest.VCenters = nil
	rest.Topology = config.Topology{}
	fillUnset(reflect.ValueOf(im.Config).Elem(), reflect.ValueOf(rest))

	return nil
}

// fillUnset sets each field of a struct that is not yet set from another of the same type.
func fillUnset(into, from reflect.Value) {
	for i := range into.NumField() {
		field := into.Field(i)

		switch {
		case !field.CanSet():
			continue
		case field.Kind() == reflect.Struct:
			fillUnset(field, from.Field(i))
		case field.IsZero():
			field.Set(from.Field(i))
		}
	}
}

// mergeTopology keeps the CSI driver's keys whatever the CPI has.
func (im *importer) mergeTopology(s source) {
	kept, other := &im.Config.Topology, s.cfg.Topology
	keptCategories, otherCategories := kept.AllCategories(), other.AllCategories()

	switch {
	case len(otherCategories) == 0:
		return
	case len(keptCategories) == 0:
		*kept = other

		main := im.mainSource()
		if s.driver != main.driver {
			im.conflict("%s has zones, but %s has no topology; both drivers now get them", s.name, main.name)
		}
	case slices.Contains(keptCategories, other.Region) && slices.Contains(keptCategories, other.Zone):
		// The categories stay the same, and the other source tells which are the region and the zone.
		kept.Region, kept.Zone = other.Region, other.Zone
		kept.Categories = slices.DeleteFunc(keptCategories, func(category string) bool {
			return category == other.Region || category == other.Zone
		})
	case !slices.Equal(keptCategories, otherCategories):
		im.conflict("the topology categories are %q, but %q in %s; kept the former",
			keptCategories, otherCategories, s.name)
	}
}

// chooseClusterID keeps the ID that the volumes are registered under. It never makes one up.
func (im *importer) chooseClusterID() {
	cfg, main := im.Config, im.mainSource()

	switch {
	case im.generatedID != "":
		if cfg.ClusterID != "" {
			im.fault(main.name, "it sets the cluster ID %q beside a generated one, which stops the driver; "+
				"kept the generated one", cfg.ClusterID)
		}

		cfg.ClusterID = im.generatedID
		cfg.CSI.GeneratedClusterID = new(true)
	case main.driver != driver.CSI:
		cfg.ClusterID = im.rancherID
		cfg.CSI.Enabled = new(false)

		im.Read = append(im.Read, "no CSI source: csi.enabled is false; for a new driver, remove that and set "+
			"clusterID; for one that runs, use --from-cluster")
	case main.lost:
		im.fault(main.name, "the cluster ID went with it; "+
			"do not make one up, but take it from a volume's details in vCenter")
	case cfg.ClusterID == "" && cfg.CSI.ExistingSecret == "":
		im.fault(main.name, "it has no cluster ID, so the driver has probably generated one; "+
			"do not make one up, but use --from-cluster")
	}
}
