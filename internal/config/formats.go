package config

import (
	"crypto/sha1" //nolint:gosec // only for the length of a thumbprint
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/vsphere-install/vsphere-install/internal/config/schema"
	"github.com/vsphere-install/vsphere-install/internal/version"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Schema returns the one closed schema of the file.
var Schema = sync.OnceValue(func() *schema.Type { return schema.Of[Config](Formats()) })

const hostPattern = `^([A-Za-z0-9_]([A-Za-z0-9_.-]{0,240})|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*)$`

// Formats returns the formats that the tags of Config name.
func Formats() map[string]*schema.Format {
	var distributions []string
	for _, d := range profiles.Distributions() {
		distributions = append(distributions, d.Name)
	}
	return map[string]*schema.Format{
		"line":   {Pattern: `^[^\x00-\x1f\x7f]+$`, Hint: `one line without control characters (in double quotes, \t and \n are escapes; use single quotes)`},
		"listed": {Pattern: `^[^\x00-\x1f\x7f,]+$`, Hint: "one name, without a comma or a line break, at which the drivers would split it", Commas: true},
		// The charts check a password themselves: Helm's error for a pattern prints the value.
		"password": {Clean: cleanPassword, Secret: true, Verbatim: true},
		"env":      {Pattern: `^[A-Za-z_][A-Za-z0-9_]*$`, Clean: cleanEnvName},
		"path":     {Path: true},
		"server":   {Pattern: hostPattern, Clean: func(typed string) (string, error) { _, _, err := SplitServer(typed); return typed, err }},
		"pem":      {Pattern: `-----BEGIN CERTIFICATE-----`, Clean: cleanCA, Verbatim: true},
		"thumbprint": {
			Pattern: `^[0-9A-F]{2}(:[0-9A-F]{2}){19}((:[0-9A-F]{2}){12})?$`, Clean: CleanThumbprint,
		},
		"vsphereVersion": {Pattern: `^[1-9][0-9]?(\.[0-9]{1,2}([U.][0-9]{1,2})?)?$`, Numeric: true, Clean: cleanVSphereVersion},
		"kubeVersion": {
			Pattern: `^v?[0-9]+\.[0-9]+(\.[0-9]+)?([-+][0-9A-Za-z.+-]*)?$`,
			Clean:   func(typed string) (string, error) { return typed, version.Kubernetes(typed) },
		},
		"distribution": {
			Pattern: "^(" + strings.Join(distributions, "|") + ")$",
			Clean:   func(typed string) (string, error) { d, err := profiles.FindDistribution(typed); return d.Name, err },
		},
		"proxyURL":      {Clean: CleanProxyURL},
		"noProxy":       {Pattern: noProxyPattern, Clean: CleanNoProxy, Commas: true},
		"subnet":        {Pattern: `^[0-9A-Fa-f.:]+/[0-9]{1,3}$`, Clean: cleanSubnet, Commas: true},
		"driverVersion": {Pattern: `^v?(0|[1-9][0-9]{0,2})(\.(0|[1-9][0-9]{0,2})){2}$`, Hint: "a full version, such as 3.3.1"},
		"name":          {Pattern: `^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$`, Hint: "a Kubernetes name: lower-case letters, digits, hyphens and dots"},
		"namespace":     {Pattern: `^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`, Hint: "a namespace's name: at most 63 lower-case letters, digits and hyphens"},
		"repository": {
			Pattern: `^[A-Za-z0-9][A-Za-z0-9._-]*((:[0-9]+)?(/[a-z0-9][a-z0-9._-]*)*)/?$`,
			Hint:    "a host and a path, such as mirror.example.com/vsphere, without https:// or a tag",
		},
		"tag":          {Pattern: `^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$`, Hint: "an image tag, such as v3.3.1"},
		"digest":       {Pattern: `^sha256:[0-9a-f]{64}$`, Hint: "sha256: and 64 hexadecimal digits"},
		"datastoreURL": {Pattern: `^ds:///[^\x00-\x1f\x7f]+/$`, Hint: "the datastore's URL with its final slash, such as ds:///vmfs/volumes/ID/; the driver compares it exactly"},
		"topologyKey": {
			Pattern: `^(topology\.kubernetes\.io|failure-domain\.beta\.kubernetes\.io|topology\.csi\.vmware\.com)/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`,
			Hint:    "a key under topology.kubernetes.io/, failure-domain.beta.kubernetes.io/ or topology.csi.vmware.com/",
		},
		"linuxDir":   {Pattern: `^(/[A-Za-z0-9_.@+ -]+)+/?$`, Hint: "an absolute path, such as /var/lib/kubelet"},
		"windowsDir": {Pattern: `^[A-Za-z]:(\\[A-Za-z0-9_. -]+)+$`, Hint: `an absolute path in single quotes, such as 'C:\var\lib\kubelet'`},
		"ips":        {Pattern: `^(\*|[0-9A-Fa-f.:/-]+)$`, Hint: `an address, a range, a subnet or "*"`},
		"interval":   {Pattern: `^([0-9]+(ms|s|m|h))+$`, Hint: "a duration, such as 30s"},
		"quantity":   {Pattern: `^[0-9]*\.?[0-9]+([eE][-+]?[0-9]+|[numkMGTPE]|[KMGTPE]i)?$`, Hint: "a quantity, such as 100m or 128Mi", Numeric: true},
	}
}

func cleanPassword(password string) (string, error) {
	// A block scalar, a file and a shell each add a line end that is not part of the password.
	password = strings.TrimRight(password, "\r\n")
	if !utf8.ValidString(password) {
		return "", errors.New("the password is not UTF-8, which the drivers cannot read; set it again from a UTF-8 terminal")
	}
	if strings.ContainsFunc(password, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return "", errors.New("the password has a line break or another control character, which the drivers cannot read; remove it")
	}
	return password, nil
}

var envName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// The error does not quote the value, which is often the password itself.
func cleanEnvName(name string) (string, error) {
	if !envName.MatchString(name) {
		return "", errors.New("it must be the name of a variable, such as VSPHERE_PASSWORD, without $")
	}
	return name, nil
}

func cleanVSphereVersion(typed string) (string, error) {
	release, err := profiles.ParseVSphereVersion(typed)
	return release.String(), err
}

func cleanSubnet(typed string) (string, error) {
	if _, err := netip.ParsePrefix(typed); err != nil {
		return "", fmt.Errorf("%q is not a subnet; write one such as 192.0.2.0/24, or 192.0.2.10/32 for one address", typed)
	}
	return typed, nil
}

// CleanThumbprint returns a thumbprint as the drivers compare it: upper-case pairs joined by colons.
func CleanThumbprint(typed string) (string, error) {
	digits := typed[strings.LastIndex(typed, "=")+1:] // openssl prints "SHA1 Fingerprint=…"
	digits = strings.NewReplacer(":", "", " ", "", "-", "", "\u200e", "").Replace(digits)
	sum, err := hex.DecodeString(digits)
	if err != nil || len(sum) != sha1.Size && len(sum) != sha256.Size {
		return "", fmt.Errorf("%q is not a thumbprint; write the 20 (SHA-1) or 32 (SHA-256) pairs of hexadecimal digits", typed)
	}
	return strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":"), nil
}

func cleanCA(text string) (string, error) {
	if strings.Contains(text, "PRIVATE KEY") {
		return "", errors.New("it holds a private key, which would be published in a ConfigMap; give only the certificate")
	}
	if block, _ := pem.Decode([]byte(text)); block == nil || !x509.NewCertPool().AppendCertsFromPEM([]byte(text)) {
		return "", errors.New(`it holds no PEM certificate; give the text from "-----BEGIN CERTIFICATE-----" on, after "ca: |", or name a file with caFile`)
	}
	return text, nil
}
