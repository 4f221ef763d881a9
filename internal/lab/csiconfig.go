package lab

import (
	"cmp"

	"gopkg.in/gcfg.v1"
	corev1 "k8s.io/api/core/v1"
)

// CSIConfig is the part of csi-vsphere.conf that the lab reads.
type CSIConfig struct {
	Global struct {
		ClusterID string `gcfg:"cluster-id"`
		CSILogin
	}
	VirtualCenter map[string]*CSILogin
	Labels        struct {
		Region, Zone string
		Categories   string `gcfg:"topology-categories"`
	}
	TopologyCategory map[string]*struct{ Label string }
}

// CSILogin holds the settings of one vCenter, or their defaults. gcfg fills in only exported fields.
type CSILogin struct {
	User, Password, Datacenters, Thumbprint string
	Port                                    int
}

// ReadCSIConfig parses the file as the driver does.
func ReadCSIConfig(text string) (cfg CSIConfig, err error) {
	err = gcfg.FatalOnly(gcfg.ReadStringInto(&cfg, text))
	return cfg, err
}

func (cfg CSIConfig) logins() []login {
	global := cfg.Global

	var all []login
	for server, own := range cfg.VirtualCenter {
		all = append(all, login{
			server:      server,
			port:        cmp.Or(own.Port, global.Port, 443),
			user:        cmp.Or(own.User, global.User),
			password:    cmp.Or(own.Password, global.Password),
			thumbprint:  cmp.Or(own.Thumbprint, global.Thumbprint),
			datacenters: splitList(cmp.Or(own.Datacenters, global.Datacenters)),
		})
	}

	return all
}

// topologyKeys returns the node label of each tag category.
func (cfg CSIConfig) topologyKeys() map[string]string {
	keys := map[string]string{}
	for _, category := range splitList(cfg.Labels.Categories) {
		keys[category] = "topology.csi.vmware.com/" + category
	}

	if len(keys) > 0 || cfg.Labels.Region == "" || cfg.Labels.Zone == "" {
		return keys
	}

	keys[cfg.Labels.Region] = corev1.LabelFailureDomainBetaRegion

	keys[cfg.Labels.Zone] = corev1.LabelFailureDomainBetaZone
	for category, own := range cfg.TopologyCategory {
		keys[category] = own.Label
	}

	return keys
}
