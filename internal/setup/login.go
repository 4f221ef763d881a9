package setup

import (
	"context"
	"errors"
	"fmt"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/profiles"
)

func (s *Setup) connect(ctx context.Context) (*vcenter.Client, error) {
	server, err := s.need(ctx, s.Server, "vCenter server", "pass --server, or set GOVC_URL")
	if err != nil {
		return nil, err
	}
	if s.vc.Server, s.vc.Port, err = config.SplitServer(server); err != nil {
		return nil, fmt.Errorf("the server: %w", err)
	}
	if s.vc.Trust, err = s.trust(); err != nil {
		return nil, err
	}
	s.UI.Working("Connecting to %s", s.vc.Address())
	client, err := s.Systems.Dial(ctx, s.vc)
	if untrusted, ok := errors.AsType[*vcenter.CertificateError](err); ok && !untrusted.Expired && s.vc.Trust == (config.Trust{}) {
		if err := s.confirmCertificate(ctx, untrusted); err != nil {
			return nil, err
		}
		client, err = s.Systems.Dial(ctx, s.vc)
	}
	if err != nil {
		return nil, err
	}
	release, _ := profiles.ParseVSphereVersion(client.About.Version)
	if _, err := profiles.Choose(profiles.Request{VSphere: release, Kubernetes: profiles.KubernetesMinors()[0]}); err != nil {
		return nil, err
	}
	s.UI.Say("%s is vSphere %s (build %s).", s.vc.Server, release, client.About.Build)

	s.chooseTrust(ctx, client)
	return client, nil
}

// chooseTrust decides how the drivers are to trust a vCenter that this machine has verified.
func (s *Setup) chooseTrust(ctx context.Context, client *vcenter.Client) {
	if s.vc.Thumbprint != "" {
		if ca := client.FindCA(ctx); ca != "" {
			s.vc.Trust = config.Trust{CA: ca}
			s.UI.Say("Trusting its CA instead of the thumbprint, because that survives a renewal of the certificate.")
		}
		return
	}
	if s.vc.Trust != (config.Trust{}) || client.PubliclyTrusted() {
		return
	}

	const why = "This machine trusts its certificate, but the drivers' images have only public roots, " +
		"so they get its %s."
	if ca := client.LocalCA(); ca != "" {
		s.vc.CA = ca
		s.UI.Say(why, "CA")
	} else {
		s.vc.Thumbprint = vcenter.Thumbprint(client.Certificate)
		s.UI.Say(why, "thumbprint")
	}
}

func (s *Setup) confirmCertificate(ctx context.Context, untrusted *vcenter.CertificateError) error {
	cert, thumbprint := untrusted.Certificate, vcenter.Thumbprint(untrusted.Certificate)
	if s.Prompter == nil {
		return fmt.Errorf("the certificate of vCenter %s%s is not trusted; "+
			"pass --ca-file or, once you have compared it with vCenter's own, --thumbprint %s",
			untrusted.Address, untrusted.Route, thumbprint)
	}

	s.UI.Say("Its certificate%s is not trusted. Compare it with the one in vCenter's certificate management:\n"+
		"  subject  %s\n  issuer   %s\n  SHA-1    %s", untrusted.Route, cert.Subject, cert.Issuer, thumbprint)
	trusted, err := s.Prompter.Confirm(ctx, "Trust it?")
	if err == nil && !trusted {
		err = errors.New("the certificate was not trusted, so no password was sent; pass vCenter's CA with --ca-file")
	}
	s.vc.Thumbprint = thumbprint
	return err
}

func (s *Setup) login(ctx context.Context, client *vcenter.Client) (_ *vcenter.Session, err error) {
	for {
		if s.Username, err = s.need(ctx, s.Username, "user name (name@domain)", "pass --username, or set GOVC_USERNAME"); err != nil {
			return nil, err
		}
		if driver.AcceptsUser(s.Username) {
			break
		}
		err = fmt.Errorf("the user %q has no valid domain, and the CSI driver would exit at start; write it as name@domain, such as k8s@vsphere.local", s.Username)
		if s.Prompter == nil {
			return nil, err
		}
		s.UI.Warn("%v", err)
		s.Username = ""
	}
	for s.Password == "" && err == nil {
		if s.Prompter == nil {
			return nil, fmt.Errorf("there is no terminal on which to ask for the password; set %s or GOVC_PASSWORD", s.PasswordEnv)
		}
		s.Password, err = s.Prompter.AskSecret(ctx, "password")
	}
	if err != nil {
		return nil, err
	}
	s.UI.Working("Logging in")
	session, err := client.Login(ctx, config.Account{Username: s.Username, Password: s.Password})
	rejected, ok := errors.AsType[*vcenter.LoginError](err)
	switch {
	case !ok:
		return session, err
	case rejected.NoRole:
		return nil, problem.Of(err).WithFix("%s", doctor.FirstRoleFix(s.vc.Server, s.Username).Text(s.Systems.Invocation))
	default:
		return nil, fmt.Errorf("%w; it was tried once, so check them and run init again", err)
	}
}
