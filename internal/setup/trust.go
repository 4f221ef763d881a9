package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/config/yamlfile"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
)

// givenTrust returns how the answers say to trust vCenter. It is empty if they do not say.
func (s *Setup) givenTrust() (config.Trust, error) {
	switch {
	case s.waysToTrust() > 1:
		return config.Trust{}, problem.New("the drivers use only one way to trust vCenter").
			WithFix("pass one of --ca-file, --thumbprint and --insecure")
	case s.Insecure:
		s.UI.Warn("vCenter's certificate is not verified, because of --insecure or GOVC_INSECURE")

		return config.Trust{Insecure: true}, nil
	case s.Thumbprint != "":
		thumbprint, err := config.CleanThumbprint(s.Thumbprint)

		return config.Trust{Thumbprint: thumbprint}, err
	default:
		ca, err := readCAs(s.CAFile)

		return config.Trust{CA: ca}, err
	}
}

// readCAs joins the certificates of a list of files, which is separated like PATH.
func readCAs(list string) (string, error) {
	var all strings.Builder

	for _, path := range filepath.SplitList(list) {
		ca, err := readCA(path)
		if err != nil {
			return "", fmt.Errorf("the CA file: %w", err)
		}

		all.WriteString(strings.TrimSuffix(ca, "\n") + "\n")
	}

	return all.String(), nil
}

// readCA reads a certificate file, or the zip archive that vCenter's start page offers.
func readCA(path string) (string, error) {
	// A pipe can be read only once, so it is not searched for an archive.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return config.ReadCA(path)
	}

	data, err := yamlfile.Read(path, yamlfile.MaxSize)
	if err != nil || !vcenter.IsArchive(data) {
		return config.ReadCA(path)
	}

	ca, err := vcenter.CAsInArchive(data)
	if err != nil {
		return "", problem.New("%s: %w", path, err).WithFix("download it again, from /certs/download.zip on vCenter")
	}

	return ca, nil
}

// hasTrust reports whether there is a CA, a thumbprint, or the choice not to verify.
func (s *Setup) hasTrust() bool { return s.vc.Trust != config.Trust{} }

// confirmCertificate shows a certificate that nothing vouches for, and pins it if the user trusts it.
func (s *Setup) confirmCertificate(ctx context.Context, untrusted *vcenter.CertificateError) error {
	cert := untrusted.Certificate
	thumbprint := vcenter.Thumbprint(cert)

	if s.Prompter == nil {
		return problem.New("the certificate of vCenter %s%s is not trusted", untrusted.Address, untrusted.Route).
			WithFix("pass --ca-file or, once you have compared it with vCenter's own, --thumbprint %s", thumbprint)
	}

	s.UI.Say("Its certificate%s is not trusted. Compare it with the one in vCenter's certificate management:\n"+
		"  subject  %s\n  issuer   %s\n  SHA-1    %s", untrusted.Route, cert.Subject, cert.Issuer, thumbprint)

	trusted, err := s.Prompter.Confirm(ctx, "Trust it?")
	if err != nil {
		return err
	}

	if !trusted {
		return problem.New("the certificate was not trusted, so no password was sent").
			WithFix("pass vCenter's CA with --ca-file")
	}

	s.vc.Thumbprint = thumbprint
	s.confirmedThumbprint = thumbprint

	return nil
}

// chooseTrust decides how the drivers are to trust a vCenter that this machine has verified.
func (s *Setup) chooseTrust(ctx context.Context, client *vcenter.Client) {
	switch {
	case s.vc.Thumbprint != "":
		s.preferCA(ctx, client)
	case !s.hasTrust() && !client.PubliclyTrusted():
		s.passOnLocalTrust(client)
	}
}

// preferCA replaces the thumbprint by vCenter's CA, if vCenter publishes one that verifies it.
func (s *Setup) preferCA(ctx context.Context, client *vcenter.Client) {
	ca := client.FindCA(ctx)
	if ca == "" {
		s.UI.Say("Keeping the thumbprint, which ends with the next renewal of the certificate. %s", s.wayToCA(client))

		return
	}

	s.vc.Trust = config.Trust{CA: ca}
	s.UI.Say("Trusting its CA instead of the thumbprint, because that survives a renewal of the certificate.")
}

// wayToCA says what would let the drivers trust a CA instead.
func (s *Setup) wayToCA(client *vcenter.Client) string {
	names := client.Certificate.DNSNames

	if client.Certificate.VerifyHostname(s.vc.Server) != nil && len(names) > 0 {
		return fmt.Sprintf("A CA works only with a name that the certificate has, such as --server %s.",
			names[0])
	}

	return "vCenter publishes no CA that verifies it; if you have one, pass --ca-file."
}

// passOnLocalTrust gives the drivers what they need for a certificate that only this machine's roots verify.
func (s *Setup) passOnLocalTrust(client *vcenter.Client) {
	const why = "This machine trusts its certificate, but the drivers' images have only public roots, " +
		"so they get its %s."

	if ca := client.LocalCA(); ca != "" {
		s.vc.CA = ca
		s.UI.Say(why, "CA")

		return
	}

	s.vc.Thumbprint = vcenter.Thumbprint(client.Certificate)
	s.UI.Say(why, "thumbprint")
}
