package config

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// Proxy is how the drivers reach vCenter. The charts add the API server to NoProxy.
type Proxy struct {
	HTTPS   string   `json:"https,omitempty" format:"proxyURL"`
	NoProxy []string `json:"noProxy,omitempty" format:"noProxy"`
}

const (
	// proxyURLPattern is also in the charts' _proxy.tpl. It is not in their schema, since Helm's error for a
	// pattern prints the value, which may hold a password.
	proxyURLPattern = `^(?i:(https?|socks5)://)?([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?/?$`

	// noProxyPattern matches all hosts, a name or a domain, an address or a subnet, and an IPv6 address with a port.
	noProxyPattern = `^(\*` +
		`|(\*?\.)?[A-Za-z0-9_][A-Za-z0-9_.-]*(:[0-9]{1,5})?` +
		`|[0-9A-Fa-f:.]+(/[0-9]{1,3})?` +
		`|\[[0-9A-Fa-f:.]+\]:[0-9]{1,5})$`
)

var (
	proxyURL     = regexp.MustCompile(proxyURLPattern)
	noProxyEntry = regexp.MustCompile(noProxyPattern)
)

// CleanProxyURL checks a proxy's URL. As in HTTPS_PROXY, "http://" may be left out. No error quotes the URL.
func CleanProxyURL(typed string) (string, error) {
	if strings.Contains(typed, "@") {
		return "", problem.New("it holds a login, which the pods' specs would show").
			WithFix("write the URL without it, and set HTTPS_PROXY from a Secret of your own, " +
				"with valueFrom in cpi.env and csi.controller.env")
	}

	if !proxyURL.MatchString(typed) || !hasPossiblePort(typed) {
		return "", problem.New("it is not a proxy's URL").WithFix("write one such as http://proxy.example.com:3128")
	}

	return typed, nil
}

func hasPossiblePort(proxy string) bool {
	parsed, err := parseURL(proxy, "http")
	if err != nil {
		return false
	}

	_, isPossible := portOf(parsed)

	return isPossible
}

// CleanNoProxy checks one entry of NO_PROXY. The drivers would ignore a malformed one without a word.
func CleanNoProxy(typed string) (string, error) {
	const fix = "write one host, domain or subnet, such as vc.example.com, .example.com or 192.0.2.0/24"

	// This comes before the error that quotes the entry, since a login may hold a password.
	if strings.Contains(typed, "@") {
		return "", problem.New("it holds a login").WithFix(fix)
	}

	_, subnetErr := netip.ParsePrefix(typed)

	badSubnet := strings.Contains(typed, "/") && subnetErr != nil
	if badSubnet || !noProxyEntry.MatchString(typed) {
		return "", problem.New("the drivers would ignore %q", typed).WithFix(fix)
	}

	return typed, nil
}
