package vcenter

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpproxy"

	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// proxyFor returns the proxy that HTTPS_PROXY and NO_PROXY choose for an address, or nil.
func proxyFor(address string) (*url.URL, error) {
	return httpproxy.FromEnvironment().ProxyFunc()(&url.URL{Scheme: "https", Host: address})
}

func (c *Client) useProxy(transport *http.Transport) {
	transport.Proxy = http.ProxyURL(c.proxy)
	if c.proxy == nil || c.proxy.Scheme != "https" {
		return
	}

	// The transport uses this dialer for the proxy alone. Without it, the proxy would need vCenter's certificate.
	dialer := &tls.Dialer{
		NetDialer: &net.Dialer{Timeout: c.timeout},
		Config: &tls.Config{
			MinVersion:         tls.VersionTLS12,
			InsecureSkipVerify: c.target.Insecure, //nolint:gosec // as in govc, insecure covers the proxy too
		},
	}
	transport.DialTLSContext = dialer.DialContext
}

// route is a phrase to follow vCenter's address in a message. It is empty without a proxy, and never has its login.
func (c *Client) route() string {
	if c.proxy == nil {
		return ""
	}

	return fmt.Sprintf(" (through the proxy %s://%s of HTTPS_PROXY)", c.proxy.Scheme, c.proxy.Host)
}

// proxyError explains a request that failed on its way through the proxy.
func (c *Client) proxyError(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}

	fix := "check server, port and the proxy"
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		fix = "add the proxy's CA to this machine's roots"
	}

	return problem.New("cannot reach vCenter %s%s: %w", c.target.Address(), c.route(), err).
		WithFix("%s, or add %s to NO_PROXY", fix, c.target.Server)
}
