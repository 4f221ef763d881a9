package verify

import (
	"crypto/sha1" //nolint:gosec // It is the drivers' thumbprint.
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
)

// judge says whether the driver would get through to vCenter, given what the test pod has seen in its place.
func (p probe) judge(ended result) (string, error) {
	if ended.exitCode != 0 {
		return "", failure("cannot reach %s", p).quoting(ended.text)
	}

	if status := ended.value("status"); status != "200" {
		return "", failure("reached %s, but its answer has the HTTP status %s", p, status)
	}

	trust, err := p.judgeCertificate(ended)

	return fmt.Sprintf("reached %s; %s", p, trust), err
}

// judgeCertificate goes the drivers' way: by their roots first and, only on a direct connection, then by thumbprint.
func (p probe) judgeCertificate(ended result) (string, error) {
	trust, certificate, distrust := p.vcenter.Trust, certificateOf(ended), ended.value("distrust")

	// Unlike the drivers, curl accepts a name that is only in the subject.
	if certificate != nil && distrust == "" {
		if err := certificate.VerifyHostname(p.vcenter.Server); err != nil {
			distrust = err.Error()
		}
	}

	untrusted := func(why string) error {
		return failure("reached %s, but its certificate %s", p, why).quoting(distrust)
	}

	switch {
	case trust.Insecure:
		return "the driver is set not to verify its certificate", nil
	case distrust == "":
		return "its certificate is trusted", nil
	case trust.Thumbprint == "":
		return "", untrusted("is not trusted")
	case p.proxy() != "":
		return "", untrusted("is not trusted, since the drivers ignore a thumbprint behind a proxy")
	case certificate == nil:
		return "", skip("reached %s, but the image's curl cannot show the certificate", p).
			withFix("name an image with curl 7.88 or later, with --image")
	case time.Now().After(certificate.NotAfter):
		return "", untrusted("has expired")
	case !hasThumbprint(certificate, trust.Thumbprint):
		return "", untrusted("has another thumbprint, " + thumbprintsOf(certificate)[0])
	default:
		return "its certificate has the thumbprint", nil
	}
}

// certificateOf returns nil if the pod has reported none.
func certificateOf(ended result) *x509.Certificate {
	der, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(ended.value("certificate")), ""))
	certificate, _ := x509.ParseCertificate(der)

	return certificate
}

func thumbprintsOf(certificate *x509.Certificate) [2]string {
	spell := func(sum any) string { return strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":") }

	return [2]string{spell(sha1.Sum(certificate.Raw)), spell(sha256.Sum256(certificate.Raw))} //nolint:gosec // As above.
}

// hasThumbprint compares as the drivers do, as text.
func hasThumbprint(certificate *x509.Certificate, thumbprint string) bool {
	both := thumbprintsOf(certificate)

	return thumbprint == both[0] || thumbprint == both[1]
}
