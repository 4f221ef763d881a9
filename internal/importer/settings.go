package importer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// This file reads the settings that several installers spell alike.

const (
	defaultKubeletDir     = "/var/lib/kubelet"
	defaultVolumesPerNode = 59
)

// defaultTrust is what an installer does with vCenter's certificate unless it is told otherwise.
type defaultTrust int

const (
	verifiedByDefault defaultTrust = iota
	insecureByDefault
)

// vcenterSection is one vCenter's section, and the global one that holds its defaults.
type vcenterSection struct {
	name        string
	own, global *tree
}

func (v vcenterSection) takeText(keys ...string) string {
	return cmp.Or(v.own.takeText(keys...), v.global.takeText(keys...))
}

func (v vcenterSection) takeBool(keys ...string) *bool {
	return cmp.Or(v.own.takeBool(keys...), v.global.takeBool(keys...))
}

func (v vcenterSection) read(byDefault defaultTrust) config.VCenter {
	trust := config.Trust{Thumbprint: v.takeText("thumbprint"), CAFile: v.takeText("ca-file", "caFile")}

	// A default of insecure beats a thumbprint. But one that is given was meant to count.
	isInsecureUnlessSet := byDefault == insecureByDefault && trust == config.Trust{}

	isInsecure := ptr.Deref(v.takeBool("insecure-flag", "insecureFlag", "insecure_flag"), isInsecureUnlessSet)
	if isInsecure {
		trust = config.Trust{Insecure: true}
	}

	return config.VCenter{
		Server:      cmp.Or(v.own.takeText("server"), v.name),
		Port:        parsePort(v.takeText("port")),
		Datacenters: driverconf.SplitList(v.takeText("datacenters")),
		Account:     config.Account{Username: v.takeText("user", "username"), Password: v.takeText("password")},
		Trust:       trust,
	}
}

// readNodes takes the CPI's section "nodes" from a chart's values.
func (im *importer) readNodes(name string, values *tree, path string) config.NodeAddresses {
	conf := &driverconf.Conf{}

	nodes := conf.ReadNodes(path, values.take(path))
	im.noteConf(name, conf)

	return nodes
}

// ownFeatureStates keeps the feature states that are on, and that our chart leaves off. It turns on the others
// wherever the driver has them.
func ownFeatureStates(states map[string]bool) map[string]bool {
	optional := []string{
		"trigger-csi-fullsync", "pv-to-backingdiskobjectid-mapping", "csi-transaction-support", "high-pv-node-density",
	}

	return without(states, func(name string, isOn bool) bool { return !isOn || !slices.Contains(optional, name) })
}

// without returns a copy of a map that lacks some entries. It is nil if none is left.
func without[V any](entries map[string]V, isUnwanted func(key string, value V) bool) map[string]V {
	kept := maps.Clone(entries)
	maps.DeleteFunc(kept, isUnwanted)

	if len(kept) == 0 {
		return nil
	}

	return kept
}

// withoutItems is without for a list.
func withoutItems[T any](items []T, isUnwanted func(T) bool) []T {
	kept := slices.DeleteFunc(slices.Clone(items), isUnwanted)
	if len(kept) == 0 {
		return nil
	}

	return kept
}

// addFeatureStates reads the CSI driver's ConfigMap of them.
func (im *importer) addFeatureStates(s store) {
	states := map[string]bool{}
	for name, text := range s.data {
		states[name], _ = schema.ParseBool(string(text))
	}

	cfg := &config.Config{CSI: config.CSI{FeatureStates: ownFeatureStates(states)}}
	im.addSettings(s.at.String(), "the CSI driver's feature states", cfg)
}

// noteDefaultClusterID warns of an ID that an installer gives to every cluster.
func (im *importer) noteDefaultClusterID(name, id, installersDefault string) {
	if id == installersDefault {
		im.fault(name, "the cluster ID %q is its installer's default; keep it if there are volumes, but check with "+
			"vsphere-install doctor that no other cluster on this vCenter has it", id)
	}
}

// setNamespace keeps a driver's namespace, unless it is the usual one.
func setNamespace(cfg *config.Config, d driver.Name, namespace string) {
	if namespace != usualNamespace(usualDistribution(), d) {
		cfg.Section(d).Namespace = cmp.Or(cfg.Section(d).Namespace, namespace)
	}
}

// usualDistribution stands in for the cluster's, which files do not show.
func usualDistribution() profiles.Distribution {
	distribution, _ := profiles.FindDistribution("kubeadm") // It is in the table.

	return distribution
}

func usualNamespace(distribution profiles.Distribution, d driver.Name) string {
	if d == driver.CPI {
		return distribution.CPINamespace
	}

	return distribution.CSINamespace
}

// kubeletDirBelow returns the kubelet's directory below RKE1's prefix, or "" if there is none.
func kubeletDirBelow(prefix string) string {
	return unless(defaultKubeletDir, strings.TrimSuffix(prefix, "/")+defaultKubeletDir)
}

// unless returns a value, or the zero value if it is the default.
func unless[T comparable](byDefault, value T) T {
	var none T
	if value == byDefault {
		return none
	}

	return value
}

// parsePort returns 0 for the default port, and for a text that is no number.
func parsePort(text string) int {
	port, _ := strconv.Atoi(strings.TrimSpace(text))

	return unless(config.DefaultPort, port)
}

// onlyIfOff drops a setting that is on. The profile turns on what the versions can do, so only a "no" is worth keeping.
func onlyIfOff(setting *bool) *bool {
	if ptr.Deref(setting, true) {
		return nil
	}

	return setting
}
