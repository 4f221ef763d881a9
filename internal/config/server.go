package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var host = regexp.MustCompile(hostPattern)

// SplitServer reads a server as people write it: a name, an address or a browser's URL, with or
// without a port. The port is 0 if there is none.
func SplitServer(typed string) (name string, port int, err error) {
	if address, err := netip.ParseAddr(typed); err == nil && address.Zone() == "" {
		return typed, 0, nil
	}
	if strings.Contains(typed, "@") { // not quoted below, since it may hold a password
		return "", 0, errors.New("it holds a login; write only the host, and use username and passwordEnv")
	}
	full := typed
	if !strings.Contains(typed, "://") {
		full = "https://" + typed
	}
	u, err := url.Parse(full)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || !host.MatchString(u.Hostname()) {
		return "", 0, fmt.Errorf("%q is not a host name or an address; write one such as vc.example.com", typed)
	}
	if u.Port() != "" {
		if port, err = strconv.Atoi(u.Port()); err != nil || port < 1 || port > 65535 {
			return "", 0, fmt.Errorf("%q has an impossible port; write one from 1 to 65535", typed)
		}
	}
	return u.Hostname(), port, nil
}

// Address returns the vCenter's host and port.
func (v VCenter) Address() string {
	return net.JoinHostPort(v.Server, strconv.Itoa(cmp.Or(v.Port, 443)))
}
