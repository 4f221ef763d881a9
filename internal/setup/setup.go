// Package setup is "init": it finds out what it can from vCenter and the cluster, and asks for the rest.
package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/discover"
	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/vcenter"
	"github.com/vsphere-install/vsphere-install/profiles"
)

// Prompter asks the user.
type Prompter interface {
	Ask(ctx context.Context, question, suggestion string) (string, error)
	AskSecret(ctx context.Context, question string) (string, error)
	Confirm(ctx context.Context, question string) (bool, error)
}

// UI is told what was found.
type UI interface {
	Say(format string, args ...any)
	Warn(format string, args ...any)
	Working(format string, args ...any)
}

// Setup holds the answers so far.
type Setup struct {
	Answers
	Systems *discover.Systems
	UI      UI
	// Prompter is nil without a terminal. Then nothing waits for input, and no certificate is trusted anew.
	Prompter Prompter

	vc      config.VCenter
	cluster discover.Cluster
}

// Run returns a configuration without a password.
func (s *Setup) Run(ctx context.Context) (*config.Config, error) {
	client, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	session, err := s.login(ctx, client)
	if err != nil {
		return nil, err
	}
	defer session.Close(ctx)

	s.UI.Working("Reading the cluster")
	if s.cluster, err = s.Systems.InspectAll(ctx); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		s.cluster = discover.Cluster{}
		s.UI.Warn("going on without the cluster: %v", err)
	}
	cfg := &config.Config{}
	for _, step := range []func(context.Context, *vcenter.Session, *config.Config) error{s.chooseDatacenters, s.choosePolicy, s.chooseClusterID} {
		if err := step(ctx, session, cfg); err != nil {
			return nil, err
		}
	}
	s.vc.Account = config.Account{Username: s.Username, PasswordEnv: s.PasswordEnv}
	cfg.VCenters = []config.VCenter{s.vc}
	return cfg, nil
}

// need returns a given answer, or asks for it, or says how to give it.
func (s *Setup) need(ctx context.Context, given, question, how string) (answer string, err error) {
	for answer = given; answer == "" && err == nil; {
		if s.Prompter == nil {
			return "", fmt.Errorf("there is no terminal on which to ask for the %s; %s", question, how)
		}
		answer, err = s.Prompter.Ask(ctx, question, "")
	}
	return answer, err
}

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
	release, _ := profiles.ParseRelease(client.About.Release)
	if _, err := profiles.Choose(profiles.Request{VSphere: release, Kubernetes: profiles.KubernetesMinors()[0]}); err != nil {
		return nil, err
	}
	s.UI.Say("%s is vSphere %s (build %s).", s.vc.Server, release, client.About.Build)
	if s.vc.Thumbprint == "" {
		return client, nil
	}
	if ca := client.FindCA(ctx); ca != "" {
		s.vc.Trust = config.Trust{CA: ca}
		s.UI.Say("Trusting its CA instead of the thumbprint, because that survives a renewal of the certificate.")
	}
	return client, nil
}

func (s *Setup) confirmCertificate(ctx context.Context, untrusted *vcenter.CertificateError) error {
	cert, thumbprint := untrusted.Certificate, vcenter.Thumbprint(untrusted.Certificate)
	if s.Prompter == nil {
		return fmt.Errorf("the certificate of vCenter %s is not trusted; pass --ca-file or, once you have compared it with vCenter's own, --thumbprint %s", untrusted.Address, thumbprint)
	}
	s.UI.Say("Its certificate is not trusted. Compare it with the one in vCenter's certificate management:\n  subject  %s\n  issuer   %s\n  SHA-1    %s", cert.Subject, cert.Issuer, thumbprint)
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
		if doctor.AcceptsUser(s.Username) {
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
	if _, rejected := errors.AsType[*vcenter.LoginError](err); rejected {
		err = fmt.Errorf("%w; it was tried once, so check them and run init again", err)
	}
	return session, err
}

func (s *Setup) chooseDatacenters(ctx context.Context, session *vcenter.Session, _ *config.Config) error {
	s.UI.Working("Looking for the nodes' VMs")
	inventory, err := session.Inventory(ctx)
	if err != nil {
		return err
	}
	var existing []string
	for _, ref := range inventory.OfType("Datacenter") {
		existing = append(existing, inventory.DatacenterName(ref))
	}
	chosen := s.Datacenters
	if s.cluster.State != nil {
		holding, err := doctor.DatacentersOf(ctx, session, inventory, s.cluster.State.Nodes)
		if err != nil {
			return err
		}
		if len(holding) > 0 {
			s.UI.Say("The cluster's nodes are in %s.", strings.Join(holding, ", "))
		}
		// Leaving one out would have the CPI delete its nodes.
		for _, name := range holding {
			if !slices.ContainsFunc(chosen, func(given string) bool {
				ref, _ := inventory.FindDatacenter(given)
				return inventory.DatacenterName(ref) == name
			}) {
				chosen = append(chosen, name)
			}
		}
	}
	if len(chosen) == 0 && len(existing) == 1 {
		chosen = existing
	}
	if len(chosen) == 0 {
		s.UI.Say("The datacenters are: %s", strings.Join(existing, ", "))
		answer, err := s.need(ctx, "", "datacenters that hold the nodes", "pass --datacenter, or set GOVC_DATACENTER")
		if err != nil {
			return err
		}
		chosen = driverconf.SplitList(answer)
	}
	for _, name := range chosen {
		ref, found := inventory.FindDatacenter(name)
		if !found {
			return fmt.Errorf("%s has no datacenter %q; use one of: %s", s.vc.Server, name, strings.Join(existing, ", "))
		}
		s.vc.Datacenters = append(s.vc.Datacenters, inventory.DatacenterName(ref))
	}
	return nil
}

var notInAName = regexp.MustCompile(`[^a-z0-9]+`)

func (s *Setup) choosePolicy(ctx context.Context, session *vcenter.Session, cfg *config.Config) error {
	policy := s.StoragePolicy
	if policy == "" && s.Prompter == nil {
		return nil
	}
	s.UI.Working("Reading the storage policies")
	policies, err := session.Policies(ctx, nil)
	if err != nil && policy == "" {
		s.UI.Warn("offering no storage policy: %v", err)
		return nil
	} else if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(policies))
	if policy == "" && len(names) > 0 {
		s.UI.Say("Storage policies:\n  0  none: any shared datastore")
		for i, name := range names {
			s.UI.Say("  %d  %s", i+1, name)
		}
		for !slices.Contains(names, policy) {
			if policy, err = s.Prompter.Ask(ctx, "policy for the storage class", "0"); err != nil || policy == "0" {
				return err
			}
			if n, err := strconv.Atoi(policy); err == nil && n >= 1 && n <= len(names) {
				policy = names[n-1]
			}
		}
	}
	if policy == "" {
		return nil
	}
	if !slices.Contains(names, policy) {
		return fmt.Errorf("%s has no storage policy %q; use one of: %s", s.vc.Server, policy, strings.Join(names, ", "))
	}
	name := cmp.Or(strings.Trim(notInAName.ReplaceAllString(strings.ToLower(policy), "-"), "-"), "vsphere-csi")
	noOtherDefault := s.cluster.State != nil && len(s.cluster.State.Facts("").Cluster.DefaultClasses) == 0
	cfg.StorageClasses = []config.StorageClass{{Name: name, StoragePolicy: policy, Default: noOtherDefault}}
	return nil
}

func (s *Setup) chooseClusterID(ctx context.Context, session *vcenter.Session, cfg *config.Config) (err error) {
	suffix := strings.ToLower(rand.Text()[:8])
	if state := s.cluster.State; state != nil {
		if live := state.Facts("").CSI; live.ClusterID != "" {
			if s.ClusterID != "" && s.ClusterID != live.ClusterID {
				return fmt.Errorf("this cluster's volumes are registered under the ID %q; leave out --cluster-id", live.ClusterID)
			}
			if cfg.ClusterID = live.ClusterID; live.GeneratedClusterID {
				cfg.CSI.GeneratedClusterID = new(true)
			}
			s.UI.Say("Keeping the live driver's cluster ID, %s. For its other settings, run: vsphere-install import --from-cluster", live.ClusterID)
			return nil
		}
		// This namespace lives exactly as long as the cluster.
		if system, err := s.cluster.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{}); err == nil {
			suffix, _, _ = strings.Cut(string(system.UID), "-")
		}
	}
	if cfg.ClusterID = cmp.Or(s.ClusterID, "k8s-"+suffix); s.ClusterID == "" && s.Prompter != nil {
		if cfg.ClusterID, err = s.Prompter.Ask(ctx, "cluster ID (unique in vCenter, never to change)", cfg.ClusterID); err != nil {
			return err
		}
	}
	if len(cfg.ClusterID) > 64 {
		return errors.New("the cluster ID has more than 64 bytes, on which the CSI driver exits; choose a shorter one")
	}
	if volumes, err := session.VolumesOf(ctx, cfg.ClusterID); err == nil && len(volumes) > 0 {
		s.UI.Warn("vCenter has %d volumes under the ID %s; unless they are this cluster's, choose another", len(volumes), cfg.ClusterID)
	}
	return nil
}
