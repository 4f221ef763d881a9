package importer

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// merge joins the sources. Where they disagree the CSI driver's wins, since its volumes depend on it.
func (im *importer) merge() error {
	im.applyOwnConfigs()

	for i := range im.sources {
		im.cleanSource(&im.sources[i])
	}

	im.skipUnusedCredentials()
	slices.SortStableFunc(im.sources, func(a, b source) int { return cmp.Compare(a.rank(), b.rank()) })

	im.Config = &config.Config{}

	for _, s := range im.sources {
		if err := im.mergeSource(s); err != nil {
			return err
		}
	}

	if len(im.Config.VCenters) == 0 {
		return im.refusal()
	}

	im.chooseClusterID()
	im.finishVCenters()

	return nil
}

// refusal says why no vCenter was found: what was skipped, and what is wrong with the rest.
func (im *importer) refusal() error {
	lines := slices.Concat(im.skippedLines(), im.Faults, []string{"no source names a vCenter"})

	return problem.New("%s", strings.Join(lines, "\n")).
		WithFix("give the file that holds the driver's config (import --help lists the kinds), or use --from-cluster")
}

// applyOwnConfigs deals with the charts that were told to write no config. Their values for it count only if the real
// one was not given.
func (im *importer) applyOwnConfigs() {
	for _, s := range im.sources {
		hasRealConfig := slices.ContainsFunc(im.sources, func(other source) bool {
			return other.driver == s.driver && other.ownConfig == "" && len(other.cfg.VCenters) > 0
		})

		switch {
		case s.ownConfig == "":
			continue
		case hasRealConfig:
			s.cfg.VCenters, s.cfg.ClusterID, s.cfg.Topology = nil, "", config.Topology{}
		default:
			im.fault(s.name, "the driver reads its config from %s, and not from these values; give that too",
				s.ownConfig)
		}
	}
}

// sourceRank orders the sources, those that win first.
type sourceRank int

const (
	configOfCSI sourceRank = iota
	configOfCPI
	configOfInTree
	// withoutVCenter is for the sources that only add to a config.
	withoutVCenter
)

func (s source) rank() sourceRank {
	switch {
	case len(s.cfg.VCenters) == 0:
		return withoutVCenter
	case s.driver == driver.CSI:
		return configOfCSI
	case s.inTree:
		return configOfInTree
	default:
		return configOfCPI
	}
}

// mainSource returns the source that wins over all others. It is for use during the merge.
func (im *importer) mainSource() source { return im.sources[0] }

func (im *importer) mergeSource(s source) error {
	cfg := im.Config

	keptID, otherID := cfg.ClusterID, s.cfg.ClusterID
	if keptID != "" && otherID != "" && keptID != otherID {
		return problem.New("the sources have two cluster IDs, %q and %q", keptID, otherID).
			WithFix("give only one cluster's files, or use --from-cluster")
	}

	for _, vc := range s.cfg.VCenters {
		im.mergeVCenter(s, vc)
	}

	im.mergeTopology(s)

	for _, secret := range s.cfg.Images.PullSecrets {
		cfg.Images.PullSecrets = appendNew(cfg.Images.PullSecrets, secret)
	}

	for _, class := range s.cfg.StorageClasses {
		im.keepStorageClass(s.name, class)
	}

	rest := *s.cfg
	rest.VCenters, rest.StorageClasses, rest.Images.PullSecrets = nil, nil, nil
	rest.Topology = config.Topology{}

	im.mergeSettings(s.name, rest)

	return nil
}

// mergeSettings takes those that no earlier source has set, and notes the ones that differ.
func (im *importer) mergeSettings(name string, settings config.Config) {
	for _, key := range fillUnset(im.Config, settings) {
		im.conflict("%s: %s has another value than an earlier source; kept the earlier one", key, name)
	}
}

// fillUnset sets each field of a struct that is not yet set from another. It returns the keys that both have set, to
// different values.
func fillUnset[T any](into *T, from T) (differing []string) {
	return fillFields(reflect.ValueOf(into).Elem(), reflect.ValueOf(from), "")
}

func fillFields(into, from reflect.Value, path string) (differing []string) {
	for i := range into.NumField() {
		field, other := into.Field(i), from.Field(i)

		// An embedded struct has no name, and its keys stand beside the others.
		name, _, _ := strings.Cut(into.Type().Field(i).Tag.Get("json"), ",")
		key := strings.TrimSuffix(schema.Join(path, name), ".")

		switch {
		case !field.CanSet(), other.IsZero():
			continue
		case field.Kind() == reflect.Struct:
			differing = append(differing, fillFields(field, other, key)...)
		case field.IsZero():
			field.Set(other)
		case !reflect.DeepEqual(field.Interface(), other.Interface()):
			differing = append(differing, key)
		}
	}

	return differing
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
