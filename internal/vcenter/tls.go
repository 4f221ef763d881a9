package vcenter

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/vmware/govmomi/vim25/soap"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/problem"
)

// CertificateError means that a vCenter's certificate could not be verified. Nothing was sent to it.
type CertificateError struct {
	Address     string
	Certificate *x509.Certificate
	// Expired is true if no setting but insecure would make the drivers accept it.
	Expired bool
	// Route is empty, or a phrase that names the proxy in between, which may have replaced the certificate.
	Route string
	cause string
}

func (e *CertificateError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the cause and the fix.
func (e *CertificateError) Unwrap() error {
	cause := fmt.Sprintf("the certificate of vCenter %s%s %s", e.Address, e.Route, e.cause)
	if e.Expired {
		return problem.New("%s, and the drivers refuse it too", cause).WithFix("renew it")
	}

	return problem.New("%s", cause).WithFix("set caFile to vCenter's CA or, once you have compared it with "+
		"vCenter's own, thumbprint: %q", Thumbprint(e.Certificate))
}

// Thumbprint returns a certificate's SHA-1 thumbprint, the kind that every driver version reads.
func Thumbprint(cert *x509.Certificate) string { return soap.ThumbprintSHA1(cert) }

// HasThumbprint compares as the drivers do: as text, with either hash.
func HasThumbprint(cert *x509.Certificate, thumbprint string) bool {
	return thumbprint == soap.ThumbprintSHA1(cert) || thumbprint == soap.ThumbprintSHA256(cert)
}

// chain is the certificates that a server presented, its own first.
type chain []*x509.Certificate

// verify returns a path from the server's certificate to one of the roots. Nil roots are this machine's.
func (c chain) verify(server string, roots *x509.CertPool) ([]*x509.Certificate, error) {
	paths, err := c[0].Verify(x509.VerifyOptions{DNSName: server, Roots: roots, Intermediates: poolOf(c[1:])})
	if err != nil {
		return nil, err
	}

	return paths[0], nil
}

func poolOf(certs []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, cert := range certs {
		pool.AddCert(cert)
	}

	return pool
}

// idleConnections spares the requests of a shared session a handshake each.
const idleConnections = 32

// newSOAP returns a transport with its own cookies, and the place where it notes vCenter's certificates.
func (c *Client) newSOAP() (*soap.Client, *atomic.Pointer[chain]) {
	client := soap.NewClient(&url.URL{Scheme: "https", Host: c.target.Address(), Path: "/sdk"}, false)
	client.Timeout, client.UserAgent = c.timeout, "vsphere-install"
	peer := &atomic.Pointer[chain]{}

	transport := client.DefaultTransport()
	transport.DialTLSContext = nil // govmomi's ignores the context, and would hang on a silent port
	transport.TLSHandshakeTimeout = c.timeout
	transport.MaxIdleConnsPerHost = idleConnections
	transport.TLSClientConfig = &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: true, //nolint:gosec // VerifyConnection does it, and knows thumbprints
		VerifyConnection: func(state tls.ConnectionState) error {
			peer.Store(new(chain(state.PeerCertificates)))

			return c.verify(state.PeerCertificates)
		},
	}

	c.useProxy(transport)

	return client, peer
}

// verify decides whether this machine may send a password. Unlike the drivers, it treats a thumbprint as a pin.
// With no trust configured it uses this machine's roots, which the drivers lack; see PubliclyTrusted.
func (c *Client) verify(presented chain) error {
	target, leaf, now := c.target, presented[0], time.Now()
	isExpired, isEarly := now.After(leaf.NotAfter), now.Before(leaf.NotBefore)

	refuse := func(cause string) error {
		return &CertificateError{
			Address:     target.Address(),
			Certificate: leaf,
			Expired:     isExpired || isEarly,
			Route:       c.route(),
			cause:       cause,
		}
	}

	switch {
	case target.Insecure:
		return nil
	case isExpired:
		return refuse("expired on " + leaf.NotAfter.Format(time.DateOnly))
	case isEarly:
		return refuse("is not valid before " + leaf.NotBefore.Format(time.DateOnly))
	case HasThumbprint(leaf, target.Thumbprint):
		return nil
	case target.Thumbprint != "":
		return refuse("does not match the configured thumbprint, so it was renewed or this is another server")
	}

	_, err := presented.verify(target.Server, configuredRoots(target.Trust))
	if err != nil {
		return refuse(fmt.Sprintf("is not trusted (%v)", err))
	}

	return nil
}

// configuredRoots is nil if no CA is configured.
func configuredRoots(trust config.Trust) *x509.CertPool {
	if trust.CA == "" {
		return nil
	}

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(trust.CA))

	return roots
}
