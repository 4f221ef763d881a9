package config

import (
	"maps"
	"net/netip"
	"strings"
	"sync"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

var fileSchema = sync.OnceValue(func() *schema.Type { return schema.Of[Config](Formats()) })

// Schema returns the one closed schema of the file.
func Schema() *schema.Type { return fileSchema() }

// Formats returns the formats that the tags of Config name.
func Formats() map[string]*schema.Format {
	formats := vcenterFormats()

	maps.Copy(formats, versionFormats())
	maps.Copy(formats, networkFormats())
	maps.Copy(formats, imageFormats())
	maps.Copy(formats, kubernetesFormats())

	return formats
}

// vcenterFormats are for vCenter's address, its login and the names in its inventory.
func vcenterFormats() map[string]*schema.Format {
	return map[string]*schema.Format{
		"line": {
			Pattern: `^[^\x00-\x1f\x7f]+$`,
			Hint:    `one line without control characters (in double quotes, \t and \n are escapes; use single quotes)`,
		},
		"listed": {
			Pattern: `^[^\x00-\x1f\x7f,]+$`,
			Hint:    "one name, without a comma or a line break, at which the drivers would split it",
			Commas:  true,
		},
		// The charts check a password themselves, since Helm's error for a pattern prints the value.
		"password":   {Clean: cleanPassword, Secret: true, Verbatim: true},
		"env":        {Pattern: envNamePattern, Clean: cleanEnvName},
		"path":       {Path: true},
		"server":     {Pattern: hostPattern, Clean: checkServer},
		"pem":        {Pattern: `-----BEGIN CERTIFICATE-----`, Clean: cleanCA, Verbatim: true},
		"thumbprint": {Pattern: `^[0-9A-F]{2}(:[0-9A-F]{2}){19}((:[0-9A-F]{2}){12})?$`, Clean: CleanThumbprint},
		"datastoreURL": {
			Pattern: `^ds:///[^\x00-\x1f\x7f]+/$`,
			Hint: "the datastore's URL with its final slash, such as ds:///vmfs/volumes/ID/; " +
				"the driver compares it exactly",
		},
	}
}

// versionFormats are for what selects the profile and the drivers.
func versionFormats() map[string]*schema.Format {
	var distributions []string
	for _, distribution := range profiles.Distributions() {
		distributions = append(distributions, distribution.Name)
	}

	return map[string]*schema.Format{
		"vsphereVersion": {
			Pattern: `^[1-9][0-9]?(\.[0-9]{1,2}([U.][0-9]{1,2})?)?$`,
			Numeric: true,
			Clean:   cleanVSphereVersion,
		},
		"kubeVersion": {
			Pattern: `^v?[0-9]+\.[0-9]+(\.[0-9]+)?([-+][0-9A-Za-z.+-]*)?$`,
			Clean:   checkKubeVersion,
		},
		"distribution": {
			Pattern: "^(" + strings.Join(distributions, "|") + ")$",
			Clean:   cleanDistribution,
		},
		"driverVersion": {
			Pattern: `^v?(0|[1-9][0-9]{0,2})(\.(0|[1-9][0-9]{0,2})){2}$`,
			Hint:    "a full version, such as 3.3.1",
		},
	}
}

func networkFormats() map[string]*schema.Format {
	return map[string]*schema.Format{
		"proxyURL": {Clean: CleanProxyURL},
		"noProxy":  {Pattern: noProxyPattern, Clean: CleanNoProxy, Commas: true},
		"subnet":   {Pattern: `^[0-9A-Fa-f.:]+/[0-9]{1,3}$`, Clean: checkSubnet, Commas: true},
		"ips":      {Pattern: `^(\*|[0-9A-Fa-f.:/-]+)$`, Hint: `an address, a range, a subnet or "*"`},
	}
}

func imageFormats() map[string]*schema.Format {
	return map[string]*schema.Format{
		"repository": {
			Pattern: `^[A-Za-z0-9][A-Za-z0-9._-]*((:[0-9]+)?(/[a-z0-9][a-z0-9._-]*)*)/?$`,
			Hint:    "a host and a path, such as mirror.example.com/vsphere, without https:// or a tag",
		},
		"tag":    {Pattern: `^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$`, Hint: "an image tag, such as v3.3.1"},
		"digest": {Pattern: `^sha256:[0-9a-f]{64}$`, Hint: "sha256: and 64 hexadecimal digits"},
	}
}

// kubernetesFormats are for what goes into the fields of Kubernetes objects.
func kubernetesFormats() map[string]*schema.Format {
	return map[string]*schema.Format{
		"name": {
			Pattern: `^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$`,
			Hint:    "a Kubernetes name: lower-case letters, digits, hyphens and dots",
		},
		"namespace": {
			Pattern: `^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`,
			Hint:    "a namespace's name: at most 63 lower-case letters, digits and hyphens",
		},
		"topologyKey": {
			Pattern: `^(topology\.kubernetes\.io|failure-domain\.beta\.kubernetes\.io|topology\.csi\.vmware\.com)` +
				`/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`,
			Hint: "a key under topology.kubernetes.io/, failure-domain.beta.kubernetes.io/ or topology.csi.vmware.com/",
		},
		"linuxDir": {
			Pattern: `^(/[A-Za-z0-9_.@+ -]+)+/?$`,
			Hint:    "an absolute path, such as /var/lib/kubelet",
		},
		"windowsDir": {
			Pattern: `^[A-Za-z]:(\\[A-Za-z0-9_. -]+)+$`,
			Hint:    `an absolute path in single quotes, such as 'C:\var\lib\kubelet'`,
		},
		"interval": {
			Pattern: `^([0-9]+(ms|s|m|h))+$`,
			Hint:    "a duration, such as 30s",
		},
		"quantity": {
			Pattern: `^[0-9]*\.?[0-9]+([eE][-+]?[0-9]+|[numkMGTPE]|[KMGTPE]i)?$`,
			Hint:    "a quantity, such as 100m or 128Mi",
			Numeric: true,
		},
	}
}

// checkServer leaves the text as typed, since Load has yet to compare its port with the key "port".
func checkServer(typed string) (string, error) {
	_, _, err := SplitServer(typed)

	return typed, err
}

func cleanVSphereVersion(typed string) (string, error) {
	parsed, err := profiles.ParseVSphereVersion(typed)

	return parsed.String(), err
}

func checkKubeVersion(typed string) (string, error) { return typed, version.Kubernetes(typed) }

func cleanDistribution(typed string) (string, error) {
	distribution, err := profiles.FindDistribution(typed)

	return distribution.Name, err
}

func checkSubnet(typed string) (string, error) {
	if _, err := netip.ParsePrefix(typed); err != nil {
		return "", problem.New("%q is not a subnet", typed).
			WithFix("write one such as 192.0.2.0/24, or 192.0.2.10/32 for one address")
	}

	return typed, nil
}
