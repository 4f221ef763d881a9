package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vsphere-install/vsphere-install/internal/config"
	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/driver/driverconf"
	"github.com/vsphere-install/vsphere-install/internal/problem"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// cleanSource keeps of a source's vCenters those that are usable, and removes what is yet to be filled in.
func (im *importer) cleanSource(s *source) {
	var usable []config.VCenter

	for _, vc := range s.cfg.VCenters {
		cleaned, isUsable := im.cleanVCenter(*s, vc)
		if isUsable {
			usable = append(usable, cleaned)
		}
	}

	s.cfg.VCenters = usable

	const fix = "do not make one up, but write the one that it stands for"

	id := im.cleanText(s.name, "cluster ID", s.cfg.ClusterID, fix)
	s.cfg.ClusterID, s.templatedID = id, id != s.cfg.ClusterID
}

// cleanVCenter brings a source's vCenter into the form of vsphere.yaml, and reports whether it is usable at all.
func (im *importer) cleanVCenter(s source, vc config.VCenter) (cleaned config.VCenter, isUsable bool) {
	im.rememberPassword(vc.Password)

	isRefused := im.refusePlaceholderAsHost(s.name, vc.Server)
	if isRefused {
		return config.VCenter{}, false
	}

	server, port, err := config.SplitServer(strings.TrimSpace(vc.Server))
	if err != nil {
		im.fault(s.name, "it has no usable vCenter host: %s", whyUnusable(vc.Server, err))

		return config.VCenter{}, false
	}

	vc.Server = server
	vc.Port = unless(config.DefaultPort, cmp.Or(vc.Port, port))
	vc.Trust = im.cleanTrust(s, vc.Trust)
	vc.Account = im.cleanAccount(s, vc)
	vc.Datacenters = im.cleanDatacenters(s, vc.Datacenters)

	return vc, true
}

// whyUnusable quotes a host only if it is one word, since a lost line end can make the password part of it.
func whyUnusable(host string, err error) string {
	switch {
	case host == "":
		return "it is empty"
	case strings.ContainsAny(host, " \t\n="):
		return "it is not a host name or an address"
	default:
		return problem.Of(err).Cause
	}
}

// refuseKeyAsHost removes the vCenter that stands for a section without a server, unless the section's name is a
// full host name or an address. Any other name, such as "main", only labels the section.
func (im *importer) refuseKeyAsHost(name string, cfg *config.Config, section string) {
	if strings.ContainsAny(section, ".:") || placeholder.MatchString(section) {
		return
	}

	im.fault(name, "the section vcenter.%s has no server; add one", redact.Settings(section))

	cfg.VCenters = slices.DeleteFunc(cfg.VCenters, func(vc config.VCenter) bool { return vc.Server == section })
}

func (im *importer) cleanAccount(s source, vc config.VCenter) config.Account {
	account := vc.Account
	if s.driver == driver.CPI && account.Password == "" {
		account = cmp.Or(im.loginFromSecrets(vc.Server), account)
		im.rememberPassword(account.Password)
	}

	account.Username = im.cleanText(s.name, "user", account.Username, "write the real one")

	// Two placeholders, or one and a password, need not stand for different passwords.
	if placeholder.MatchString(account.Password) {
		account.Password = ""
	}

	isForCSI := s.driver == driver.CSI || s.inTree
	if isForCSI && account.Username != "" && !driver.AcceptsUser(account.Username) {
		im.fault(s.name, "the user %q has no valid domain, and the CSI driver exits at start on that from %s; "+
			"write it as name@domain", account.Username, driver.CSIValidatesUser)
	}

	return account
}

func (im *importer) cleanDatacenters(s source, datacenters []string) []string {
	// A placeholder may hold a comma, at which the list was split.
	joined := im.cleanText(s.name, "datacenter", strings.Join(datacenters, ","), "write the real one")

	return driverconf.SplitList(joined)
}

// cleanText returns a setting, or "" if it is a placeholder or has run into a password. fix says what to do then.
func (im *importer) cleanText(name, what, value, fix string) string {
	if redact.Settings(value) != value {
		im.fault(name, "its %s runs into the password, as after a lost quote or line end; %s", what, fix)

		return ""
	}

	return im.withoutPlaceholder(name, what, value, fix)
}

// cleanTrust spells a thumbprint as the drivers do, and replaces a path inside the container by the CAs at hand.
func (im *importer) cleanTrust(s source, trust config.Trust) config.Trust {
	trust.Thumbprint = im.cleanText(s.name, "thumbprint", trust.Thumbprint, "write the real one")
	if trust.Thumbprint != "" {
		cleaned, err := config.CleanThumbprint(trust.Thumbprint)
		if err != nil || cleaned != trust.Thumbprint {
			im.fault(s.name, "the thumbprint is not upper-case pairs joined by colons, so the driver never matches it")
		}

		trust.Thumbprint = cleaned
	}

	if trust.CAFile == "" {
		return trust
	}

	trust.CA = im.bundleFor(trust.CAFile)
	if trust.CA == "" {
		im.drop(s.name, "the CA file "+redact.Settings(trust.CAFile)+", which is inside the container; "+
			"set caFile to your copy")
	} else {
		trust.Thumbprint = ""
	}

	trust.CAFile = ""

	return trust
}
