package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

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

// maxRejections is below the five failures after which single sign-on locks an account by default.
const maxRejections = 3

// login sends only what the user has just given or typed, and nothing twice.
func (s *Setup) login(ctx context.Context, client *vcenter.Client) (*vcenter.Session, error) {
	var rejected []config.Account

	for {
		account, err := s.needAccount(ctx, rejected)
		if err != nil {
			return nil, err
		}

		s.UI.Working("Logging in")

		session, err := client.Login(ctx, account)
		rejection, isRejected := errors.AsType[*vcenter.LoginError](err)
		rejected = append(rejected, account)

		switch {
		case !isRejected:
			return session, err
		case rejection.NoRole:
			fix := doctor.FirstRoleFix(s.vc.Server, s.Username)

			return nil, problem.Of(err).WithFix("%s", fix.Text(s.Systems.Invocation))
		case s.Prompter == nil:
			return nil, problem.Of(err).WithFix("it was tried once, so check them and run init again")
		case len(rejected) == maxRejections:
			return nil, problem.Of(err).WithFix("more tries could lock the account, so check them and run init again. "+
				"Beside your other flags, these spare you the questions so far:\n  %s", s.answeredFlags())
		}

		if err := s.offerAnotherTry(ctx, problem.Of(err)); err != nil {
			return nil, err
		}
	}
}

// offerAnotherTry keeps every answer but the password.
func (s *Setup) offerAnotherTry(ctx context.Context, rejection *problem.Problem) error {
	s.UI.Warn("%s. Type the password again, or press Ctrl-C; a few more failures may lock the account.",
		rejection.Cause)

	if !s.isPasswordTyped {
		s.UI.Warn("that password came from the environment; correct it there too, in %s", s.PasswordEnv)
	}

	return s.askAgain(ctx)
}

// askAgain starts with the password, because people retype it without reading, and any other question would show it.
func (s *Setup) askAgain(ctx context.Context) (err error) {
	s.isPasswordTyped = true

	s.Password, err = s.Prompter.AskSecret(ctx, "password (or nothing, to change the user name)")
	if err != nil || s.Password != "" {
		return err
	}

	s.Username, err = s.Prompter.Ask(ctx, usernameQuestion, s.Username)

	return err
}

// answeredFlags returns the flags that spare the questions before the password.
func (s *Setup) answeredFlags() string {
	flags := []string{"--server", s.vc.Address(), "--username", s.Username}

	thumbprint := cmp.Or(s.confirmedThumbprint, s.Thumbprint)

	switch {
	case thumbprint != "":
		flags = append(flags, "--thumbprint", thumbprint)
	case s.CAFile != "":
		flags = append(flags, "--ca-file", s.CAFile)
	case s.Insecure:
		flags = append(flags, "--insecure")
	}

	return shellescape.QuoteCommand(flags)
}

// needAccount asks until it has a login that vCenter has not rejected.
func (s *Setup) needAccount(ctx context.Context, rejected []config.Account) (config.Account, error) {
	for {
		if err := s.needUsername(ctx); err != nil {
			return config.Account{}, err
		}

		if err := s.needPassword(ctx); err != nil {
			return config.Account{}, err
		}

		account := config.Account{Username: s.Username, Password: s.Password}
		if !slices.Contains(rejected, account) {
			return account, nil
		}

		s.UI.Warn("vCenter has rejected this password, so it is not sent again")

		if err := s.askAgain(ctx); err != nil {
			return config.Account{}, err
		}
	}
}

const usernameQuestion = "user name (name@domain)"

// needUsername asks until it has a name that the CSI driver accepts.
func (s *Setup) needUsername(ctx context.Context) error {
	for {
		name, err := s.need(ctx, s.Username, usernameQuestion, "pass --username, or set GOVC_USERNAME")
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
		s.isPasswordTyped = true
	}

	return nil
}
