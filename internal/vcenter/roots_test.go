package vcenter

import (
	"crypto/x509"
	"testing"
	"time"

	"golang.org/x/crypto/x509roots/fallback/bundle"

	"github.com/vsphere-install/vsphere-install/internal/lab"
)

// No test can have a certificate from a public CA, so the roots themselves stand in for one.
func TestPubliclyTrusted(t *testing.T) {
	trusted := false
	for root := range bundle.Roots() {
		cert, err := x509.ParseCertificate(root.Certificate)
		if err == nil && (&Client{chain: chain{cert}}).PubliclyTrusted() {
			trusted = true
			break
		}
	}

	if !trusted {
		t.Error("no public root is trusted")
	}

	private := lab.NewAuthority().Issue(time.Now().AddDate(1, 0, 0)).Leaf
	if (&Client{chain: chain{private}}).PubliclyTrusted() {
		t.Error("a private CA is trusted")
	}
}
