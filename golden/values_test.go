package golden

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// allFeatures turns on every feature that a key could depend on.
const allFeatures = `
topology: {region: r, zone: z}
csi: {windows: {enabled: true}, serviceMonitor: {enabled: true}, prometheusRule: {enabled: true},
  snapshots: {enabled: true, controller: {enabled: true}}}
`

// specialValues returns a value for each key that does not take just any of its type, by its path or its name.
func specialValues() map[string]string {
	return map[string]string{
		"affinity":           "{podAffinity: {}}",
		"allowedTopologies":  "[{matchLabelExpressions: [{key: topology.csi.vmware.com/z, values: [a]}]}]",
		"ca":                 ca,
		"cpi.version":        "1.33.1",
		"csi.kubeletDir":     "/data",
		"csi.version":        "3.5.1",
		"datastoreURL":       "ds:///x/",
		"digest":             "sha256:" + strings.Repeat("0", 64),
		"distribution":       "k0s",
		"dnsPolicy":          "ClusterFirst",
		"env":                "[{name: X}]",
		"featureStates":      "{x: true}",
		"hostAliases":        "[{ip: 192.0.2.1}]",
		"interval":           "1m",
		"ipFamilies":         "[ipv6]",
		"ips":                "192.0.2.0/24",
		"kubeVersion":        "1.35",
		"kubeletDir":         `'D:\k'`,
		"limits":             "{cpu: 3}",
		"podSecurityContext": "{fsGroup: 7}",
		"requests":           "{cpu: 3}",
		"resources":          "{}",
		"securityContext":    "{runAsGroup: 7}",
		"thumbprint":         strings.Repeat("AB", sha1Length),
		"tolerations":        "[{key: x}]",
		"topology.labels":    "{z: topology.kubernetes.io/zone}",
		"username":           "c@d",
		"volumeBindingMode":  "Immediate",
	}
}

// setting is a key of vsphere.yaml that takes a value. In its path, "[]" stands for an item of a list.
type setting struct {
	path string
	schema.Field
}

// settingsToVary lists the keys that TestEachValueChangesTheOutput covers.
func settingsToVary() []setting {
	// TestEveryCell and the tests of packages config, render and cli cover these.
	testedElsewhere := []string{
		"vsphereVersion", "formatVersion", "passwordEnv", "passwordFile", "caFile", "patches", "bundledIsDisabled",
		"kubeContext", "bootstrap.", "externalSecrets.",
	}

	var settings []setting

	config.Schema().Walk("", func(path string, field schema.Field) {
		element := field.Type
		if element.Kind == schema.List {
			element = element.Elem
		}

		isSection := element.Kind == schema.Object && element.Kubernetes == ""

		isTested := slices.ContainsFunc(testedElsewhere, func(key string) bool { return strings.Contains(path, key) })
		if !isSection && !isTested {
			settings = append(settings, setting{path: path, Field: field})
		}
	})

	return settings
}

// otherValue returns a value that differs from the default and from that in allFeatures.
func (s setting) otherValue() string {
	special := specialValues()

	switch {
	case special[s.path] != "":
		return special[s.path]
	case special[s.Name] != "":
		return special[s.Name]
	case strings.HasSuffix(s.Name, "Subnets"):
		return "[192.0.2.0/24]"
	case s.Type.Kind == schema.List:
		return "[x]"
	case s.Type.Kind == schema.Map:
		return "{x: y}"
	case s.Type.Kind == schema.Int || s.Type.Kind == schema.IntOrText:
		return "7"
	case s.Type.Enum != nil:
		return s.Type.Enum[len(s.Type.Enum)-1]
	default:
		return "x"
	}
}

// layers returns two layers that differ only in this setting.
func (s setting) layers() (before, after string) {
	const login = "{username: a@b, password: p}"

	list, keyInItem, isInList := strings.Cut(s.path, "[].")
	account, keyInAccount, isNested := strings.Cut(keyInItem, ".")

	switch {
	case s.Type.Kind == schema.Bool:
		return assign(s.path, "false"), assign(s.path, "true")
	case list == "vcenters" && isNested:
		changed := fmt.Sprintf("{<<: %s, %s: c@d}", login, keyInAccount)

		return vcenters(account + ": " + login), vcenters(account + ": " + changed)
	case s.path == "proxy.https":
		// The thumbprint of base.yaml does not work behind a proxy.
		return vcenters(""), vcenters("") + "proxy: {https: x}"
	case isInList:
		// Merging an empty map gives an item with nothing but its required keys.
		return assign(list+"[].<<", "{}"), assign(s.path, s.otherValue())
	default:
		return "{}", assign(s.path, s.otherValue())
	}
}

// assign returns a layer that sets one key. An item of a list gets the keys that it must have.
func assign(path, value string) string {
	requiredKeys := map[string]string{
		"vcenters":       "{server: vc0, datacenters: [dc], username: a@b, password: p}",
		"storageClasses": "{name: c}",
		"netPermissions": "{ips: '*'}",
	}

	for _, part := range slices.Backward(strings.Split(path, ".")) {
		key, isList := strings.CutSuffix(part, "[]")
		if isList {
			ownKeys := value[1 : len(value)-1]
			value = fmt.Sprintf("[{<<: %s, %s}]", requiredKeys[key], ownKeys)
		}

		value = fmt.Sprintf("{%s: %s}", key, value)
	}

	return value
}

func TestEachValueChangesTheOutput(t *testing.T) {
	settings := settingsToVary()
	if len(settings) < 150 {
		t.Errorf("only %d keys were found", len(settings))
	}

	versions := on("8.0", "1.32", "kubeadm")

	for _, s := range sample(settings, 20) {
		t.Run(s.path, func(t *testing.T) {
			t.Parallel()

			before, after := s.layers()

			textBefore := mustRender(t, versions, allFeatures, before).text()

			textAfter := mustRender(t, versions, allFeatures, after).text()
			if textBefore == textAfter {
				t.Errorf("%s renders like %s", after, before)
			}
		})
	}
}

func TestAStorageClassForFileVolumesIsNotExpandable(t *testing.T) {
	r := mustRender(t, newest, "storageClasses: [{name: a, fsType: nfs4}]")

	contains(t, r.text(), "allowVolumeExpansion: false")
}

func TestImages(t *testing.T) {
	p := must(planOf(newest, "{images: {registry: 'mirror:5000/k8s', driver: {tag: v3.3.1}}}"))
	images := must(p.Images())
	text := string(must(must(p.Preview()).Objects().YAML()))

	var used []string
	for line := range strings.Lines(text) {
		if _, image, ok := strings.Cut(line, " image: "); ok {
			used = append(used, image)
		}
	}
	slices.Sort(used)

	want := strings.Join(slices.Compact(used), "")
	if images.String() != want {
		t.Errorf("images lists\n%s\nbut the manifests use\n%s", images, want)
	}

	for _, image := range images.Images {
		path, isMirrored := strings.CutPrefix(image.Image, "mirror:5000/k8s/")
		if !isMirrored || image.Source != "registry.k8s.io/"+path {
			t.Errorf("%s comes from %s", image.Image, image.Source)
		}
	}

	// The driver's tag selects its whole line.
	contains(t, text, "csi-vsphere/syncer:v3.3.1", "csi-attacher:v4.5.1", "!--enable-profile-server")
}

func TestEitherDriverCanBeLeftOut(t *testing.T) {
	onlyCPI := mustRender(t, newest, "{clusterID: null, csi: {enabled: false}}", vcenters("username: no-domain"))
	contains(t, onlyCPI.text(), "vsphere-cpi", "!vsphere-csi")

	onlyCSI := mustRender(t, newest, "cpi: {enabled: false}")
	contains(t, onlyCSI.text(), "vsphere-csi", "!vsphere-cpi")
}
