package driverconf

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
)

// nodesSection is the CPI's section "nodes", in either syntax. The subnets have commas between them.
type nodesSection struct {
	Internal        string `gcfg:"internal-network-subnet-cidr"`
	External        string `gcfg:"external-network-subnet-cidr"`
	ExcludeInternal string `gcfg:"exclude-internal-network-subnet-cidr"`
	ExcludeExternal string `gcfg:"exclude-external-network-subnet-cidr"`
	InternalNetwork string `gcfg:"internal-vm-network-name"`
	ExternalNetwork string `gcfg:"external-vm-network-name"`
}

func (n nodesSection) addresses() config.NodeAddresses {
	return config.NodeAddresses{
		InternalSubnets:        SplitList(n.Internal),
		ExternalSubnets:        SplitList(n.External),
		ExcludeInternalSubnets: SplitList(n.ExcludeInternal),
		ExcludeExternalSubnets: SplitList(n.ExcludeExternal),
		InternalNetwork:        n.InternalNetwork,
		ExternalNetwork:        n.ExternalNetwork,
	}
}

// ParseCPI reads vsphere.conf, in YAML or in the older INI.
func ParseCPI(text string) *Conf {
	if IsINI(text) {
		c, _ := parseINI(text)
		if c.Fault == nil {
			c.Flaws = c.cpiLoginFlaws()
		}

		return c
	}

	root, err := yamlfile.ParseOne("vsphere.conf", []byte(text))
	if err != nil {
		return &Conf{Fault: err}
	}

	if root == nil || root.Kind != yaml.MappingNode {
		return &Conf{Fault: errors.New("it is empty, or neither YAML nor INI")}
	}

	return ParseCPINode(root)
}

// ParseCPINode reads the YAML form of vsphere.conf.
func ParseCPINode(root *yaml.Node) *Conf {
	var (
		c            = &Conf{}
		global       Login
		logins       = map[string]Login{}
		region, zone string
	)

	for _, section := range yamlfile.Pairs(root) {
		name := section.Key.Value

		switch name {
		case "global":
			global = c.readLogin(name, section.Value)
		case "vcenter":
			for _, entry := range yamlfile.Pairs(section.Value) {
				logins[entry.Key.Value] = c.readLogin(name+"."+entry.Key.Value, entry.Value)
			}
		case "labels":
			c.readKeys(name, section.Value, map[string]*string{"region": &region, "zone": &zone})
		case "nodes":
			c.Config.CPI.Nodes = c.ReadNodes(name, section.Value)
		default:
			c.Unsupported = append(c.Unsupported, name)
		}
	}

	c.WithoutServer = sectionsWithoutServer(logins)
	c.Flaws = cpiServerFlaws(c.WithoutServer)
	c.addVCenters(global, logins)
	c.Flaws = append(c.Flaws, c.cpiLoginFlaws()...)

	// The CPI uses a region and a zone only together.
	if region != "" && zone != "" {
		c.Config.Topology = config.Topology{Region: region, Zone: zone}
	}

	return c
}

// ReadNodes reads the section "nodes", which other charts copy from their values as it is.
func (c *Conf) ReadNodes(path string, section *yaml.Node) config.NodeAddresses {
	var nodes nodesSection

	c.readKeys(path, section, map[string]*string{
		"internalNetworkSubnetCidr":        &nodes.Internal,
		"externalNetworkSubnetCidr":        &nodes.External,
		"excludeInternalNetworkSubnetCidr": &nodes.ExcludeInternal,
		"excludeExternalNetworkSubnetCidr": &nodes.ExcludeExternal,
		"internalVmNetworkName":            &nodes.InternalNetwork,
		"externalVmNetworkName":            &nodes.ExternalNetwork,
	})

	return nodes.addresses()
}

func (c *Conf) readLogin(path string, section *yaml.Node) Login {
	var (
		login    Login
		obsolete string
	)

	c.readKeys(path, section, map[string]*string{
		"server":          &login.Server,
		"port":            &login.Port,
		"user":            &login.User,
		"password":        &login.Password,
		"datacenters":     &login.Datacenters,
		"insecureFlag":    &login.Insecure,
		"caFile":          &login.CAFile,
		"thumbprint":      &login.Thumbprint,
		"secretName":      &login.SecretName,
		"secretNamespace": &login.SecretNamespace,
		"ipFamily":        &login.IPFamily,
		"apiDisable":      &obsolete,
	})

	return login
}

// readKeys stores each known key's text, a list's joined by commas, and notes the other keys.
func (c *Conf) readKeys(path string, section *yaml.Node, targets map[string]*string) {
	for _, pair := range yamlfile.Pairs(section) {
		if yamlfile.IsNull(pair.Value) {
			continue
		}

		key := pair.Key.Value
		target, isKnown := targets[key]
		isSpelledAsInINI := strings.Contains(key, "-")

		switch {
		case isKnown:
			*target = yamlfile.Joined(pair.Value)
		case isSpelledAsInINI:
			c.Ignored = append(c.Ignored, path+"."+key)
		default:
			c.Unsupported = append(c.Unsupported, path+"."+key)
		}
	}

	slices.Sort(c.Ignored)
}
