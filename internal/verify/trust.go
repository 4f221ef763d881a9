package verify

import (
	"crypto/sha1" //nolint:gosec // It is the drivers' thumbprint.
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/version"
)

// judge says whether the driver would get through to vCenter, given what the test pod has seen in its place.
func (p probe) judge(ended result) (string, error) {
	if ended.exitCode != 0 {
		return "", failure("cannot reach %s", p).quoting(ended.text).withFix(p.adviceIfUnreachable)
	}

	if status := ended.value("status"); status != "200" {
		return "", failure("reached %s, but its answer has the HTTP status %s", p, status)
	}

	trust, err := p.judgeCertificate(ended)

	return fmt.Sprintf("reached %s; %s", p, trust), err
}

// judgeCertificate goes the drivers' way: by their roots first, and then by thumbprint.
func (p probe) judgeCertificate(ended result) (string, error) {
	trust, certificate, distrust := p.vcenter.Trust, certificateOf(ended), ended.value("distrust")

	// Unlike the drivers, curl accepts a name that is only in the subject.
	if certificate != nil && distrust == "" {
		if err := certificate.VerifyHostname(p.vcenter.Server); err != nil {
			distrust = err.Error()
		}
	}

	whyNot := p.whyThumbprintFails(certificate)

	switch {
	case trust.Insecure:
		return "the driver is set not to verify its certificate", nil
	case distrust == "":
		return "its certificate is trusted", nil
	case whyNot == "" && certificate != nil:
		return "its certificate has the thumbprint", nil
	case whyNot == "":
		return "", skip("reached %s, but the test pod could not report its certificate", p).
			withFix("name an image with curl 7.88 or later, with --image")
	case p.HasHiddenRoots && trust.CA == "":
		return "", skip("reached %s, but the test pod cannot have the roots that the driver mounts", p)
	default:
		return "", failure("reached %s, but its certificate is not trusted: %s", p, whyNot).quoting(distrust)
	}
}

// whyThumbprintFails returns "" if the driver would accept the certificate by its thumbprint, or might if that is nil.
func (p probe) whyThumbprintFails(certificate *x509.Certificate) string {
	const sha1Length = 3*sha1.Size - 1

	thumbprint, isCSI := p.vcenter.Thumbprint, p.Role == driver.RoleController

	sha256Since := driver.CPIKnowsSHA256
	if isCSI {
		sha256Since = driver.CSIKnowsSHA256
	}

	switch {
	case thumbprint == "":
		return "none of the driver's roots has signed it for this name, and there is no thumbprint"
	case p.proxy() != "":
		return "the drivers ignore a thumbprint behind a proxy"
	case isCSI && p.vcenter.CA != "":
		return "the CSI driver ignores a thumbprint beside a CA"
	case len(thumbprint) > sha1Length && p.Version != "" && !version.AtLeast(p.Version, sha256Since):
		return "a SHA-256 thumbprint needs the driver's version " + sha256Since
	case certificate == nil:
		return ""
	case time.Now().After(certificate.NotAfter):
		return "it has expired"
	case !slices.Contains(thumbprintsOf(certificate), thumbprint): // The drivers compare them as text.
		return "its thumbprint is " + thumbprintsOf(certificate)[0]
	default:
		return ""
	}
}

// certificateOf returns nil if the pod has reported none.
func certificateOf(ended result) *x509.Certificate {
	der, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(ended.value("certificate")), ""))
	certificate, _ := x509.ParseCertificate(der)

	return certificate
}

// thumbprintsOf returns the SHA-1 and the SHA-256 thumbprint.
func thumbprintsOf(certificate *x509.Certificate) []string {
	spell := func(sum any) string { return strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":") }
	short := sha1.Sum(certificate.Raw) //nolint:gosec // It is the drivers' choice.

	return []string{spell(short), spell(sha256.Sum256(certificate.Raw))}
}
