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
	// Unsupported lists the settings for which vsphere.yaml has no key.
	Unsupported []string
	// Ignored lists the keys that the driver passes over silently, though they look as if they worked.
	Ignored []string
	// Misread lists the values that the driver reads otherwise than their author will have meant.
	Misread []string
	// Fault is why the driver cannot read the file. The other fields then hold what could be made out.
	Fault error
	// Folded is true if the fault is that the file is on one line.
	Folded bool
}

// SecretRef names a Secret.
type SecretRef struct{ Namespace, Name string }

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

func (c *Conf) addVCenters(global Login, own map[string]Login) {
	if global.Server != "" && !slices.ContainsFunc(slices.Collect(maps.Keys(own)), func(name string) bool {
		return cmp.Or(own[name].Server, name) == global.Server
	}) {
		own[global.Server] = Login{}
	}
	c.Secrets = map[string]SecretRef{}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		l := own[name]
		vc := config.VCenter{
			Server:      cmp.Or(l.Server, name),
			Datacenters: SplitList(cmp.Or(l.Datacenters, global.Datacenters)),
			Account:     config.Account{Username: cmp.Or(l.User, global.User), Password: cmp.Or(l.Password, global.Password)},
		}
		if port, _ := strconv.Atoi(cmp.Or(l.Port, global.Port)); port != 443 {
			vc.Port = port
		}
		// In both drivers, insecure beats a CA, which beats a thumbprint.
		if vc.Insecure = isTrue(l.Insecure) || isTrue(global.Insecure); !vc.Insecure {
			if vc.CAFile = cmp.Or(l.CAFile, global.CAFile); vc.CAFile == "" {
				vc.Thumbprint = cmp.Or(l.Thumbprint, global.Thumbprint)
			}
		}
		if ref := cmp.Or(SecretRef{l.SecretNamespace, l.SecretName}, SecretRef{global.SecretNamespace, global.SecretName}); ref.Name != "" {
			c.Secrets[vc.Server] = ref
		}
		if families := IPFamilies(cmp.Or(l.IPFamily, global.IPFamily)); families != nil {
			c.Config.CPI.IPFamilies = families
		}
		c.Config.VCenters = append(c.Config.VCenters, vc)
	}
}

// IPFamilies reads the CPI's list of them. It is nil for the default.
func IPFamilies(text string) []string {
	if families := SplitList(text); !slices.Equal(families, []string{"ipv4"}) {
		return families
	}
	return nil
}

func isTrue(text string) bool {
	on, _ := schema.ParseBool(text)
	return on
}

// SplitList splits a comma-separated list as the drivers do.
func SplitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// SecretLogin returns the login that the CPI finds for a server in the data of its Secret.
func SecretLogin(data map[string][]byte, server string) (account config.Account, found bool) {
	userKey, passwordKey := server+".username", server+".password"
	for key, value := range data {
		if suffix, ok := strings.CutPrefix(key, "server_"); ok && string(value) == server {
			userKey, passwordKey = "username_"+suffix, "password_"+suffix
		}
	}
	account.Username = strings.TrimSuffix(string(data[userKey]), "\n")
	account.Password = strings.TrimSuffix(string(data[passwordKey]), "\n")
	return account, account.Username != "" && account.Password != ""
}

// StrayKeys lists the keys that make the CPI reject its Secret.
func StrayKeys(data map[string][]byte) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(data)), func(key string) bool {
		kind, _, numbered := strings.Cut(key, "_")
		return strings.HasSuffix(key, "username") || strings.HasSuffix(key, "password") || strings.Contains(key, "vc-session-manager") ||
			numbered && slices.Contains([]string{"server", "username", "password"}, kind)
	})
}
