package driverconf

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

var iniSection = regexp.MustCompile(`(?im)^\s*\[(global|virtualcenter)\b`)

// IsINI reports whether text is one of the drivers' INI files.
func IsINI(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != ';' {
			return line[0] == '[' && iniSection.MatchString(text)
		}
	}
	return false
}

// ParseCPI reads vsphere.conf, in YAML or in the older INI.
func ParseCPI(text string) *Conf {
	if IsINI(text) {
		c, _ := parseINI(text)
		return c
	}
	root, err := yamlfile.ParseOne("vsphere.conf", []byte(text))
	if err == nil && (root == nil || root.Kind != yaml.MappingNode) {
		err = errors.New("it is empty, or neither YAML nor INI")
	}
	if err != nil {
		return &Conf{Fault: err}
	}
	return ParseCPINode(root)
}

// ParseCPINode reads the YAML form of vsphere.conf.
func ParseCPINode(root *yaml.Node) *Conf {
	c := &Conf{}
	var global Login
	own := map[string]Login{}
	for _, section := range yamlfile.Pairs(root) {
		switch name := section.Key.Value; name {
		case "global":
			global = c.readLogin(name, section.Value)
		case "vcenter":
			for _, entry := range yamlfile.Pairs(section.Value) {
				own[entry.Key.Value] = c.readLogin(name+"."+entry.Key.Value, entry.Value)
			}
		case "labels":
			c.readKeys(name, section.Value, map[string]*string{"region": &c.Config.Topology.Region, "zone": &c.Config.Topology.Zone})
		case "nodes":
			c.Config.CPI.Nodes = c.ReadNodes(name, section.Value)
		default:
			c.Unsupported = append(c.Unsupported, name)
		}
	}
	c.addVCenters(global, own)
	if t := c.Config.Topology; t.Region == "" || t.Zone == "" { // the CPI needs both
		c.Config.Topology = config.Topology{}
	}
	return c
}

// ReadNodes reads the section "nodes", which other charts copy from their values as it is.
func (c *Conf) ReadNodes(path string, n *yaml.Node) config.NodeAddresses {
	var v [6]string
	c.readKeys(path, n, map[string]*string{
		"internalNetworkSubnetCidr": &v[0], "externalNetworkSubnetCidr": &v[1],
		"excludeInternalNetworkSubnetCidr": &v[2], "excludeExternalNetworkSubnetCidr": &v[3],
		"internalVmNetworkName": &v[4], "externalVmNetworkName": &v[5],
	})
	return nodeAddresses(v[0], v[1], v[2], v[3], v[4], v[5])
}

func (c *Conf) readLogin(path string, n *yaml.Node) (l Login) {
	var obsolete string
	c.readKeys(path, n, map[string]*string{
		"server": &l.Server, "port": &l.Port, "user": &l.User, "password": &l.Password, "datacenters": &l.Datacenters,
		"insecureFlag": &l.Insecure, "caFile": &l.CAFile, "thumbprint": &l.Thumbprint,
		"secretName": &l.SecretName, "secretNamespace": &l.SecretNamespace, "ipFamily": &l.IPFamily, "apiDisable": &obsolete,
	})
	return l
}

// readKeys stores each known key's text, a list's joined by commas.
func (c *Conf) readKeys(path string, n *yaml.Node, into map[string]*string) {
	for _, pair := range yamlfile.Pairs(n) {
		key := pair.Key.Value
		switch target := into[key]; {
		case yamlfile.IsNull(pair.Value):
		case target != nil:
			*target = yamlfile.Joined(pair.Value)
		case strings.Contains(key, "-"):
			c.Ignored = append(c.Ignored, path+"."+key)
		default:
			c.Unsupported = append(c.Unsupported, path+"."+key)
		}
	}
	slices.Sort(c.Ignored)
}
