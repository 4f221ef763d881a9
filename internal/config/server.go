package config

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// DefaultPort is the port of a vCenter that names none.
const DefaultPort = 443

// hostPattern matches a name, an IPv4 address or an IPv6 address without brackets.
const hostPattern = `^([A-Za-z0-9_]([A-Za-z0-9_.-]{0,240})|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*)$`

var validHost = regexp.MustCompile(hostPattern)

// SplitServer reads a server as people write it: a name, an address or a browser's URL, with or
// without a port. The port is 0 if there is none.
func SplitServer(typed string) (name string, port int, err error) {
	address, err := netip.ParseAddr(typed)
	if err == nil && address.Zone() == "" {
		return typed, 0, nil
	}

	// This comes before the errors that quote the text, since a login may hold a password.
	if strings.Contains(typed, "@") {
		return "", 0, problem.New("it holds a login").WithFix("write only the host, and use username and passwordEnv")
	}

	parsed, err := parseURL(typed, "https")
	if err != nil || !isWebURL(parsed) {
		return "", 0, problem.New("%q is not a host name or an address", typed).
			WithFix("write one such as vc.example.com")
	}

	port, isPossible := portOf(parsed)
	if !isPossible {
		return "", 0, problem.New("%q has an impossible port", typed).WithFix("write one from 1 to 65535")
	}

	return parsed.Hostname(), port, nil
}

// Address returns the vCenter's host and port.
func (v VCenter) Address() string {
	return net.JoinHostPort(v.Server, strconv.Itoa(cmp.Or(v.Port, DefaultPort)))
}

// CanonicalAddress spells a vCenter in one way, since DNS ignores case and a final dot.
func (v VCenter) CanonicalAddress() string {
	v.Server = strings.TrimSuffix(strings.ToLower(v.Server), ".")

	return v.Address()
}

// parseURL reads a URL whose scheme may be left out.
func parseURL(typed, defaultScheme string) (*url.URL, error) {
	if !strings.Contains(typed, "://") {
		typed = defaultScheme + "://" + typed
	}

	return url.Parse(typed)
}

func isWebURL(parsed *url.URL) bool {
	hasWebScheme := parsed.Scheme == "https" || parsed.Scheme == "http"

	return hasWebScheme && validHost.MatchString(parsed.Hostname())
}

// portOf returns a URL's port, or 0 if it has none.
func portOf(parsed *url.URL) (port int, isPossible bool) {
	if parsed.Port() == "" {
		return 0, true
	}

	number, err := strconv.ParseUint(parsed.Port(), 10, 16)

	return int(number), err == nil && number > 0
}
