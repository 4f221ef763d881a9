package driverconf

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/gcfg.v1"
	"gopkg.in/warnings.v0"

	"github.com/vsphere-install/vsphere-install/internal/config"
)

type iniFile struct {
	Global struct {
		Login
		ClusterID string `gcfg:"cluster-id"`
	}
	VirtualCenter map[string]*Login
	Labels        struct {
		Region, Zone string
		Categories   string `gcfg:"topology-categories"`
	}
	TopologyCategory map[string]*struct{ Label string }
	NetPermissions   map[string]*struct{ IPs, Permissions, RootSquash string }
	Snapshot         struct {
		Global string `gcfg:"global-max-snapshots-per-block-volume"`
		VSAN   string `gcfg:"granular-max-snapshots-per-block-volume-vsan"`
		VVol   string `gcfg:"granular-max-snapshots-per-block-volume-vvol"`
	}
	Nodes struct {
		Internal        string `gcfg:"internal-network-subnet-cidr"`
		External        string `gcfg:"external-network-subnet-cidr"`
		ExcludeInternal string `gcfg:"exclude-internal-network-subnet-cidr"`
		ExcludeExternal string `gcfg:"exclude-external-network-subnet-cidr"`
		InternalNetwork string `gcfg:"internal-vm-network-name"`
		ExternalNetwork string `gcfg:"external-vm-network-name"`
	}
}

// ParseCSI reads csi-vsphere.conf.
func ParseCSI(text string) *Conf {
	c, file := parseINI(text)
	cfg := &c.Config
	cfg.ClusterID = file.Global.ClusterID
	if c.Fault != nil && cfg.ClusterID == "" {
		if m := clusterIDLine.FindStringSubmatch(text); m != nil {
			cfg.ClusterID = cmp.Or(m[1], m[2])
		}
	}

	if categories := SplitList(file.Labels.Categories); len(categories) > 0 {
		cfg.Topology = config.Topology{Categories: categories}
	} else if t := &cfg.Topology; t.Region != "" && t.Zone != "" {
		t.Labels = OldTopologyKeys(t.Region, t.Zone)
		for category, section := range file.TopologyCategory {
			if _, used := t.Labels[category]; used && section.Label != "" {
				t.Labels[category] = section.Label
			}
		}
	} else {
		cfg.Topology = config.Topology{}
	}

	for _, name := range slices.Sorted(maps.Keys(file.NetPermissions)) {
		rule := file.NetPermissions[name]
		cfg.CSI.FileVolumes.NetPermissions = append(cfg.CSI.FileVolumes.NetPermissions,
			config.NetPermission{IPs: cmp.Or(rule.IPs, "*"), Permissions: rule.Permissions, RootSquash: isTrue(rule.RootSquash)})
	}
	limits := &cfg.CSI.Snapshots
	limits.MaxPerVolume, _ = strconv.Atoi(file.Snapshot.Global)
	limits.MaxPerVSANVolume, _ = strconv.Atoi(file.Snapshot.VSAN)
	limits.MaxPerVVolVolume, _ = strconv.Atoi(file.Snapshot.VVol)
	return c
}

// OldTopologyKeys returns the node labels that the CSI driver uses, and binds volumes to, when its config
// names a region and a zone instead of topology-categories.
func OldTopologyKeys(region, zone string) map[string]string {
	return map[string]string{region: "failure-domain.beta.kubernetes.io/region", zone: "failure-domain.beta.kubernetes.io/zone"}
}

var (
	clusterIDLine = regexp.MustCompile(`(?i)cluster-id\s*=\s*(?:"([^"]*)"|([^\s;#"]+))`)
	// What starts a line, and the quoted text in which nothing does.
	lineStart    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\s\[[A-Za-z]|\s[A-Za-z][A-Za-z-]*\s*=`)
	passwordLine = regexp.MustCompile(`(?im)^\s*password\s*=.*$`)
	unknownName  = regexp.MustCompile(`section "([^"]*)"(?:.*variable "([^"]*)")?`)
	quotedText   = regexp.MustCompile(`U\+[0-9A-F]+.*|"[^"]*"`)
)

func parseINI(text string) (*Conf, iniFile) {
	c := &Conf{}
	file, err := readINI(text)
	if fatal := gcfg.FatalOnly(err); fatal != nil {
		// The parser may quote a piece of the password.
		c.Fault = errors.New(strings.TrimSpace(quotedText.ReplaceAllString(fatal.Error(), "")))
		unfolded := lineStart.ReplaceAllStringFunc(text, func(match string) string {
			if match[0] == '"' {
				return match
			}
			return "\n" + match
		})
		escaped := strings.NewReplacer(`\`, `\\`).Replace
		withoutPasswords := passwordLine.ReplaceAllString(text, "")
		for i, attempt := range []string{unfolded, escaped(unfolded), withoutPasswords, escaped(withoutPasswords)} {
			if repaired, repairErr := readINI(attempt); gcfg.FatalOnly(repairErr) == nil {
				file, err, c.Folded = repaired, repairErr, i == 0
				break
			}
		}
	}
	for _, warning := range warnings.WarningsOnly(err) {
		if m := unknownName.FindStringSubmatch(warning.Error()); m != nil && m[2] != "" {
			c.Unsupported = append(c.Unsupported, fmt.Sprintf("[%s] %s", m[1], m[2]))
		} else if m != nil {
			c.Unsupported = append(c.Unsupported, fmt.Sprintf("[%s]", m[1]))
		}
	}
	c.Unsupported = slices.Compact(slices.Sorted(slices.Values(c.Unsupported)))

	own := map[string]Login{}
	for name, section := range file.VirtualCenter {
		own[name] = *section
	}
	c.addVCenters(file.Global.Login, own)
	c.Misread = misread(text, c.Config.VCenters)
	c.Config.Topology = config.Topology{Region: file.Labels.Region, Zone: file.Labels.Zone}
	n := file.Nodes
	c.Config.CPI.Nodes = nodeAddresses(n.Internal, n.External, n.ExcludeInternal, n.ExcludeExternal, n.InternalNetwork, n.ExternalNetwork)
	return c, file
}

var cutPassword = regexp.MustCompile(`(?im)^\s*password\s*=\s*[^"\s#;]+[#;]`)

func misread(text string, vcenters []config.VCenter) (found []string) {
	if cutPassword.MatchString(text) {
		found = append(found, "the password is not in quotes, so it ends at its first # or ;")
	}
	for _, vc := range vcenters {
		if strings.ContainsAny(vc.Username+vc.Password, "\t\n") {
			found = append(found, "the login of "+vc.Server+` has a tab or a line break, as an unescaped \t or \n gives`)
		}
	}
	return found
}

func readINI(text string) (file iniFile, err error) {
	// gcfg panics on a few malformed escapes.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("malformed value: %v", r)
		}
	}()
	err = gcfg.ReadStringInto(&file, text)
	return file, err
}

func nodeAddresses(internal, external, excludeInternal, excludeExternal, internalNetwork, externalNetwork string) config.NodeAddresses {
	return config.NodeAddresses{
		InternalSubnets: SplitList(internal), ExternalSubnets: SplitList(external),
		ExcludeInternalSubnets: SplitList(excludeInternal), ExcludeExternalSubnets: SplitList(excludeExternal),
		InternalNetwork: internalNetwork, ExternalNetwork: externalNetwork,
	}
}
