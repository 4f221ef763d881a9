// Package driverconf reads the drivers' own config files the way the drivers do.
package driverconf

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/schema"
)

// Conf is a driver's config file in the terms of vsphere.yaml.
type Conf struct {
	// Config holds the vCenters with their passwords, and the other settings that the file has.
	// A CAFile is a path inside the driver's container.
	Config config.Config
	// Secrets holds, by server, the Secret in which the CPI looks for a login.
	Secrets map[string]SecretRef
	// WithoutServer lists the sections of a YAML file that have no server, and whose name stands in for it in Config.
	WithoutServer []string
	// Unsupported lists the settings for which vsphere.yaml has no key.
	Unsupported []string
	// Ignored lists the keys that the driver passes over silently, though they look as if they worked.
	Ignored []string
	// Misread lists the values that the driver reads otherwise than their author will have meant.
	Misread []string
	// Flaws are the values on which the driver exits, in a file that it can parse.
	Flaws []Flaw
	// Fault is why the driver cannot read the file. The other fields then hold what could be made out.
	Fault error
	// Folded is true if the fault is that the file is on one line.
	Folded bool
}

// Login holds the settings of one vCenter, or their global defaults, in either driver and syntax.
// It is exported because gcfg fills in nothing else.
type Login struct {
	Server          string `gcfg:"server"`
	Port            string `gcfg:"port"`
	User            string `gcfg:"user"`
	Password        string `gcfg:"password"`
	Datacenters     string `gcfg:"datacenters"`
	Insecure        string `gcfg:"insecure-flag"`
	CAFile          string `gcfg:"ca-file"`
	Thumbprint      string `gcfg:"thumbprint"`
	SecretName      string `gcfg:"secret-name"`
	SecretNamespace string `gcfg:"secret-namespace"`
	IPFamily        string `gcfg:"ip-family"`
}

// addVCenters adds a vCenter for each section, by its name, and for a server that only the global section has.
func (c *Conf) addVCenters(global Login, sections map[string]Login) {
	if global.Server != "" && !hasServer(sections, global.Server) {
		sections[global.Server] = Login{}
	}

	c.Secrets = map[string]SecretRef{}

	for _, name := range slices.Sorted(maps.Keys(sections)) {
		login := sections[name].withDefaults(global)
		server := cmp.Or(login.Server, name)

		c.Config.VCenters = append(c.Config.VCenters, config.VCenter{
			Server:      server,
			Port:        login.port(),
			Datacenters: SplitList(login.Datacenters),
			Account:     config.Account{Username: login.User, Password: login.Password},
			Trust:       login.trust(),
		})

		if login.SecretName != "" {
			c.Secrets[server] = SecretRef{Namespace: login.SecretNamespace, Name: login.SecretName}
		}

		families := IPFamilies(login.IPFamily)
		if families != nil {
			c.Config.CPI.IPFamilies = families
		}
	}
}

func hasServer(sections map[string]Login, server string) bool {
	for name, login := range sections {
		if cmp.Or(login.Server, name) == server {
			return true
		}
	}

	return false
}

// withDefaults fills in what a vCenter's section leaves to the global one.
func (l Login) withDefaults(global Login) Login {
	l.Port = cmp.Or(l.Port, global.Port)
	l.User = cmp.Or(l.User, global.User)
	l.Password = cmp.Or(l.Password, global.Password)
	l.Datacenters = cmp.Or(l.Datacenters, global.Datacenters)
	l.CAFile = cmp.Or(l.CAFile, global.CAFile)
	l.Thumbprint = cmp.Or(l.Thumbprint, global.Thumbprint)
	l.IPFamily = cmp.Or(l.IPFamily, global.IPFamily)

	// A section cannot turn a global insecure flag off.
	if isTrue(global.Insecure) {
		l.Insecure = global.Insecure
	}

	// A Secret's name and namespace are inherited only together.
	if l.SecretName == "" && l.SecretNamespace == "" {
		l.SecretName, l.SecretNamespace = global.SecretName, global.SecretNamespace
	}

	return l
}

// port is 0 for the default.
func (l Login) port() int {
	port := numberOrZero(l.Port)
	if port == config.DefaultPort {
		return 0
	}

	return port
}

// trust keeps only the setting that counts. In both drivers, insecure beats a CA, which beats a thumbprint.
func (l Login) trust() config.Trust {
	switch {
	case isTrue(l.Insecure):
		return config.Trust{Insecure: true}
	case l.CAFile != "":
		return config.Trust{CAFile: l.CAFile}
	default:
		return config.Trust{Thumbprint: l.Thumbprint}
	}
}

// IPFamilies reads the CPI's list of them. It is nil for the default.
func IPFamilies(text string) []string {
	families := SplitList(text)
	if slices.Equal(families, []string{"ipv4"}) {
		return nil
	}

	return families
}

// SplitList splits a comma-separated list as the drivers do.
func SplitList(text string) []string {
	var items []string

	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}

	return items
}

// isTrue takes a text that is no boolean for false.
func isTrue(text string) bool {
	value, _ := schema.ParseBool(text)

	return value
}

// numberOrZero takes a text that is no number for one that is not set.
func numberOrZero(text string) int {
	number, _ := strconv.Atoi(text)

	return number
}
