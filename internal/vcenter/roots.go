package vcenter

import (
	"crypto/x509"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// PubliclyTrusted reports whether the drivers accept vCenter's certificate without a CA or a thumbprint.
// Their images hold the public roots, and none that a site has added to this machine.
func (c *Client) PubliclyTrusted() bool {
	_, err := c.chain.verify(c.target.Server, publicRoots())

	return err == nil
}

// publicRoots returns Mozilla's roots. It ignores their dates of distrust, which an image's PEM file cannot hold.
func publicRoots() *x509.CertPool {
	roots := x509.NewCertPool()
	for root := range bundle.Roots() {
		cert, err := x509.ParseCertificate(root.Certificate)
		if err == nil {
			roots.AddCert(cert)
		}
	}

	return roots
}

// VerifiedBy reports whether a CA, as PEM, verifies vCenter's certificate.
func (c *Client) VerifiedBy(ca string) bool {
	_, err := c.chain.verify(c.target.Server, poolOf(decodePEM([]byte(ca))))

	return err == nil
}
