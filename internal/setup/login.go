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

// connect verifies vCenter's certificate and version, and sends no password.
func (s *Setup) connect(ctx context.Context) (*vcenter.Client, error) {
	server, err := s.need(ctx, s.Server, "vCenter server", "pass --server, or set GOVC_URL")
	if err != nil {
		return nil, err
	}

	s.vc.Server, s.vc.Port, err = config.SplitServer(server)
	if err != nil {
		return nil, fmt.Errorf("the server: %w", err)
	}

	s.vc.Trust, err = s.givenTrust()
	if err != nil {
		return nil, err
	}

	client, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}

	version, err := supportedVersion(client)
	if err != nil {
		return nil, err
	}

	s.UI.Say("%s is vSphere %s (build %s).", s.vc.Server, version, client.About.Build)
	s.chooseTrust(ctx, client)

	return client, nil
}

// dial connects. If the answers do not say what to trust, it offers to trust an unknown certificate.
func (s *Setup) dial(ctx context.Context) (*vcenter.Client, error) {
	s.UI.Working("Connecting to %s", s.vc.Address())

	client, err := s.Systems.Dial(ctx, s.vc)

	untrusted, isUntrusted := errors.AsType[*vcenter.CertificateError](err)
	if !isUntrusted || untrusted.Expired || s.hasTrust() {
		return client, err
	}

	if err := s.confirmCertificate(ctx, untrusted); err != nil {
		return nil, err
	}

	return s.Systems.Dial(ctx, s.vc)
}

// supportedVersion returns vCenter's version, and an error if no profile fits it.
func supportedVersion(client *vcenter.Client) (profiles.VSphereVersion, error) {
	version, _ := profiles.ParseVSphereVersion(client.About.Version) // Dial has written it.

	// The cluster has not been read yet, so a supported Kubernetes minor stands in for its own.
	_, err := profiles.Choose(profiles.Request{VSphere: version, Kubernetes: profiles.KubernetesMinors()[0]})

	return version, err
}

// login tries only once, since single sign-on locks an account after a few failures.
func (s *Setup) login(ctx context.Context, client *vcenter.Client) (*vcenter.Session, error) {
	if err := s.needUsername(ctx); err != nil {
		return nil, err
	}

	if err := s.needPassword(ctx); err != nil {
		return nil, err
	}

	s.UI.Working("Logging in")

	session, err := client.Login(ctx, config.Account{Username: s.Username, Password: s.Password})
	rejected, isRejected := errors.AsType[*vcenter.LoginError](err)

	switch {
	case !isRejected:
		return session, err
	case rejected.NoRole:
		fix := doctor.FirstRoleFix(s.vc.Server, s.Username)

		return nil, problem.Of(err).WithFix("%s", fix.Text(s.Systems.Invocation))
	default:
		return nil, problem.Of(err).WithFix("it was tried once, so check them and run init again")
	}
}

// needUsername asks until it has a name that the CSI driver accepts.
func (s *Setup) needUsername(ctx context.Context) error {
	for {
		name, err := s.need(ctx, s.Username, "user name (name@domain)", "pass --username, or set GOVC_USERNAME")
		if err != nil {
			return err
		}

		if driver.AcceptsUser(name) {
			s.Username = name

			return nil
		}

		refusal := problem.New("the user %q has no valid domain, and the CSI driver would exit at start", name).
			WithFix("write it as name@domain, such as k8s@vsphere.local")
		if s.Prompter == nil {
			return refusal
		}

		s.UI.Warn("%v", refusal)
		s.Username = ""
	}
}

// needPassword asks until it has one that is not empty.
func (s *Setup) needPassword(ctx context.Context) error {
	for s.Password == "" {
		if s.Prompter == nil {
			return cannotAsk("password").WithFix("set %s or GOVC_PASSWORD", s.PasswordEnv)
		}

		password, err := s.Prompter.AskSecret(ctx, "password")
		if err != nil {
			return err
		}

		s.Password = password
	}

	return nil
}
