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
)

// CertificateError means that a vCenter's certificate could not be verified. Nothing was sent to it.
type CertificateError struct {
	Address     string
	Certificate *x509.Certificate
	// Expired is true if no setting but insecure would make the drivers accept it.
	Expired bool
	cause   string
}

func (e *CertificateError) Error() string {
	if e.Expired {
		return fmt.Sprintf("the certificate of vCenter %s %s, and the drivers refuse it too; renew it", e.Address, e.cause)
	}
	return fmt.Sprintf("the certificate of vCenter %s %s; set caFile to vCenter's CA or, once you have compared it with vCenter's own, thumbprint: %q",
		e.Address, e.cause, Thumbprint(e.Certificate))
}

// Thumbprint returns a certificate's SHA-1 thumbprint, the kind that every driver version reads.
func Thumbprint(cert *x509.Certificate) string { return soap.ThumbprintSHA1(cert) }

// HasThumbprint compares as the drivers do: as text, with either hash.
func HasThumbprint(cert *x509.Certificate, thumbprint string) bool {
	return thumbprint == soap.ThumbprintSHA1(cert) || thumbprint == soap.ThumbprintSHA256(cert)
}

// newSOAP returns a transport with its own cookies, and the place where it notes vCenter's certificate.
func (c *Client) newSOAP() (*soap.Client, *atomic.Pointer[x509.Certificate]) {
	client := soap.NewClient(&url.URL{Scheme: "https", Host: c.target.Address(), Path: "/sdk"}, false)
	client.Timeout, client.UserAgent = c.timeout, "vsphere-install"
	peer := &atomic.Pointer[x509.Certificate]{}

	transport := client.DefaultTransport()
	transport.DialTLSContext = nil // govmomi's ignores the context, and would hang on a silent port
	transport.TLSHandshakeTimeout = c.timeout
	transport.TLSClientConfig = &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: true, //nolint:gosec // VerifyConnection does it, and knows thumbprints
		VerifyConnection: func(state tls.ConnectionState) error {
			peer.Store(state.PeerCertificates[0])
			return verify(c.target, state.PeerCertificates, time.Now())
		},
	}
	return client, peer
}

// verify accepts nothing that the drivers would refuse. Unlike them, it treats a thumbprint as a pin.
func verify(target config.VCenter, chain []*x509.Certificate, now time.Time) error {
	leaf := chain[0]
	refuse := func(expired bool, format string, args ...any) error {
		return &CertificateError{Address: target.Address(), Certificate: leaf, Expired: expired, cause: fmt.Sprintf(format, args...)}
	}
	switch {
	case target.Insecure:
		return nil
	case now.After(leaf.NotAfter):
		return refuse(true, "expired on %s", leaf.NotAfter.Format(time.DateOnly))
	case now.Before(leaf.NotBefore):
		return refuse(true, "is not valid before %s", leaf.NotBefore.Format(time.DateOnly))
	case HasThumbprint(leaf, target.Thumbprint):
		return nil
	case target.Thumbprint != "":
		return refuse(false, "does not match the configured thumbprint, so it was renewed or this is another server")
	}
	options := x509.VerifyOptions{DNSName: target.Server, Intermediates: x509.NewCertPool(), CurrentTime: now}
	for _, cert := range chain[1:] {
		options.Intermediates.AddCert(cert)
	}
	if target.CA != "" {
		options.Roots = x509.NewCertPool()
		options.Roots.AppendCertsFromPEM([]byte(target.CA))
	}
	if _, err := leaf.Verify(options); err != nil {
		return refuse(false, "is not trusted (%v)", err)
	}
	return nil
}
